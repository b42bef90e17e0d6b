"""What `convert` writes passes ONNX's checker, and ONNX Runtime gets the same from it as from the original."""

import architectures
import numpy as np
import onnx
import pytest
from network import Network, assert_close, oracle
from onnx import TensorProto, helper


def converted(tandem, model, *flags):
    tandem.run("convert", model, "--saveOnnx", "out.onnx", *flags)
    onnx.checker.check_model(result := onnx.load(tandem.folder / "out.onnx"), full_check=True)
    return result


@pytest.mark.parametrize("architecture", architectures.ALL)
@pytest.mark.parametrize("flags", [[], ["--opset=27"]])
def test_a_network_stays_the_same(tandem, architecture, flags):
    model, inputs = architectures.saved(architecture, tandem.folder)
    assert_close(oracle(converted(tandem, model, *flags), inputs), oracle(model, inputs))


@pytest.mark.parametrize("target", range(7, 28))
def test_an_old_model_moves_to_every_opset(tandem, target):
    model, inputs = architectures.saved(architectures.changing_ops, tandem.folder, opset=9)
    result = converted(tandem, model, f"--opset={target}")
    assert result.opset_import[0].version == target
    assert_close(oracle(result, inputs), oracle(model, inputs))


@pytest.mark.parametrize("target", [11, 12, 13, 17, 18])
def test_a_new_model_moves_to_older_opsets(tandem, target):
    model, inputs = architectures.saved(architectures.changing_ops, tandem.folder, opset=23)
    assert_close(oracle(converted(tandem, model, f"--opset={target}"), inputs), oracle(model, inputs))


def test_what_an_opset_cannot_express_is_refused_by_name(tandem):
    model, _ = architectures.saved(architectures.attention_block, tandem.folder)
    message = tandem.error("convert", model, "--saveOnnx=out.onnx", "--opset=13", status=1)
    assert "'LayerNormalization_3'" in message
    assert not (tandem.folder / "out.onnx").exists()


def test_binding_shapes_folds_the_arithmetic_on_them(tandem):
    model, _ = architectures.saved(architectures.channels_last_shuffle, tandem.folder)
    result = converted(tandem, model, "--shapes=pixels:0:3x12x12x3")
    assert "Shape" not in [node.op_type for node in result.graph.node]
    assert [n.dim_value for n in result.graph.output[0].type.tensor_type.shape.dim] == [3, 5]
    inputs = {"pixels:0": Network().array([3, 12, 12, 3])}
    assert_close(oracle(result, inputs), oracle(model, inputs))


def test_control_flow_passes_through_with_what_it_captures(tandem):
    net = Network()
    x = net.op("Relu", net.input([3]))
    offset = net.op("Neg", [1.0, 2.0, 3.0])

    def branch(op):
        result = helper.make_tensor_value_info(op, TensorProto.FLOAT, [3])
        return helper.make_graph([helper.make_node(op, [x, offset], [op])], op, [], [result])

    y = net.op("If", net.input([], dtype=bool), then_branch=branch("Add"), else_branch=branch("Mul"))
    model = net.save(tandem.folder / "model.onnx", y)
    inputs = {name: np.asarray(value) for name, value in net.sample.items()}
    assert_close(oracle(converted(tandem, model), inputs), oracle(model, inputs))


def test_the_model_itself_is_never_overwritten(tandem):
    model, _ = architectures.saved(architectures.dense_embedding, tandem.folder)
    before = model.read_bytes()
    assert model.name in tandem.error("convert", model, "--saveOnnx", f"./{model.name}")
    assert model.read_bytes() == before


@pytest.mark.parametrize("command", [("convert", "--saveOnnx"), ("fix", "-o")], ids=["convert", "fix"])
def test_quantized_weights_and_declared_shapes_survive(tandem, command):
    net = Network(opset=13)
    zero = np.zeros((), np.int8)
    weights = net.op("DequantizeLinear", net.op("QuantizeLinear", net.weights(4, 3, 1, 1), 0.01, zero), 0.01, zero)
    plugin = net.op("Custom", net.op("Conv", net.input([1, 3, 8, 8]), weights), domain="com.example")
    model = net.model(net.op("Relu", plugin))
    declared = model.graph.output[0]
    declared.CopyFrom(onnx.helper.make_tensor_value_info(declared.name, onnx.TensorProto.FLOAT, [1, 4, 8, 8]))
    onnx.save(model, tandem.folder / "in.onnx")

    tandem.run(command[0], "in.onnx", command[1], "out.onnx")
    written = onnx.load(tandem.folder / "out.onnx").graph
    assert [node.op_type for node in written.node] == [node.op_type for node in model.graph.node]
    assert list(written.output) == [declared]
