"""ONNX's own node tests: what tandem runs, it gets right."""

import pytest
from node_tests import cases, run_case
from program import ROOT

TYPES = ["FLOAT", "FLOAT16", "DOUBLE", "INT8", "INT16", "INT32", "INT64", "UINT8", "UINT16", "UINT32", "BOOL"]

OLDER_NAMES = {"Scatter", "Upsample"}

# The cases that tandem must refuse, by a part of their name, with a part of the message.
REFUSED = {
    "training": "training mode",
    "tf_crop_and_resize": "tf_crop_and_resize",
    "resize_downsample_scales": "fractional length",
    "blocked": "by blocks",
    "constantofshape": "depends on the data",
    "range_": "depends on the data",
    "window": "depends on the data",
    "test_not_": "opset 1",
}


def documented_ops():
    section = (ROOT / "docs/models.md").read_text().split("\n## Ops\n")[1].split("\n## ")[0]
    rows = [line.split("|")[1] for line in section.splitlines() if line.startswith("| ")]
    return {op.strip() for row in rows[1:] for op in row.split(",")} | OLDER_NAMES


@pytest.mark.parametrize("case", cases(documented_ops(), TYPES), ids=lambda case: case.name)
def test_node(tandem, backend, case):
    outcome = run_case(tandem, backend, case)
    if outcome.verdict == "refused":
        assert any(part in case.name and message in outcome.detail for part, message in REFUSED.items()), outcome.detail
    else:
        assert outcome.verdict == "passed", outcome.detail
