"""Emulated INT8 beside ONNX Runtime's best symmetric static quantization, or with --cost, what calibration takes.

A figure is the signal-to-noise ratio in dB against ONNX Runtime's FP32 outputs, on photos that were not calibrated on:
the even photos calibrate and the odd ones are scored, then the reverse. It is the mean over those two folds and the
float outputs. ONNX Runtime gets its best method for each model. A second column also lets it leave the head behind the
convolutions in FP32, as tandem does only without the DLA.
Needs Pillow and SymPy.
"""

import argparse
import contextlib
import copy
import hashlib
import io
import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import onnx
import onnxruntime
from common import ROOT, TANDEM, TOLERANCES, Array, just_runs, onnx_runtime_session, relative_error, run_tandem
from onnxruntime.quantization import QDQQuantizer, QuantType, calibrate, quant_pre_process, quant_utils, registry
from PIL import Image
from samples import sample_inputs

METHODS = ["entropy", "minmax", "percentile", "mse"]
GPU = ["--int8", "--fp16", "--backend=cpu", *just_runs(1)]
DLA = [*GPU, "--useDLACore=0", "--allowGPUFallback"]

PEER_METHODS = {
    "MinMax": (calibrate.CalibrationMethod.MinMax, {}),
    "Entropy": (calibrate.CalibrationMethod.Entropy, {"num_bins": 2048, "num_quantized_bins": 128}),
    "Percentile 99.99": (calibrate.CalibrationMethod.Percentile, {"percentile": 99.99}),
    "Percentile 99.999": (calibrate.CalibrationMethod.Percentile, {"percentile": 99.999}),
}
PEER_OPS = sorted({*registry.QLinearOpsRegistry, *registry.QDQRegistry})
PEER_CACHE = ROOT / "build/bench/int8_peer.json"

FEW_SAMPLES, MANY_SAMPLES = 50, 500

# A child's peak memory counts its parent's, so a small process has to stand between this one and tandem.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""

Runner = Callable[[Array], list[Array]]


@dataclass
class Case:
    """A model with one input, and for each photo that input and the FP32 outputs."""

    model: Path
    input_name: str
    samples: list[Array]
    expected: list[list[Array]]

    @property
    def shapes(self) -> list[str]:
        return ["--shapes", f"'{self.input_name}':{'x'.join(map(str, self.samples[0].shape))}"]


def load_cases(models: list[Path], photos: list[Path]) -> list[Case]:
    cases = []
    for model in models:
        session = onnx_runtime_session(model, threads=1)
        (name, first), *others = sample_inputs(model, session).items()
        if others or first.ndim != 4 or 3 not in (first.shape[1], first.shape[3]):
            print(f"Skipping {model.stem}: its input is not one colour image.", file=sys.stderr)
            continue
        samples = [np.ascontiguousarray(sample_inputs(model, session, photo)[name]) for photo in photos]
        cases.append(Case(model, name, samples, [session.run(None, {name: sample}) for sample in samples]))
    return cases


def snr_db(actual: Iterable[Array], expected: Iterable[Array]) -> float:
    values, reference = (np.concatenate([a.ravel() for a in arrays], dtype=np.float64) for arrays in (actual, expected))
    return float(10 * np.log10(np.sum(reference**2) / np.sum((values - reference) ** 2)))


def cross_validate(
    case: Case, quantize: Callable[[Case, list[Array], Path], Iterator[tuple[str, Runner]]]
) -> dict[str, float]:
    """The figure of each variant that `quantize` yields. One is run before the next is made, so files can be reused."""
    figures: dict[str, list[float]] = {}
    for fold in (0, 1):
        samples, expected = case.samples[1 - fold :: 2], case.expected[1 - fold :: 2]
        with tempfile.TemporaryDirectory() as folder:
            for variant, run in quantize(case, case.samples[fold::2], Path(folder)):
                outputs = zip(zip(*map(run, samples), strict=True), zip(*expected, strict=True), strict=True)
                figures.setdefault(variant, []).extend(snr_db(a, b) for a, b in outputs if b[0].dtype.kind == "f")
    return {variant: statistics.fmean(values) for variant, values in figures.items()}


def peer_runner(case: Case, model: Path) -> Runner:
    """Without optimizations, since the fused integer kernels saturate on AVX2."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    return lambda sample: list(session.run(None, {case.input_name: sample}))


def with_opset_13(proto: onnx.ModelProto) -> onnx.ModelProto:
    version = next(opset.version for opset in proto.opset_import if opset.domain in ("", "ai.onnx"))
    if version >= 13:
        return proto
    proto = onnx.version_converter.convert_version(proto, 13)
    # ONNX's converter leaves a Resize with the defaults of opset 11, which move the pixels.
    implied = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
    for node in proto.graph.node:
        if node.op_type == "Resize" and version < 11:
            present = {attribute.name for attribute in node.attribute}
            node.attribute.extend(onnx.helper.make_attribute(k, v) for k, v in implied.items() if k not in present)
    return proto


def prepare_for_peer(case: Case, path: Path) -> Path:
    """With static shapes, folded batch norms, and the opset that scales for each channel need."""
    proto = onnx.load(case.model)
    # Weights that are also listed as inputs are not folded.
    (given,) = (tensor for tensor in proto.graph.input if tensor.name == case.input_name)
    proto.graph.ClearField("input")
    proto.graph.input.append(
        onnx.helper.make_tensor_value_info(given.name, given.type.tensor_type.elem_type, case.samples[0].shape)
    )
    proto.ir_version = max(proto.ir_version, 7)
    onnx.save(with_opset_13(proto), path)
    quant_pre_process(path, path, auto_merge=True)

    proto = onnx.load(path)
    for index, node in enumerate(proto.graph.node):
        node.name = f"{node.op_type}_{index}"
    onnx.save(proto, path)
    assert relative_error(peer_runner(case, path)(case.samples[0]), case.expected[0]) <= TOLERANCES["fp32"], case.model
    return path


def head_nodes(graph: onnx.GraphProto) -> list[str]:
    """Those that lead to no convolution or product, such as a softmax or the decoding of boxes."""
    head, body_inputs = [], set[str]()
    for node in reversed(graph.node):
        if node.op_type in ("Conv", "ConvTranspose", "Gemm", "MatMul") or body_inputs.intersection(node.output):
            body_inputs.update(node.input)
        else:
            head.append(node.name)
    return head


def entropy_threshold(histogram: Any, levels: int) -> tuple[Any, Any]:
    """ONNX Runtime's `get_entropy_threshold` without its inner loops, which take a second for a tensor's 2048 bins."""
    counts, edges, low, high = histogram[:4]
    middle = counts.size // 2
    windows = [(middle - half, min(middle + half + 1, counts.size)) for half in range(levels // 2, middle + 1)]
    below = np.concatenate([[0], np.cumsum(counts)])

    def divergence(start: int, end: int) -> float:
        p = counts[start:end].copy()
        p[0] += below[start]
        p[-1] += below[-1] - below[end]
        width = p.size // levels
        merged = np.diff(below[start : start + levels * width + 1 : width])
        merged[-1] += below[end] - below[start + levels * width]
        used = (p[: levels * width] != 0).reshape(levels, width).sum(axis=1)
        q = np.zeros_like(p)
        q[: levels * width] = np.repeat(np.where(used, merged // np.maximum(used, 1), 0), width)
        p, q = quant_utils.smooth_distribution(p), quant_utils.smooth_distribution(q)
        return np.inf if p is None or q is None else float(calibrate.entropy(p, q))

    start, end = windows[np.argmin([divergence(*window) for window in windows])]
    return max(edges[start], low), min(edges[end], high)


def peer_ranges(case: Case, model: Path, samples: list[Array], name: str) -> Any:
    method, options = PEER_METHODS[name]
    augmented = model.with_name("augmented.onnx")
    calibrator = calibrate.create_calibrator(model, PEER_OPS, str(augmented), method, extra_options=options)
    feeds = ({case.input_name: sample} for sample in samples)
    with contextlib.redirect_stdout(io.StringIO()):
        calibrator.collect_data(SimpleNamespace(get_next=lambda: next(feeds, None)))
        if name == "Entropy":
            collector = calibrator.collector
            probe = collector.histogram_dict[max(collector.histogram_dict)], collector.num_quantized_bins
            assert entropy_threshold(*probe) == collector.get_entropy_threshold(*probe)
            collector.get_entropy_threshold = entropy_threshold
        return calibrator.compute_data()


def peer_variants(case: Case, samples: list[Array], folder: Path) -> Iterator[tuple[str, Runner]]:
    """The two steps of `quantize_static`, which itself passes no number of bins: with its 128, Entropy is MinMax."""
    model = prepare_for_peer(case, folder / "prepared.onnx")
    head = head_nodes(onnx.load(model).graph)
    for method in PEER_METHODS:
        ranges = peer_ranges(case, model, samples, method)
        for variant, excluded in {method: [], f"{method}, float head": head}.items():
            quantizer = QDQQuantizer(
                quant_utils.load_model_with_shape_infer(model),
                per_channel=True,
                reduce_range=False,
                weight_qType=QuantType.QInt8,
                activation_qType=QuantType.QInt8,
                tensors_range=copy.deepcopy(ranges),
                nodes_to_quantize=[],
                nodes_to_exclude=excluded,
                op_types_to_quantize=PEER_OPS,
                extra_options={"ActivationSymmetric": True, "WeightSymmetric": True},
            )
            quantizer.quantize_model()
            quantizer.model.save_model_to_file(quantized := folder / "quantized.onnx")
            yield variant, peer_runner(case, quantized)


def cached_peer_figures(case: Case) -> dict[str, float]:
    """Measures anew if the model, the photos, the methods or ONNX Runtime have changed."""
    settings = f"{onnxruntime.__version__} {PEER_METHODS}".encode()
    digest = hashlib.sha256(settings + case.model.read_bytes() + np.stack(case.samples).tobytes()).hexdigest()
    cache = json.loads(PEER_CACHE.read_text()) if PEER_CACHE.exists() else {}
    if cache.get(case.model.stem, {}).get("digest") != digest:
        cache[case.model.stem] = {"digest": digest, "snr_db": cross_validate(case, peer_variants)}
        PEER_CACHE.parent.mkdir(parents=True, exist_ok=True)
        PEER_CACHE.write_text(json.dumps(cache, indent=2) + "\n")
    return dict(cache[case.model.stem]["snr_db"])


def save_samples(samples: list[Array], count: int, path: Path) -> Path:
    """Repeats them until there are `count`."""
    stacked = np.lib.format.open_memmap(path, "w+", samples[0].dtype, (count, *samples[0].shape[1:]))
    for index in range(count):
        stacked[index] = samples[index % len(samples)][0]
    stacked.flush()
    return path


def tandem_variants(case: Case, samples: list[Array], folder: Path) -> Iterator[tuple[str, Runner]]:
    data = save_samples(samples, len(samples), folder / "samples.npy")
    cache, fixed = folder / "calibration.cache", folder / "fixed.onnx"

    def write_cache(command: str, *flags: str | Path) -> None:
        cache.unlink(missing_ok=True)
        subprocess.check_output([TANDEM, command, case.model, "--data", data, *case.shapes, *flags])

    def runner(model: Path, flags: list[str], shape: Iterable[int] = samples[0].shape) -> Runner:
        flags = [*flags, f"--calib={cache}"]
        return lambda sample: run_tandem(model, {case.input_name: sample.reshape(*shape)}, flags, folder).outputs

    for method in METHODS:
        write_cache("calibrate", "-o", cache, "--method", method)
        yield method, runner(case.model, DLA)

    write_cache("fix", "-o", fixed, "--precision", "int8", "--saveCalib", cache)
    (given,) = (tensor for tensor in onnx.load(fixed).graph.input if tensor.name == case.input_name)
    yield "fixed", runner(fixed, DLA, [axis.dim_value for axis in given.type.tensor_type.shape.dim])

    write_cache("calibrate", "-o", cache)
    yield "gpu_only", runner(case.model, GPU)


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def accuracy_table(cases: list[Case], reuse_peer: bool) -> list[dict[str, Any]]:
    print_row("Model", "ONNX Runtime's best", "With a float head", *METHODS, "After `fix`", "No DLA")
    print(f"|---|{'--:|' * (len(METHODS) + 4)}")
    rows, figures = [], []
    for case in cases:
        ours = cross_validate(case, tandem_variants)
        peer = cached_peer_figures(case) if reuse_peer else cross_validate(case, peer_variants)
        figures.append([max(peer[method] for method in PEER_METHODS), max(peer.values()), *ours.values()])
        print_row(case.model.stem, *(f"{figure:.1f}" for figure in figures[-1]))
        rows.append({"model": case.model.stem, "tandem_db": ours, "onnx_runtime_db": peer})
    print_row("Mean", *(f"{mean:.1f}" for mean in np.mean(figures, axis=0)))
    return rows


def save_jpegs(photos: list[Path], count: int, folder: Path) -> Path:
    """The photos at their own sizes, repeated."""
    folder.mkdir()
    for first, photo in enumerate(photos):
        Image.open(photo).convert("RGB").save(jpeg := io.BytesIO(), "JPEG", quality=90)
        for index in range(first, count, len(photos)):
            (folder / f"{index:04}.jpg").write_bytes(jpeg.getvalue())
    return folder


def calibration_cost(case: Case, source: list[str | Path], folder: Path) -> tuple[float, float]:
    """Seconds, and the peak memory in MiB."""
    (cache := folder / "calibration.cache").unlink(missing_ok=True)
    command = [TANDEM, "calibrate", case.model, *source, *case.shapes, "-o", cache]
    seconds, memory = subprocess.check_output([sys.executable, "-S", "-c", MEASURE, *map(str, command)]).split()
    return float(seconds), float(memory)


def cost_table(cases: list[Case], photos: list[Path], folder: Path) -> list[dict[str, Any]]:
    memory_columns = (f"MiB for {count}" for count in (FEW_SAMPLES, MANY_SAMPLES))
    print_row(
        "Model", f"{MANY_SAMPLES} inferences, s", "From .npy, s", "Ratio", "From JPEG, s", "Ratio", *memory_columns
    )
    print(f"|---|{'--:|' * 7}")
    jpegs, data = save_jpegs(photos, MANY_SAMPLES, folder / "jpegs"), folder / "samples.npy"
    rows = []
    for case in cases:
        run = run_tandem(case.model, {case.input_name: case.samples[0]}, ["--backend=cpu"], folder)
        inference = MANY_SAMPLES * run.median_ms / 1000
        _, few_mib = calibration_cost(case, ["--data", save_samples(case.samples, FEW_SAMPLES, data)], folder)
        npy, many_mib = calibration_cost(case, ["--data", save_samples(case.samples, MANY_SAMPLES, data)], folder)
        jpeg, _ = calibration_cost(case, ["--images", jpegs], folder)

        times = [f"{inference:.1f}", f"{npy:.1f}", f"{npy / inference:.2f}", f"{jpeg:.1f}", f"{jpeg / inference:.2f}"]
        print_row(case.model.stem, *times, f"{few_mib:.0f}", f"{many_mib:.0f}")
        seconds = {"inference": inference, "npy": npy, "jpeg": jpeg}
        memory = {FEW_SAMPLES: few_mib, MANY_SAMPLES: many_mib}
        rows.append({"model": case.model.stem, "seconds": seconds, "peak_mib": memory})
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--images", type=Path, required=True, help="a folder of JPEG or PNG photos")
    parser.add_argument("--cost", action="store_true", help="the time and memory of calibration, instead of accuracy")
    parser.add_argument("--reuse-peer", action="store_true", help="keep ONNX Runtime's figures between runs")
    parser.add_argument("--json", type=Path, help="also write the results to this file")
    options = parser.parse_args()

    photos = sorted(path for path in options.images.glob("*") if path.suffix.lower() in (".jpg", ".jpeg", ".png"))
    if len(photos) < 2:
        parser.error(f"{options.images} must hold two photos or more")
    onnxruntime.set_default_logger_severity(3)
    if not (cases := load_cases(options.models, photos)):
        parser.error("no model takes an image")

    if options.cost:
        with tempfile.TemporaryDirectory() as folder:
            rows = cost_table(cases, photos, Path(folder))
    else:
        rows = accuracy_table(cases, options.reuse_peer)
    if options.json:
        options.json.write_text(json.dumps({"photos": len(photos), "results": rows}, indent=2) + "\n")


if __name__ == "__main__":
    main()
