"""Faults that are planted in a network: `compare` finds them, and `fix` cures them."""

import shlex

import architectures
import numpy as np
import pytest
from network import Network, assert_close, oracle
from quantization import DLA, all_tensors, read_cache, save_samples, snr_db, write_cache


def planted(tandem, gains=1.0, between=lambda net, x: x):
    """Four convolutions. The second multiplies its channels by `gains`, and the third divides by them."""
    net = Network()
    gains = np.broadcast_to(np.float32(gains), 8).reshape(8, 1, 1)
    x = net.input([1, 8, 12, 12], "x")
    for index, factors in enumerate([1, gains[:, None], 1 / gains, 1]):
        x = net.op("Conv", x, net.array([8, 8, 3, 3]) * np.float32(0.3) * factors, pads=[1] * 4, name=f"conv{index}")
        x = net.op("Relu", x, name=f"relu{index}") if index < 3 else x
        x = between(net, x) if index == 1 else x
    net.save(tandem.folder / "model.onnx", x)
    save_samples(net, tandem.folder / "data.npy", 10)
    return net.sample


def compare(tandem, *flags, model="model.onnx", status=0):
    return tandem.json("compare", model, "--data=data.npy", *flags, status=status)


def snr_on_dla(tandem, model, inputs, *flags):
    (actual,) = tandem.infer(f"--onnx={model}", *DLA, *flags, inputs=inputs)
    return snr_db(actual, oracle(tandem.folder / "model.onnx", inputs)[0])


def test_a_sound_network_has_no_bad_layer_and_needs_no_cure(tandem):
    planted(tandem)
    for precision in ("fp16", "int8"):
        report = compare(tandem, f"--precision={precision}", "--min-cosine=0.99")
        assert (report["first_bad_layer"], report["advice"], report["mixed_precision"]) == (None, [], None)
    assert tandem.json("fix", "model.onnx", "-o", "fixed.onnx", "--data=data.npy")["rewrites"] == []


def test_a_channel_shuffle_adds_no_error(tandem):
    """The planner would rather not write the concatenation out, but every layer's result is looked at."""

    def shuffle(net, x):
        parts = [net.op("Conv", x, net.weights(4, 8, 1, 1)) for _ in range(2)]
        groups = net.op("Reshape", net.op("Concat", *parts, axis=1), np.int64([1, 2, 4, 12, 12]))
        return net.op("Reshape", net.op("Transpose", groups, perm=[0, 2, 1, 3, 4]), np.int64([1, 8, 12, 12]))

    planted(tandem, between=shuffle)
    assert min(layer["sqnr_db"] for layer in compare(tandem)["layers"]) > 50


def test_the_figures_are_those_of_exec_against_onnx_runtime(tandem):
    inputs = planted(tandem)
    tandem.run("calibrate", "model.onnx", "--data=data.npy", "-o", "model.cache")
    np.save(tandem.folder / "data.npy", inputs["x"])
    report = compare(tandem, "--calib=model.cache")
    (actual,) = tandem.infer("--onnx=model.onnx", *DLA, "--int8", "--calib=model.cache", "--backend=cpu", inputs=inputs)
    (exact,) = oracle(tandem.folder / "model.onnx", inputs)
    (output,) = report["outputs"]
    assert output["cosine"] == pytest.approx(np.sum(actual * exact) / np.linalg.norm(actual) / np.linalg.norm(exact))
    assert output["max_abs_error"] == pytest.approx(np.abs(actual - exact).max(), rel=1e-3)

    first, *_, last = report["layers"]
    assert (first["nodes"], first["inherited_sqnr_db"], first["own_sqnr_db"]) == (
        ["conv0", "relu0"],
        200,
        first["sqnr_db"],
    )
    assert last["sqnr_db"] == pytest.approx(snr_db(actual, exact), abs=0.01)
    # The two errors are unrelated, so their powers add.
    powers = sum(10 ** (-last[part] / 10) for part in ("own_sqnr_db", "inherited_sqnr_db"))
    assert -10 * np.log10(powers) == pytest.approx(last["sqnr_db"], abs=0.5)


@pytest.mark.parametrize(
    "between",
    [
        lambda net, x: x,
        lambda net, x: net.op("MaxPool", x, kernel_shape=[2, 2]),
        lambda net, x: net.op("Transpose", net.op("Max", x, 1e3), perm=[0, 1, 3, 2]),
    ],
)
def test_a_planted_overflow_is_named_and_cured(tandem, backend, between):
    inputs = planted(tandem, 5e4, between)
    report = compare(tandem)
    tensors = [
        all_tensors(tandem.folder / "model.onnx", {"x": x[None]})["Relu_3:0"]
        for x in np.load(tandem.folder / "data.npy")
    ]
    assert report["first_bad_layer"] == "conv1"
    overflows = {layer["name"]: layer["overflow"] for layer in report["layers"] if layer["overflow"]}
    assert overflows == {"conv1": pytest.approx(np.sum(np.array(tensors) > 65504), rel=0.01)}
    assert snr_on_dla(tandem, "model.onnx", inputs, backend) < 20

    command = shlex.split(report["advice"][0].split(": tandem ")[1])
    assert "rescale-for-fp16" in [rewrite["id"] for rewrite in tandem.json(*command)["rewrites"]]
    assert_close(oracle(tandem.folder / "model.fixed.onnx", inputs), oracle(tandem.folder / "model.onnx", inputs))
    assert snr_on_dla(tandem, "model.fixed.onnx", inputs, backend) > 55
    assert compare(tandem, model="model.fixed.onnx")["first_bad_layer"] is None


@pytest.mark.parametrize("gate", ["Sigmoid", "HardSigmoid"])
def test_an_overflow_before_a_gated_activation_is_cured(tandem, gate):
    inputs = planted(tandem, 5e4, lambda net, x: net.op("Mul", x, net.op(gate, x)))
    assert compare(tandem)["first_bad_layer"] == "conv1"
    tandem.run("fix", "model.onnx", "-o", "fixed.onnx", "--data=data.npy", "--require=dla")
    assert_close(oracle(tandem.folder / "fixed.onnx", inputs), oracle(tandem.folder / "model.onnx", inputs))
    assert snr_on_dla(tandem, "fixed.onnx", inputs) > 55
    assert compare(tandem, model="fixed.onnx")["first_bad_layer"] is None


def test_an_overflow_that_no_rescaling_reaches_gets_the_flags_for_fp32(tandem):
    inputs = planted(tandem, 5e4, lambda net, x: net.op("Elu", x, name="elu"))
    advice, flags = compare(tandem)["advice"][0].split(" in FP32: ")
    assert "'elu'" in advice
    assert snr_on_dla(tandem, "model.onnx", inputs, *shlex.split(flags)) > 55
    assert "'elu'" in " ".join(tandem.json("fix", "model.onnx", "-o", "fixed.onnx", "--data=data.npy")["notes"])


@pytest.mark.parametrize("op", ["Sigmoid", "Tanh", "HardSigmoid", "HardSwish"])
def test_what_a_flat_activation_ignores_is_no_fault(tandem, op):
    net = Network()
    net.save(tandem.folder / "model.onnx", net.op(op, net.conv(net.input([1, 8, 12, 12], low=-9, high=9), 8, 8)))
    save_samples(net, tandem.folder / "data.npy")
    assert compare(tandem, "--precision=int8")["first_bad_layer"] is None


def test_a_planted_underflow_is_named_and_cured(tandem):
    inputs = planted(tandem, 1e-5 / 8)
    assert compare(tandem)["first_bad_layer"] == "conv1"
    tandem.run("fix", "model.onnx", "-o", "fixed.onnx", "--data=data.npy")
    assert snr_on_dla(tandem, "fixed.onnx", inputs) > 55


@pytest.mark.parametrize(("factor", "word"), [(1 / 30, "saturates"), (100, "reaches only")])
def test_a_wrong_scale_is_named_and_its_two_layers_are_kept_in_fp16(tandem, factor, word):
    inputs = planted(tandem)
    tandem.run("calibrate", "model.onnx", "--data=data.npy", "-o", "model.cache")
    scales = read_cache(tandem.folder / "model.cache")[1]
    write_cache(tandem.folder / "model.cache", scales | {"Relu_3:0": scales["Relu_3:0"] * factor})

    report = compare(tandem, "--calib=model.cache", "--min-cosine=0.999", status=1)
    assert report["first_bad_layer"] == "conv1"
    assert word in report["advice"][0]
    assert (report["layers"][1]["saturation"] > 1000) == (factor < 1)
    assert report["mixed_precision"]["fp16_layers"] == ["conv1", "conv2"]
    flags = shlex.split(report["mixed_precision"]["trtexec_flags"])
    assert snr_on_dla(tandem, "model.onnx", inputs, "--int8", "--calib=model.cache", *flags) > 27  # That cosine.


def test_a_cosine_that_fp16_cannot_reach_gets_no_flags(tandem):
    planted(tandem)
    report = compare(tandem, "--precision=int8", "--min-cosine=1", status=1)
    assert (report["mixed_precision"]["reached"], report["mixed_precision"]["trtexec_flags"]) == (False, None)


def test_the_search_says_how_to_skip_it(tandem):
    planted(tandem)
    arguments = ["compare", "model.onnx", "--data=data.npy", "--precision=int8", "--min-cosine=0.99999"]
    assert "--no-search" in tandem.run(*arguments, status=1).stderr
    assert "Searching" not in tandem.run(*arguments, "--no-search", status=1).stderr


def test_uneven_channels_are_equalized(tandem):
    inputs = planted(tandem, np.logspace(-1.5, 1.5, 8))
    tandem.run("calibrate", "model.onnx", "--data=data.npy", "-o", "model.cache")
    assert snr_on_dla(tandem, "model.onnx", inputs, "--int8", "--calib=model.cache") < 10

    flags = ["--data=data.npy", "--calib=model.cache", "--saveCalib=fixed.cache"]
    (rewrite,) = tandem.json("fix", "model.onnx", "-o", "fixed.onnx", *flags)["rewrites"]
    assert rewrite["id"] == "equalize-channels"
    assert {"conv1", "conv2"} <= set(rewrite["nodes"])
    assert_close(oracle(tandem.folder / "fixed.onnx", inputs), oracle(tandem.folder / "model.onnx", inputs))
    assert snr_on_dla(tandem, "fixed.onnx", inputs, "--int8", "--calib=fixed.cache") > 27
    assert tandem.json("check", "fixed.onnx", "--calib=model.cache")["cache"]["missing"], "the old scale is not taken"


@pytest.mark.parametrize("architecture", architectures.ALL)
@pytest.mark.parametrize("flags", [[], ["--nchw-io"], ["--board=xavier-nx"]])
def test_scales_that_are_carried_across_rewrites_serve_as_well_as_fresh_ones(tandem, architecture, flags):
    net, outputs = architecture()
    net.save(tandem.folder / "model.onnx", outputs)
    samples = save_samples(net, tandem.folder / "data.npy")
    tandem.run("calibrate", "model.onnx", "--data=data.npy", "-o", "model.cache")
    report = tandem.json("fix", "model.onnx", "-o", "fixed.onnx", "--calib=model.cache", "--saveCalib=c", *flags)
    # Only data can tell the ranges within a normalization or a GELU that is written out.
    assert [name for name in report["after"]["cache"]["missing"] if not name.startswith(("LayerNorm", "Gelu"))] == []

    for change in report["io_changes"]:
        if change["role"] == "input":
            samples = samples.transpose(0, 3, 1, 2) if change["transposed"] else samples
            np.save(tandem.folder / "data.npy", samples.reshape(-1, *change["after"]["shape"][1:]).copy())
    target = [flag for flag in flags if "board" in flag]
    carried, fresh = (
        compare(tandem, scales, "--no-search", *target, model="fixed.onnx")["outputs"]
        for scales in ("--calib=c", "--precision=int8")
    )
    assert all(ours["sqnr_db"] > best["sqnr_db"] - 6 for ours, best in zip(carried, fresh, strict=True))


def test_a_model_is_compared_up_to_its_plugin(tandem):
    net = Network()
    features = net.conv(net.input([1, 3, 8, 8]), 3, 4)
    net.save(tandem.folder / "model.onnx", net.op("Mystery", features, domain="plugins"))
    save_samples(net, tandem.folder / "data.npy")
    assert [output["name"] for output in compare(tandem)["outputs"]] == [features]
