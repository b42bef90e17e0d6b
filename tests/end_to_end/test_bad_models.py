"""A model that is missing, damaged, unsupported or too large gets a message that names the file and the cause."""

import random
import resource

import architectures
import onnx
import pytest
from network import Network
from onnx import TensorProto, helper
from program import ONCE

COMMANDS = {
    "check": ["check", "model.onnx"],
    "exec": ["exec", "--onnx=model.onnx", *ONCE],
    "convert": ["convert", "model.onnx", "--saveOnnx=out.onnx"],
}


@pytest.fixture(params=COMMANDS)
def command(request):
    return COMMANDS[request.param]


def good_model():
    net, outputs = architectures.mobile_classifier(batch=1)
    return net.model(outputs)


def test_a_missing_file(tandem, command):
    assert "model.onnx: cannot read the file: No such file" in tandem.error(*command)


def test_a_folder(tandem, command):
    (tandem.folder / "model.onnx").mkdir()
    assert "model.onnx: cannot read the file" in tandem.error(*command)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"weights of my model\n", "not an ONNX model"),
        (b"\n<!DOCTYPE html><html>", "web page"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"PK\x03\x04" + bytes(100), "torch.onnx.export"),
        (b"ptrt" + bytes(100), "TensorRT plan"),
        (good_model().SerializeToString()[:3000], "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_model(tandem, command, content, cause):
    (tandem.folder / "model.onnx").write_bytes(content)
    message = tandem.error(*command)
    assert "model.onnx" in message
    assert cause in message


def read_a_ghost(graph):
    graph.node[1].input[0] = "ghost"


def close_a_cycle(graph):
    graph.node[0].input[0] = graph.node[2].output[0]


def drop_half_the_weights(graph):
    graph.initializer[0].raw_data = graph.initializer[0].raw_data[:100]


def change_the_channels(graph):
    graph.input[0].type.tensor_type.shape.dim[1].dim_value = 4


def stride_by_zero(graph):
    next(attribute for attribute in graph.node[0].attribute if attribute.name == "strides").ints[0] = 0


def write_a_tensor_twice(graph):
    graph.node[1].output[0] = graph.node[0].output[0]


def write_an_input(graph):
    graph.node.append(helper.make_node("Relu", ["constant_0"], ["image"]))


def repeat_the_weights(graph):
    graph.initializer.append(graph.initializer[0])


def repeat_the_input(graph):
    graph.input.append(graph.input[0])


def repeat_the_output(graph):
    graph.output.append(graph.output[0])


def add_an_input_without_a_name(graph):
    graph.input.add()


@pytest.mark.parametrize(
    ("damage", "culprit"),
    [
        (read_a_ghost, "'ghost'"),
        (close_a_cycle, "cycle"),
        (drop_half_the_weights, "'constant_0'"),
        (change_the_channels, "'Conv_0'"),
        (stride_by_zero, "'Conv_0' (Conv): 'strides' holds 0"),
        (write_a_tensor_twice, "'Conv_0:0', which already has a source"),
        (write_an_input, "'image', which already has a source"),
        (repeat_the_weights, "two initializers are named 'constant_0'"),
        (repeat_the_input, "two inputs are named 'image'"),
        (repeat_the_output, "two outputs are named"),
        (add_an_input_without_a_name, "one of its inputs has no name"),
    ],
)
def test_a_malformed_graph(tandem, command, damage, culprit):
    damage((model := good_model()).graph)
    onnx.save(model, tandem.folder / "model.onnx")
    message = tandem.error(*command)
    assert "model.onnx" in message
    assert culprit in message
    assert message.endswith("the model again.\n")


def test_random_damage_never_crashes(tandem):
    net, outputs = architectures.changing_ops(13)
    original = net.model(outputs).SerializeToString()
    draw = random.Random(0)
    statuses = set()
    for _ in range(150):
        damaged = bytearray(original)
        damaged[draw.randrange(len(damaged))] = draw.choice([0, 1, 2, 3, 7, 127, 255])
        (tandem.folder / "model.onnx").write_bytes(damaged)
        result = tandem.run(*COMMANDS["exec"], "--backend=cpu", status=None, errors="replace")
        assert result.returncode == 0 or result.stderr.startswith("error: model.onnx: "), result.stderr
        statuses.add(result.returncode)
    assert statuses == {0, 1, 2}


def save_with_external_data(tandem):
    onnx.save(good_model(), path := tandem.folder / "model.onnx", save_as_external_data=True, location="weights.bin")
    return path


def test_external_data_that_is_missing_or_short(tandem, command):
    save_with_external_data(tandem)
    (tandem.folder / "weights.bin").write_bytes(bytes(10))
    assert "'weights.bin': the file ends early" in tandem.error(*command)
    (tandem.folder / "weights.bin").unlink()
    assert "'weights.bin': cannot read the file" in tandem.error(*command)


def test_a_function_that_calls_itself(tandem, command):
    net = Network()
    model = net.model(net.op("Again", net.input([1]), domain="local"))
    body = [helper.make_node("Again", ["a"], ["b"], domain="local")]
    model.functions.append(helper.make_function("local", "Again", ["a"], ["b"], body, model.opset_import))
    onnx.save(model, tandem.folder / "model.onnx")
    assert "call themselves" in tandem.error(*command)


def test_an_opset_before_7(tandem, command):
    net = Network(opset=6)
    net.save(tandem.folder / "model.onnx", net.op("Relu", net.input([1])))
    assert "opset 6" in tandem.error(*command, status=None)


def test_an_unknown_op_can_be_checked_but_not_run(tandem):
    net = Network()
    boxes = net.op("GridAnchor_TRT", net.conv(net.input([1, 3, 8, 8]), 3, 4), name="nms", domain="trt.plugins")
    net.save(tandem.folder / "model.onnx", boxes)
    assert tandem.json(*COMMANDS["check"])["verdict"] == "mixed"
    message = tandem.error(*COMMANDS["exec"], "--saveEngine=engine", status=None)
    assert "'nms'" in message
    assert "GridAnchor_TRT" in message
    assert not (tandem.folder / "engine").exists()


def test_a_shape_that_depends_on_the_data(tandem):
    net = Network()
    net.save(tandem.folder / "model.onnx", net.op("Reshape", net.input([6]), net.input([2], dtype="int64")))
    assert "'Reshape_0' (Reshape) has a result whose shape depends" in tandem.error(*COMMANDS["exec"], status=1)


def huge_input(net):
    return net.op("Relu", net.input([1, 64, 200_000, 200_000]))


def huge_resize(net):
    return net.op("Resize", net.input([1, 1, 4, 4]), "", "", [1, 1, 1, 1 << 40])


def huge_pad(net):
    return net.op("Pad", net.input([1, 1, 4, 4]), [0, 0, 0, 0, 0, 0, 1 << 20, 1 << 20], mode="edge")


def huge_constant(net):
    return net.op("Add", net.input([1]), net.op("ConstantOfShape", [1 << 20, 1 << 20]))


def huge_range(net):
    return net.op("Add", net.input([1]), net.op("Cast", net.op("Range", 0, 1 << 40, 1), to=TensorProto.FLOAT))


@pytest.mark.parametrize("build", [huge_input, huge_resize, huge_pad, huge_constant, huge_range])
def test_a_model_too_large_for_memory_is_refused_before_allocating(tandem, backend, build):
    net = Network()
    net.save(tandem.folder / "model.onnx", build(net))
    message = tandem.error(*COMMANDS["exec"], backend, status=1)
    assert message.startswith("error: model.onnx: ")
    assert "GiB of memory, but only" in message


@pytest.mark.memory
def test_a_limit_on_the_process_counts_as_the_memory_there_is(tandem):
    net = Network()
    net.save(tandem.folder / "model.onnx", net.op("Relu", net.input([1, 1024, 1024, 1024])))
    limit = (4 << 30, 4 << 30)
    flags = [*COMMANDS["exec"], "--backend=cpu"]
    result = tandem.run(*flags, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, limit))
    assert "needs 8.00 GiB of memory" in result.stderr
