"""The commands as functions. Their arguments are the flags; all release the GIL."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeVar

from tandem import _native
from tandem._arguments import AnyModel, Data, DlaPrecision, FilePath, Preprocessing, Progress, Shapes, call_with
from tandem._report import Report, report_from
from tandem.results import CalibrateReport, CheckReport, CompareReport, ExplainReport, FixReport

_Report = TypeVar("_Report", bound=Report)


def _run(command: Callable[[dict[str, Any]], list[str]], kind: type[_Report], arguments: dict[str, Any]) -> _Report:
    with call_with(arguments) as call:
        return report_from(kind, *map(call.without_folder, command(call.arguments)))


def check(
    model: AnyModel,
    *,
    board: str | None = None,
    jetpack: str | None = None,
    trt: str | None = None,
    shapes: Shapes | None = None,
    precision: DlaPrecision | None = None,
    calib: FilePath | None = None,
    learn: Sequence[FilePath] = (),
) -> CheckReport:
    """Predicts where TensorRT runs each node, and why. The default target is an AGX Orin on JetPack 6.2."""
    return _run(_native.check, CheckReport, locals())


def fix(
    model: AnyModel,
    output: FilePath,
    *,
    board: str | None = None,
    jetpack: str | None = None,
    trt: str | None = None,
    shapes: Shapes | None = None,
    precision: DlaPrecision | None = None,
    calib: FilePath | None = None,
    save_calib: FilePath | None = None,
    keep_io: bool = False,
    nchw_io: bool = False,
    split_head: bool = False,
    approximate: bool = False,
    tolerance: float | None = None,
    data: Data | None = None,
    images: FilePath | None = None,
    preprocessing: Preprocessing | None = None,
    progress: Progress | None = None,
) -> FixReport:
    """Rewrites a model to fit the DLA, and writes it to `output` as ONNX. Raises Refusal if it is not the same."""
    return _run(_native.fix, FixReport, locals())


def calibrate(
    model: AnyModel,
    output: FilePath | None = None,
    *,
    data: Data | None = None,
    images: FilePath | None = None,
    preprocessing: Preprocessing | None = None,
    method: Literal["mse", "entropy", "minmax", "percentile"] | None = None,
    percentile: float | None = None,
    calib: FilePath | None = None,
    save_onnx: FilePath | None = None,
    board: str | None = None,
    jetpack: str | None = None,
    trt: str | None = None,
    shapes: Shapes | None = None,
    progress: Progress | None = None,
) -> CalibrateReport:
    """Writes a TensorRT calibration cache. `data` has samples on its first axis, and is a list for several inputs."""
    return _run(_native.calibrate, CalibrateReport, locals())


def compare(
    model: AnyModel,
    *,
    data: Data | None = None,
    images: FilePath | None = None,
    preprocessing: Preprocessing | None = None,
    board: str | None = None,
    jetpack: str | None = None,
    trt: str | None = None,
    shapes: Shapes | None = None,
    precision: DlaPrecision | None = None,
    calib: FilePath | None = None,
    min_cosine: float = 0.99,
    search: bool = True,
    progress: Progress | None = None,
) -> CompareReport:
    """Runs a model on the emulated DLA and in FP32, and compares them layer by layer."""
    return _run(_native.compare, CompareReport, locals())


def explain(
    *logs: FilePath,
    model: AnyModel | None = None,
    board: str | None = None,
    jetpack: str | None = None,
    trt: str | None = None,
    shapes: Shapes | None = None,
    precision: DlaPrecision | None = None,
) -> ExplainReport:
    """Says what TensorRT's logs mean. With the model, it holds each build against the prediction."""
    if not logs:
        raise TypeError("explain() needs the path of a log.")
    return _run(_native.explain, ExplainReport, locals())
