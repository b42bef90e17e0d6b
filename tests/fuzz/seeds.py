"""Writes each fuzzer's seeds to FOLDER/NAME and its dictionary to FOLDER/NAME.dict.

The seeds are small, valid files from the writers of tests/end_to_end, which must be on the PYTHONPATH.
"""

import argparse
import io
import json
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx_seeds
import test_caffe_layers
import test_caffe_ssd
import test_infer_config
import test_uff
import test_uff_ssd
import trt_logs
from caffe_files import CaffeNet, caffemodel
from nvinfer import key_file
from program import ROOT, Program

STORED = ROOT / "tests/end_to_end/stored"
# The folders of src/ whose string literals are a format's words.
SOURCES = {
    "cache": ["quant"],
    "caffe": ["formats/caffe"],
    "engine": ["graph/ops"],
    "log": ["logs"],
    "npy": ["formats/npy.cpp"],
    "nvinfer": ["vision/nvinfer", "vision/detection"],
    "onnx": ["formats/onnx", "graph/ops"],
    "uff": ["formats/uff"],
}


def literals_in(source: str) -> list[str]:
    path = ROOT / "src" / source
    code = "".join(file.read_text() for file in (sorted(path.rglob("*.cpp")) if path.is_dir() else [path]))
    return re.findall(r'"((?:[^"\\\n]|\\.)*)"', re.sub(r"^#include.*", "", code, flags=re.MULTILINE))


def dictionary(name: str) -> str:
    longest = 64
    words = {word for source in SOURCES[name] for text in literals_in(source) for word in re.split(r"{.*?}|\\.", text)}
    # Outside logs, a literal with spaces is a message of ours.
    words = {
        word for word in words if 0 < len(word) <= longest and word.isascii() and (name == "log" or " " not in word)
    }
    numbers = {str(sign * 2**power - less) for sign in (1, -1) for power in (0, 31, 32, 63, 64) for less in (0, 1)}
    return "".join(f'"{word}"\n' for word in sorted(words | numbers | {"1e39", "1e999", "nan", "inf"}))


def caches() -> Iterator[bytes]:
    for path in sorted(STORED.glob("*.cache")):
        yield path.read_bytes()
    yield b"\xef\xbb\xbfA title\r\nTRT-7103-MinMax\r\n# remark\r\na:0 : 0x3c010a14\r\n(Unnamed Layer* 0): 3f800000"


def caffe_models() -> Iterator[bytes]:
    shape = test_caffe_layers.X.shape
    nets = [CaffeNet(*shape).add(kind, "a", text, *blobs) for kind, text, blobs, _ in test_caffe_layers.LAYERS]
    for kind, text, bottoms, _ in test_caffe_layers.JOINS:
        net = CaffeNet(*shape).add("TanH", "bent")
        net.add("Pooling", "gate", "pooling_param { global_pooling: true }", bottoms="data").add("Flatten", "row")
        nets.append(net.add(kind, "a", text, bottoms=bottoms))
    nets.append(
        CaffeNet(*shape).add("Split", "a", tops="b c").add("Slice", "d", "slice_param { slice_point: 1 }", tops="e f")
    )
    yield test_caffe_ssd.detector("keep_top_k: 5 nms_param { top_k: 9 }").text.encode()
    yield b'input: "x" input_dim: [1, 3, 4, 4] layers { name: "a" type: RELU bottom: "x" top: "x" include { } }'
    forms = ["float", "double", "four_dimensions", "raw_float", "raw_half"]
    for index, net in enumerate(nets):
        yield net.text.encode()
        if net.weights:
            yield net.text.encode() + b"\0" + caffemodel(net.weights, forms[index % len(forms)], index % 4 == 0)


def uff_models(scratch: Path) -> Iterator[bytes]:
    for build, _ in test_uff.CASES.values():
        yield (scratch / test_uff.behind_a_pool(Program(scratch), build)).read_bytes()
    for width in (16, 32):
        yield (scratch / test_uff_ssd.detector(scratch, width)).read_bytes()


def engines(tandem: Program | None) -> Iterator[bytes]:
    for path in sorted(STORED.glob("*.engine")):
        yield path.read_bytes()
    if tandem is None:
        return
    builds = [[], ["--fp16", "--maxBatch=2"], ["--int8"], ["--int8", "--useDLACore=0", "--allowGPUFallback"]]
    for index, model in enumerate(onnx_seeds.runnable()):
        (tandem.folder / "model.onnx").write_bytes(model.SerializeToString())
        flags = ["--onnx=model.onnx", "--saveEngine=engine", "--skipInference", "--backend=cpu"]
        if any(tandem.run("exec", *flags, *more, status=None).returncode == 0 for more in (builds[index % 4], [])):
            yield (tandem.folder / "engine").read_bytes()


def logs() -> Iterator[bytes]:
    old = trt_logs.trtexec(trt_logs.old_refusals("a", "b"), version="", flags="--batch=2 --shapes=x:1x3x4x4 --int8")
    layers = {"Layers": ["a + b", {"Name": "{ForeignNode[c...d]}", "LayerType": "DLA", "Metadata": "[ONNX Layer: c]"}]}
    profile = [{"count": 3}, {"name": "erf", "averageMs": 0.5}, {"name": "x to nvm", "averageMs": 1}]
    texts = [trt_logs.AS_PREDICTED, trt_logs.POOL_REFUSED + old, "\x1e" + json.dumps(layers)]
    texts += [trt_logs.AS_PREDICTED + "\x1e" + json.dumps(profile)]
    texts += ["\x1e" + path.read_text() for path in sorted(STORED.glob("*.record.json"))]
    # Each wording that is looked for, with something in its gaps.
    wordings = [
        re.sub(r"{.*?}", "1", text).strip("^$")
        for folder in ("landmarks", "causes")
        for text in literals_in(f"logs/{folder}")
    ]
    for start in range(0, len(wordings), 8):
        texts.append(
            trt_logs.trtexec(trt_logs.tagged("EWI"[start % 3], *wordings[start : start + 8]), verdict="FAILED")
        )
    yield from (text.encode() for text in texts)
    yield old.encode("utf-16")


def arrays() -> Iterator[bytes]:
    for dtype, shape in [("f4", (2, 3, 2)), ("f2", (3,)), ("f8", (1, 2)), ("u1", (2, 0)), ("i8", ()), ("?", (2, 2))]:
        np.save(file := io.BytesIO(), np.ones(shape, dtype))
        yield file.getvalue()


def configs() -> Iterator[bytes]:
    others = [
        {"network_type": 1, "classifier_threshold": 0.5, "process_mode": 2, "proto_file": "a", "model_file": "b"},
        {"network_type": 2, "uff_file": "a.uff", "uff_input_dims": "3;4;4;0", "output_blob_names": "a;b"},
        {
            "enable_dla": 1,
            "use_dla_core": 1,
            "network_mode": 1,
            "layer_device_precision": "a:fp16:gpu",
            "batch_size": 2,
        },
        {"cluster_mode": 1, "parse_bbox_func_name": "NvDsInferParseYolo", "filter_out_class_ids": "0;1"},
    ]
    rules = {"eps": 0.2, "minBoxes": 2, "border_color": "1;0;0;1", "roi_top_offset": 3, "detected_min_w": 4}
    texts = [key_file(test_infer_config.PROPERTIES | one, class_attrs_0=rules) for one in others]
    texts += [test_infer_config.CLEAN, test_infer_config.YAML, "a: &b [1, 2]\nproperty: {offsets: *b, 'gpu-id': 0}\n"]
    yield from (f"{text}\fcar\nperson;face\n".encode() for text in texts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=SOURCES)
    parser.add_argument("--tandem", type=Path, help="the program, to build an engine of each ONNX seed")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        seeds = {
            "cache": caches(),
            "caffe": caffe_models(),
            "engine": engines(options.tandem and Program(Path(scratch), options.tandem.resolve())),
            "log": logs(),
            "npy": arrays(),
            "nvinfer": configs(),
            "onnx": (model.SerializeToString() for model in onnx_seeds.every()),
            "uff": uff_models(Path(scratch)),
        }
        for name in [options.only] if options.only else seeds:
            shutil.rmtree(folder := options.folder / name, ignore_errors=True)
            folder.mkdir(parents=True)
            folder.with_suffix(".dict").write_text(dictionary(name))
            for index, seed in enumerate(seeds[name]):
                (folder / f"{index:04}").write_bytes(seed)


if __name__ == "__main__":
    main()
