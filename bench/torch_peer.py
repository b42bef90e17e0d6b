"""The GPU's peer: PyTorch in FP16, channels-last, compiled with freezing and replayed as a CUDA graph."""

import multiprocessing
import os
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import torch._inductor.config
from common import Array, seeded_model

PLACEMENT = {"device": "cuda", "dtype": torch.float16, "memory_format": torch.channels_last}


def median_ms(enqueue: Callable[[], object], seconds: float) -> float:
    """Of the device's work, after a fifth of the time for warming up."""
    enqueue()
    start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    times = []
    deadline = time.perf_counter() + 1.2 * seconds
    while time.perf_counter() < deadline:
        start.record()
        enqueue()
        stop.record()
        stop.synchronize()
        times.append(start.elapsed_time(stop))
    return float(statistics.median(times[len(times) // 6 :]))


def measure_ceilings() -> dict[str, float]:
    """The rates of a large matrix product and of a large copy."""
    side = 8192
    halves = torch.randn(side, side, device="cuda", dtype=torch.float16)
    steps = torch.randint(-127, 128, (side, side), device="cuda", dtype=torch.int8)
    source = torch.rand(1 << 28, device="cuda")
    target = torch.empty_like(source)
    return {
        "fp16_flops": 2000 * side**3 / median_ms(lambda: torch.mm(halves, halves.T), 0.1),
        "int8_flops": 2000 * side**3 / median_ms(lambda: torch._int_mm(steps, steps.T), 0.1),
        "bytes_per_s": 2000 * source.nbytes / median_ms(lambda: target.copy_(source), 0.1),
    }


class Peer:
    def __init__(self, model: str, images: Array) -> None:
        torch.compiler.reset()
        torch.backends.cudnn.benchmark = True
        self.network: Any = torch.compile(seeded_model(model).to(**PLACEMENT), dynamic=False)
        self.images = torch.from_numpy(images).to(**PLACEMENT)
        self.graph = torch.cuda.CUDAGraph()
        with torch.no_grad(), torch._inductor.config.patch(freezing=True):
            for _ in range(3):
                self.network(self.images)
            with torch.cuda.graph(self.graph):
                self.scores = self.network(self.images)

    def output(self) -> Array:
        self.graph.replay()
        return np.asarray(self.scores.float().cpu())

    def time_ms(self, seconds: float) -> float:
        return median_ms(self.graph.replay, seconds)


def compile_only(model: str, images: Array) -> None:
    # What is timed while others use the device must not be remembered.
    with torch._inductor.config.patch(autotune_local_cache=False, compile_threads=2):
        torch.set_num_threads(2)
        Peer(model, images)


def fill_compiler_cache(cases: list[tuple[str, Array]]) -> None:
    """Compiles side by side, since a case takes most of a minute."""
    with multiprocessing.get_context("spawn").Pool(min(len(cases), os.cpu_count() or 1, 8)) as pool:
        pool.starmap(compile_only, cases)
