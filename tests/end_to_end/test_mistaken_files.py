"""A file that is not what was expected is called what it is, wherever it is given."""

import io
import pickle
import zipfile

import numpy as np
import pytest
from caffe_files import CaffeNet
from nvinfer import key_file, save_picture
from trt_logs import AS_PREDICTED, save_net


def zipped_checkpoint():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("model/data.pkl", pickle.dumps({"weight": [1.0]}, 2))
    return file.getvalue()


DOWNLOADS = {
    "lfs": (b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\nsize 9\n", "Git LFS pointer"),
    "html": (b"\xef\xbb\xbf\n\n<!DOCTYPE html>\n<html><title>Sign in</title>\nlayer 404\n</html>", "web page"),
    "error": (b"404: Not Found", "server's error"),
}
CHECKPOINTS = {
    "zip": (zipped_checkpoint(), "PyTorch"),
    "old pickle": (pickle.dumps(0x1950A86A20F9469CFC6C, 2) + bytes(100), "PyTorch"),
    "new pickle": (pickle.dumps({"weight": [1.0]}, 4), "PyTorch"),
}
MISTAKES = DOWNLOADS | CHECKPOINTS


@pytest.fixture
def refusal(tandem):
    """Beside a good file of each kind, saves a bad one and returns the message of a command that reads it."""
    save_net(tandem.folder / "net.onnx")
    np.save(tandem.folder / "x.npy", np.ones((2, 3, 16, 16), np.float32))
    (tandem.folder / "build.log").write_text(AS_PREDICTED)
    (tandem.folder / "config.txt").write_text(key_file({"onnx_file": "bad", "num_detected_classes": 1}))
    save_picture(tandem.folder / "picture.png")
    CaffeNet(1, 3, 4, 4).add("Bias", "bias").save(tandem.folder)

    def run(name, content, command):
        (tandem.folder / name).parent.mkdir(exist_ok=True)
        (tandem.folder / name).write_bytes(content)
        message = tandem.error(*command.split())
        assert f"{name}: " in message
        return message

    return run


@pytest.mark.parametrize("mistake", MISTAKES)
@pytest.mark.parametrize(
    "command",
    [
        "check bad",
        "fix bad -o out.onnx",
        "calibrate bad --data x.npy -o out.cache",
        "compare bad --data x.npy",
        "convert bad --saveOnnx out.onnx",
        "exec --onnx=bad",
        "explain build.log --model bad",
        "board bad --trtexec /bin/false",
        "infer config.txt picture.png",
        "exec --loadEngine=bad",
        "exec --deploy=net.prototxt --model=bad",
        "check net.onnx --precision int8 --calib bad",
        "check net.onnx --learn bad",
        "calibrate net.onnx --data bad -o out.cache",
        "explain bad",
        "infer bad --check",
    ],
)
def test_in_every_command_and_role(refusal, command, mistake):
    content, kind = MISTAKES[mistake]
    assert kind in refusal("bad", content, command)


@pytest.mark.parametrize("mistake", ["lfs", "html", "old pickle"])
@pytest.mark.parametrize("ending", ["prototxt", "caffemodel", "uff", "pb", "ckpt", "tflite", "h5", "keras", "etlt"])
def test_whatever_format_its_name_promises(refusal, ending, mistake):
    content, kind = MISTAKES[mistake]
    assert kind in refusal(f"bad.{ending}", content, f"check bad.{ending}")


def test_a_lightning_checkpoint_is_not_taken_for_tensorflows(refusal):
    assert "PyTorch" in refusal("last.ckpt", zipped_checkpoint(), "check last.ckpt")


@pytest.mark.parametrize("mistake", DOWNLOADS)
@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("photos/a.jpg", "calibrate net.onnx --images photos -o out.cache"),
        ("x.raw", "exec --onnx=net.onnx --loadInputs=image:x.raw"),
    ],
)
def test_a_failed_download_of_an_input(refusal, name, command, mistake):
    content, kind = DOWNLOADS[mistake]
    assert kind in refusal(name, content, command)
