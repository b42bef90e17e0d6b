"""UFF means what its nodes meant in TensorFlow. The expected values are NumPy's, on NHWC arrays."""

import numpy as np
import onnx
import pytest
from network import assert_close, oracle
from numpy.lib.stride_tricks import sliding_window_view
from uff_writer import Uff, detectnet

RANDOM = np.random.default_rng(1)
X = RANDOM.uniform(-2, 2, (2, 6, 7, 4)).astype(np.float32)
FILTER = RANDOM.uniform(-1, 1, (3, 2, 4, 5)).astype(np.float32)
VECTOR = RANDOM.uniform(0.5, 1, 4).astype(np.float32)
MATRIX = RANDOM.uniform(-1, 1, (6 * 7 * 4, 3)).astype(np.float32)
IMAGE = {"orders": ["N+C"]}


def windows(x, kernel, stride, pads, fill=0, dilation=1):
    """[N, H, W, C, kernel's height, kernel's width]"""
    padded = np.pad(x, [(0, 0), *pads, (0, 0)], constant_values=fill)
    span = [(size - 1) * dilation + 1 for size in kernel]
    return sliding_window_view(padded, span, (1, 2))[:, ::stride, ::stride, :, ::dilation, ::dilation]


def deconvolved(x, weights, crop, size):
    full = np.zeros((2, 14, 15, weights.shape[2]))
    for i, j in np.ndindex(weights.shape[:2]):
        full[:, i : i + 12 : 2, j : j + 14 : 2] += x @ weights[i, j].T
    return full[:, crop : crop + size[0], : size[1]]


def softmax(x):
    return np.exp(x) / np.exp(x).sum(-1, keepdims=True)


def keras_reshape(net, x, *sample):
    batch = net.node("StridedSlice", net.node("Shape", x), [0], [1], [1], shrink_axis_mask=1)
    return net.node("Reshape", x, net.node("Stack", batch, *sample, axis=0))


def deconvolution(net, x, size, **fields):
    weights = FILTER.transpose(0, 1, 3, 2)
    return net.node("ConvTranspose", x, weights, [1, *size, 5], orders=["N+C", "+KC"], strides=[2, 2], **fields)


def pool(net, x, function, **fields):
    return net.node("Pool", x, func=function, kernel=[3, 3], strides=[2, 2], **IMAGE, **fields)


CASES = {
    "same convolution": (
        lambda net, x: net.conv(x, FILTER, stride=2),
        np.einsum("nhwcij,ijck->nhwk", windows(X, (3, 2), 2, [(0, 1), (0, 1)]), FILTER),
    ),
    "padded, dilated convolution": (
        lambda net, x: net.conv(x, FILTER, same=False, padding=[2, 1], dilation=[2, 2]),
        np.einsum("nhwcij,ijck->nhwk", windows(X, (3, 2), 1, [(2, 2), (1, 1)], dilation=2), FILTER),
    ),
    "depthwise convolution": (
        lambda net, x: net.conv(x, FILTER, same=False, number_groups=4),
        np.einsum("nhwcij,ijcm->nhwcm", windows(X, (3, 2), 1, [(0, 0), (0, 0)]), FILTER).reshape(2, 4, 6, 20),
    ),
    "same deconvolution": (
        lambda net, x: deconvolution(net, x, (11, 14), implicit_padding="same"),
        deconvolved(X, FILTER.transpose(0, 1, 3, 2), 1, (11, 14)),
    ),
    "valid deconvolution": (
        lambda net, x: deconvolution(net, x, (14, 15)),
        deconvolved(X, FILTER.transpose(0, 1, 3, 2), 0, (14, 15)),
    ),
    "max pool": (
        lambda net, x: pool(net, x, "max", implicit_padding="same"),
        windows(X, (3, 3), 2, [(0, 1), (1, 1)], -np.inf).max((4, 5)),
    ),
    "same average": (
        lambda net, x: pool(net, x, "avg", implicit_padding="same"),
        np.nanmean(windows(X, (3, 3), 2, [(0, 1), (1, 1)], np.nan), (4, 5)),
    ),
    "padded average": (
        lambda net, x: pool(net, x, "avg", padding=[1, 1]),
        windows(X, (3, 3), 2, [(1, 1), (1, 1)]).mean((4, 5)),
    ),
    "batch norm": (
        lambda net, x: net.node("BatchNorm", x, VECTOR, -VECTOR, VECTOR / 2, VECTOR * 2, epsilon=0.1, **IMAGE),
        (X - VECTOR / 2) / np.sqrt(VECTOR * 2 + 0.1) * VECTOR - VECTOR,
    ),
    "lrn": (
        lambda net, x: net.node("LRN", x, window_size=1, alpha=0.3, beta=0.75, k=2.0, orders=["NC+"]),
        X / (2 + 0.3 * sliding_window_view(np.pad(X**2, [(0, 0)] * 3 + [(1, 1)]), 3, 3).sum(-1)) ** 0.75,
    ),
    "constant on the left": (lambda net, x: net.node("Binary", VECTOR, x, func="sub"), VECTOR - X),
    "half constant": (lambda net, x: net.node("Binary", x, np.float16(0.5), func="max"), np.maximum(X, 0.5)),
    "square": (lambda net, x: net.node("Unary", x, func="square"), X**2),
    "relu6": (lambda net, x: net.node("Activation", net.node("_AddV2", x, 5.0), func="relu6"), (X + 5).clip(0, 6)),
    "softmax": (lambda net, x: net.node("Softmax", x, axis=0, **IMAGE), softmax(X)),
    "dense": (
        lambda net, x: net.node("FullyConnected", net.node("Flatten", x), MATRIX, orders=["NC", "CK"]),
        X.reshape(2, -1) @ MATRIX,
    ),
    "dense by rows": (
        lambda net, x: net.node("FullyConnected", net.node("Reshape", x, [-1, 168]), MATRIX.T, orders=["NC", "KC"]),
        X.reshape(2, -1) @ MATRIX,
    ),
    "mean": (lambda net, x: net.node("Reduce", x, func="mean", axes=[1, 2], keepdims=False), X.mean((1, 2))),
    "sum": (lambda net, x: net.node("Reduce", x, func="sum", axes=[-1], keepdims=False), X.sum(-1)),
    "squeeze": (
        lambda net, x: net.node("Squeeze", net.node("Reduce", x, func="max", axes=[2, 1], keepdims=True), axes=[]),
        X.max((1, 2)),
    ),
    "argmax": (lambda net, x: net.node("ArgMax", x, axis=3), X.argmax(3)),
    "pad": (
        lambda net, x: net.node("Pad", x, [[0, 0], [0, 1], [2, 0], [1, 1]]),
        np.pad(X, [(0, 0), (0, 1), (2, 0), (1, 1)]),
    ),
    "concat": (lambda net, x: net.node("Concat", x, net.node("Identity", x), axis=2), np.concatenate([X, X], 2)),
    "transpose": (lambda net, x: net.node("Transpose", x, permutation=[0, 2, 1, 3]), X.transpose(0, 2, 1, 3)),
    "to nchw": (lambda net, x: net.node("Transpose", x, permutation=[0, 3, 1, 2]), X.transpose(0, 3, 1, 2)),
    "computed shape": (lambda net, x: keras_reshape(net, x, 21, -1), X.reshape(2, 21, 8)),
    "batch of one": (lambda net, x: net.node("Reshape", x, [1, 42, 4]), X.reshape(2, 42, 4)),
    "slice": (
        lambda net, x: net.node(
            "StridedSlice", x, [0, 1, -1, 3], [0, 5, 0, 0], [1, 2, 1, -1], begin_mask=1, end_mask=9, shrink_axis_mask=4
        ),
        X[:, 1:5:2, -1, 3::-1],
    ),
    "expand": (lambda net, x: net.node("ExpandDims", x, axis=2), X[:, :, None]),
    "gather": (lambda net, x: net.node("GatherV2", x, [2, 0], axis=3), X[..., [2, 0]]),
    "leaky plugin": (lambda net, x: net.node("_LReLU_TRT", x, negSlope_u_float=0.1), np.maximum(X, X / 10)),
    "resize plugin": (lambda net, x: net.node("_ResizeNearest_TRT", x, scale=2), X.repeat(2, 1).repeat(2, 2)),
    "resize": (lambda net, x: net.node("_ResizeNearestNeighbor", x, [12, 21]), X.repeat(2, 1).repeat(3, 2)),
}


def behind_a_pool(tandem, build, shape=(-1, 6, 7, 4)):
    """The pool changes nothing, but says that the input is an NHWC image."""
    net = Uff()
    x = net.node("Pool", net.input(list(shape)), func="max", kernel=[1, 1], strides=[1, 1], **IMAGE)
    return net.save(tandem.folder / "net.uff", build(net, x))


@pytest.mark.parametrize("case", CASES)
def test_an_op_runs_and_converts(tandem, case):
    build, expected = CASES[case]
    model = behind_a_pool(tandem, build)
    inputs = {"input_1": np.ascontiguousarray(X.transpose(0, 3, 1, 2))}
    assert_close(tandem.infer(f"--uff={model}", "--batch=2", inputs=inputs), [expected])
    tandem.run("convert", model, "--saveOnnx=net.onnx", "--shapes=input_1:2x4x6x7")
    onnx.checker.check_model(tandem.folder / "net.onnx", full_check=True)
    assert_close(oracle(tandem.folder / "net.onnx", inputs), [expected])


@pytest.mark.parametrize(
    ("declared", "flags", "shape"),
    [
        ([-1, 6, 7, 4], [], [1, 4, 6, 7]),
        ([-1, 6, 7, 4], ["--uffInput=input_1,4,8,9"], [1, 4, 8, 9]),
        ([-1, 6, 7, 4], ["--uffInput=input_1,8,9,4"], [1, 8, 9, 4]),
        ([-1, 6, 7, 4], ["--uffNHWC"], [1, 6, 7, 4]),
        ([], ["--uffInput=input_1:0,8,9,4", "--uffNHWC"], [1, 8, 9, 4]),
        ([], ["-d", "4,8,9"], [1, 4, 8, 9]),
        ([8, -1, -1, 4], ["-d", "4,8,9", "-i", "nhwc"], [1, 8, 9, 4]),
    ],
)
def test_the_input_has_the_size_and_order_that_are_asked_for(tandem, declared, flags, shape):
    model = behind_a_pool(tandem, lambda net, x: x, declared)
    assert tandem.json("convert", model, "--saveOnnx=net.onnx", *flags)["inputs"][0]["shape"] == shape
    x = RANDOM.uniform(-1, 1, shape).astype(np.float32)
    expected = x.transpose(0, 2, 3, 1) if shape[1] == 4 else x
    assert_close(oracle(tandem.folder / "net.onnx", {"input_1": x}), [expected])


def test_an_nchw_graph_takes_nhwc_on_request(tandem):
    net = Uff()
    y = net.node("Pool", net.input([1, 4, 6, 7]), func="max", kernel=[1, 1], strides=[1, 1], orders=["NC+"])
    model = net.save(tandem.folder / "net.uff", y)
    outputs = tandem.infer(f"--uff={model}", "--uffInput=input_1,6,7,4", "--uffNHWC", inputs={"input_1": X[:1]})
    assert_close(outputs, [X[:1].transpose(0, 3, 1, 2)])


@pytest.mark.parametrize("target", [["--trt=8.0"], ["--trt=7.1"], ["--trt=8.0", "--precision=int8"]])
def test_a_tao_detector_is_one_dla_subgraph(tandem, target):
    model = detectnet(tandem.folder / "decoded.etlt")
    report = tandem.json("check", model, "--board=xavier-nx", *target)
    assert (report["dla_subgraphs"], report["gpu_layers"], report["problems"]) == (1, 0, [])
    devices = {node["name"]: node["device"] for node in report["nodes"]}
    assert (devices["bn_conv1/batchnorm/mul_1"], devices["bn_conv1/batchnorm/mul"]) == ("dla", "folded")
    assert (
        "trtexec --uff=decoded.etlt --uffInput=input_1,3,48,64 --output=output_cov/Sigmoid,output_bbox/BiasAdd"
        in tandem.run("check", model, "--board=xavier-nx", *target).stdout
    )


def test_fix_writes_onnx_for_a_tensorrt_without_the_parser(tandem):
    model = detectnet(tandem.folder / "net.uff")
    assert tandem.json("fix", model, "-o", "fixed.onnx", "--outputs=MarkOutput_1")["after"]["verdict"] == "dla"
    assert [output.name for output in onnx.load(tandem.folder / "fixed.onnx").graph.output] == ["output_bbox/BiasAdd"]
    assert "tandem convert net.uff --saveOnnx" in tandem.error("board", model)


def test_an_unknown_op_passes_through(tandem):
    def build(net, x):
        return net.conv(net.node("_Mystery_TRT", x, name="mystery", depth_u_int=3), FILTER)

    model = behind_a_pool(tandem, build)
    devices = {node["name"]: node["device"] for node in tandem.json("check", model)["nodes"]}
    assert devices["mystery"] == "gpu"
    tandem.run("convert", model, "--saveOnnx=net.onnx")
    (plugin,) = (node for node in onnx.load(tandem.folder / "net.onnx").graph.node if node.op_type == "Mystery_TRT")
    assert [(attribute.name, attribute.i) for attribute in plugin.attribute] == [("depth", 3)]
    assert "mystery" in tandem.error("exec", f"--uff={model}", status=1)


def test_batched_nms_gives_its_four_outputs(tandem):
    net = Uff()
    settings = {"shareLocation": 1, "backgroundLabelId": -1, "numClasses": 1, "topK": 3, "keepTopK": 2}
    inputs = net.input([-1, 3, 1, 4], "boxes"), net.input([-1, 3, 1, 1], "scores")
    plugin = net.node("_BatchedNMS_TRT", *inputs, name="NMS", scoreThreshold=0.1, iouThreshold=0.5, **settings)
    model = net.save(tandem.folder / "net.uff", plugin)
    boxes = np.float32([[0, 0, 0.5, 0.5], [0, 0, 0.5, 0.45], [0.5, 0.5, 1, 1]])
    scores = np.float32([0.8, 0.9, 0.3])
    outputs = tandem.infer(f"--uff={model}", "--output=NMS,NMS_1", inputs={"boxes": boxes, "scores": scores})
    assert_close(outputs, [[2], [boxes[1:]], [scores[1:]], [[0, 0]]])


TEXT = """version: 1
descriptor_core_version: 1
descriptors { id: "tensorflow_extension" version: 1 }
graphs {
  id: "main"
  nodes { id: "x" operation: "Input" fields { key: "shape" value { i_list { val: -1 val: 2 } } } }
  nodes {
    id: "w" operation: "Const"
    fields { key: "dtype" value { dtype: DT_FLOAT32 } }
    fields { key: "shape" value { i_list { val: 2 } } }
    fields { key: "values" value { ref: "weights_w" } }
  }
  nodes { id: "y" inputs: "x" inputs: "w" operation: "Binary" fields { key: "func" value { s: "mul" } } }
  nodes { id: "MarkOutput_0" inputs: "y" operation: "MarkOutput" }
}
referenced_data { key: "weights_w" value { blob: "BLOB" } }
"""


def test_the_text_form_is_read_and_says_when_it_lacks_weights(tandem):
    (tandem.folder / "whole.pbtxt").write_text(TEXT.replace("BLOB", r"\000\000\000@\000\000@@"))
    assert_close(tandem.infer("--uff=whole.pbtxt", inputs={"x": np.float32([[5, 7]])}), [[[10, 21]]])
    (tandem.folder / "bare.pbtxt").write_text(TEXT.replace("BLOB", "(...8 bytes skipped...)"))
    assert [node["name"] for node in tandem.json("check", "bare.pbtxt")["nodes"]] == ["y"]
    assert "left the weights out" in tandem.error("convert", "bare.pbtxt")


@pytest.mark.parametrize(
    ("build", "flags", "message"),
    [
        (lambda net, x: net.conv(x, FILTER), ["--uffInput=input_1,3,6,7"], "Check the input's dimensions"),
        (lambda net, x: net.conv(x, FILTER), ["--uffInput=image,4,6,7"], "The inputs are: 'input_1'"),
        (lambda net, x: net.conv(x, FILTER), ["--output=logits"], "The model's own outputs are: 'Conv_"),
        (lambda net, x: net.conv(x, FILTER, stride=0), [], "its field 'strides' must be two numbers from 1"),
        (lambda net, x: net.conv(x, VECTOR), [], "its weights are 4, but must have four axes"),
        (lambda net, x: net.node("Binary", x, func="add"), [], "it has 1 inputs, but needs 2"),
        (lambda net, x: net.node("Identity", "nowhere"), [], "reads 'nowhere', which nothing produces"),
        (lambda net, x: net.node("Identity", "loop", name="loop"), [], "cycle"),
    ],
)
def test_a_wrong_model_or_flag_is_explained(tandem, build, flags, message):
    assert message in tandem.error("check", behind_a_pool(tandem, build), *flags)


def test_a_missing_size_is_asked_for(tandem):
    assert "--uffInput=input_1,C,H,W" in tandem.error("check", behind_a_pool(tandem, lambda net, x: x, [-1, -1, -1, 4]))


def test_a_damaged_file_never_crashes(tandem):
    def build(net, x):
        for case in ("pad", "same average", "slice", "computed shape"):
            CASES[case][0](net, x)
        return CASES["same deconvolution"][0](net, CASES["lrn"][0](net, x))

    whole = (tandem.folder / behind_a_pool(tandem, build)).read_bytes()
    (tandem.folder / "cut.uff").write_bytes(whole[: len(whole) // 2])
    assert "damaged or cut short" in tandem.error("check", "cut.uff")
    for _ in range(100):
        damaged = bytearray(whole)
        damaged[RANDOM.integers(len(whole))] = RANDOM.integers(256)
        (tandem.folder / "damaged.uff").write_bytes(damaged)
        assert tandem.run("check", "damaged.uff", status=None).returncode <= 2


@pytest.mark.parametrize("name", ["", ":", ":1"])
def test_an_input_without_a_name(tandem, name):
    model = behind_a_pool(tandem, lambda net, x: net.node("Binary", x, name, func="add"))
    assert "net.uff: a node or an input has no name" in tandem.error("check", model)
