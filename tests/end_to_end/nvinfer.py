"""Writes nvinfer configs, pictures, and models whose outputs are known."""

import numpy as np
import onnx
from network import Network
from PIL import Image

SIDE = 64


def key_file(properties, **groups):
    """Keys and groups are written with underscores, as in `class_attrs_all={"top_k": 1}`."""
    lines = []
    for group, values in {"property": properties, **groups}.items():
        lines.append(f"[{group.replace('_', '-')}]")
        lines += [f"{key.replace('_', '-')}={value}" for key, value in values.items() if value is not None]
    return "\n".join(lines) + "\n"


def save_picture(path, pixels=None, size=(SIDE, SIDE)):
    """By default grey, of that width and height."""
    path.parent.mkdir(parents=True, exist_ok=True)
    pixels = np.full((size[1], size[0], 3), 128) if pixels is None else pixels
    Image.fromarray(np.asarray(pixels, np.uint8)).save(path)
    return path


def save_named(net, path, outputs):
    """`outputs` gives the value for each name."""
    for name, value in outputs.items():
        net.op("Identity", value)
        net.nodes[-1].output[0] = name
    onnx.save(net.model(*outputs), path)


def save_fixed_outputs(path, outputs, shape=(1, 3, SIDE, SIDE)):
    """A model that gives these arrays for any picture. Each gets a batch axis."""
    net = Network()
    zero = net.op("Mul", net.op("ReduceMean", net.input(list(shape)), keepdims=0), 0.0)
    values = {}
    for name, array in outputs.items():
        array = np.asarray(array)[None]
        value = net.op("Add", array.astype(np.float32), zero)
        values[name] = net.op("Cast", value, to=onnx.TensorProto.INT32) if array.dtype == np.int32 else value
    save_named(net, path, values)


def save_detector(path, seed=0, gain=1.0):
    """A tiny DetectNet that fits the DLA. Its inner tensors are `gain` times as large, which the heads undo."""
    net = Network(seed=seed)
    weights = net.array((8, 3, 8, 8), low=-0.1, high=0.1) * np.float32(gain)
    features = net.op("Relu", net.op("Conv", net.input(["batch", 3, 48, 64]), weights, strides=[8, 8], name="stem"))
    features = net.op("MaxPool", features, kernel_shape=[2, 2], strides=[2, 2])
    coverage = net.op("Sigmoid", net.op("Conv", features, net.array((1, 8, 1, 1), low=0) / np.float32(gain)))
    sides = net.op("Conv", features, net.array((4, 8, 1, 1), low=0, high=0.05) / np.float32(gain), [0.3] * 4)
    names = {coverage: "output_cov/Sigmoid", sides: "output_bbox/BiasAdd"}
    for node in net.nodes:
        node.output[0] = names.get(node.output[0], node.output[0])
    net.save(path, *names.values())


def objects_of(tandem, outputs, *flags, properties=(), size=(SIDE, SIDE), shape=(1, 3, SIDE, SIDE), **groups):
    """The whole report, and its one frame's objects as rows of class, confidence, left, top, width and height."""
    save_fixed_outputs(tandem.folder / "model.onnx", outputs, shape)
    properties = {"onnx_file": "model.onnx", "num_detected_classes": 3, "cluster_mode": 4, **dict(properties)}
    (tandem.folder / "config.txt").write_text(key_file(properties, **groups))
    report = tandem.json("infer", "config.txt", save_picture(tandem.folder / "picture.png", size=size), *flags)
    return report, rows_of(report["frames"][0]["objects"])


def rows_of(objects):
    fields = ("class_id", "confidence", "left", "top", "width", "height")
    return np.array([[one[field] for field in fields] for one in objects]).reshape(-1, 6)


def assert_rows(actual, expected):
    np.testing.assert_allclose(actual, np.reshape(expected, (-1, 6)), atol=1e-3)


def problems_of(report, *severities):
    return [one["id"] for one in report["problems"] if one["severity"] in (severities or ("error", "warning"))]
