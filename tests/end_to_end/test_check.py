"""`tandem check`, from the command line to the exit status. The rules themselves are tested in tests/dla."""

import os
import pty
import re
import shlex
import subprocess

import numpy as np
import pytest
from architectures import channels_last_shuffle, residual_detector, saved
from network import Network
from onnx import TensorProto, helper, numpy_helper


@pytest.fixture
def detector(tmp_path):
    return saved(residual_detector, tmp_path)[0]


@pytest.fixture
def split_model(tmp_path):
    """Three 1x1 convolutions of 4 channels. The DLA refuses the second's stride, which leaves 2x2 of 18x18."""
    net = Network()
    x = net.conv(net.input([1, 4, 18, 18]), 4, 4, 1)
    return net.save(tmp_path / "split.onnx", net.conv(net.conv(x, 4, 4, 1, stride=9), 4, 4, 1))


def problem_ids(result):
    return [problem["id"] for problem in result["problems"]]


def rules_of(node):
    return [reason["rule"] for reason in node["reasons"]]


def next_command(text):
    """The arguments of the command with which a report ends."""
    program, *arguments = shlex.split(text.splitlines()[-1])
    assert program == "tandem"
    return arguments


@pytest.mark.parametrize("flags", [[], ["--board=xavier-nx", "--trt=8.0", "--precision=int8"]])
def test_a_residual_detector_is_one_subgraph_with_no_warning(tandem, detector, flags):
    result = tandem.json("check", detector, *flags)
    assert (result["verdict"], result["dla_subgraphs"], result["gpu_layers"]) == ("dla", 1, 0)
    assert result["dla_mac_share"] == 1
    assert result["problems"] == []
    assert {node["device"] for node in result["nodes"]} == {"dla"}

    text = tandem.run("check", detector, *flags, "--require", "dla")
    assert text.stdout.splitlines()[1] == "Verdict: dla (predicted: 1 DLA subgraph, nothing on the GPU)"
    assert "Root causes" not in text.stdout
    assert text.stdout.splitlines()[-1].startswith(f"  trtexec --onnx={detector} ")
    assert text.stderr == ""


def test_json_describes_a_split(tandem, split_model):
    result = tandem.json("check", split_model)
    assert result["schema"] == 1
    assert result["target"] == {"board": "agx-orin", "jetpack": "6.2", "trt": "10.3", "dla_cores": 2}
    assert (result["verdict"], result["dla_subgraphs"], result["gpu_layers"]) == ("mixed", 2, 1)
    assert result["dla_mac_share"] == pytest.approx((324 + 4) / (324 + 4 + 4))
    assert [(n["name"], n["op"], n["device"], n["subgraph"], rules_of(n)) for n in result["nodes"]] == [
        ("Conv_0", "Conv", "dla", 0, []),
        ("Conv_1", "Conv", "gpu", None, ["conv-stride"]),
        ("Conv_2", "Conv", "dla", 1, []),
    ]
    assert problem_ids(result) == ["conv-stride"]
    assert result["inserted"] == []
    crossings = [[tensor["bytes"] for tensor in part["inputs"] + part["outputs"]] for part in result["subgraphs"]]
    assert crossings == [[2 * 4 * 18 * 18] * 2, [2 * 4 * 2 * 2] * 2]


def test_text_names_the_cause_and_verbose_every_node(tandem, split_model):
    text = tandem.run("check", split_model).stdout
    assert all(part in text for part in ("conv-stride", "Conv_1", "9x9"))
    assert "dla #1" not in text
    assert re.search("Conv_2 +Conv +dla #1", tandem.run("check", split_model, "--verbose").stdout)
    assert tandem.json(*next_command(text))["after"]["verdict"] == "dla"


def test_an_unmet_requirement_exits_with_1_and_still_reports(tandem, split_model):
    assert tandem.json("check", split_model, "--require=dla", status=1)["verdict"] == "mixed"
    assert "--require dla" in tandem.run("check", split_model, "--require=dla", status=1).stderr


def test_a_constant_node_that_is_a_weight_is_no_problem(tandem, tmp_path):
    net = Network()
    weights = net.op("Constant", value=numpy_helper.from_array(net.array([4, 4, 1, 1])))
    result = tandem.json("check", net.save(tmp_path / "m.onnx", net.op("Conv", net.input([1, 4, 8, 8]), weights)))
    assert [node["device"] for node in result["nodes"]] == ["folded", "dla"]
    assert (result["verdict"], result["problems"]) == ("dla", [])


def test_dynamic_shapes_come_first_and_the_suggested_flag_mends_them(tandem, tmp_path):
    model, _ = saved(channels_last_shuffle, tmp_path)
    assert problem_ids(tandem.json("check", model))[0] == "dynamic-shapes"

    bound = tandem.json(*next_command(tandem.run("check", model).stdout))
    assert sorted(problem_ids(bound)) == ["channels-last", "dense-layer", "reduce-function", "tensor-rank"]


def test_precision_reaches_the_rules(tandem, tmp_path):
    """Three rows of 256 channels and 400 columns take 19 of the buffer's 16 banks in FP16, and 10 in INT8."""
    net = Network()
    model = net.save(tmp_path / "wide.onnx", net.conv(net.input([1, 256, 8, 400]), 256, 1))
    assert problem_ids(tandem.json("check", model)) == ["conv-buffer"]
    assert tandem.json("check", model, "--precision", "INT8")["verdict"] == "dla"


def test_what_no_rule_covers_is_shown_as_uncertain(tandem, tmp_path):
    net = Network()
    model = net.save(
        tmp_path / "m.onnx", net.op("Conv", net.op("Exp", net.input([1, 4, 8, 8])), net.input([4, 4, 1, 1]))
    )
    result = tandem.json("check", model)
    assert [node["uncertain"] for node in result["nodes"]] == [False, True]
    assert result["uncertain"]
    assert problem_ids(result) == ["unary-function", "no-rule"]
    assert "Uncertain" in tandem.run("check", model).stdout


def test_a_plugin_gets_an_answer(tandem, tmp_path):
    net = Network()
    boxes = net.op("Decode", net.conv(net.input([1, 4, 8, 8]), 4, 4), domain="com.example")
    result = tandem.json("check", net.save(tmp_path / "m.onnx", net.op("Relu", boxes)))
    assert [rules_of(node) for node in result["nodes"]] == [[], ["opaque-op"], ["unknown-shape"]]


def test_a_declared_shape_behind_a_plugin_follows_the_inputs(tandem, tmp_path):
    net = Network()
    decoded = net.op("Decode", net.input(["n", 4, 8, 8], "x"), domain="com.example")
    model = net.model(net.op("Relu", decoded))
    model.graph.value_info.append(helper.make_tensor_value_info(decoded, TensorProto.FLOAT, ["n", 2, 8, 8]))
    (tmp_path / "m.onnx").write_bytes(model.SerializeToString())
    assert tandem.json("check", tmp_path / "m.onnx", "--shapes=x:3x4x8x8")["nodes"][1]["device"] == "dla"


def body(nodes, inputs, outputs):
    def declared(names):
        others = {"i": (TensorProto.INT64, []), "go": (TensorProto.BOOL, []), "again": (TensorProto.BOOL, [])}
        return [helper.make_tensor_value_info(n, *others.get(n, (TensorProto.FLOAT, [1, 4, 8, 8]))) for n in names]

    return helper.make_graph(nodes, "body", declared(inputs), declared(outputs))


@pytest.mark.parametrize("op", ["If", "Loop"])
def test_control_flow_gets_an_answer(tandem, tmp_path, op):
    net = Network()
    x, flag = net.conv(net.input([1, 4, 8, 8]), 4, 4), net.input([], dtype=bool)
    if op == "If":
        branches = {
            f"{side}_branch": body([helper.make_node("Neg", [x], [side])], [], [side]) for side in ("then", "else")
        }
        y = net.op("If", flag, **branches)
    else:
        steps = [helper.make_node("Identity", ["go"], ["again"]), helper.make_node("Add", ["sum", x], ["more"])]
        y = net.op("Loop", np.array(3), flag, x, body=body(steps, ["i", "go", "sum"], ["again", "more"]))
    result = tandem.json("check", net.save(tmp_path / "m.onnx", net.op("Relu", y)))
    assert result["verdict"] == "mixed"
    assert [rules_of(node) for node in result["nodes"]] == [[], ["opaque-op"], []]


def test_shapes_that_follow_the_data_get_an_answer(tandem, tmp_path):
    net = Network()
    places = net.op("Cast", net.op("NonZero", net.conv(net.input([1, 4, 8, 8]), 4, 4)), to=1)
    result = tandem.json("check", net.save(tmp_path / "m.onnx", net.op("Relu", places)))
    assert (result["verdict"], rules_of(result["nodes"][-1])) == ("mixed", ["data-dependent-shape"])
    assert "dynamic-shapes" not in problem_ids(result)


def test_a_refusal_of_the_parser_names_node_and_attribute(tandem, tmp_path):
    net = Network(opset=13)
    attributes = {"mode": "linear", "coordinate_transformation_mode": "asymmetric"}
    model = net.save(tmp_path / "m.onnx", net.op("Resize", net.input([1, 3, 8, 8]), "", "", [1, 3, 5, 5], **attributes))
    old = ["--board=nano", "--trt=7.1"]
    result = tandem.json("check", model, *old, "--require=dla", status=1)
    assert result["verdict"] == "rejected"
    assert [(r["node"], r["attribute"]) for r in result["rejections"]] == [
        ("Resize_0", "coordinate_transformation_mode")
    ]
    assert result["estimate"] == {"dla_ms": None, "gpu_ms": None}

    text = tandem.run("check", model, *old).stdout
    assert "'Resize_0'" in text
    assert tandem.json(*next_command(text))["after"]["verdict"] == "gpu"


def test_a_model_in_training_mode_is_rejected_and_never_run(tandem, tmp_path):
    net = Network(opset=15)
    statistics = [net.weights(4, low=0.5, high=1) for _ in range(4)]
    y, _, _ = net.op("BatchNormalization", net.input([2, 4, 8, 8]), *statistics, training_mode=1, outputs=3)
    model = net.save(tmp_path / "m.onnx", y)
    assert tandem.json("check", model)["rejections"][0]["attribute"] == "training_mode"
    assert "training mode" in tandem.error("exec", f"--onnx={model}", "--skipInference", status=1)


def test_inserted_layers_are_shown(tandem, tmp_path):
    net = Network()
    model = net.save(tmp_path / "m.onnx", net.op("Relu", net.op("MatMul", net.input([1, 8]), net.weights(8, 4))))
    result = tandem.json("check", model)
    assert [(layer["op"], layer["device"], layer["output_shape"]) for layer in result["inserted"]] == [
        ("Shuffle", "gpu", shape) for shape in ([1, 8, 1, 1], [1, 1, 1, 4], [1, 4])
    ]
    assert result["build_time_layers"] == [{"op": "Constant", "node": "MatMul_0"}]
    assert "reshape_before_MatMul_0" in tandem.run("check", model, "--verbose").stdout


@pytest.mark.parametrize(("variables", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)])
def test_a_terminal_gets_colour(tandem, split_model, variables, coloured):
    reader, writer = pty.openpty()
    subprocess.run([tandem.binary, "check", split_model], stdout=writer, env=variables, check=True)
    assert (b"\x1b[" in os.read(reader, 1024)) == coloured
    os.close(reader)
    os.close(writer)


@pytest.mark.parametrize(("flag", "problem"), [("--board=Orin Nano", "no-dla"), ("--jetpack=7.2", "trt-without-dla")])
def test_a_target_without_a_dla_says_so(tandem, detector, flag, problem):
    result = tandem.json("check", detector, flag)
    assert (result["verdict"], result["dla_mac_share"], problem_ids(result)) == ("gpu", 0, [problem])


@pytest.mark.parametrize(
    ("flag", "choice"),
    [
        ("--board=pi", "xavier-nx"),
        ("--jetpack=4.6", "agx-xavier"),
        ("--trt=9.9", "8.4"),
        ("--precision=fp32", "fp16"),
        ("--require=gpu", "dla"),
    ],
)
def test_a_bad_value_is_answered_with_the_choices(tandem, detector, flag, choice):
    assert choice in tandem.error("check", detector, flag, "--json")


def test_a_missing_model_is_named(tandem):
    assert "absent.onnx" in tandem.error("check", "absent.onnx", "--json")
