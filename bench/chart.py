"""Draws the manual's chart from the JSON of gpu.py and cpu.py: how many times as fast as its peer tandem is."""

import argparse
import json
import statistics
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt

# Under this, the peer's time is mostly its call from Python.
LEAST_PEER_MS = 0.02


def load(path: Path) -> Any:
    run = json.loads(path.read_text())
    return run | {"results": [row for row in run["results"] if row["peer_ms"] >= LEAST_PEER_MS]}


def draw(axes: Any, title: str, run: dict[str, Any]) -> None:
    results = run["results"]
    ratios = [row["ratio"] for row in results]
    names = [f"{row['model']}, batch {row['batch']}" if "batch" in row else row["model"] for row in results]
    bars = axes.barh(names, ratios, color="#3b7dd8")
    axes.bar_label(bars, fmt="%.2f", padding=3)
    axes.axvline(1, color="black", linewidth=1)
    axes.set_ylim(len(results) - 0.5, -0.7)
    axes.tick_params(labelbottom=True)
    axes.set_title(title, loc="left")
    axes.set_xlabel(f"Times as fast as {run['peer']}; geometric mean {statistics.geometric_mean(ratios):.2f}")
    axes.spines[["top", "right"]].set_visible(False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gpu", type=Path)
    parser.add_argument("cpu", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    options = parser.parse_args()
    gpu, cpu = load(options.gpu), load(options.cpu)

    # Text stays text, and the same figures give the same file.
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "tandem", "font.size": 9})
    counts = [len(run["results"]) for run in (gpu, cpu)]
    figure, (top, bottom) = plt.subplots(
        2, sharex=True, height_ratios=counts, figsize=(7.5, 1.6 + 0.2 * sum(counts)), layout="constrained"
    )
    draw(top, f"FP16 on {gpu['device']}", gpu)
    draw(bottom, f"FP32 on {cpu['threads']} threads of {cpu['processor']}", cpu)
    figure.savefig(options.output, metadata={"Date": None})


if __name__ == "__main__":
    main()
