"""What the benchmarks share: exporting models, running tandem, and checking it before it is timed."""

import json
import os
import subprocess
import time
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[1]
TANDEM = Path(os.environ.get("TANDEM", ROOT / "build/release/tandem"))

TOLERANCES = {"fp32": 1e-3, "fp16": 2e-2, "int8": 1e-1}

Array = NDArray[Any]


def seeded_model(name: str) -> Any:
    """The torchvision or timm architecture with seeded weights, made to behave as a trained one does.

    One training pass sets the batch norms' statistics, or the outputs would vanish. Their shift is 1, because with 0 an
    untrained network magnifies rounding errors at every layer, and no FP16 runtime comes near its FP32 outputs.
    """
    import torch
    import torchvision

    torch.manual_seed(0)
    if name in torchvision.models.list_models():
        has_backbone = name in torchvision.models.list_models(torchvision.models.segmentation)
        model = torchvision.models.get_model(name, weights=None, **({"weights_backbone": None} if has_backbone else {}))
    else:
        import timm

        model = timm.create_model(name)
    for module in model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 1.0
            torch.nn.init.ones_(module.bias)
    with torch.no_grad():
        model.train()(torch.rand(8, 3, 224, 224))
    return model.eval()


def export_onnx(model: Any, path: Path) -> Path:
    """With the input `input` and a dynamic batch."""
    import torch

    with warnings.catch_warnings(action="ignore"):
        sample = (torch.rand(1, 3, 224, 224),)
        torch.onnx.export(model, sample, path, input_names=["input"], dynamic_axes={"input": [0]}, dynamo=False)
    return path


def model_file(model: str) -> Path:
    if model.endswith(".onnx"):
        return Path(model)
    path = ROOT / "build/models" / f"{model}.onnx"
    path.parent.mkdir(parents=True, exist_ok=True)
    return path if path.exists() else export_onnx(seeded_model(model), path)


def onnx_runtime_session(model: Path, threads: int = 0) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


@dataclass
class TandemRun:
    outputs: list[Array]
    median_ms: float
    backend: str


def input_flags(inputs: dict[str, Array], folder: Path) -> list[str]:
    """Writes the inputs into the folder, and returns the flags that make `tandem exec` take them."""
    files, shapes = [], []
    for index, (name, array) in enumerate(inputs.items()):
        array.tofile(raw := folder / f"input_{index}.raw")
        files.append(f"'{name}':{raw}")
        shapes.append(f"'{name}':{'x'.join(map(str, array.shape))}")
    return [f"--shapes={','.join(shapes)}", f"--loadInputs={','.join(files)}"]


def just_runs(count: int) -> list[str]:
    """The flags for `tandem exec` to run this many times and no more."""
    return ["--warmUp=0", "--duration=0", f"--iterations={count}"]


def run_tandem(model: Path, inputs: dict[str, Array], flags: list[str], folder: Path) -> TandemRun:
    """Runs `tandem exec` on the inputs. The time is the median of the compute times."""
    exported = folder / "outputs.json"
    command = [f"--onnx={model}", *input_flags(inputs, folder), *flags]
    stdout = subprocess.check_output([str(TANDEM), "exec", *command, f"--exportOutput={exported}", "--json"])

    report = json.loads(stdout)
    outputs = [np.array(output["values"], np.float32) for output in json.loads(exported.read_text())]
    return TandemRun(outputs, report["timing"]["compute_ms"]["median"], report["backend"])


def relative_error(actual: list[Array], expected: list[Array]) -> float:
    """The largest difference in any output, over that output's largest value. NaN if any value is."""
    pairs = zip(actual, expected, strict=True)
    return float(np.max([np.abs(a.ravel() - b.ravel()).max() / max(np.abs(b).max(), 1e-30) for a, b in pairs]))


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def print_table(columns: dict[str, str], rows: Iterable[dict[str, Any]]) -> None:
    """In Markdown, each row as it comes. A column is a title and a format for the row's fields."""
    print(f"\n| {' | '.join(columns)} |\n|---{'|--:' * (len(columns) - 1)}|")
    for row in rows:
        print(f"| {' | '.join(columns.values())} |".format(**row), flush=True)
