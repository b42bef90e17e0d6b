"""`tandem fix`, with ONNX Runtime and ONNX's checker as the judges of what it writes."""

import architectures
import numpy as np
import onnx
import pytest
from network import Network, assert_close, oracle

XAVIER_71 = ("--board", "xavier-nx", "--trt", "7.1")
XAVIER_80 = ("--board", "agx-xavier", "--trt", "8.0")


def sizes_of(value):
    return [axis.dim_value or 1 for axis in value.type.tensor_type.shape.dim]


def fix(tandem, model, *flags, tolerance=1e-4):
    """The report, once the chain of files is seen to be valid, to equal the model, and to need no second fix."""
    source = model.read_bytes()
    report = tandem.json("fix", model, "-o", "out.onnx", *flags)
    assert model.read_bytes() == source

    graph = onnx.load(model).graph
    random = np.random.default_rng(0)
    inputs = {value.name: random.uniform(-2, 2, sizes_of(value)).astype(np.float32) for value in graph.input}
    transposed = {change["name"] for change in report["io_changes"] if change["transposed"]}
    tensors = {name: array.transpose(0, 3, 1, 2) if name in transposed else array for name, array in inputs.items()}
    for name in report["parts"]:
        part = onnx.load(tandem.folder / name)
        onnx.checker.check_model(part, full_check=True)
        feed = {value.name: tensors[value.name].reshape(sizes_of(value)) for value in part.graph.input}
        tensors |= zip([value.name for value in part.graph.output], oracle(part, feed), strict=True)
    expected = oracle(model, inputs)
    actual = [tensors[value.name].reshape(wanted.shape) for value, wanted in zip(graph.output, expected, strict=True)]
    assert_close(actual, expected, tolerance)

    assert tandem.json("fix", "out.onnx", "-o", "again.onnx", *flags)["rewrites"] == []
    assert (tandem.folder / "again.onnx").read_bytes() == (tandem.folder / "out.onnx").read_bytes()
    return report


def is_one_subgraph(report):
    return report["after"]["verdict"] == "dla" and report["after"]["dla_subgraphs"] == 1


def between_convolutions(folder, layers, channels=8, opset=17):
    net = Network(opset)
    x = layers(net, net.conv(net.input([1, 3, 18, 26]), 3, 8))
    return net.save(folder / "model.onnx", net.conv(x, channels, 4, 1))


def squeeze_and_excite(net, x):
    gate = net.op("MatMul", net.op("Flatten", net.op("GlobalAveragePool", x)), net.weights(8, 8))
    return net.op("Mul", x, net.op("Reshape", net.op("HardSigmoid", gate), [1, 8, 1, 1]))


def channel_shuffle(net, x):
    swapped = net.op("Transpose", net.op("Reshape", x, [1, 2, 4, 18, 26]), perm=[0, 2, 1, 3, 4])
    return net.op("Reshape", swapped, [1, 8, 18, 26])


def bilinear(coordinates):
    modes = {"mode": "linear", "coordinate_transformation_mode": coordinates}
    return lambda net, x: net.op("Resize", x, "", "", [1, 8, 36, 52], **modes)


LAYERS = {
    "squeeze-and-excite": (squeeze_and_excite, 8),
    "channel shuffle": (channel_shuffle, 8),
    "half-pixel resize": (bilinear("half_pixel"), 8),
    "corner-aligned resize": (bilinear("align_corners"), 8),
    "hard swish": (lambda net, x: net.op("HardSwish", x), 8),
    "clip": (lambda net, x: net.op("Clip", x, -1.0, 0.5), 8),
    "prelu": (lambda net, x: net.op("PRelu", x, net.weights(8, 1, 1)), 8),
    "division": (lambda net, x: net.op("Neg", net.op("Div", net.op("Relu", x), 3.0)), 8),
    "space to depth": (lambda net, x: net.op("SpaceToDepth", x, blocksize=2), 32),
    "depth to space": (lambda net, x: net.op("DepthToSpace", x, blocksize=2, mode="CRD"), 2),
    "gather": (lambda net, x: net.op("Gather", x, [5, 0, 2], axis=1), 3),
    "mirrored pad": (lambda net, x: net.op("Pad", x, [0, 0, 1, 1, 0, 0, 1, 1], mode="reflect"), 8),
    "large pool": (lambda net, x: net.op("MaxPool", x, kernel_shape=[13, 13], pads=[6] * 4), 8),
    "dilation": (lambda net, x: net.conv(x, 8, 8, dilations=[6, 6], pads=[6] * 4), 8),
    "large stride": (lambda net, x: net.conv(x, 8, 8, 16, 16, pads=[0] * 4), 8),
    "deconvolution": (
        lambda net, x: net.op("ConvTranspose", x, net.weights(8, 1, 4, 4), strides=[2, 2], pads=[1] * 4, group=8),
        8,
    ),
}


@pytest.mark.parametrize("target", [(), XAVIER_71, XAVIER_80], ids=["orin", "7.1", "8.0"])
@pytest.mark.parametrize("layers", LAYERS)
def test_a_refused_layer_joins_the_subgraph_around_it(tandem, layers, target):
    assert is_one_subgraph(fix(tandem, between_convolutions(tandem.folder, *LAYERS[layers]), *target))


def dense_model(folder, batch):
    net = Network()
    x = net.op("Relu", net.op("MatMul", net.input([batch, 16]), net.weights(16, 8)))
    return net.save(folder / "dense.onnx", net.op("MatMul", x, net.weights(8, 4)))


def test_dense_layers_become_one_subgraph_and_only_the_rank_changes(tandem):
    report = fix(tandem, dense_model(tandem.folder, "N"), *XAVIER_80)
    assert is_one_subgraph(report)
    assert [change["after"]["shape"][2:] for change in report["io_changes"]] == [[1, 1], [1, 1]]
    assert report["after"] == tandem.json("check", "out.onnx", *XAVIER_80)
    assert report["trtexec"].startswith("trtexec --onnx=out.onnx --fp16 --useDLACore=0")


def test_keep_io_leaves_the_reshapes_in_the_model(tandem):
    report = fix(tandem, dense_model(tandem.folder, 1), "--keep-io")
    assert report["io_changes"] == []
    assert (report["after"]["dla_subgraphs"], report["after"]["gpu_layers"]) == (1, 2)


def test_a_channels_last_network_becomes_nchw_throughout(tandem):
    model = architectures.saved(architectures.channels_last_shuffle, tandem.folder)[0]
    assert is_one_subgraph(fix(tandem, model, *XAVIER_71, "--nchw-io"))
    assert "Transpose" not in {node.op_type for node in onnx.load(tandem.folder / "out.onnx").graph.node}


def test_a_refused_resize_is_written_for_the_old_parser(tandem):
    model = between_convolutions(tandem.folder, bilinear("asymmetric"))
    report = fix(tandem, model, "--board", "nano", "--trt", "7.1")
    assert (report["before"]["verdict"], report["after"]["verdict"]) == ("rejected", "gpu")
    assert onnx.load(tandem.folder / "out.onnx").opset_import[0].version == 11


def test_split_head_cuts_off_the_decoding(tandem):
    net = Network()
    x = net.conv(net.op("Sqrt", net.op("Abs", net.input([1, 3, 8, 8]))), 3, 4)
    boxes = net.op("Exp", net.op("Reshape", net.op("HardSwish", x), [1, 4, 64]))
    report = fix(tandem, net.save(tandem.folder / "m.onnx", boxes), "--split-head")
    assert is_one_subgraph(report)
    assert report["parts"] == ["out.pre.onnx", "out.onnx", "out.post.onnx"]
    assert [node.op_type for node in onnx.load(tandem.folder / "out.post.onnx").graph.node] == ["Reshape", "Exp"]


@pytest.mark.parametrize("op", ["Gelu", "Mish"])
def test_inexact_rewrites_must_be_asked_for(tandem, op):
    model = between_convolutions(tandem.folder, lambda net, x: net.op(op, x), opset=20)
    assert fix(tandem, model)["after"]["verdict"] == "mixed"
    report = fix(tandem, model, "--approximate", tolerance=2e-3)
    assert is_one_subgraph(report)
    assert report["max_error"] > 0
    assert not all(rewrite["exact"] for rewrite in report["rewrites"])


def test_nothing_is_written_if_the_models_differ(tandem):
    model = between_convolutions(tandem.folder, lambda net, x: net.op("Gelu", x), opset=20)
    assert "differs" in tandem.error("fix", model, "-o", "out.onnx", "--approximate", "--tolerance=1e-7", status=1)
    assert not (tandem.folder / "out.onnx").exists()


def test_a_model_with_a_plugin_is_verified_region_by_region(tandem):
    net = Network()
    x = net.op("HardSwish", net.conv(net.input([1, 3, 8, 8]), 3, 4))
    plugin = net.op("Custom", x, domain="com.example")
    model = net.model(net.op("HardSwish", net.conv(plugin, 4, 4)))
    for values, name in ((model.graph.value_info, plugin), (model.graph.output, model.graph.output.pop().name)):
        values.append(onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, 4, 8, 8]))
    onnx.save(model, tandem.folder / "m.onnx")
    report = tandem.json("fix", "m.onnx", "-o", "out.onnx")
    assert (report["verification"]["opaque_nodes"], report["verification"]["tensors"]) == (1, 2)
    assert report["after"]["gpu_layers"] == 1


def test_data_is_used_and_checked(tandem):
    model = between_convolutions(tandem.folder, channel_shuffle)
    np.save(tandem.folder / "x.npy", np.random.default_rng(0).random((3, 3, 18, 26)))
    assert tandem.json("fix", model, "-o", "out.onnx", "--data", "x.npy")["verification"]["runs"] == 3
    np.save(tandem.folder / "x.npy", np.zeros((3, 18, 26, 3)))
    assert "x.npy: the array is 3x18x26x3" in tandem.error("fix", model, "-o", "out.onnx", "--data", "x.npy")


def test_neither_the_model_nor_its_weights_can_be_the_output(tandem):
    model = between_convolutions(tandem.folder, channel_shuffle)
    onnx.save(onnx.load(model), model, save_as_external_data=True, location="weights.bin", size_threshold=0)
    for output in (model, "weights.bin"):
        assert "would be lost" in tandem.error("fix", model, "-o", output)
