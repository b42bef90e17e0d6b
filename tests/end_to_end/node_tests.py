"""ONNX's own node tests, from the installed `onnx` package, run through `exec`.

Every input but the first is bound as a constant, because engines have static shapes.
"""

import copy
import re
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, numpy_helper
from onnx.backend.test.case.test_case import TestCase
from onnx.backend.test.loader import load_model_tests
from program import ONCE, Program


@dataclass
class Case:
    name: str
    model: onnx.ModelProto
    inputs: list[NDArray[Any]]
    outputs: list[NDArray[Any]]

    @property
    def ops(self) -> list[str]:
        return [node.op_type for node in self.model.graph.node]


@dataclass
class Outcome:
    verdict: Literal["passed", "refused", "wrong"]
    detail: str = ""


def arrays_of(test: TestCase) -> list[list[NDArray[Any]]]:
    """The inputs and the outputs. Up to onnx 1.22 they are files; later versions compute them."""
    if test.model_dir is None:
        sides = test.data_sets[0]
    else:
        folder = Path(test.model_dir) / "test_data_set_0"
        sides = [map(onnx.load_tensor, sorted(folder.glob(f"{side}_*.pb"))) for side in ["input", "output"]]
    return [[numpy_helper.to_array(x) if isinstance(x, TensorProto) else np.asarray(x) for x in side] for side in sides]


def cases(ops: set[str], types: list[str]) -> list[Case]:
    """The tests that have only these ops, and inputs and outputs of these types."""
    with warnings.catch_warnings(action="ignore"):
        tests = load_model_tests(kind="node")
    codes = {getattr(TensorProto, name) for name in types}
    found = []
    for test in sorted(tests, key=lambda test: test.name):
        model = test.model or onnx.load(Path(test.model_dir) / "model.onnx")
        has_types = all(
            value.type.tensor_type.elem_type in codes for value in [*model.graph.input, *model.graph.output]
        )
        if has_types and all(node.op_type in ops for node in model.graph.node):
            found.append(Case(test.name, model, *arrays_of(test)))
    return found


def difference(actual: NDArray[Any], expected: NDArray[Any]) -> str | None:
    if actual.shape != expected.shape:
        return f"the shape is {actual.shape}, not {expected.shape}"
    # ONNX's own runner allows 1e-3, and some expected values have only four digits.
    tolerance = 2e-3 if expected.dtype == np.float16 else 1e-3 if expected.dtype.kind == "f" else 0
    close = np.isclose(actual, expected.astype(np.float64), rtol=tolerance, atol=2e-5, equal_nan=True)
    return None if close.all() else f"{actual[~close][0]} should be {expected[~close][0]}"


def run_case(tandem: Program, backend: str, case: Case) -> Outcome:
    model = copy.deepcopy(case.model)
    arrays = list(zip((value.name for value in model.graph.input), case.inputs, strict=True))
    model.graph.initializer.extend(numpy_helper.from_array(array, name) for name, array in arrays[1:])
    onnx.save(model, tandem.folder / "model.onnx")

    flags = ["--onnx=model.onnx", backend, "--exportOutput=outputs.json", *tandem.load_inputs(dict(arrays[:1])), *ONCE]
    result = tandem.run("exec", *flags, status=None)
    if result.returncode != 0:
        # A kernel that fails also ends the run with an error, but with one that blames nothing in the model.
        is_refusal = result.returncode == 1 and re.search("node '|opset", result.stderr)
        return Outcome("refused" if is_refusal else "wrong", result.stderr.strip())
    for actual, expected in zip(tandem.outputs("outputs.json"), case.outputs, strict=True):
        if found := difference(actual, expected):
            return Outcome("wrong", found)
    return Outcome("passed")
