"""When the disk fills, every old file stays whole, and nothing else is left behind."""

import resource
import signal

import numpy as np
import pytest
from network import Network
from nvinfer import key_file, save_fixed_outputs, save_picture
from program import ONCE
from trt_logs import save_net

EXEC = f"exec --onnx=net.onnx --backend=cpu {' '.join(ONCE)}"


@pytest.fixture(autouse=True)
def _inputs(tandem):
    save_net(tandem.folder / "net.onnx")
    np.save(tandem.folder / "x.npy", np.ones((2, 3, 16, 16), np.float32))
    save_fixed_outputs(tandem.folder / "boxes.onnx", {"cov": np.ones((1, 4, 4)), "bbox": np.ones((4, 4, 4))})
    properties = {"onnx_file": "boxes.onnx", "num_detected_classes": 1, "cluster_mode": 4}
    (tandem.folder / "config.txt").write_text(key_file(properties))
    save_picture(tandem.folder / "picture.png")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_changes_nothing(tandem, command, room):
    def fill_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    before = contents(tandem.folder)
    message = tandem.run(*command.split(), status=2, preexec_fn=fill_disk).stderr
    assert "cannot write the file: File too large" in message
    assert contents(tandem.folder) == before
    return message


COMMANDS = [
    "fix net.onnx -o OUT",
    "calibrate net.onnx --data x.npy -o OUT",
    "calibrate net.onnx --data x.npy --saveOnnx OUT",
    "convert net.onnx --saveOnnx OUT",
    "convert net.onnx -e OUT",
    *(f"{EXEC} --{flag}=OUT" for flag in ["saveEngine", "exportOutput", "exportTimes", "exportProfile"]),
    f"{EXEC} --exportLayerInfo=OUT",
    f"{EXEC} --timingCacheFile=OUT",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_one_file(tandem, command):
    tandem.run(*command.split())
    if "timingCacheFile" in command:
        # A cache that has nothing to learn is not written again.
        (tandem.folder / "OUT").unlink()
    assert "OUT: " in assert_changes_nothing(tandem, command, 16)


@pytest.mark.parametrize("command", COMMANDS[:-1])
def test_a_full_device(tandem, command):
    message = tandem.run(*command.replace("OUT", "/dev/full").split(), status=2).stderr
    assert "/dev/full: cannot write the file: No space left" in message


@pytest.mark.parametrize("flag", ["--draw", "--kitti"])
def test_the_results_of_infer(tandem, flag):
    command = f"infer config.txt picture.png {flag} out"
    tandem.run(*command.split())
    assert "out/picture." in assert_changes_nothing(tandem, command, 16)


def test_the_parts_of_a_model_are_replaced_together(tandem):
    net = Network()
    x = net.op("Erf", net.op("Relu", net.conv(net.input([1, 3, 16, 16]), 3, 8)))
    net.save(tandem.folder / "net.onnx", net.op("GatherElements", x, np.zeros((1, 8, 16, 16), np.int64)))
    command = "fix net.onnx -o out.onnx --split-head"
    body, head = (tandem.folder / part for part in tandem.json(*command.split())["parts"])
    room = body.stat().st_size
    body.write_text("the old body")
    assert head.name in assert_changes_nothing(tandem, command, room)


@pytest.mark.parametrize(
    "command", ["fix net.onnx --data x.npy -o OUT --saveCalib", "calibrate net.onnx --data x.npy --saveOnnx OUT -o"]
)
def test_a_model_stays_if_its_cache_cannot_be_written(tandem, command):
    (tandem.folder / "OUT").write_text("the old model")
    assert "No space left" in tandem.run(*command.split(), "/dev/full", status=2).stderr
    assert (tandem.folder / "OUT").read_text() == "the old model"
