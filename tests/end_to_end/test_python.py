"""The Python package's commands, against the program's."""

import dataclasses
import os
import pickle
import signal

import architectures
import numpy as np
import onnx
import pytest
import trt_logs
from network import assert_close, oracle
from PIL import Image
from program import package

td = package()


@pytest.fixture
def net(tandem, monkeypatch):
    monkeypatch.chdir(tandem.folder)
    np.save("samples.npy", np.random.default_rng(0).uniform(-1, 1, (4, 3, 16, 16)).astype(np.float32))
    return trt_logs.save_net("net.onnx")


def assert_holds_all(value, expected):
    """Each field of the JSON is an attribute, down to the leaves."""
    if dataclasses.is_dataclass(value):
        for key in expected.keys() - {"schema"}:
            assert_holds_all(getattr(value, key), expected[key])
    elif isinstance(value, list):
        for pair in zip(value, expected, strict=True):
            assert_holds_all(*pair)
    else:
        assert value == expected


CALLS = {
    "check net.onnx --board xavier-nx --jetpack 4.6": lambda: td.check("net.onnx", board="xavier-nx", jetpack="4.6"),
    "check net.onnx --trt 8.5 --precision int8": lambda: td.check("net.onnx", trt="8.5", precision="INT8"),
    "check net.onnx --outputs Relu_1:0": lambda: td.check(td.Model("net.onnx", outputs=["Relu_1:0"])),
    "fix net.onnx -o out.onnx --approximate": lambda: td.fix("net.onnx", "out.onnx", approximate=True),
    "fix net.onnx -o out.onnx --saveCalib c --data samples.npy": lambda: td.fix(
        "net.onnx", "out.onnx", save_calib="c", data="samples.npy"
    ),
    "calibrate net.onnx -o c --data samples.npy --percentile 99": lambda: td.calibrate(
        "net.onnx", "c", data=["samples.npy"], percentile=99
    ),
    "compare net.onnx --data samples.npy --precision int8 --no-search": lambda: td.compare(
        "net.onnx", data="samples.npy", precision="int8", search=False
    ),
    "explain log --model net.onnx": lambda: td.explain("log", model="net.onnx"),
}


@pytest.mark.parametrize("command", CALLS)
def test_a_function_says_what_its_command_says(tandem, net, command):
    (tandem.folder / "log").write_text(trt_logs.POOL_REFUSED)
    report = CALLS[command]()
    expected = tandem.json(*command.split())
    assert report.to_dict() == expected
    assert_holds_all(report, expected)
    assert report.to_text() == tandem.run(*command.split()).stdout
    assert report.to_text(verbose=True) == tandem.run(*command.split(), "--verbose").stdout
    assert pickle.loads(pickle.dumps(report)) == report


def test_the_page_is_that_of_the_command(tandem, net):
    td.check(net).save_html("ours.html")
    tandem.run("check", net, "--html", "theirs.html")
    assert (tandem.folder / "ours.html").read_bytes() == (tandem.folder / "theirs.html").read_bytes()


def test_a_model_in_memory_is_fixed(tmp_path):
    net, outputs = architectures.dense_embedding()
    model = net.model(net.op("Relu", net.op("MatMul", outputs[0], net.weights(6, 4))))
    report = td.fix(
        model, tmp_path / "fixed.onnx", board="agx-xavier", trt="8.0", keep_io=True, shapes={"features": [1, 42]}
    )
    assert report.model == "model.onnx"
    assert report.rewrites
    assert "tandem-" not in report.to_json() + report.to_html()
    assert_close(oracle(tmp_path / "fixed.onnx", net.sample), oracle(model, net.sample))


def test_arrays_calibrate_by_their_largest_value(net):
    samples = np.asfortranarray(np.load("samples.npy"))
    stages = []
    report = td.calibrate(onnx.load(net), "c", data=samples, method="minmax", progress=lambda *s: stages.append(s))
    assert report.scales[0].name == "image"
    assert report.scales[0].range == pytest.approx(np.abs(samples).max())
    assert stages[-1][1] == stages[-1][2] > 0


def test_pictures_are_prepared_as_asked(tandem, net):
    (tandem.folder / "photos").mkdir()
    Image.new("RGB", (20, 20), (10, 20, 200)).save("photos/a.png")
    steps = td.Preprocessing(bgr=True, scale=1, mean=[100, 0, 0], std=[2, 1, 1])
    report = td.calibrate(net, "c", images="photos", preprocessing=steps, method="minmax")
    assert report.scales[0].range == pytest.approx((200 - 100) / 2)
    report = td.calibrate(net, "c", images="photos", preprocessing=td.Preprocessing(mean=0.5, std=0.5), method="minmax")
    assert report.scales[0].range == pytest.approx(1 - 10 / 255 / 0.5)


def test_ctrl_c_ends_long_work(tandem, net):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        td.calibrate(net, "c", data="samples.npy", progress=lambda *_: os.kill(os.getpid(), signal.SIGINT))
    signal.signal(signal.SIGINT, previous)
    assert not (tandem.folder / "c").exists()


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda: td.check("absent.onnx"), td.InvalidInput, "^absent.onnx: cannot read"),
        (lambda: td.check(os.fsdecode(b"\xff.onnx")), td.InvalidInput, "^\ufffd.onnx"),
        (lambda: td.check(onnx.ModelProto()), td.InvalidInput, "^model.onnx: "),
        (lambda: td.check("net.onnx", board="pi"), ValueError, "agx-orin"),
        (lambda: td.check("net.onnx", precision="fp8"), ValueError, "fp16, int8"),
        (lambda: td.check("net.onnx", jetpack=6.2), TypeError, "jetpack cannot be 6.2"),
        (lambda: td.check("net.onnx", shapes={"image": [1, 3, -5, 16]}), td.InvalidInput, "image"),
        (lambda: td.check(7), TypeError, "model cannot be 7"),
        (lambda: td.check([0] * 1000), TypeError, r"model cannot be \[0, 0, 0, 0, 0, 0, \.\.\.\]"),
        (lambda: td.explain(), TypeError, "log"),
    ],
)
def test_mistakes_raise(net, call, kind, words):
    with pytest.raises(kind, match=words):
        call()


def test_the_version_is_the_programs(tandem):
    assert tandem.run("--version").stdout == f"tandem {td.__version__}\n"
