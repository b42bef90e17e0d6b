"""tandem's CUDA back end beside PyTorch: channels-last, tuned by cuDNN, without TF32 and replayed as a CUDA graph.

A model is the name of a torchvision architecture. Both sides time the device's work alone, with events.
"""

import argparse
import copy
import itertools
import json
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from common import TOLERANCES, Array, export_onnx, onnx_runtime_session, relative_error, run_tandem, seeded_model


def run_peer(model: Any, images: Array, precision: str, seconds: float) -> tuple[Array, float]:
    """Returns the output and the median time."""
    placement = {
        "device": "cuda",
        "dtype": torch.float16 if precision == "fp16" else torch.float32,
        "memory_format": torch.channels_last,
    }
    model = copy.deepcopy(model).to(**placement)
    batch = torch.from_numpy(images).to(**placement)
    for _ in range(3):
        model(batch)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        output = model(batch)

    start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    times = []
    deadline = time.perf_counter() + seconds
    while time.perf_counter() < deadline:
        start.record()
        graph.replay()
        stop.record()
        stop.synchronize()
        times.append(start.elapsed_time(stop))
    return output.float().cpu().numpy(), statistics.median(times)


def measure(model: Any, onnx_file: Path, batch: int, precision: str, seconds: float) -> dict[str, Any]:
    inputs = {"input": np.random.default_rng(0).random((batch, 3, 224, 224), np.float32)}
    expected = onnx_runtime_session(onnx_file).run(None, inputs)
    peer_output, peer_ms = run_peer(model, inputs["input"], precision, seconds)
    flags = ["--backend=cuda", f"--duration={seconds}", *(["--fp16"] if precision == "fp16" else [])]
    run = run_tandem(onnx_file, inputs, flags, onnx_file.parent)
    return {
        "model": onnx_file.stem,
        "batch": batch,
        "precision": precision,
        "tandem_ms": run.median_ms,
        "peer_ms": peer_ms,
        "ratio": peer_ms / run.median_ms,
        "error": relative_error(run.outputs, expected),
        "peer_error": relative_error([peer_output], expected),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=["resnet50", "mobilenet_v2", "shufflenet_v2_x1_0"])
    parser.add_argument("--batches", type=int, nargs="+", default=[1, 32])
    parser.add_argument("--precisions", nargs="+", choices=TOLERANCES, default=list(TOLERANCES))
    parser.add_argument("--seconds", type=float, default=1, help="of each side in each case")
    parser.add_argument("--json", type=Path, help="also write the results to this file")
    options = parser.parse_args()

    torch.set_grad_enabled(False)
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = False
    device = torch.cuda.get_device_name()
    print(f"{device}, PyTorch {torch.__version__}. Errors are against ONNX Runtime in FP32.\n")
    print("| Model | Batch | Precision | tandem, ms | PyTorch, ms | Ratio | tandem's error | PyTorch's error |")
    print("|---|--:|---|--:|--:|--:|--:|--:|")
    line = (
        "| {model} | {batch} | {precision} | {tandem_ms:.3f} | {peer_ms:.3f} | {ratio:.2f} "
        "| {error:.0e} | {peer_error:.0e} |"
    )
    rows = []
    for name in options.models:
        with tempfile.TemporaryDirectory() as folder:
            onnx_file = export_onnx(model := seeded_model(name), Path(folder) / f"{name}.onnx")
            for precision, batch in itertools.product(options.precisions, options.batches):
                rows.append(row := measure(model, onnx_file, batch, precision, options.seconds))
                print(line.format(**row), flush=True)
    print(f"\nGeometric mean of the ratios: {statistics.geometric_mean(row['ratio'] for row in rows):.2f}")
    if options.json:
        options.json.write_text(json.dumps({"device": device, "results": rows}, indent=2) + "\n")
    if not all(row["error"] <= TOLERANCES[row["precision"]] for row in rows):
        raise SystemExit(f"An error is over its tolerance: {TOLERANCES}")


if __name__ == "__main__":
    main()
