"""The networks that the CPU benchmark needs no download for, written into build/models."""

import math
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
from common import ROOT

sys.path.append(str(ROOT / "tests/end_to_end"))
import zoo

LIGHT = Path(onnx.__file__).parent / "backend/test/data/light"


def light_network(name: str) -> onnx.ModelProto:
    """From the onnx package's test data, with the ConstantOfShape nodes that stand for weights made initializers."""
    model = onnx.load(LIGHT / f"light_{name}.onnx")
    graph = model.graph
    constants = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
    for node in [node for node in graph.node if node.op_type == "ConstantOfShape"]:
        constants[node.output[0]] = np.zeros(constants[node.input[0]], np.float32)
        graph.node.remove(node)

    read = {value for node in graph.node for value in node.input}
    del graph.initializer[:]
    graph.initializer.extend(onnx.numpy_helper.from_array(constants[key], key) for key in constants if key in read)
    for value in [value for value in graph.input if value.name in constants]:
        graph.input.remove(value)
    model.ir_version = max(model.ir_version, 4)  # Before that, weights had to be inputs too.
    return model


def seed_weights(model: onnx.ModelProto) -> onnx.ModelProto:
    """Fills the weights that are all zeros, so that activations neither die nor explode."""
    random = np.random.default_rng(0)
    factors = {node.input[i] for node in model.graph.node if node.op_type == "BatchNormalization" for i in (1, 4)}
    for tensor in model.graph.initializer:
        if tensor.data_type != onnx.TensorProto.FLOAT or not tensor.dims or onnx.numpy_helper.to_array(tensor).any():
            continue
        shape = [length for length in tensor.dims if length > 1] or [1]
        bound = math.sqrt(3 / math.prod(shape[1:])) if len(shape) > 1 else 0.1
        values = random.uniform(-bound, bound, tensor.dims) + (tensor.name in factors)
        tensor.CopyFrom(onnx.numpy_helper.from_array(values.astype(np.float32), tensor.name))
    return model


ARCHITECTURES: dict[str, Callable[[], onnx.ModelProto]] = {
    "resnet50": lambda: light_network("resnet50"),
    "squeezenet": lambda: light_network("squeezenet"),
    "inception_v1": lambda: light_network("inception_v1"),
    "inception_v2": lambda: light_network("inception_v2"),
    "densenet121": lambda: light_network("densenet121"),
    "shufflenet": lambda: light_network("shufflenet"),
    "mobilenet_v2": lambda: zoo.build(zoo.mobilenet_v2, [1, 3, 224, 224]),
    "yolo11n": lambda: zoo.build(zoo.yolo, [1, 3, 640, 640], version=11),
}
AS_SHIPPED = ["light_resnet50", "light_squeezenet", "light_inception_v1"]
BUILT_IN = [*ARCHITECTURES, *AS_SHIPPED]


def models_named(name: str) -> list[Path]:
    """An ONNX file, all those in a folder, or a built-in network."""
    if name in ARCHITECTURES:
        path = ROOT / "build/models/seeded" / f"{name}.onnx"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            onnx.save(seed_weights(ARCHITECTURES[name]()), path)
        return [path]
    if name in AS_SHIPPED:
        return [LIGHT / f"{name}.onnx"]
    return sorted(Path(name).glob("*.onnx")) if Path(name).is_dir() else [Path(name)]
