"""Small ONNX models that, between them, have every op and every feature of the file that tandem reads."""

import copy
import re
from collections.abc import Iterator

import architectures
import node_tests
import numpy as np
import onnx
import test_detection
from network import Network
from onnx import ModelProto, helper, numpy_helper
from program import ROOT

LARGEST = 4096


def with_constants(case: node_tests.Case, first: int) -> ModelProto:
    model = copy.deepcopy(case.model)
    for value, array in list(zip(model.graph.input, case.inputs, strict=True))[first:]:
        model.graph.initializer.append(numpy_helper.from_array(array, value.name))
    del model.graph.input[first:]
    return model


def single_nodes(first_constant: int) -> Iterator[ModelProto]:
    """Of ONNX's node tests, one for each op with each set of attributes and number of inputs."""
    ops = set(re.findall(r"\w+", (ROOT / "docs/models.md").read_text())) - {"If", "Loop"}
    seen = set()
    for case in node_tests.cases(ops, ["FLOAT", "INT32", "INT64", "INT8", "UINT8", "BOOL"]):
        node = case.model.graph.node[0]
        kind = (node.op_type, len(node.input), *((one.name, one.s) for one in node.attribute))
        if len(case.ops) == 1 and kind not in seen and sum(array.nbytes for array in case.inputs) <= LARGEST:
            seen.add(kind)
            yield with_constants(case, first_constant)


def plugins() -> Iterator[ModelProto]:
    for op, boxes, settings in [
        ("EfficientNMS_TRT", [1, 6, 4], test_detection.EFFICIENT),
        ("BatchedNMSDynamic_TRT", [1, 6, 1, 4], test_detection.BATCHED),
    ]:
        net = Network()
        yield net.model(net.op(op, net.input(boxes), net.input([1, 6, 3]), outputs=4, domain="TRT", **settings))


def file_features() -> Iterator[ModelProto]:
    net = Network()
    model = net.model(net.op("Outer", net.input([2, 5]), domain="local"))
    leaky = helper.make_node("LeakyRelu", ["a"], ["b"])
    leaky.attribute.append(helper.make_attribute_ref("alpha", onnx.AttributeProto.FLOAT))
    call = helper.make_node("Inner", ["a"], ["b"], domain="local", alpha=0.5)
    for name, node in [("Inner", leaky), ("Outer", call)]:
        model.functions.append(helper.make_function("local", name, ["a"], ["b"], [node], model.opset_import, ["alpha"]))
    yield model

    net = Network()
    x = net.input(["batch", 3])
    result = helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, ["batch", 3])
    body = helper.make_graph([helper.make_node("Relu", [x], ["y"])], "body", [], [result])
    chosen = net.op("If", net.input([], dtype=bool), then_branch=body, else_branch=body)
    yield net.model(net.op("Reshape", chosen, net.op("Concat", net.op("Shape", x), [1], axis=0)))

    net = Network()
    model = net.model(net.op("Add", net.input([4]), np.ones(4, np.float32)))
    onnx.external_data_helper.set_external_data(model.graph.initializer[0], "weights.bin", 16, 16)
    model.graph.initializer[0].ClearField("raw_data")
    yield model


def runnable() -> Iterator[ModelProto]:
    yield from single_nodes(first_constant=1)
    yield from plugins()
    nets = [build() for build in architectures.ALL] + [
        architectures.changing_ops(opset) for opset in (7, 9, 10, 12, 18)
    ]
    models = (net.model(outputs) for net, outputs in nets)
    yield from (model for model in models if model.ByteSize() <= 4 * LARGEST)


def every() -> Iterator[ModelProto]:
    yield from runnable()
    # These are folded.
    yield from single_nodes(first_constant=0)
    yield from file_features()
