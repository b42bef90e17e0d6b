"""tandem's CPU back end beside ONNX Runtime with all its optimizations, in FP32 on the same threads.

It measures time, peak memory, the distance from the roofline, and the time from loading an engine to its first result.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from common import (
    ROOT,
    TANDEM,
    TOLERANCES,
    Array,
    input_flags,
    just_runs,
    onnx_runtime_session,
    print_table,
    relative_error,
    run_tandem,
)
from cpu_models import BUILT_IN, models_named
from roofline import Layer, roofline_ms, work_of
from samples import sample_inputs

# A child starts with its parent's peak, so a small process stands between this one and what is measured.
PEAK_OF_COMMAND = """
import os, subprocess, sys
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(usage.ru_maxrss)
sys.exit(status != 0)
"""

# Without a model it stops before ONNX Runtime, which leaves what Python and NumPy take.
PEER_PROCESS = """
import sys, numpy
if len(sys.argv) > 1:
    import onnxruntime
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = int(sys.argv[3]), 3
    session = onnxruntime.InferenceSession(sys.argv[1], options, providers=["CPUExecutionProvider"])
    inputs = dict(numpy.load(sys.argv[2]))
    for _ in range(3):
        session.run(None, inputs)
"""

COLUMNS = {
    "Model": "{model}",
    "tandem, ms": "{tandem_ms:.3f}",
    "ONNX Runtime, ms": "{peer_ms:.3f}",
    "Ratio": "{ratio:.2f}",
    "Of the roofline": "{roofline_share:.0%}",
    "From ONNX, MiB": "{tandem_onnx_mib:.0f}",
    "From an engine, MiB": "{tandem_engine_mib:.0f}",
    "ONNX Runtime, MiB": "{peer_mib:.0f}",
    "First result, s": "{first_result_s:.2f}",
    "Error": "{error:.0e}",
}


class Ceilings:
    """The best rates so far. One measurement may fall into a busy spell of a shared host."""

    def __init__(self, threads: int, folder: Path) -> None:
        self.threads, self.program = threads, folder / "ceilings"
        self.flops = self.bytes_per_s = 0.0
        compiler = os.environ.get("CXX") or next((ROOT / "build/env/bin").glob("*-linux-gnu-g++"))
        flags = ["-std=c++20", "-O2", "-march=native", "-ffp-contract=fast", "-fopenmp"]
        subprocess.check_call([compiler, *flags, ROOT / "bench/ceilings.cpp", "-o", self.program])

    def measure(self) -> None:
        rates = subprocess.check_output([self.program], env={**os.environ, "OMP_NUM_THREADS": str(self.threads)})
        flops, bytes_per_s = map(float, rates.split())
        self.flops, self.bytes_per_s = max(self.flops, flops), max(self.bytes_per_s, bytes_per_s)


def describe_machine(ceilings: Ceilings) -> dict[str, Any]:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return {
        "processor": next((line.partition(": ")[2] for line in lines if line.startswith("model name")), None),
        "threads": ceilings.threads,
        "peer": f"ONNX Runtime {onnxruntime.__version__}",
        "peak_flops": ceilings.flops,
        "peak_bytes_per_s": ceilings.bytes_per_s,
    }


def peak_mib(*command: object) -> float:
    return int(subprocess.check_output([sys.executable, "-S", "-c", PEAK_OF_COMMAND, *map(str, command)])) / 1024


class Contest:
    """One model on both runtimes. Making it checks tandem's outputs."""

    def __init__(self, model: Path, threads: int, folder: Path) -> None:
        self.model, self.threads, self.folder = model, threads, folder
        session = onnx_runtime_session(model, threads)
        self.inputs: dict[str, Array] = sample_inputs(model, session)
        flags = ["--backend=cpu", f"--cpuThreads={threads}"]
        engine = folder / "model.engine"
        run = run_tandem(model, self.inputs, [*flags, *just_runs(1), f"--saveEngine={engine}"], folder)
        self.error = relative_error(run.outputs, session.run(None, self.inputs))
        if not self.error <= TOLERANCES["fp32"]:
            raise SystemExit(f"{model}: the outputs differ from ONNX Runtime's by {self.error:.1e}")

        command = [str(TANDEM), "exec", *flags, *input_flags(self.inputs, folder)]
        self.from_onnx = [*command, f"--onnx={model}"]
        self.from_engine = [*command, f"--loadEngine={engine}"]

    def time_tandem(self, seconds: float) -> float:
        timing = ["--warmUp=50", "--iterations=5", f"--duration={seconds}"]
        report = subprocess.check_output([*self.from_engine, *timing, "--json"])
        return float(json.loads(report)["timing"]["compute_ms"]["median"])

    def time_peer(self, seconds: float) -> float:
        """In a session of its own, because ONNX Runtime's threads spin while they wait, which would slow tandem."""
        session = onnx_runtime_session(self.model, self.threads)
        deadline = time.perf_counter() + 0.05
        for _ in range(2):  # The first run records the pattern of memory that the second allocates.
            session.run(None, self.inputs)
        while time.perf_counter() < deadline:
            session.run(None, self.inputs)

        times: list[float] = []
        deadline = time.perf_counter() + seconds
        while len(times) < 5 or time.perf_counter() < deadline:
            start = time.perf_counter()
            session.run(None, self.inputs)
            times.append(1000 * (time.perf_counter() - start))
        return statistics.median(times)

    def times(self, rounds: int, seconds: float) -> dict[str, Any]:
        """The two take turns, so that a slow spell of the machine hits both."""
        turns = [(self.time_tandem(seconds), self.time_peer(seconds)) for _ in range(rounds)]
        tandem_ms, peer_ms = map(statistics.median, zip(*turns, strict=True))
        return {"tandem_ms": tandem_ms, "peer_ms": peer_ms, "ratio": peer_ms / tandem_ms, "rounds_ms": turns}

    def peaks(self) -> dict[str, float]:
        """Of a process that loads the model and runs it three times. The peer is not charged for Python and NumPy."""
        np.savez(inputs := self.folder / "inputs.npz", allow_pickle=False, **self.inputs)
        python = [sys.executable, "-c", PEER_PROCESS]
        return {
            "tandem_onnx_mib": peak_mib(*self.from_onnx, *just_runs(3)),
            "tandem_engine_mib": peak_mib(*self.from_engine, *just_runs(3)),
            "peer_mib": peak_mib(*python, self.model, inputs, self.threads) - peak_mib(*python),
        }

    def first_result_s(self) -> float:
        """A whole process that loads the engine, from the page cache, and runs it once."""
        start = time.perf_counter()
        subprocess.check_output([*self.from_engine, *just_runs(1)])
        return time.perf_counter() - start


def measure(model: Path, threads: int, rounds: int, seconds: float) -> tuple[dict[str, Any], list[Layer]]:
    with tempfile.TemporaryDirectory() as folder:
        contest = Contest(model, threads, Path(folder))
        row = {
            "model": model.stem,
            **contest.times(rounds, seconds),
            "error": contest.error,
            **contest.peaks(),
            "first_result_s": statistics.median(contest.first_result_s() for _ in range(3)),
        }
        return row, work_of(onnx.load(model), 4, {name: list(array.shape) for name, array in contest.inputs.items()})


def with_roofline(row: dict[str, Any], work: list[Layer], ceilings: Ceilings) -> dict[str, Any]:
    least_ms = roofline_ms(work, ceilings.flops, ceilings.bytes_per_s)
    return {
        **row,
        "flops": sum(layer.flops for layer in work),
        "bytes": sum(layer.bytes for layer in work),
        "roofline_ms": least_ms,
        "roofline_share": least_ms / row["tandem_ms"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", help="ONNX files or folders of them, to follow the built-in networks")
    parser.add_argument("--built-in", nargs="*", choices=BUILT_IN, default=BUILT_IN, help="only these, or none")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--seconds", type=float, default=0.2, help="of each side in each round")
    parser.add_argument("--json", type=Path, help="also write the results to this file")
    options = parser.parse_args()

    measured = []
    with tempfile.TemporaryDirectory() as folder:
        ceilings = Ceilings(options.threads, Path(folder))
        for name in [*options.built_in, *options.models]:
            for model in models_named(name):
                print(f"Measuring {model.stem}", file=sys.stderr)
                ceilings.measure()
                measured.append(measure(model, options.threads, options.rounds, options.seconds))
    rows = [with_roofline(row, work, ceilings) for row, work in measured]

    machine = describe_machine(ceilings)
    gflops, gigabytes = machine["peak_flops"] / 1e9, machine["peak_bytes_per_s"] / 1e9
    print(f"{machine['processor']}: {gflops:.0f} GFLOP/s and {gigabytes:.0f} GB/s. The peer is {machine['peer']}.")
    print_table(COLUMNS, rows)
    mean = statistics.geometric_mean(row["ratio"] for row in rows)
    print(f"\nGeometric mean of the ratios: {mean:.2f}")
    if options.json:
        options.json.write_text(json.dumps({**machine, "geometric_mean": mean, "results": rows}, indent=2) + "\n")


if __name__ == "__main__":
    main()
