"""Writes the inputs of docs/recipes.md: small models with random weights, a config, a picture and logs.

They stand in for users' files that are not public. The logs are put together from TensorRT's own wordings, whose
sources docs/causes.md gives.
"""

import argparse
import sys
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[2] / "tests/end_to_end"))
import architectures
import nvinfer
import quantization
import trt_logs


def write_detectnet(folder: Path) -> None:
    net, outputs = architectures.residual_detector()
    model = net.save(folder / "detectnet.onnx", outputs)
    tensors = quantization.all_tensors(model, net.sample)
    scales = {name: np.abs(values).max() / 127 for name, values in tensors.items()}
    quantization.write_cache(folder / "detectnet.cache", scales, "TRT-8001-EntropyCalibration2")

    board = {"model": model.name, "version": "8001", "gpu": "Xavier"}
    weights = [tensor.name for tensor in net.initializers]
    warnings = trt_logs.old_refusals(*weights) + trt_logs.missing_scales(*weights)
    placement = trt_logs.lists([trt_logs.subgraph(net.nodes[0].name, net.nodes[-1].name)], [])
    flags = "--int8 --useDLACore=0 --allowGPUFallback"
    (folder / "build.log").write_text(trt_logs.trtexec(warnings, placement, flags=flags, **board))
    crash = trt_logs.tagged("E", "Error occurred during inference")
    driver = ["Module_id 33 Severity 2 : Failed to set input tensor descriptor"]
    (folder / "run.log").write_text(
        trt_logs.trtexec(driver, crash, flags=f"{flags} --batch=1", verdict="FAILED", **board)
    )


def write_deepstream(folder: Path) -> None:
    nvinfer.save_detector(folder / "people.onnx")
    nvinfer.save_detector(folder / "overflowing.onnx", gain=3e5)
    nvinfer.save_picture(folder / "photos/noise.png", np.random.default_rng(0).integers(0, 256, (48, 64, 3)))
    properties = {
        "onnx_file": "people.onnx",
        "model_engine_file": "people.engine",
        "net_scale_factor": 1 / 255,
        "network_mode": 2,
        "enable_dla": 1,
        "num_detected_classes": 1,
        "parse_bbox_func_name": "parse_people",
        "cluster_mode": 2,
    }
    (folder / "config.txt").write_text(nvinfer.key_file(properties))


def write_shufflenet(folder: Path) -> None:
    net, outputs = architectures.channels_last_shuffle()
    net.save(folder / "shufflenet.onnx", outputs)


def write_reid(folder: Path) -> None:
    net, outputs = architectures.dense_layers()
    net.save(folder / "reid.onnx", outputs)


def write_ssd(folder: Path) -> None:
    net, outputs = architectures.resizing_front_end(np.float32)
    model = net.save(folder / "ssd.onnx", outputs)
    (resize,) = (node for node in net.nodes if node.op_type == "Resize")
    complaint = (
        '(transformationMode == "half_pixel" || transformationMode == "pytorch_half_pixel" || transformationMode == '
        '"align_corners") && "TensorRT only supports half_pixel, pytorch_half_pixel, and align_corners transofmration '
        'modes for linear resizes when sizes are provided!"'
    )
    attributes = [(attribute.name, attribute.s.decode()) for attribute in resize.attribute]
    log = trt_logs.parser_failure(
        "Resize",
        complaint,
        *attributes,
        node=resize.name,
        model=model.name,
        version="",
        flags="--verbose",
        gpu="NVIDIA Tegra X1",
    )
    (folder / "parser.log").write_text(log)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write them")
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    for write in (write_detectnet, write_deepstream, write_shufflenet, write_reid, write_ssd):
        write(folder)


if __name__ == "__main__":
    main()
