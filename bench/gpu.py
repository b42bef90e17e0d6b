"""tandem's CUDA back end beside compiled PyTorch in FP16; then its other precisions, and several streams.

A model is the name of a torchvision or timm architecture. Both sides time the device's work alone, with events.
"""

import argparse
import itertools
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from common import (
    TANDEM,
    TOLERANCES,
    Array,
    input_flags,
    just_runs,
    model_file,
    onnx_runtime_session,
    print_table,
    relative_error,
    run_tandem,
)
from roofline import roofline_ms, work_of
from torch_peer import Peer, fill_compiler_cache, measure_ceilings

MODELS = ["resnet18", "resnet50", "mobilenet_v2", "shufflenet_v2_x1_0"]
STREAMS = 3

CASE = {"Model": "{model}", "Batch": "{batch}"}
TABLES = [
    {
        **CASE,
        "tandem, ms": "{fp16[ms]:.3f}",
        "PyTorch, ms": "{peer_ms:.3f}",
        "Ratio": "{ratio:.2f}",
        "Roofline, ms": "{fp16[roofline_ms]:.3f}",
        "Of the roofline": "{fp16[roofline_share]:.0%}",
        "tandem's error": "{fp16[error]:.0e}",
        "PyTorch's error": "{peer_error:.0e}",
    },
    {
        **CASE,
        "FP32, ms": "{fp32[ms]:.3f}",
        "Error": "{fp32[error]:.0e}",
        "INT8, ms": "{int8[ms]:.3f}",
        "INT8's error": "{int8[error]:.0e}",
        "FP16 over INT8": "{int8_gain:.2f}",
        "Of the roofline": "{int8[roofline_share]:.0%}",
    },
    {
        **CASE,
        "One stream, images/s": "{images_per_s:,.0f}",
        f"{STREAMS} streams, images/s": "{streamed_images_per_s:,.0f}",
        "First result, s": "{fp16[first_result_s]:.1f}",
        "With a timing cache, s": "{cached_first_result_s:.1f}",
    },
]


def images_of(batch: int, seed: int = 0) -> Array:
    return np.random.default_rng(seed).random((batch, 3, 224, 224), np.float32)


class Case:
    """One model at one batch size, on tandem."""

    def __init__(self, model: Path, batch: int, seconds: float, folder: Path) -> None:
        self.model, self.seconds, self.folder = model, seconds, folder
        self.inputs = {"input": images_of(batch)}
        self.expected = onnx_runtime_session(model).run(None, self.inputs)
        np.save(samples := folder / "samples.npy", images_of(8, seed=1))
        cache = folder / "int8.cache"
        subprocess.check_output([TANDEM, "calibrate", model, "--data", samples, "--board=orin-nano", "-o", cache])
        common = ["--backend=cuda", f"--timingCacheFile={folder / 'timing.cache'}"]
        self.flags = {"fp32": common, "fp16": [*common, "--fp16"], "int8": [*common, "--best", f"--calib={cache}"]}

    def first_result(self, precision: str) -> tuple[list[Array], float]:
        """The outputs, and the seconds of a whole process that builds the engine and runs it once."""
        start = time.perf_counter()
        flags = [*self.flags[precision], *just_runs(1)]
        return run_tandem(self.model, self.inputs, flags, self.folder).outputs, time.perf_counter() - start

    def timing(self, precision: str, streams: int = 1) -> Any:
        flags = [*self.flags[precision], *input_flags(self.inputs, self.folder), f"--infStreams={streams}"]
        command = [str(TANDEM), "exec", f"--onnx={self.model}", *flags, f"--duration={self.seconds}", "--json"]
        return json.loads(subprocess.check_output(command))["timing"]

    def require_close(self, outputs: list[Array], reference: list[Array], precision: str) -> float:
        error = relative_error(outputs, reference)
        if not error <= TOLERANCES[precision]:
            raise SystemExit(f"{self.model}: in {precision} the outputs are off by {error:.1e}")
        return error

    def measure(self, precision: str, peer_output: Array) -> dict[str, Any]:
        outputs, first_result_s = self.first_result(precision)
        error = self.require_close(outputs, self.expected, precision)
        if precision == "fp16":
            self.require_close(outputs, [peer_output], precision)
        timing = self.timing(precision)
        return {
            "ms": timing["compute_ms"]["median"],
            "runs_per_s": timing["throughput_qps"],
            "error": error,
            "first_result_s": first_result_s,
        }


def measure(name: str, batch: int, seconds: float, ceilings: dict[str, float], folder: Path) -> dict[str, Any]:
    case = Case(model_file(name), batch, seconds, folder)
    peer = Peer(name, case.inputs["input"])
    peer_error = case.require_close([peer.output()], case.expected, "fp16")
    ours = {precision: case.measure(precision, peer.output()) for precision in case.flags}
    peer_ms = peer.time_ms(seconds)

    for precision, element_bytes in (("fp16", 2), ("int8", 1)):
        work = work_of(onnx.load(case.model), element_bytes, {"input": list(case.inputs["input"].shape)})
        least_ms = roofline_ms(work, ceilings[f"{precision}_flops"], ceilings["bytes_per_s"])
        ours[precision] |= {"roofline_ms": least_ms, "roofline_share": least_ms / ours[precision]["ms"]}
    return {
        "model": name,
        "batch": batch,
        **ours,
        "peer_ms": peer_ms,
        "peer_error": peer_error,
        "ratio": peer_ms / ours["fp16"]["ms"],
        "int8_gain": ours["fp16"]["ms"] / ours["int8"]["ms"],
        "images_per_s": batch * ours["fp16"]["runs_per_s"],
        "streamed_images_per_s": batch * case.timing("fp16", STREAMS)["throughput_qps"],
        "cached_first_result_s": case.first_result("fp16")[1],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=MODELS)
    parser.add_argument("--batches", type=int, nargs="+", default=[1, 32])
    parser.add_argument("--seconds", type=float, default=0.5, help="of each timing")
    parser.add_argument("--json", type=Path, help="also write the results to this file")
    options = parser.parse_args()

    cases = list(itertools.product(options.models, options.batches))
    fill_compiler_cache([(name, images_of(batch)) for name, batch in cases])
    machine = {"device": torch.cuda.get_device_name(), "peer": f"PyTorch {torch.__version__}"}
    ceilings = measure_ceilings()
    rates = "{fp16_flops:.0f} TFLOP/s in FP16, {int8_flops:.0f} in INT8 and {bytes_per_s:.2f} TB/s"
    print(f"{machine['device']}: {rates.format(**{key: rate / 1e12 for key, rate in ceilings.items()})}.")
    print(f"The peer is {machine['peer']}. Errors are against ONNX Runtime in FP32.", flush=True)

    rows = []
    for name, batch in cases:
        with tempfile.TemporaryDirectory() as folder:
            rows.append(row := measure(name, batch, options.seconds, ceilings, Path(folder)))
        print(f"{name} at batch {batch}: {row['fp16']['ms']:.3f} ms against {row['peer_ms']:.3f}", flush=True)
    for columns in TABLES:
        print_table(columns, rows)
    mean = statistics.geometric_mean(row["ratio"] for row in rows)
    print(f"\nGeometric mean of the ratios: {mean:.2f}")
    if options.json:
        results = {**machine, **ceilings, "geometric_mean": mean, "results": rows}
        options.json.write_text(json.dumps(results, indent=2) + "\n")


if __name__ == "__main__":
    main()
