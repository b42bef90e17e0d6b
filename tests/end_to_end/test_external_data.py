"""An ONNX model's external data is read from the model's folder, and from nowhere else."""

import os

import numpy as np
import onnx
import pytest
from network import Network

WEIGHTS = np.arange(64, dtype=np.float32)


@pytest.fixture
def folder(tandem):
    """The model's, with weights in it, outside it, and behind links."""
    (inner := tandem.folder / "model").mkdir()
    for path in (inner / "weights", tandem.folder / "private", tandem.folder / "model-private"):
        WEIGHTS.tofile(path)
    (inner / "link").symlink_to("../private")
    (inner / "up").symlink_to("..")
    (inner / "zeros").symlink_to("/dev/zero")
    (inner / "alias").symlink_to("weights")
    os.mkfifo(inner / "pipe")
    return inner


def save(folder, is_external=True, **entries):
    net = Network()
    model = net.model(net.op("Add", net.input([64], "x"), WEIGHTS))
    (weights,) = model.graph.initializer
    for key, value in entries.items():
        weights.external_data.add(key=key, value=str(value))
    if is_external:
        weights.data_location = onnx.TensorProto.EXTERNAL
        weights.ClearField("raw_data")
    (path := folder / "net.onnx").write_bytes(model.SerializeToString())
    return path


def refusal(tandem, folder, **entries):
    message = tandem.error("check", save(folder, **entries))
    assert "net.onnx: the weights 'constant_0': " in message
    return message


@pytest.mark.parametrize("location", ["weights", "./weights", "alias", "../model/weights"])
def test_a_path_that_stays_inside(tandem, folder, location):
    model = save(folder, location=location, offset=0, length=256)
    np.testing.assert_array_equal(tandem.infer(f"--onnx={model}", inputs={"x": 0 * WEIGHTS})[0], WEIGHTS)


@pytest.mark.parametrize(
    "location", ["../private", "../model-private", "../missing", "{}/private", "link", "up/private", "zeros"]
)
def test_a_path_that_leads_outside(tandem, folder, location):
    assert "outside the model's folder" in refusal(tandem, folder, location=location.format(tandem.folder))


@pytest.mark.parametrize(
    ("location", "cause"),
    [("missing/../link", "No such file"), ("pipe", "a pipe or a device"), ("", "directory"), ("link\0", "zero byte")],
)
def test_a_path_to_no_plain_file(tandem, folder, location, cause):
    assert cause in refusal(tandem, folder, location=location)


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"offset": 1}, "ends early"),
        ({"offset": 2**64 - 128}, "ends early"),
        ({"offset": 2**64}, "no number"),
        ({"offset": -4}, "no number"),
        ({"length": 2**63}, "its shape needs 256"),
    ],
)
def test_a_range_past_the_file(tandem, folder, entry, cause):
    assert cause in refusal(tandem, folder, location="weights", **entry)


def test_data_that_git_has_not_fetched(tandem, folder):
    (folder / "weights").write_text("version https://git-lfs.github.com/spec/v1\n")
    assert "git lfs pull" in refusal(tandem, folder, location="weights")


def test_a_location_that_is_not_used_names_no_file_of_the_model(tandem, folder):
    """Those files are protected from being written, and are copied to a board."""
    model = save(folder, is_external=False, location="../private")
    tandem.run("convert", model, "--saveOnnx", "private")
    assert onnx.load(tandem.folder / "private").graph.node[0].op_type == "Add"
