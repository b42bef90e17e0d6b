"""A file past a limit of docs/limits.md is refused by name, with too little memory to have read it first."""

import os
import resource
import struct

import numpy as np
import onnx
import pytest
from caffe_files import CaffeNet
from network import Network
from nvinfer import key_file
from onnx import TensorProto, helper
from trt_logs import AS_PREDICTED, save_net
from uff_writer import Uff
from wire_format import field, varint

pytestmark = pytest.mark.memory

OPSETS = [helper.make_opsetid("", 17), helper.make_opsetid("local", 1)]


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


def refusal(tandem, name, command="check {}"):
    result = tandem.run(*command.format(name).split(), status=None, preexec_fn=cap_memory)
    assert result.returncode in (1, 2)
    assert f"{name}: " in result.stderr
    return result.stderr


def refusal_of(tandem, content, name="model.onnx", command="check {}"):
    (tandem.folder / name).write_bytes(content if isinstance(content, bytes) else content.SerializeToString())
    return refusal(tandem, name, command)


def npy_header(shape):
    text = f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}\n".encode()
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(text)) + text


HUGE = 5 << 30


@pytest.mark.parametrize(
    ("name", "start", "command", "limit"),
    [
        ("a.onnx", b"\x08", "check {}", "2 GiB"),
        ("a.caffemodel", b"\x0a", "check {}", "2 GiB"),
        ("a.uff", b"\x08", "check {}", "2 GiB"),
        ("a.prototxt", b"layer {", "check {}", f"limit of {256 << 20}"),
        ("a.engine", b"\x89tandem\n" + struct.pack("<3Q", 2, 0, HUGE), "exec --loadEngine={}", "5.00 GiB of memory"),
        ("a.cache", b"TRT-1", "check net.onnx --calib {}", f"limit of {64 << 20}"),
        ("a.json", b"{", "check net.onnx --learn {}", f"limit of {32 << 20}"),
        ("a.npy", npy_header((1, 1 << 30)), "calibrate net.onnx --data {} -o out", "4.00 GiB of memory"),
        ("a.raw", b"1", "exec --onnx=net.onnx --backend=cpu --cpuThreads=1 --loadInputs=image:{}", "takes 3072"),
        ("a.log", AS_PREDICTED.encode(), "explain {}", "4 GiB"),
        ("a.json", b'{"Layers"', "explain {}", "32 MiB"),
        ("a.txt", b"[property]", "infer {} --check", f"limit of {4 << 20}"),
        ("photos/a.png", b"\x89PNG", "calibrate net.onnx --images photos -o out", f"limit of {1 << 30}"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_size_of_a_file(tandem, name, start, command, limit):
    save_net(tandem.folder / "net.onnx")
    (tandem.folder / "photos").mkdir()
    (tandem.folder / name).write_bytes(start)
    os.truncate(tandem.folder / name, HUGE)
    assert limit in refusal(tandem, name, command)


def onnx_of(graph):
    return field(1, 8) + field(8, field(2, 17)) + field(7, graph + field(12, field(1, "y")))


@pytest.mark.parametrize(
    ("name", "wrap"),
    [
        ("a.onnx", lambda count: onnx_of(field(1, b"") * count)),
        ("a.uff", lambda count: field(1, 1) + field(2, 1) + field(4, field(2, b"") * count)),
        ("a.caffemodel", lambda count: field(100, b"") * count),
        ("a.prototxt", lambda count: b"layer{}" * count),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize(
    ("count", "limit"),
    [(1_000_001, "the limit is 1000000"), (10_000_000, "GiB of memory"), (20_000_001, "more than 20000000 messages")],
)
def test_the_number_of_nodes(tandem, name, wrap, count, limit):
    assert limit in refusal_of(tandem, wrap(count), name)


def through_relu(shape):
    net = Network()
    model = net.model(net.op("Relu", net.input(shape)))
    model.graph.output[0].type.tensor_type.ClearField("shape")
    return model


def test_the_rank_of_a_tensor(tandem):
    onnx.save(through_relu([1] * 16), tandem.folder / "model.onnx")
    tandem.run("check", "model.onnx")
    assert "'input_0' has more than 16 dimensions" in refusal_of(tandem, through_relu([1] * 17))

    net = Network()
    model = net.model(net.op("Flatten", net.op("Unsqueeze", net.input([1] * 16), [0])))
    assert "'Unsqueeze_0' (Unsqueeze): its result has more than 16" in refusal_of(tandem, model)
    assert "16" in refusal_of(tandem, CaffeNet(*[1] * 17).add("ReLU", "a").text.encode(), "a.prototxt")
    net = Uff()
    assert "16" in refusal(tandem, net.save(tandem.folder / "a.uff", net.node("Identity", net.input([1] * 17))))
    save_net(tandem.folder / "net.onnx")
    assert "16" in refusal_of(tandem, npy_header((1,) * 17) + bytes(4), "a.npy", "compare net.onnx --data {}")


@pytest.mark.parametrize("shape", [[1 << 24, (1 << 24) + 1], [1 << 32, 1 << 32], [0, 2**63 - 1, 2]])
def test_the_size_of_a_tensor(tandem, shape):
    assert "'input_0': a tensor of shape" in refusal_of(tandem, through_relu(shape))
    net = Network()
    model = net.model(net.op("Add", net.input([1]), [1.0]))
    model.graph.initializer[0].dims[:] = shape
    assert "'constant_0': a tensor of shape" in refusal_of(tandem, model)


def with_functions(bodies, **attributes):
    """The model calls F0."""
    net = Network()
    model = net.model(net.op("F0", net.input([1]), domain="local", **attributes))
    for index, nodes in enumerate(bodies):
        model.functions.append(helper.make_function("local", f"F{index}", ["a"], ["b"], nodes, OPSETS, [*attributes]))
    return model


def call(index, source="a", result="b", **attributes):
    return helper.make_node(f"F{index}", [source], [result], domain="local", **attributes)


def doubling(levels, last):
    return with_functions([*([call(n + 1, "a", "c"), call(n + 1, "c")] for n in range(levels)), last])


RELU = helper.make_node("Relu", ["a"], ["b"])


def test_the_nesting_of_functions(tandem):
    def chain(length):
        return with_functions([*([call(n + 1)] for n in range(length - 1)), [RELU]])

    onnx.save(chain(64), tandem.folder / "model.onnx")
    assert [node["op"] for node in tandem.json("check", "model.onnx")["nodes"]] == ["Relu"]
    assert "nest more than 64 deep" in refusal_of(tandem, chain(65))


def test_functions_that_multiply_nodes(tandem):
    assert "more than 1000000 nodes" in refusal_of(tandem, doubling(40, [RELU]))


def test_functions_that_multiply_weights(tandem):
    weights = helper.make_node("Constant", [], ["b"], value=onnx.numpy_helper.from_array(np.zeros(1 << 20, np.float32)))
    assert "functions expand to more than 2 GiB" in refusal_of(tandem, doubling(10, [weights]))


def test_functions_that_multiply_a_graph_that_they_pass_on(tandem):
    def using_it(count):
        node = helper.make_node("Many", ["a"], ["b"], domain="plugin")
        for index in range(count):
            node.attribute.add(name=f"body{index}", ref_attr_name="body", type=onnx.AttributeProto.GRAPH)
        return node

    bodies = [[call(n + 1, body=helper.make_graph([using_it(200)], "", [], []))] for n in range(5)]
    model = with_functions([*bodies, [using_it(1)]], body=helper.make_graph([RELU], "", [], []))
    assert "functions expand to more than" in refusal_of(tandem, model)


def test_the_nesting_of_control_flow(tandem):
    graph = b""
    for _ in range(1000):
        graph = field(1, field(4, "If") + field(5, field(6, graph)))
    assert "control-flow bodies" in refusal_of(tandem, onnx_of(graph))


@pytest.mark.parametrize(
    ("name", "content", "command", "limit"),
    [
        ("a.prototxt", b"layer { " + b"more { " * 100_000, "check {}", "limit of 64"),
        ("a.uff", b"graphs { " + b"more { " * 100_000, "check {}", "limit of 64"),
        ("a.yml", b"property:\n  a: " + b"[" * 100_000, "infer {} --check", "deep, which is past the limit"),
        ("a.json", b'{"Layers": ' + b"[" * 100_000, "explain {}", "16 levels"),
        ("a.onnx", onnx_of(varint(99 << 3 | 3) * 100_000), "check {}", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_nesting(tandem, name, content, command, limit):
    assert limit in refusal_of(tandem, content, name, command)


@pytest.mark.parametrize(
    "text",
    [
        "a: &a " + "x" * 100_000 + "\nproperty:\n" + "  key: *a\n" * 50_000,
        "a: &a " + "x" * 100_000 + "\nproperty:\n" + "*a :\n" * 50_000,
        "a: &a [" + "''," * 100_000 + "]\nproperty:\n" + "  key: *a\n" * 50_000,
    ],
    ids=["values", "groups", "empty items"],
)
def test_the_aliases_of_yaml(tandem, text):
    assert "its aliases make it longer" in refusal_of(tandem, text.encode(), "a.yml", "infer {} --check")


def test_the_lines_of_a_config(tandem):
    text = key_file({"gpu_id": 0}) + "\n" * 100_000
    assert "more than 100000 lines" in refusal_of(tandem, text.encode(), "a.txt", "infer {} --check")


def test_many_tensors_in_one_piece_of_external_data(tandem):
    (tandem.folder / "weights").write_bytes(bytes(1 << 20))
    model = through_relu([1])
    for index in range(4096):
        weights = model.graph.initializer.add(name=f"w{index}", data_type=TensorProto.UINT8, dims=[1 << 20])
        weights.data_location = TensorProto.EXTERNAL
        weights.external_data.add(key="location", value="weights")
    assert "its external data needs 4.00 GiB" in refusal_of(tandem, model)


def test_many_nodes_of_uff_that_share_their_weights(tandem):
    net = Uff()
    net.const(np.zeros(1 << 18, np.float32))
    net.nodes *= 4096
    assert "GiB of memory" in refusal(tandem, net.save(tandem.folder / "a.uff", net.input([1, 1])))


def test_the_weights_that_a_prototxt_asks_for(tandem):
    net = CaffeNet(1, 2, 16384, 16384).add("Scale", "a", "scale_param { num_axes: -1 }")
    assert "2x16384x16384, which is more than the memory holds" in refusal_of(tandem, net.text.encode(), "a.prototxt")


def test_constants_that_do_not_fit_are_not_folded(tandem):
    net = Network()
    constants = [net.op("ConstantOfShape", [1 << 24]) for _ in range(100)]
    net.save(tandem.folder / "model.onnx", [net.op("Add", net.input([1]), one) for one in constants])
    tandem.run("check", "model.onnx", preexec_fn=cap_memory)
    assert "GiB of memory" in refusal(tandem, "model.onnx", "exec --onnx={} --backend=cpu --cpuThreads=1")


def test_a_split_into_every_channel_gets_no_filter_for_each(tandem):
    def confine():
        cap_memory()
        # Each further thread would reserve addresses of its own.
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    net = Network()
    channels = net.op("Split", net.input([1, 17000, 1, 1]), axis=1, outputs=17000)
    net.save(tandem.folder / "model.onnx", net.op("Concat", *channels[::-1], axis=1))
    tandem.run("fix", "model.onnx", "-o", "fixed.onnx", preexec_fn=confine)
