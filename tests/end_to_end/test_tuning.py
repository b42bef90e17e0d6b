"""`exec`'s flags for speed: the timing cache, and several streams."""

import itertools
import json

import architectures
import pytest
from network import assert_close, oracle
from program import ONCE

CACHE = "--timingCacheFile=timing.cache"


@pytest.fixture
def saved(tandem):
    """The flag for a model, its inputs, and what it should compute."""
    model, inputs = architectures.saved(architectures.mobile_classifier, tandem.folder)
    return f"--onnx={model}", inputs, oracle(model, inputs)


def write_cache(tandem, kernels):
    text = json.dumps({"format": "tandem timing cache", "version": 1, "kernels": kernels})
    (tandem.folder / "timing.cache").write_text(text)


def test_a_timing_cache_repeats_a_build_to_the_bit(tandem, backend, saved):
    model, inputs, expected = saved
    first = tandem.infer(model, backend, "--fp16", CACHE, inputs=inputs)
    written = (tandem.folder / "timing.cache").stat().st_mtime_ns
    assert bool(tandem.read_json("timing.cache")["kernels"]) == (backend == "--backend=cuda")

    assert_close(first, expected, 2e-2)
    assert_close(tandem.infer(model, backend, "--fp16", CACHE, inputs=inputs), first, 0)
    assert (tandem.folder / "timing.cache").stat().st_mtime_ns == written


def test_an_engine_keeps_its_kernels(tandem, backend, saved):
    model, inputs, _ = saved
    built = tandem.infer(model, backend, "--fp16", "--saveEngine=saved.engine", CACHE, inputs=inputs)
    loaded = tandem.infer("--loadEngine=saved.engine", backend, "--timingCacheFile=loaded.cache", inputs=inputs)
    assert_close(loaded, built, 0)
    assert tandem.read_json("loaded.cache") == tandem.read_json("timing.cache")


def test_a_cache_keeps_other_devices_choices_and_mends_those_that_it_cannot_follow(tandem, backend, saved):
    model, inputs, expected = saved
    tandem.run("exec", model, backend, CACHE, *ONCE)
    problems = tandem.read_json("timing.cache")["kernels"]
    write_cache(tandem, {"another device": "its kernel"} | dict.fromkeys(problems, "no such kernel"))

    assert_close(tandem.infer(model, backend, CACHE, inputs=inputs), expected, 1e-4)
    kernels = tandem.read_json("timing.cache")["kernels"]
    assert kernels.pop("another device") == "its kernel"
    assert kernels.keys() == problems.keys()
    assert "no such kernel" not in kernels.values()


@pytest.mark.parametrize(
    "contents",
    [b"\x00\xff binary, as TensorRT's", b"[1, 2]", b'{"format": "tandem timing cache", "version": 2, "kernels": {}}'],
)
def test_a_file_that_is_no_timing_cache_is_left_alone(tandem, saved, contents):
    (tandem.folder / "timing.cache").write_bytes(contents)
    notes = tandem.json("exec", saved[0], CACHE, *ONCE)["notes"]
    assert any("timing.cache is no timing cache" in note for note in notes)
    assert (tandem.folder / "timing.cache").read_bytes() == contents


def test_an_empty_file_becomes_a_timing_cache(tandem, saved):
    (tandem.folder / "timing.cache").touch()
    tandem.run("exec", saved[0], CACHE, *ONCE)
    assert tandem.read_json("timing.cache")["version"] == 1


def test_streams_run_at_the_same_time_and_compute_the_same(tandem, backend, saved):
    model, inputs, expected = saved
    timing = ["--warmUp=0", "--iterations=20", "--duration=0.2", "--exportTimes=times.json"]
    flags = [backend, "--infStreams=3", "--exportOutput=outputs.json", *tandem.load_inputs(inputs)]
    report = tandem.json("exec", model, *timing, *flags)
    assert_close(tandem.outputs("outputs.json"), expected, 1e-4)

    runs = tandem.read_json("times.json")
    assert report["timing"]["streams"] == 3
    assert report["timing"]["runs"] == len(runs) >= 3 * 20
    assert any(later["startH2dMs"] < run["endD2hMs"] for run, later in itertools.pairwise(runs))


@pytest.mark.parametrize("count", [0, 65])
def test_the_number_of_streams_is_bounded(tandem, saved, count):
    assert "64" in tandem.error("exec", saved[0], f"--infStreams={count}")
