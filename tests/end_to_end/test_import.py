"""The ways in which real ONNX files differ."""

import architectures
import numpy as np
import onnx
import pytest
from network import Network, assert_close, oracle
from onnx import TensorProto, helper, numpy_helper


def small_network(**options):
    net = Network(**options)
    return net, net.model(net.op("Relu", net.conv(net.conv(net.input([1, 4, 6, 6], "x"), 4, 16), 16, 2)))


def assert_runs_as(tandem, model, expected, inputs, *flags, tolerance=1e-5):
    onnx.save(model, tandem.folder / "model.onnx")
    assert_close(tandem.infer("--onnx=model.onnx", *flags, inputs=inputs), expected, tolerance)


@pytest.mark.parametrize("opset", range(7, 28))
def test_every_opset(tandem, opset):
    net, outputs = architectures.changing_ops(opset)
    model = net.model(outputs)
    assert_runs_as(tandem, model, oracle(model, net.sample), net.sample)


def test_a_newer_opset_runs_with_a_note(tandem):
    _, model = small_network()
    model.opset_import[0].version = 99
    onnx.save(model, tandem.folder / "model.onnx")
    assert "opset 99" in tandem.json("exec", "--onnx=model.onnx", "--skipInference")["notes"][0]


def test_space_to_depth_has_the_mode_of_opset_28(tandem):
    net = Network()
    x = net.input([1, 3, 4, 6])
    model = net.model(net.op("SpaceToDepth", x, blocksize=2, mode="CRD"))
    model.opset_import[0].version = 28
    image = net.sample[x][0]
    planes = [channel[row::2, column::2] for channel in image for row in range(2) for column in range(2)]
    assert_runs_as(tandem, model, [[planes]], net.sample)


@pytest.mark.parametrize("one_file", [True, False])
def test_external_data_is_found_beside_the_model(tandem, one_file):
    net, model = small_network()
    expected = oracle(model, net.sample)
    (tandem.folder / "export").mkdir()
    path = tandem.folder / "export/model.onnx"
    onnx.save(model, path, save_as_external_data=True, all_tensors_to_one_file=one_file, size_threshold=0)
    assert_close(tandem.infer("--onnx=export/model.onnx", inputs=net.sample), expected)


def test_local_functions_that_nest_and_pass_attributes(tandem):
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("local", 1)]
    leaky = helper.make_node("LeakyRelu", ["a"], ["b"])
    leaky.attribute.append(helper.make_attribute_ref("alpha", onnx.AttributeProto.FLOAT))
    twice = [
        helper.make_node("Leaky", ["a"], ["once"], domain="local", alpha=0.25),
        helper.make_node("Add", ["once", "a"], ["b"]),
    ]
    net = Network()
    x = net.op("Block", net.op("Block", net.input([2, 5]), domain="local"), domain="local")
    model = net.model(net.op("Leaky", x, domain="local", alpha=0.5))
    model.functions.append(helper.make_function("local", "Leaky", ["a"], ["b"], [leaky], opsets, ["alpha"]))
    model.functions.append(helper.make_function("local", "Block", ["a"], ["b"], twice, opsets))
    assert_runs_as(tandem, model, oracle(model, net.sample), net.sample)


def test_an_attribute_left_out_takes_the_functions_default(tandem):
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("local", 1)]

    def passing_alpha(name, op, domain, **declared):
        node = helper.make_node(op, ["a"], ["b"], domain=domain)
        node.attribute.append(helper.make_attribute_ref("alpha", onnx.AttributeProto.FLOAT))
        return helper.make_function("local", name, ["a"], ["b"], [node], opsets, **declared)

    net = Network()
    x = net.input([1], "x")
    calls = [("Inner", {}), ("Outer", {}), ("Outer", {"alpha": 0.25})]
    model = net.model([net.op(name, x, domain="local", **given) for name, given in calls])
    model.functions.append(
        passing_alpha("Inner", "LeakyRelu", "", attribute_protos=[helper.make_attribute("alpha", 0.5)])
    )
    model.functions.append(passing_alpha("Outer", "Inner", "local", attributes=["alpha"]))
    assert_runs_as(tandem, model, [[-2], [-2], [-1]], {"x": np.float32([-4])})


@pytest.mark.parametrize("scales", [[1.0, 1.0, 2.0, 0.4], [1.0, 1.0, 0.6, 0.4], [1.0, 1.0, 1.5, 2.0]])
def test_opset_10_rounds_each_axis_by_its_own_scale(tandem, scales):
    net = Network(opset=10)
    model = net.model(net.op("Resize", net.input([1, 1, 5, 10]), net.op("Abs", scales)))
    assert_runs_as(tandem, model, oracle(model, net.sample), net.sample)


def test_initializers_that_are_also_inputs_are_weights(tandem):
    net, model = small_network()
    for weights in model.graph.initializer:
        model.graph.input.append(helper.make_tensor_value_info(weights.name, weights.data_type, weights.dims))
    assert_runs_as(tandem, model, oracle(model, net.sample), net.sample)
    assert [each["name"] for each in tandem.json("exec", "--onnx=model.onnx", "--skipInference")["inputs"]] == ["x"]


@pytest.mark.parametrize("name", ["", "layer"])
def test_nodes_without_names_of_their_own_get_them(tandem, name):
    net, model = small_network()
    expected = oracle(model, net.sample)
    for node in model.graph.node:
        node.name = name
    assert_runs_as(tandem, model, expected, net.sample)
    names = {node["name"] for node in tandem.json("check", "model.onnx")["nodes"]}
    assert len(names - {""}) == 3


def test_nodes_out_of_order(tandem):
    net, model = small_network()
    expected = oracle(model, net.sample)
    model.graph.node.reverse()
    assert_runs_as(tandem, model, expected, net.sample)


@pytest.mark.parametrize("raw", [True, False])
def test_a_model_in_float16(tandem, backend, raw):
    net, model = small_network()
    for weights in model.graph.initializer:
        halves = numpy_helper.to_array(weights).astype(np.float16)
        values = halves.tobytes() if raw else halves.ravel()
        weights.CopyFrom(helper.make_tensor(weights.name, TensorProto.FLOAT16, halves.shape, values, raw))
    for value in [*model.graph.input, *model.graph.output]:
        value.type.tensor_type.elem_type = TensorProto.FLOAT16
    inputs = {"x": net.sample["x"].astype(np.float16)}
    assert_runs_as(tandem, model, oracle(model, inputs), inputs, backend, tolerance=2e-3)


def test_float16_weights_behind_a_cast(tandem):
    net = Network()
    weights = net.op("Cast", net.array([3, 2, 3, 3], np.float16), to=TensorProto.FLOAT)
    model = net.model(net.op("Conv", net.input([1, 2, 5, 5]), weights))
    assert_runs_as(tandem, model, oracle(model, net.sample), net.sample)


def test_a_symbol_binds_every_input_that_has_it(tandem):
    net = Network()
    model = net.model(net.op("Add", net.input(["N", 3, "W"], "a:0"), net.input(["N", 1, 1], "b")))
    inputs = {"a:0": net.array([4, 3, 7]), "b": net.array([4, 1, 1])}
    assert_runs_as(tandem, model, oracle(model, inputs), inputs, "--shapes='a:0':4x3x7")


def test_outputs_that_are_inputs_constants_or_inner_values(tandem, backend):
    net = Network()
    x = net.input([1, 2, 4, 4])
    inner = net.conv(x, 2, 3)
    model = net.model(net.op("Relu", inner), inner, net.op("Identity", x), net.op("Shape", inner))
    assert_runs_as(tandem, model, oracle(model, net.sample), net.sample, backend)
