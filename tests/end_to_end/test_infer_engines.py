"""The engine of an nvinfer config: keeping it, noticing that it is stale, and the GPU against the emulated DLA."""

import numpy as np
import pytest
from network import oracle
from nvinfer import key_file, problems_of, rows_of, save_detector, save_picture

PIXELS = np.random.default_rng(0).integers(0, 256, (48, 64, 3))
PROPERTIES = {
    "onnx_file": "model.onnx",
    "model_engine_file": "kept.engine",
    "net_scale_factor": 1 / 255,
    "network_mode": 2,
    "num_detected_classes": 1,
    "cluster_mode": 4,
}


@pytest.fixture
def run(tandem):
    save_detector(tandem.folder / "model.onnx")
    save_picture(tandem.folder / "photos/picture.png", PIXELS)

    def run_with(*flags, status=0, **changes):
        (tandem.folder / "config.txt").write_text(key_file(PROPERTIES | changes))
        return tandem.json("infer", "config.txt", "photos", *flags, status=status)

    return run_with


def origin_in(report):
    return report["engines"][0]["origin"]


def inside(edges, size):
    """nvinfer moves an edge to the last pixel only once it has left the picture."""
    return np.where(np.array(edges) >= size, size - 1, np.maximum(edges, 0))


def test_gpu_and_dla_find_the_boxes_that_onnx_runtime_does(tandem, run, backend):
    report = run("--compare", "--board=xavier-nx", backend, enable_dla=1)
    assert [(engine["device"], engine["dla_subgraphs"]) for engine in report["engines"]] == [("gpu", 0), ("dla", 1)]
    assert report["differences"] == 0
    assert report["cosine"] > 0.9999

    sample = np.float32(PIXELS.transpose(2, 0, 1)[None] / 255)
    coverage, sides = (output[0] for output in oracle(tandem.folder / "model.onnx", {"input_0": sample}))
    y, x = np.mgrid[:48:16, :64:16] + 0.5
    left, right = inside([x - 35 * sides[0], x + 35 * sides[2]], 64)
    top, bottom = inside([y - 35 * sides[1], y + 35 * sides[3]], 48)
    expected = np.stack([0 * x, coverage[0], left, top, right - left, bottom - top], -1).reshape(-1, 6)
    for key in ("objects", "dla_objects"):
        rows = rows_of(report["frames"][0][key])
        assert len(rows) == 12
        assert all(np.abs((rows - one) * [1, 20, 1, 1, 1, 1]).max(axis=1).min() < 0.1 for one in expected)


def test_an_overflow_on_the_dla_is_listed(tandem, run):
    save_detector(tandem.folder / "model.onnx", gain=3e5)
    report = run("--compare", "--backend=cpu", network_mode=0, status=1)
    assert report["cosine"] < 0.9999
    assert report["differences"] == len(report["frames"][0]["differences"]) > 0
    assert (
        "`tandem compare`" in tandem.run("infer", "config.txt", "photos", "--compare", "--backend=cpu", status=1).stdout
    )


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"enable_dla": 1}, "device is the GPU, and DLA core 0"),
        ({"network_mode": 0}, "precision is FP16, and FP32"),
        ({"batch_size": 2}, "batch is 1, and 2"),
        ({"layer_device_precision": "stem:fp32:gpu"}, "layer-device-precision"),
    ],
)
def test_a_stale_engine_is_rebuilt_once(tandem, run, changes, words):
    assert [origin_in(run()), origin_in(run())] == ["built", "reused"]
    (tandem.folder / "config.txt").write_text(key_file(PROPERTIES | changes))
    assert problems_of(tandem.json("infer", "config.txt", "--check")) == ["stale-engine"]
    engine = run(**changes)["engines"][0]
    assert engine["origin"] == "rebuilt"
    assert words in engine["reason"]
    assert origin_in(run(**changes)) == "reused"
    (tandem.folder / "config.txt").write_text(key_file(PROPERTIES))
    assert "stale" in tandem.run("infer", "config.txt", "photos").stdout


def test_other_weights_core_and_board_are_noticed(tandem, run):
    first = run(enable_dla=1)
    assert "DLA core 1" in run(enable_dla=1, use_dla_core=1)["engines"][0]["reason"]
    assert "Xavier NX" in run("--board=xavier-nx", enable_dla=1, use_dla_core=1)["engines"][0]["reason"]
    save_detector(tandem.folder / "model.onnx", seed=1)
    second = run(enable_dla=1)
    assert "another model" in second["engines"][0]["reason"]
    assert second["frames"] != first["frames"]


def test_int8_follows_its_cache(tandem, run):
    int8 = {"network_mode": 1, "int8_calib_file": "model.cache", "enable_dla": 1}
    assert run(**int8)["engines"][0]["precision"] == "fp16"
    tandem.run("calibrate", "model.onnx", "--images=photos", "-o", "model.cache")
    assert run(**int8)["engines"][0]["precision"] == "int8"
    assert origin_in(run(**int8)) == "reused"
    tandem.run("calibrate", "model.onnx", "--images=photos", "--scale=0.01", "-o", "model.cache")
    assert "calibration cache" in run(**int8)["engines"][0]["reason"]


def test_a_layer_can_be_kept_off_the_dla(tandem, run):
    run(enable_dla=1, layer_device_precision="stem:fp16:gpu")
    lines = tandem.run("exec", "--loadEngine=kept.engine", "--skipInference", "--dumpLayerInfo").stdout.splitlines()
    assert ["GPU" in line for line in lines if " stem" in line] == [True]


@pytest.mark.parametrize("content", [b"ftrt" + bytes(100), b"", b"anything"])
def test_anothers_file_is_never_written(tandem, run, content):
    (tandem.folder / "kept.engine").write_bytes(content)
    first, second = run(), run()
    assert (tandem.folder / "kept.engine").read_bytes() == content
    assert (first["engines"][0]["file"], origin_in(second)) == ("kept.engine.tandem", "reused")
    (tandem.folder / "kept.engine.tandem").write_bytes(content)
    assert run()["engines"][0]["file"] is None
    assert (tandem.folder / "kept.engine.tandem").read_bytes() == content


def test_a_damaged_engine_of_ours_is_replaced(tandem, run):
    run()
    (tandem.folder / "kept.engine").write_bytes((tandem.folder / "kept.engine").read_bytes()[:200])
    assert "damaged" in run()["engines"][0]["reason"]


def test_a_run_goes_on_if_the_engine_cannot_be_kept(run):
    report = run(model_engine_file="absent/kept.engine")
    assert report["engines"][0]["file"] is None
    assert len(report["frames"][0]["objects"]) == 12


def test_an_engine_from_exec_needs_no_model(tandem, run):
    expected = run("--backend=cpu", model_engine_file=None)["frames"]
    tandem.run("exec", "--onnx=model.onnx", "--fp16", "--maxBatch=4", "--saveEngine=kept.engine", "--skipInference")
    assert origin_in(run("--backend=cpu", batch_size=4)) == "reused"
    (tandem.folder / "model.onnx").unlink()
    assert run("--backend=cpu")["frames"] == expected
    assert "stale: its device" in tandem.error("infer", "config.txt", "photos", "--set=enable-dla=1")


def test_an_engine_does_not_hide_a_bad_model(tandem, run):
    run()
    assert "typo.onnx" in tandem.error("infer", "config.txt", "photos", "--model=typo.onnx")
    (tandem.folder / "model.onnx").write_text("Damaged")
    assert "model.onnx" in tandem.error("infer", "config.txt", "photos")


def test_the_model_can_be_swapped_and_no_library_is_loaded(tandem, run):
    keys = {"onnx_file": None, "tlt_encoded_model": "absent.etlt", "tlt_model_key": 0, "custom_lib_path": "parser.so"}
    (tandem.folder / "parser.so").write_text("No library")
    assert problems_of(run("--model=model.onnx", model_engine_file=None, parse_bbox_func_name="Mine", **keys)) == []
    assert "--model" in tandem.error("infer", "config.txt", "photos")
