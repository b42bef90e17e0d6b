"""The outputs of Caffe models in `tandem exec`, against OpenCV's dnn module. It needs opencv-python-headless<5.

A model is a deploy prototxt. Its weights are the caffemodel of the same name, or seeded if there is none.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from caffe_seeds import input_of, read_net, sections, seeded_caffemodel, setting, values
from common import TANDEM, Array, input_flags, just_runs, print_table


def sample(shape: list[int], options: argparse.Namespace) -> Array:
    """From -1 to 1."""
    if not options.image or shape[1] not in (1, 3):
        return np.random.default_rng(0).uniform(-1, 1, shape).astype(np.float32)
    picture = cv2.imread(options.image, cv2.IMREAD_GRAYSCALE if shape[1] == 1 else cv2.IMREAD_COLOR)
    return np.asarray(cv2.dnn.blobFromImage(np.asarray(picture), 1 / 127.5, (shape[3], shape[2]), (127.5,) * 3))


def detection_error(ours: Array, theirs: Array) -> float:
    """The order of the rows and the padding differ, so each detection is held against the nearest of the other side."""
    ours, theirs = (rows[rows[:, 2] > 0] for rows in (ours.reshape(-1, 7), theirs.reshape(-1, 7)))
    if len(ours) != len(theirs):
        return np.inf
    return float(np.abs(ours[:, None] - theirs).max(2).min(0).max()) if len(ours) else 0


def measure(prototxt: Path, options: argparse.Namespace, folder: Path) -> dict[str, Any]:
    weights = prototxt.with_suffix(".caffemodel")
    if not (is_trained := weights.exists()):
        (weights := folder / "seeded.caffemodel").write_bytes(seeded_caffemodel(prototxt))
    name, shape = input_of(prototxt)
    image = sample(shape, options)
    exported = folder / "outputs.json"
    flags = [f"--deploy={prototxt}", f"--model={weights}", f"--backend={options.backend}", f"--exportOutput={exported}"]
    subprocess.check_output([str(TANDEM), "exec", *flags, *input_flags({name: image}, folder), *just_runs(1)])

    header, *layers = sections(prototxt)
    layers = [layer for layer in layers if setting(layer, "type") != "Python"]
    writers = {top: layer for layer in layers for top in values(layer, "top")}
    net = read_net("".join([header, *layers]), weights.read_bytes())
    net.enableWinograd(not options.no_winograd)
    errors, largest = [], 0.0
    for output in json.loads(exported.read_text()):
        net.setInput(image)
        writer = writers[output["name"]]
        # OpenCV calls some last layers by their top.
        layer_name = setting(writer, "name") if setting(writer, "name") in net.getLayerNames() else output["name"]
        ours, theirs = np.array(output["values"]), net.forward(layer_name).ravel()
        is_detection = setting(writer, "type") == "DetectionOutput"
        errors.append(detection_error(ours, theirs) if is_detection else np.abs(ours - theirs).max())
        largest = max(largest, np.abs(theirs[2::7] if is_detection else theirs).max())
    kind = "trained" if is_trained else "seeded"
    return {"model": prototxt.stem, "weights": kind, "layers": len(layers), "largest": largest, "error": np.max(errors)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--image", help="a picture to take instead of noise")
    parser.add_argument("--backend", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--no-winograd", action="store_true", help="in OpenCV, whose rounding errors then shrink")
    options = parser.parse_args()
    columns = {
        "Model": "{model}",
        "Weights": "{weights}",
        "Layers": "{layers}",
        "Largest output": "{largest:.3g}",
        "Largest difference": "{error:.1e}",
    }
    with tempfile.TemporaryDirectory() as folder:
        print_table(columns, (measure(model, options, Path(folder)) for model in options.models))


if __name__ == "__main__":
    main()
