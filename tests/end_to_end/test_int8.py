"""The emulator against ONNX Runtime on Q/DQ models, and the ways between those and caches."""

import architectures
import numpy as np
import onnx
import pytest
from network import Network, assert_close, oracle
from program import ONCE
from quantization import DLA, fake_quantize, quantized_conv, read_cache, save_samples, snr_db, write_cache

INT8 = ["--int8", "--calib=model.cache", *DLA]
STEPS = [1 / 127, 0.008, 0.008]


def residual_block(path, quantized):
    """With Q/DQ nodes where the DLA's layers end, or without. Returns the inputs and the names of those tensors."""
    net = Network()
    filters = [(net.array([8, 8, 3, 3]) * net.array([8, 1, 1, 1]) / 4, net.array([8]) / 4) for _ in range(2)]
    ends = []

    def end(x):
        ends.append(x)
        return fake_quantize(net, x, STEPS[len(ends) - 1]) if quantized else x

    def conv(x, weights, bias):
        if quantized:
            return quantized_conv(net, x, weights, bias, pads=[1] * 4)
        return net.op("Conv", x, weights, bias, pads=[1] * 4)

    x = end(net.input([1, 8, 16, 16], "x"))
    y = end(net.op("Relu", conv(x, *filters[0])))
    net.save(path, end(net.op("Relu", net.op("Add", conv(y, *filters[1]), x))))
    return net.sample, ends


@pytest.fixture
def block(tandem):
    """model.onnx with its cache, and qdq.onnx."""
    residual_block(tandem.folder / "qdq.onnx", quantized=True)
    inputs, ends = residual_block(tandem.folder / "model.onnx", quantized=False)
    write_cache(tandem.folder / "model.cache", dict(zip(ends, STEPS, strict=True)))
    return inputs


def assert_within_a_step(actual, expected, step):
    off = np.abs(np.reshape(actual, expected.shape) - expected) / step
    assert off.max() < 1.01
    assert np.mean(off > 0.01) < 0.01


def test_the_emulator_computes_what_the_qdq_form_does(tandem, backend, block):
    (expected,) = oracle(tandem.folder / "qdq.onnx", block)
    assert np.mean(expected > 126.5 * STEPS[-1]) > 0.001, "saturation is part of the test"
    tandem.run("exec", "--onnx=model.onnx", *INT8, "--saveEngine=saved.engine", "--skipInference")
    assert_within_a_step(*tandem.infer("--loadEngine=saved.engine", backend, inputs=block), expected, STEPS[-1])


def test_a_qdq_model_runs_as_in_onnx_runtime(tandem, backend, block):
    (expected,) = oracle(tandem.folder / "qdq.onnx", block)
    assert_within_a_step(*tandem.infer("--onnx=qdq.onnx", backend, inputs=block), expected, STEPS[-1])


LAYERS = {
    "depthwise": lambda net, x: net.op("Clip", net.conv(x, 8, 8, 5, 2, group=8), 0.0, 6.0),
    "batch_norm": lambda net, x: net.op("LeakyRelu", net.batch_norm(net.conv(x, 8, 5), 5)),
    "deconvolution": lambda net, x: net.op("ConvTranspose", x, net.weights(8, 4, 2, 2), strides=[2, 2]),
    "max_pool": lambda net, x: net.op("MaxPool", x, kernel_shape=[3, 3]),
    "average_pool": lambda net, x: net.op("AveragePool", x, kernel_shape=[3, 3]),
    "scale": lambda net, x: net.batch_norm(x, 8),
    "sigmoid": lambda net, x: net.op("Sigmoid", x),
    "silu": lambda net, x: net.op("Mul", x, net.op("Sigmoid", x)),
    "tanh": lambda net, x: net.op("Tanh", x),
    "square": lambda net, x: net.op("Mul", x, x),
    "lrn": lambda net, x: net.op("LRN", x, size=3),
    "slice": lambda net, x: net.op("Slice", x, [2], [4], [1]),
    "concatenation": lambda net, x: net.op("Concat", x, net.conv(x, 8, 3), axis=1),
}


@pytest.mark.parametrize("layer", LAYERS)
def test_each_kind_of_layer_is_within_a_step_of_its_saved_qdq_form(tandem, backend, layer):
    net = Network(opset=11)
    net.save(tandem.folder / "model.onnx", y := LAYERS[layer](net, net.input([1, 8, 12, 12], low=-4, high=4)))
    save_samples(net, tandem.folder / "data.npy")
    tandem.run("calibrate", "model.onnx", "--data=data.npy", "-o", "model.cache", "--saveOnnx=qdq.onnx")
    step = read_cache(tandem.folder / "model.cache")[1][y]
    (actual,) = tandem.infer("--onnx=model.onnx", *INT8, backend, inputs=net.sample)
    assert np.abs(actual - oracle(tandem.folder / "qdq.onnx", net.sample)[0]).max() < 1.01 * step
    assert np.abs(actual / step - np.round(actual / step)).max() < 1e-3, "the layer ran in INT8"


@pytest.mark.parametrize("architecture", architectures.ALL)
@pytest.mark.parametrize("board", ["agx-orin", "orin-nano"])
def test_whole_networks_lose_as_much_as_their_qdq_form(tandem, architecture, board):
    net, outputs = architecture()
    model = net.save(tandem.folder / "model.onnx", outputs)
    save_samples(net, tandem.folder / "data.npy", 32)
    tandem.run("calibrate", model, "--data=data.npy", "-o", "model.cache", f"--board={board}")
    tandem.run("calibrate", model, "--calib=model.cache", "--saveOnnx=qdq.onnx", f"--board={board}")
    onnx.checker.check_model(tandem.folder / "qdq.onnx", full_check=True)
    flags = INT8 if board == "agx-orin" else INT8[:2]
    emulated = tandem.infer(f"--onnx={model}", *flags, "--backend=cpu", inputs=net.sample)
    exported = oracle(tandem.folder / "qdq.onnx", net.sample)
    for ours, theirs, exact in zip(emulated, exported, oracle(model, net.sample), strict=True):
        assert 15 < snr_db(theirs, exact) < 70
        assert snr_db(ours, exact) == pytest.approx(snr_db(theirs, exact), abs=3)


def test_convert_writes_the_same_qdq_form(tandem, block):
    tandem.run("convert", "model.onnx", "-c", "model.cache", "--saveOnnx=converted.onnx")
    (expected,) = oracle(tandem.folder / "qdq.onnx", block)
    assert_within_a_step(*oracle(tandem.folder / "converted.onnx", block), expected, STEPS[-1])


@pytest.mark.parametrize(
    "command",
    [["calibrate", "-o", "plain.cache", "--saveOnnx"], ["fix", "--saveCalib=plain.cache", "-o"]],
    ids=["calibrate", "fix"],
)
def test_a_qdq_model_becomes_a_plain_one_and_its_cache_with_no_data(tandem, block, command):
    tandem.run(*command, "plain.onnx", "qdq.onnx")
    assert_close(oracle(tandem.folder / "plain.onnx", block), oracle(tandem.folder / "model.onnx", block))
    report = tandem.json("check", "plain.onnx", "--calib=plain.cache")
    assert (report["verdict"], report["problems"]) == ("dla", [])
    (actual,) = tandem.infer("--onnx=plain.onnx", "--int8", "--calib=plain.cache", *DLA, inputs=block)
    assert_within_a_step(actual, oracle(tandem.folder / "qdq.onnx", block)[0], STEPS[-1])


@pytest.mark.parametrize(
    ("scale", "zero_point", "bounds"),
    [(0.003, 0, (0, None)), (6 / 255, 0, (0, 6)), (2 / 255, 127, (-1, 1)), (0.1, 100, (None, None))],
)
def test_a_relu_or_clip_that_an_asymmetric_quantizer_dropped_comes_back(tandem, scale, zero_point, bounds):
    net = Network()
    x = net.input([1, 1, 4, 4], low=-8, high=8)
    net.save(tandem.folder / "qdq.onnx", y := fake_quantize(net, net.op("Neg", x), scale, np.array(zero_point, "u1")))
    report = tandem.json("calibrate", "qdq.onnx", "-o", "plain.cache", "--saveOnnx=plain.onnx")
    assert_close(oracle(tandem.folder / "plain.onnx", net.sample), [np.clip(-net.sample[x], *bounds)])
    assert read_cache(tandem.folder / "plain.cache")[1][y] == pytest.approx((255 - zero_point) * scale / 127)
    assert "not symmetric" in report["notes"][0]


def test_the_scale_behind_an_average_is_not_taken_for_its_input(tandem):
    net = Network()
    wide = net.conv(fake_quantize(net, net.input([1, 3, 8, 8]), 0.01), 3, 3)
    net.save(tandem.folder / "qdq.onnx", fake_quantize(net, net.op("AveragePool", wide, kernel_shape=[8, 8]), 0.001))
    assert tandem.json("calibrate", "qdq.onnx", "-o", "plain.cache")["missing"] == [wide]


def test_a_model_that_computes_with_integers_is_refused(tandem):
    net = Network()
    steps = net.op("QuantizeLinear", net.input([1, 4]), 0.1, np.zeros((), np.int8))
    net.save(tandem.folder / "qdq.onnx", net.op("Neg", steps, name="integers"))
    assert "'integers'" in tandem.error("calibrate", "qdq.onnx", "-o", "plain.cache", status=1)


def precisions(tandem, *flags):
    report = tandem.json("exec", "--onnx=model.onnx", *flags, "--skipInference", "--exportLayerInfo=layers.json")
    layers = tandem.read_json("layers.json")["Layers"]
    return [f"{layer['device']} {layer['precision']}" for layer in layers if layer["origins"]], report["notes"]


def test_single_layers_take_the_precision_that_is_asked(tandem, block):
    def asking(layers):
        return precisions(tandem, *INT8, "--precisionConstraints=obey", f"--layerPrecisions={layers}")

    assert asking("Conv_0:fp16") == (["dla fp16", "dla int8"], [])
    assert asking("*:FP16,Conv_0:int8,Relu_1:int8") == (["dla int8", "dla fp16"], [])
    assert asking("Conv_*:fp16")[0] == ["dla fp16", "dla fp16"]
    assert asking("Conv_0:fp32,Relu_1:fp32")[0] == ["gpu fp32", "dla int8"]
    assert "'conv9'" in asking("conv9:fp16")[1][0]
    layers, (note,) = precisions(tandem, *INT8, "--layerPrecisions=*:fp16")
    assert layers == ["dla int8"] * 2
    assert "--precisionConstraints" in note
    assert precisions(tandem, "--best", "--calib=model.cache")[0] == ["gpu int8"] * 2


def test_what_the_gpu_cannot_have_in_int8_is_in_fp16_only_if_that_is_allowed(tandem, block):
    write_cache(tandem.folder / "model.cache", {"x": 0.1})
    assert precisions(tandem, "--int8", "--calib=model.cache")[0] == ["gpu int8", "gpu fp32"]
    assert precisions(tandem, "--best", "--calib=model.cache")[0] == ["gpu int8", "gpu fp16"]
    exact = ["--precisionConstraints=obey", "--layerPrecisions=Conv_2:fp32"]
    assert precisions(tandem, "--best", "--calib=model.cache", *exact)[0] == ["gpu int8", "gpu fp32"]


def test_int8_on_the_gpu_is_called_emulated_only_on_the_cpu(tandem, backend, block):
    tandem.run("exec", "--onnx=model.onnx", *INT8[:2], backend, *ONCE, "--exportLayerInfo=layers.json")
    assert {layer["emulated"] for layer in tandem.read_json("layers.json")["Layers"]} == {backend == "--backend=cpu"}


def test_all_layers_in_fp16_is_an_fp16_build(tandem, block):
    flags = ["--onnx=model.onnx", "--backend=cpu", *DLA]
    kept = tandem.infer(*flags, *INT8[:2], "--precisionConstraints=prefer", "--layerPrecisions=*:fp16", inputs=block)
    assert_close(kept, tandem.infer(*flags, inputs=block), 0)


def test_a_missing_scale_costs_its_layer_int8_or_fails_a_build_that_must_obey(tandem, block):
    write_cache(tandem.folder / "model.cache", {"x": 0.1, "Relu_1:0": 0.1})
    layers, (note,) = precisions(tandem, *INT8)
    assert layers == ["dla int8", "dla fp16"]
    assert "'Relu_4:0'" in note
    flags = ["--precisionConstraints=obey", "--layerPrecisions=Conv_2:int8"]
    assert "'Conv_2'" in tandem.error("exec", "--onnx=model.onnx", *INT8, *flags, status=1)


def test_int8_without_a_cache_says_that_its_ranges_are_made_up(tandem, block):
    layers, (note,) = precisions(tandem, "--int8", *DLA)
    assert layers == ["dla int8"] * 2
    assert "made up" in note
