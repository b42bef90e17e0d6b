"""The types of the results. They follow the commands' JSON field for field; the manual says what each means."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from tandem._report import Report, VisualReport

Device: TypeAlias = Literal["dla", "gpu"]
Site: TypeAlias = Literal["dla", "gpu", "folded"]
Precision: TypeAlias = Literal["fp32", "fp16", "int8"]


@dataclass(frozen=True)
class Reason:
    rule: str
    message: str


@dataclass(frozen=True)
class Target:
    board: str
    jetpack: str | None
    trt: str
    dla_cores: int


@dataclass(frozen=True)
class Problem:
    """A root cause: one thing to change, however many nodes it keeps off the DLA."""

    id: str
    message: str
    remedy: str
    rules: list[str]
    nodes: list[str]


@dataclass(frozen=True)
class Rejection:
    """What TensorRT's parser is predicted to refuse."""

    node: str | None
    attribute: str | None
    rule: str
    message: str


@dataclass(frozen=True)
class Node:
    name: str
    op: str
    device: Site
    subgraph: int | None
    uncertain: bool
    reasons: list[Reason]


@dataclass(frozen=True)
class InsertedLayer:
    """A layer that runs although the model has no node for it."""

    name: str
    op: str
    node: str
    input_shape: list[int]
    output_shape: list[int]
    device: Site
    subgraph: int | None
    reasons: list[Reason]


@dataclass(frozen=True)
class BuildTimeLayer:
    op: str
    node: str


@dataclass(frozen=True)
class Crossing:
    tensor: str
    shape: list[int]
    bytes: int


@dataclass(frozen=True)
class Subgraph:
    first_node: str
    last_node: str
    layers: int
    mac_share: float
    inputs: list[Crossing]
    outputs: list[Crossing]


@dataclass(frozen=True)
class Estimate:
    """Milliseconds on the board. All are None for a model that is rejected or whose shapes are open."""

    dla_ms: float | None
    gpu_ms: float | None
    gpu_busy_ms: float | None
    dla_int8_ms: float | None
    error_factor: float | None
    dla_parts: dict[str, float] | None
    gpu_parts: dict[str, float] | None


@dataclass(frozen=True)
class CacheReview:
    header: str
    entries: int
    needed: int
    missing: list[str]
    foreign: bool
    notes: list[str]


@dataclass(frozen=True)
class Learning:
    nodes_seen: int
    moved: list[str]
    measured_ms: float | None
    notes: list[str]


@dataclass(frozen=True)
class Placement:
    """A prediction of where each node runs."""

    model: str
    target: Target
    precision: Precision
    verdict: Literal["dla", "mixed", "gpu", "rejected"]
    uncertain: bool
    dla_subgraphs: int
    gpu_layers: int
    macs: float
    dla_mac_share: float
    notes: list[str]
    estimate: Estimate
    cache: CacheReview | None
    learning: Learning | None
    rejections: list[Rejection]
    problems: list[Problem]
    subgraphs: list[Subgraph] = field(repr=False)
    inserted: list[InsertedLayer] = field(repr=False)
    build_time_layers: list[BuildTimeLayer] = field(repr=False)
    nodes: list[Node] = field(repr=False)


@dataclass(frozen=True)
class CheckReport(Placement, VisualReport):
    """The result of `check`."""


@dataclass(frozen=True)
class Rewrite:
    id: str
    description: str
    exact: bool
    error_bound: float
    added_macs: float
    nodes: list[str]


@dataclass(frozen=True)
class TensorForm:
    type: str
    shape: list[int] | None


@dataclass(frozen=True)
class IoChange:
    name: str
    role: Literal["input", "output"]
    before: TensorForm
    after: TensorForm
    transposed: bool


@dataclass(frozen=True)
class Verification:
    max_abs_error: float
    tolerance: float
    inputs: Literal["data", "seeded"]
    runs: int
    tensors: int
    opaque_nodes: int


@dataclass(frozen=True)
class FixReport(VisualReport):
    """The result of `fix`."""

    model: str
    output: str
    parts: list[str]
    cache: str | None
    rewrites: list[Rewrite]
    added_macs: float
    io_changes: list[IoChange]
    max_error: float
    verification: Verification
    notes: list[str]
    trtexec: str
    trtexec_standalone: str | None
    before: Placement
    after: Placement


@dataclass(frozen=True)
class Scale:
    name: str
    scale: float
    range: float
    source: str
    shared: bool


@dataclass(frozen=True)
class CalibrateReport(Report):
    """The result of `calibrate`."""

    output: str | None
    onnx: str | None
    header: str
    method: str
    samples: int
    tensors: int
    missing: list[str]
    notes: list[str]
    trtexec: str | None
    scales: list[Scale] = field(repr=False)


@dataclass(frozen=True)
class OutputAccuracy:
    name: str
    cosine: float
    max_abs_error: float
    sqnr_db: float


@dataclass(frozen=True)
class LayerAccuracy:
    name: str
    op: str
    nodes: list[str]
    device: Device
    precision: Precision
    cosine: float
    sqnr_db: float
    own_sqnr_db: float
    inherited_sqnr_db: float
    range: float
    scale: float | None
    values: int
    overflow: int
    saturation: int


@dataclass(frozen=True)
class MixedPrecision:
    fp16_layers: list[str]
    cosine: float
    reached: bool
    trtexec_flags: str | None


@dataclass(frozen=True)
class CompareReport(VisualReport):
    """The result of `compare`."""

    model: str
    precision: Precision
    emulated: bool
    samples: int
    min_cosine: float
    passed: bool
    outputs: list[OutputAccuracy]
    first_bad_layer: str | None
    mixed_precision: MixedPrecision | None
    advice: list[str]
    notes: list[str]
    layers: list[LayerAccuracy] = field(repr=False)


@dataclass(frozen=True)
class LogLine:
    line: int
    text: str


@dataclass(frozen=True)
class Cause:
    id: str
    message: str
    remedy: str
    command: str | None
    fatal: bool
    line: int | None
    text: str | None
    layer: str | None
    node: str | None
    op: str | None
    attributes: list[str]


@dataclass(frozen=True)
class WarningGroup:
    id: str
    count: int
    harmless: bool | None
    meaning: str
    line: int
    text: str


@dataclass(frozen=True)
class LoggedLayer:
    name: str
    kind: str | None
    device: Device | None
    reformat: bool
    ms: float | None
    nodes: list[str]
    reasons: list[Reason]


@dataclass(frozen=True)
class RefusedLayer:
    name: str
    kind: str | None
    reason: str | None
    harmless: bool | None
    node: str | None


@dataclass(frozen=True)
class Timing:
    compute_ms: float | None
    compute_mean_ms: float | None
    latency_ms: float | None
    per_second: float | None
    build_seconds: float | None


@dataclass(frozen=True)
class MatchedNode:
    name: str
    op: str
    predicted: Site
    actual: Site | None
    logged_reason: str | None
    reasons: list[Reason]


@dataclass(frozen=True)
class Difference:
    subject: str
    node: str | None
    predicted: str
    actual: str
    message: str


@dataclass(frozen=True)
class Build:
    """One build in a log. What the log does not say is None."""

    file: str | None
    first_line: int | None
    last_line: int | None
    tool: str | None
    trt_version: str | None
    trt_release: str | None
    device: str | None
    model: str | None
    command: str | None
    precision: Precision | None
    dla_requested: bool | None
    outcome: Literal["passed", "failed", "unknown"]
    dla_subgraphs: int | None
    gpu_layers: int | None
    fallback_warnings: int
    harmless_warnings: int | None
    timing: Timing
    causes: list[Cause]
    warnings: list[WarningGroup]
    error_count: int
    errors: list[LogLine]
    notes: list[str]
    layers: list[LoggedLayer] = field(repr=False)
    profile: list[LoggedLayer] = field(repr=False)
    refused: list[RefusedLayer] = field(repr=False)
    nodes: list[MatchedNode] | None = field(repr=False)
    differences: list[Difference] | None
    predicted: Placement | None = field(repr=False)


@dataclass(frozen=True)
class ExplainReport(Report):
    """The result of `explain`."""

    builds: list[Build]
    builds_left_out: int
