"""The commands of docs/recipes.md print what the page shows, and each case ends as it must."""

import re
import shlex
import subprocess
import sys

import numpy as np
import onnx
import pytest
from network import assert_close, oracle
from program import ROOT, Program

CASES = dict(section.split("\n", 1) for section in (ROOT / "docs/recipes.md").read_text().split("\n## ")[1:])
OUTCOMES = {}


@pytest.fixture(scope="module")
def tandem(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cases")
    subprocess.run([sys.executable, "-B", ROOT / "examples/cases/make_inputs.py", folder], check=True)
    return Program(folder)


def steps_in(section):
    """Each command's arguments, and the lines that are shown of its output."""
    for block in re.findall(r"```console\n(.*?)```", section, re.DOTALL):
        for step in block.split("$ tandem ")[1:]:
            command, *shown = step.splitlines()
            yield shlex.split(command), shown


def assert_shown(shown, output):
    """In their order, however the output is aligned and wrapped."""
    rest = " ".join(output.split())
    for piece in (piece for line in shown for piece in line.split("...") if piece.strip()):
        _, found, rest = rest.partition(" ".join(piece.split()))
        assert found, f"{piece!r} is not in:\n{output}"


def outcome_of(title):
    return lambda check: OUTCOMES.setdefault(title, check)


def assert_same_function(folder, stem, shape, permutation=None):
    x = np.random.default_rng(0).uniform(0, 255, shape).astype(np.float32)
    original, fixed = (onnx.load(folder / f"{stem}{ending}") for ending in (".onnx", ".fixed.onnx"))
    (expected,) = oracle(original, {original.graph.input[0].name: x})
    (port,) = fixed.graph.input
    x = x.transpose(permutation) if permutation else x.reshape([n.dim_value for n in port.type.tensor_type.shape.dim])
    assert_close([oracle(fixed, {port.name: x})[0].reshape(expected.shape)], [expected], 1e-4)


@outcome_of('Hundreds of layers "fall back to GPU"')
def all_runs_on_the_dla(tandem, check, explain, _, run):
    assert tandem.json(*check)["problems"] == []
    build, crash = tandem.json(*explain)["builds"]
    assert build["harmless_warnings"] == build["fallback_warnings"] > 0
    assert (build["causes"], crash["outcome"]) == ([], "failed")
    tandem.run(*run, "--exportLayerInfo=layers.json")
    assert {layer["device"] for layer in tandem.read_json("layers.json")["Layers"] if layer["origins"]} == {"dla"}
    tandem.run(*run[:2], "--batch=4", "--duration=0")
    assert "maximum of 4" in tandem.error(*run[:2], "--batch=5")


@outcome_of("DeepStream finds objects on the GPU, and none on the DLA")
def both_devices_find_the_objects(tandem, _lint, _on_gpu, on_both, compare):
    report = tandem.json(*on_both)
    assert report["engines"][1]["dla_subgraphs"] == 1
    assert len(report["frames"][0]["dla_objects"]) == len(report["frames"][0]["objects"]) > 0
    layer = tandem.json(*compare)["layers"][0]
    assert (layer["name"], layer["device"]) == ("stem", "dla")
    assert layer["overflow"] > 0


@outcome_of("A TensorFlow model falls back, layer after layer")
def the_shuffles_become_one_subgraph(tandem, check, _):
    assert len(tandem.json(*check)["problems"]) == 5
    assert_same_function(tandem.folder, "shufflenet", [1, 12, 12, 3], [0, 3, 1, 2])


@outcome_of("The build fails over a Shuffle that the model does not have")
def the_dense_layers_become_convolutions(tandem, check, _):
    assert [layer["op"] for layer in tandem.json(*check)["inserted"]] == ["Shuffle"] * 8
    assert {node.op_type for node in onnx.load(tandem.folder / "reid.fixed.onnx").graph.node} == {"Conv", "Relu"}
    assert_same_function(tandem.folder, "reid", [1, 256])


@outcome_of("The ONNX parser refuses a Resize")
def the_parser_takes_the_new_model(tandem, explain, check, _):
    cause = tandem.json(*explain)["builds"][0]["causes"][0]
    (rejection,) = tandem.json(*check)["rejections"]
    assert (cause["node"], cause["attributes"]) == (rejection["node"], [rejection["attribute"]])
    assert tandem.json("check", "ssd.fixed.onnx", *check[2:])["rejections"] == []
    assert_same_function(tandem.folder, "ssd", [1, 30, 44, 3])


@pytest.mark.parametrize("title", CASES)
def test_recipe(tandem, title):
    steps = list(steps_in(CASES[title]))
    for arguments, shown in steps:
        assert_shown(shown, tandem.run(*arguments).stdout)
    OUTCOMES[title](tandem, *(arguments for arguments, _ in steps))
