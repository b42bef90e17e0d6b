"""`explain` on logs alone."""

import gzip
import json
import shlex

import pytest
from trt_logs import (
    AS_PREDICTED,
    TIMES,
    lists,
    missing_scales,
    old_refusals,
    parser_failure,
    refusal,
    save_net,
    subgraph,
    tagged,
    trtexec,
)

GSTREAMER = "0:00:04.8 60 0x3d INFO  nvinfer gstnvinfer.cpp:638:log:<gie>"
FALLBACK = "Default DLA is enabled but layer w is not supported on DLA, falling back to GPU.\n"


def builds_in(tandem, log, *flags):
    (tandem.folder / "build.log").write_bytes(log if isinstance(log, bytes) else log.encode())
    return tandem.json("explain", "build.log", *flags)["builds"]


def build_in(tandem, log, *flags):
    (build,) = builds_in(tandem, log, *flags)
    return build


def fields(build, *names):
    return tuple(build[name] for name in names)


def cause_ids(build):
    return [cause["id"] for cause in build["causes"]]


def failure(*errors, **options):
    return trtexec(tagged("E", *errors, "Engine set up failed"), verdict="FAILED", **options)


def nvinfer(element, text):
    where = f"NvDsInferContext[UID {element}]: Info from f() <nvdsinfer_context_impl.cpp:1> [UID = {element}]"
    return f"{GSTREAMER} {where}: {text}\n"


def model_loaded(element):
    return f"{GSTREAMER} [UID {element}]: Load new model:c.txt sucessfully\n"


def test_a_whole_build_is_read(tandem):
    build = build_in(tandem, AS_PREDICTED)
    assert fields(build, "tool", "trt_version", "device", "precision") == ("trtexec", "8.5", "Orin", "fp16")
    assert fields(build, "outcome", "dla_subgraphs", "gpu_layers") == ("passed", 2, 1)
    assert fields(build, "fallback_warnings", "harmless_warnings") == (1, 0)
    times = {"compute_ms": 2.25, "compute_mean_ms": 2.5, "latency_ms": 2.75, "per_second": 400, "build_seconds": 12.5}
    assert build["timing"] == times
    assert cause_ids(build) == ["gpu-fallback"]


@pytest.mark.parametrize(
    ("packed", "version"), [("8001", "8.0"), ("8611", "8.6"), ("100300", "10.3"), ("101601", "10.16"), ("", None)]
)
def test_the_version_is_unpacked(tandem, packed, version):
    assert build_in(tandem, trtexec(version=packed))["trt_version"] == version


def test_hundreds_of_warnings_about_weights_become_a_few_lines(tandem):
    log = trtexec(old_refusals(*(f"conv{n}/kernel" for n in range(300))), lists([subgraph("a", "b")], []))
    assert fields(build_in(tandem, log), "fallback_warnings", "harmless_warnings", "causes") == (300, 300, [])
    text = tandem.run("explain", "build.log").stdout
    assert "300 harmless" in text
    assert len(text.splitlines()) <= 10


def test_without_a_list_only_what_is_certain_is_said(tandem):
    log = trtexec(refusal("w", "CONSTANT"), refusal("flat", "SHUFFLE"), refusal("pool", "POOLING"), verdict="")
    build = build_in(tandem, log)
    assert fields(build, "outcome", "dla_subgraphs", "gpu_layers", "harmless_warnings") == ("unknown", None, None, None)
    assert [layer["harmless"] for layer in build["refused"]] == [True, None, False]


def test_lists_on_one_line_are_read(tandem):
    lines = [
        "--------------- Layers running on DLA: ",
        "{a,b,c}, {d}, ",
        "--------------- Layers running on GPU: ",
        "e + f, PWN(g, h), ",
    ]
    build = build_in(
        tandem,
        "".join(f"[TensorRT] INFO: {line}\n" for line in [*lines, "Detected 1 inputs and 1 output network tensors."]),
    )
    assert fields(build, "tool", "trt_version", "dla_subgraphs", "gpu_layers") == (None, None, 2, 2)


def test_subgraphs_are_counted_where_the_list_has_layers(tandem):
    offloaded = tagged("V", *(f"[TRT] {subgraph(*ends)} successfully offloaded to DLA." for ends in ["ab", "c"]))
    log = trtexec(
        lists(["CONVOLUTION: a", "ACTIVATION: b", "CONVOLUTION: c"], ["UNARY: e"]), offloaded, version="100300"
    )
    assert fields(build_in(tandem, log), "dla_subgraphs", "gpu_layers") == (2, 1)


@pytest.mark.parametrize("prefix", ["", "app-1  | ", "Jan 02 03:04:05 orin app[123]: "])
def test_the_engine_s_own_list_is_read_behind_any_prefix(tandem, prefix):
    entries = [
        f"Layer(DLA): {subgraph('a', 'b')}, Tactic: 3, x",
        "Layer(Reformat): b copy, Tactic: 0, x",
        "Layer(CaskPooling): c, Tactic: 1, x",
    ]
    log = trtexec(tagged("V", "[TRT] Engine Layer Information:"), entries, TIMES, version="100300")
    build = build_in(tandem, "".join(prefix + line for line in log.splitlines(keepends=True)))
    assert fields(build, "dla_subgraphs", "gpu_layers") == (1, 1)


@pytest.mark.parametrize("word", ["GPU", "DLA", "Running"])
def test_a_list_that_grep_has_emptied_says_nothing(tandem, word):
    build = build_in(tandem, "".join(line for line in AS_PREDICTED.splitlines(keepends=True) if word in line))
    assert fields(build, "dla_subgraphs", "gpu_layers") == (None, None)


@pytest.mark.parametrize(
    "second",
    [
        f"Segmentation fault\n[WARNING] {FALLBACK}",
        f"WARNING: [TRT]: {FALLBACK}",
        f"[05/06/2023-10:00:00] [W] [TRT] {FALLBACK}",
    ],
    ids=["crash", "other-tool", "other-day"],
)
def test_an_excerpt_does_not_join_a_build_that_was_cut_off(tandem, second):
    builds = builds_in(tandem, trtexec(old_refusals("a", "b"), lists([], ["a"]), verdict="") + second)
    assert [build["fallback_warnings"] for build in builds] == [2, 1]


def test_a_clock_that_jumps_does_not_split_a_build(tandem):
    lines = AS_PREDICTED.splitlines(keepends=True)
    for jump in range(2, len(lines)):
        log = "".join(lines[:jump]).replace("2023", "1970") + "".join(lines[jump:])
        assert fields(build_in(tandem, log), "outcome", "dla_subgraphs", "fallback_warnings") == ("passed", 2, 1)


def test_missing_scales_are_judged_by_the_placement(tandem):
    scale = missing_scales("t")
    logs = [trtexec(scale, lists([subgraph("a")], [])), trtexec(scale, lists([], ["a"])), trtexec(scale)]
    assert [build_in(tandem, log)["warnings"][0]["harmless"] for log in logs] == [True, False, None]


def test_a_failure_with_no_error_is_not_blamed_on_a_fallback(tandem):
    log = trtexec(lists([subgraph("a")], ["b"]), verdict="FAILED")
    assert cause_ids(build_in(tandem, log)) == ["unexplained-failure", "gpu-fallback"]


def test_each_nvinfer_element_is_a_build(tandem):
    loaded = [nvinfer(n, "deserialized trt engine from :a.engine") + model_loaded(n) for n in (3, 2)]
    rebuilt = "ERROR: Deserialize engine failed because file path: b.engine open error\n"
    rebuilt += nvinfer(1, "Trying to create engine from model files") + model_loaded(1)
    builds = builds_in(tandem, "".join(loaded) + rebuilt + "** ERROR: <main:675>: Could not open X Display\n")
    assert [fields(build, "tool", "outcome", "causes") for build in builds] == [("nvinfer", "passed", [])] * 3
    assert [group["id"] for group in builds[2]["warnings"]] == ["engine-not-built-yet"]
    assert "X Display" in builds[2]["errors"][0]["text"]


def test_onnx_runtime_s_logger_is_read(tandem):
    header = (
        "2024-08-07 13:47:20.1 [E:onnxruntime:log, tensorrt_execution_provider.h:86 log] [2024-08-07 13:47:20 ERROR]"
    )
    (cause,) = build_in(tandem, f"{header} it broke\n")["causes"]
    assert fields(cause, "id", "text") == ("unknown-error", "it broke")


def test_a_wrong_key_is_found_in_the_converter_s_log(tandem):
    log = "$ ./tao-converter -k key -d 3,8,8 m.etlt\n[ERROR] UffParser: Unsupported number of graph 0\n"
    build = build_in(
        tandem,
        log + "[ERROR] Network must have at least one output\n[ERROR] Unable to create engine\nSegmentation fault\n",
    )
    assert fields(build, "tool", "outcome") == ("tao-converter", "failed")
    assert cause_ids(build) == ["wrong-tao-key"]


def test_errors_that_were_saved_apart_join_their_build(tandem):
    output, errors = (
        trtexec(verdict="FAILED"),
        "\n".join(tagged("E", "Cannot create DLA engine, 2 not available")) + "\n",
    )
    for log in (output + errors, errors + output):
        assert cause_ids(build_in(tandem, log)) == ["wrong-dla-core"]


def test_an_error_that_the_build_gets_past_is_not_its_end(tandem):
    log = trtexec(tagged("E", "[TRT] 1: Error Code 1: Cuda Runtime (out of memory)"), lists([subgraph("a")], []), TIMES)
    assert fields(build_in(tandem, log), "outcome", "causes", "error_count") == ("passed", [], 1)


def test_an_unknown_error_is_shown_as_it_stands(tandem):
    error = "[frob.cpp::nicate::1] Error Code 2: Internal Error (100% {} of `it` broke)"
    (cause,) = build_in(tandem, failure(f"[TRT] {error}", "[TRT] and then this"))["causes"]
    assert fields(cause, "id", "text", "line") == ("unknown-error", error, 4)
    assert error in " ".join(tandem.run("explain", "build.log").stdout.split())


def test_the_parser_s_refusal_names_the_node_and_attribute(tandem):
    attributes = [("mode", "linear"), ("coordinate_transformation_mode", "asymmetric")]
    (cause,) = build_in(tandem, parser_failure("Resize", 'transformationMode == "x" && "Not so."', *attributes))[
        "causes"
    ]
    assert fields(cause, "id", "node", "op", "attributes") == ("parser-refusal", "up", "Resize", [attributes[1][0]])
    assert "coordinate_transformation_mode = asymmetric: Not so." in cause["message"]


def test_the_reason_for_a_refusal_is_the_root(tandem):
    build = build_in(
        tandem,
        parser_failure("Odd", 'creator && "Plugin not found, are the plugin name, version, and namespace correct?"'),
    )
    assert cause_ids(build) == ["missing-plugin", "parser-refusal"]
    assert build["causes"][0]["node"] == "up"


def test_the_remedy_is_a_command_that_runs(tandem):
    name = "it's a $(net).onnx"
    save_net(tandem.folder / name, batch="N")
    options = tagged("I", f"Model: {name}", "SMs: 6", "Input build shape: image=2x3x16x16+2x3x16x16+2x3x16x16")
    log = trtexec(options, lists([], ["conv1"]), version="8001", gpu="Xavier")
    (cause,) = build_in(tandem, log)["causes"]
    words = shlex.split(cause["command"])
    assert words[:9] == ["tandem", "fix", name, "--board", "xavier-nx", "--trt", "8.0.1", "--shapes", "image:2x3x16x16"]
    assert cause["command"] in cause["remedy"]
    assert tandem.json(*words[1:])["before"]["target"]["board"] == "xavier-nx"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_log_from_windows_reads_the_same(tandem, encoding):
    assert build_in(tandem, AS_PREDICTED.replace("\n", "\r\n").encode(encoding)) == build_in(tandem, AS_PREDICTED)


@pytest.mark.parametrize("arguments", [[], ["-"]])
def test_standard_input_is_read(tandem, arguments):
    assert "2 DLA subgraphs" in tandem.run("explain", *arguments, input=AS_PREDICTED).stdout


def test_many_builds_get_a_line_each(tandem):
    assert len(builds_in(tandem, AS_PREDICTED * 7 + failure("Cannot create DLA engine, 0 not available"))) == 8
    assert len(tandem.run("explain", "build.log").stdout.splitlines()) == 10
    assert "Root cause: no-dla" in tandem.run("explain", "build.log", "--build", 8).stdout
    assert "8 builds" in tandem.error("explain", "build.log", "--build", 9)


def test_a_log_cannot_steer_the_terminal(tandem):
    build_in(tandem, failure("[TRT] bad \x1b]0;title\x07 \x9b2J").encode() + b"[E] [TRT] \xff\xfe\n")
    assert tandem.run("explain", "build.log", "--verbose").stdout.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "empty"),
        (b"I like TensorRT and the DLA.\n", "no line is from"),
        (b"[ERROR] Failed to execute goal\nWARNING: disk full\nSegmentation fault\nKilled\n", "no line is from"),
        (b'{"name": "package"}', "no line is from"),
        (gzip.compress(AS_PREDICTED.encode(), mtime=0), "zcat"),
        (bytes(range(256)) * 8000, "--model"),
    ],
    ids=["empty", "prose", "other-log", "other-json", "gzip", "binary"],
)
def test_what_is_no_log_is_called_so(tandem, content, words):
    (tandem.folder / "file").write_bytes(content)
    message = tandem.error("explain", "file")
    assert "file: this is not a TensorRT log" in message
    assert words in message


def test_a_file_that_cannot_be_read_is_named(tandem):
    assert "absent.log: cannot read" in tandem.error("explain", "absent.log")
    assert ".: cannot read" in tandem.error("explain", ".")
    with (tandem.folder / "huge.log").open("wb") as file:
        file.truncate(5 << 30)
    assert "4 GiB" in tandem.error("explain", "huge.log")


def test_warnings_past_the_room_for_names_are_still_counted(tandem):
    log = trtexec(old_refusals(*(f"w{n}" for n in range(50_000))), lists([subgraph("a")], []))
    build = build_in(tandem, log)
    assert fields(build, "fallback_warnings", "harmless_warnings") == (50_000, 50_000)
    assert len(build["refused"]) < 50_000


def test_every_listed_cause_has_a_remedy_and_a_source(tandem):
    causes = tandem.json("explain", "--causes")["causes"]
    assert len(causes) >= 35
    text = tandem.run("explain", "--causes").stdout
    for cause in causes:
        assert cause["remedy"]
        assert cause["sources"][0].startswith("https://")
        assert cause["sources"][0] in text


@pytest.mark.parametrize(
    "rows",
    [
        [
            "Layer   Time (ms)   Avg. Time (ms)   Time %",
            "a + b  30.0  0.3  75.0",
            "c 7  10.0  0.1  25.0",
            "Total  40  0.4  100",
        ],
        [
            "Time(ms)  Avg.(ms)  Median(ms)  Time(%)  Layer",
            "30.0  0.3  0.2  75.0  a + b",
            "10.0  0.1  0.2  25.0  c 7",
            "40 0.4 0.4 100 Total",
        ],
    ],
)
def test_a_dumped_profile_is_read(tandem, rows):
    build = build_in(tandem, trtexec(tagged("I", "=== Profile (100 iterations ) ===", *rows)))
    assert [fields(layer, "name", "ms") for layer in build["profile"]] == [("a + b", 0.3), ("c 7", 0.1)]


def test_an_exported_profile_takes_its_devices_from_the_log(tandem):
    names = [subgraph("conv1", "pool"), "erf"]
    profile = [{"count": 10}, *({"name": name, "averageMs": 0.5} for name in names)]
    (tandem.folder / "profile.json").write_text(json.dumps(profile, indent=1))
    (alone,) = tandem.json("explain", "profile.json")["builds"]
    assert ([layer["device"] for layer in alone["profile"]], alone["dla_subgraphs"]) == ([None, "gpu"], None)
    assert [layer["device"] for layer in build_in(tandem, AS_PREDICTED, "profile.json")["profile"]] == ["dla", "gpu"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"Layers": ["a", ', "cut off"),
        ('{"Layers": [7]}', "not as"),
        ('{"Layers": []}', "no layer"),
        ('{"Layers": ' + "[" * 99, "16 levels"),
    ],
)
def test_a_bad_export_is_refused(tandem, text, words):
    (tandem.folder / "layers.json").write_text(text)
    message = tandem.error("explain", "layers.json")
    assert "layers.json" in message
    assert words in message


def test_an_export_of_another_engine_stands_alone(tandem):
    (tandem.folder / "layers.json").write_text('{"Layers": ["x", "y + z"]}')
    builds = builds_in(tandem, AS_PREDICTED, "layers.json")
    assert [fields(build, "dla_subgraphs", "gpu_layers") for build in builds] == [(2, 1), (0, 2)]
