"""tandem's outputs against ONNX Runtime's in FP32, on any ONNX files.

An error is the largest difference in any output, over that output's largest value; with several photos, the worst.
The last column shows how sensitive the model itself is: it is ONNX Runtime's own error once the weights are halves.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import onnx
from common import TOLERANCES, just_runs, onnx_runtime_session, relative_error, run_tandem
from samples import sample_inputs

MODES = {
    "FP32": ([], TOLERANCES["fp32"]),
    "FP16": (["--fp16"], TOLERANCES["fp16"]),
    "Emulated DLA": (["--useDLACore=0", "--allowGPUFallback"], TOLERANCES["fp16"]),
}


def with_half_weights(model: Path, folder: Path) -> Path:
    """Rounds the convolutions' weights and biases, and leaves all arithmetic in FP32."""
    graph = (proto := onnx.load(model)).graph
    names = {name for node in graph.node if node.op_type.startswith("Conv") for name in node.input[1:]}
    for weights in graph.initializer:
        if weights.name in names:
            values = onnx.numpy_helper.to_array(weights)
            weights.CopyFrom(onnx.numpy_helper.from_array(values.astype(np.float16).astype(values.dtype), weights.name))
    onnx.save(proto, path := folder / "half_weights.onnx")
    return path


def errors_by_column(model: Path, backend: str, photo: Path | None) -> list[float]:
    session = onnx_runtime_session(model)
    inputs = sample_inputs(model, session, photo)
    expected = session.run(None, inputs)
    with tempfile.TemporaryDirectory() as folder:
        results = [
            run_tandem(model, inputs, [f"--backend={backend}", *flags, *just_runs(1)], Path(folder)).outputs
            for flags, _ in MODES.values()
        ]
        results.append(onnx_runtime_session(with_half_weights(model, Path(folder))).run(None, inputs))
    return [relative_error(outputs, expected) for outputs in results]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--backend", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--photos", nargs="+", type=Path, default=[None], help="instead of noise; needs Pillow")
    options = parser.parse_args()

    print(f"| Model | {' | '.join(MODES)} | ONNX Runtime, half weights |\n|---|{'--:|' * len(MODES)}--:|")
    failed = []
    for model in options.models:
        errors = np.max([errors_by_column(model, options.backend, photo) for photo in options.photos], axis=0)
        print(f"| {model.stem} | {' | '.join(f'{error:.1e}' for error in errors)} |", flush=True)
        if not np.all(errors[:-1] <= [tolerance for _, tolerance in MODES.values()]):
            failed.append(model.stem)
    if failed:
        raise SystemExit(f"Over a tolerance: {', '.join(failed)}")


if __name__ == "__main__":
    main()
