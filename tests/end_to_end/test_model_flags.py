"""The flags that name a model, its inputs and its outputs, and the files that are only recognized."""

import shlex
import struct

import numpy as np
import onnx
import pytest
from caffe_files import CaffeNet
from onnx import TensorProto, helper

X = np.arange(-6, 6, dtype=np.float32).reshape(1, 2, 2, 3)


@pytest.fixture
def model(tmp_path):
    """As tf2onnx names things: an NHWC image, and two outputs."""
    nodes = [
        helper.make_node("Relu", ["image:0"], ["relu:0"], "rectifier"),
        helper.make_node("Sqrt", ["relu:0"], ["root:0"], "root"),
        helper.make_node("Neg", ["image:0"], ["minus"], "minus"),
    ]
    shape = ["N", "H", "W", 3]
    image, *outputs = (
        helper.make_tensor_value_info(n, TensorProto.FLOAT, shape) for n in ("image:0", "root:0", "minus")
    )
    graph = helper.make_graph(nodes, "net", [image], outputs)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)]), tmp_path / "net.onnx")
    return "net.onnx"


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("minus:0,root", [-X, np.sqrt(X.clip(0))]),
        ("relu", [X.clip(0)]),
        ("rectifier", [X.clip(0)]),
        ("minus,minus", [-X]),
    ],
)
def test_outputs_are_chosen_and_ordered_by_name(tandem, model, names, expected):
    outputs = tandem.infer(f"--onnx={model}", f"--output={names}", "--shapes=image:1x2x2x3", inputs={"image": X})
    np.testing.assert_allclose(outputs, expected, rtol=1e-6)


def test_a_node_s_name_keeps_all_its_results(tandem):
    names = ["red", "green", "blue"]
    x, *parts = (helper.make_tensor_value_info(n, TensorProto.FLOAT, [1, 2, 2, None]) for n in ["x", *names])
    graph = helper.make_graph([helper.make_node("Split", ["x"], names, "splitter", axis=3)], "net", [x], parts)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)]), tandem.folder / "net.onnx")
    tandem.run("convert", "-d", "2,2,3", "-o", "splitter", "net.onnx")
    np.testing.assert_array_equal(tandem.infer("--loadEngine=saved.engine", inputs={"x": X}), np.split(X, 3, 3))


@pytest.mark.parametrize(
    ("op", "names", "asked", "kept"),
    [
        ("NMSDynamic_TRT", ["NMS", "NMS_1"], "NMS", ["NMS", "NMS_1"]),
        ("NMS_TRT", ["rows", "count"], "rows", ["rows", "count"]),
        ("NMS_TRT", ["rows", "count"], "count", ["count"]),
        ("Other_TRT", ["NMS", "NMS_1"], "NMS", ["NMS"]),
    ],
)
def test_the_first_result_of_a_suppression_brings_the_others(tandem, op, names, asked, kept):
    x, *results = (helper.make_tensor_value_info(n, TensorProto.FLOAT, [1, 7]) for n in ["x", *names])
    graph = helper.make_graph([helper.make_node(op, ["x"], names, "plugin", domain="TRT")], "net", [x], results)
    opsets = [helper.make_opsetid("", 13), helper.make_opsetid("TRT", 1)]
    onnx.save(helper.make_model(graph, opset_imports=opsets), tandem.folder / "net.onnx")
    outputs = tandem.json("convert", "net.onnx", "-o", asked, "--saveOnnx=cut.onnx")["outputs"]
    assert [output["name"] for output in outputs] == kept


@pytest.mark.parametrize("flags", [["--uffInput=image,3,4,5"], ["--uffInput=image:0,4,5,3", "--uffNHWC"]])
def test_dimensions_follow_the_order_that_the_model_declares(tandem, model, flags):
    assert tandem.json("exec", f"--model={model}", *flags, "--skipInference")["inputs"][0]["shape"] == [1, 4, 5, 3]


def test_a_cut_model_is_converted_before_trtexec_gets_it(tandem, model):
    report = tandem.run("check", model, "--output=relu", "--shapes=image:1x2x2x3").stdout
    conversion, build = report.splitlines()[-1].split(" && ")
    tandem.run(*shlex.split(conversion)[1:])
    assert build.startswith("trtexec --onnx=net.converted.onnx --fp16")
    assert [node.name for node in onnx.load(tandem.folder / "net.converted.onnx").graph.node] == ["rectifier"]


def test_fix_names_tensors_with_outputs(tandem, model):
    tandem.run("fix", model, "--output=fixed.onnx", "--outputs=relu", "--shapes=image:1x2x2x3")
    assert [output.name for output in onnx.load(tandem.folder / "fixed.onnx").graph.output] == ["relu:0"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--output=logits"], "'logits' is asked for, but no node computes it. The model's own outputs are: 'root:0'"),
        (["--uffInput=data,3,4,5"], "'data' is given as an input, but is none. The inputs are: 'image:0'"),
        (["--uffInput=image,2,4,5"], "is ?x?x?x3 and cannot be ?x2x4x5"),
        (["--uffInput=image"], "--uffInput: 'image' has no dimensions"),
        (["--uffInput=image,3,0,5"], "'3,0,5' is no list of dimensions"),
        (["--uff=other.uff"], "both other.uff and net.onnx are given as the model"),
        (["--model=net.caffemodel"], "it is no Caffe prototxt"),
    ],
)
def test_wrong_flags_are_explained(tandem, model, flags, message):
    assert message in tandem.error("check", model, *flags)


@pytest.fixture
def caffe_files(tmp_path):
    """Two files that share no name, as in most of Caffe's zoo."""
    net = CaffeNet(1, 2, 2, 3).add("Scale", "scaled", "", np.float32([2, 3]))
    net.save(tmp_path, "trained").rename(tmp_path / "deploy.prototxt")
    return ["deploy.prototxt", "trained.caffemodel"]


@pytest.mark.parametrize("order", [1, -1])
def test_caffes_files_may_be_listed_in_either_order(tandem, caffe_files, order):
    (tandem.folder / "other.caffemodel").write_bytes((tandem.folder / caffe_files[1]).read_bytes())
    tandem.run("convert", *caffe_files[::order])
    np.testing.assert_allclose(tandem.infer("--loadEngine=saved.engine", inputs={"data": X}), [X * [[[2]], [[3]]]])


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "line",
    [
        "convert {} -e {}",
        "convert {} --saveOnnx {}",
        "fix {} -o {}",
        "calibrate {} --data x.npy -o {}",
        "exec --model={} --saveEngine={}",
        "exec --model={} --exportOutput={}",
        "exec --model={} --exportLayerInfo={}",
    ],
)
def test_no_output_replaces_the_file_that_was_not_named(tandem, caffe_files, line, order):
    np.save(tandem.folder / "x.npy", X)
    before = [(tandem.folder / name).read_bytes() for name in caffe_files]
    assert "would be lost" in tandem.error(*line.format(*caffe_files[::order]).split())
    assert [(tandem.folder / name).read_bytes() for name in caffe_files] == before


def test_trtexec_is_told_only_of_weights_that_exist(tandem, caffe_files):
    np.save(tandem.folder / "x.npy", X)
    flags = [caffe_files[0], "--trt=8.5"]
    assert "--deploy=deploy.prototxt --output=scaled" in tandem.run("check", *flags).stdout
    assert "--model=trained.caffemodel" in tandem.run("calibrate", *flags, "--data=x.npy", "-o", "x.cache").stdout


def test_the_content_outweighs_the_name(tandem, model):
    (tandem.folder / model).rename(tandem.folder / "decoded.ETLT")
    assert tandem.json("check", "decoded.ETLT")["nodes"]


@pytest.mark.parametrize(
    ("name", "header", "advice"),
    [
        ("my net.etlt", struct.pack("<i", 7) + b"input_1", 'decode_etlt.py -m "my net.etlt" -o "my net.uff" -k KEY'),
        ("renamed.onnx", struct.pack("<i", 7) + b"input_1", "a UFF model with the input 'input_1'"),
        ("$(net).ETLT", struct.pack("<i", 0), "decode_etlt.py -m '$(net).ETLT' -o '$(net).onnx' -k KEY"),
        ("net.etlt", b"", "an ONNX or UFF model"),
        ("net.tlt", b"", "export --model net.tlt --key KEY"),
    ],
)
def test_encrypted_tao_files_get_nvidias_way_out(tandem, name, header, advice):
    (tandem.folder / name).write_bytes(header + np.random.default_rng(0).bytes(4096))
    message = tandem.error("check", name)
    assert "encrypted" in message
    assert advice in message
