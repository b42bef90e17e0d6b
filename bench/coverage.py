"""How many of ONNX's own node tests `tandem exec` passes, refuses and gets wrong, for the ops of vision models.

A test is one node, or a function that ONNX has expanded into several of these ops. An error that is no refusal counts
as a wrong answer. It exits with 1 if an answer is wrong, or if fewer than 95% of the tests of one node pass.
"""

import argparse
import json
import os
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

import onnx
from common import print_table

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/end_to_end"))
from node_tests import Case, cases, run_case
from program import Program

OPS = """
    Abs Add And ArgMax ArgMin AveragePool BatchNormalization Cast Ceil Clip Concat Constant ConstantOfShape Conv
    ConvTranspose Cos DepthToSpace DequantizeLinear Div Dropout Elu Equal Erf Exp Expand Flatten Floor Gather
    GatherElements GatherND Gelu Gemm GlobalAveragePool GlobalMaxPool Greater GreaterOrEqual GridSample
    GroupNormalization HardSigmoid HardSwish Identity InstanceNormalization LayerNormalization LeakyRelu Less
    LessOrEqual Log LogSoftmax LpNormalization LRN MatMul Max MaxPool Mean Min Mish Mod Mul Neg NonMaxSuppression Not Or
    Pad Pow PRelu QuantizeLinear Range Reciprocal ReduceL2 ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum Relu
    Reshape Resize Round ScatterND Selu Shape Sigmoid Sign Sin Slice Softmax Softplus SpaceToDepth Split Sqrt Squeeze
    Sub Sum Tanh Tile TopK Transpose Unsqueeze Upsample Where
"""
TYPES = ["FLOAT", "INT32", "INT64", "BOOL", "INT8", "UINT8"]
COLUMNS = {"Op": "{op}", "Tests": "{tests}", "Passed": "{passed}", "Refused": "{refused}", "Wrong": "{wrong}"}
SEVERAL = "several"
LEAST_SHARE = 0.95


def measure(backend: str, case: Case) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        outcome = run_case(Program(Path(folder)), f"--backend={backend}", case)
    if "CUDA cannot be used" in outcome.detail:
        raise SystemExit(outcome.detail)
    return {"case": case.name, "op": case.ops[0] if len(case.ops) == 1 else SEVERAL, **asdict(outcome)}


def tally(results: list[dict[str, str]]) -> dict[str, int]:
    counts = Counter(result["verdict"] for result in results)
    return {"tests": len(results)} | {verdict: counts[verdict] for verdict in ["passed", "refused", "wrong"]}


def by_op(results: list[dict[str, str]]) -> dict[str, dict[str, int]]:
    """The ops that pass all their tests share a row."""
    incomplete = sorted({result["op"] for result in results if result["verdict"] != "passed"})
    rows = {op: tally([result for result in results if result["op"] == op]) for op in incomplete}
    complete = [result for result in results if result["op"] not in incomplete]
    return rows | {f"{len({result['op'] for result in complete})} other ops": tally(complete)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--jobs", type=int, default=min(len(os.sched_getaffinity(0)), 8), help="processes at once")
    parser.add_argument("--json", type=Path, help="also write the results to this file")
    options = parser.parse_args()

    with ThreadPoolExecutor(options.jobs) as pool:
        results = list(pool.map(lambda case: measure(options.backend, case), cases(set(OPS.split()), TYPES)))
    singles = [result for result in results if result["op"] != SEVERAL]
    one_node = tally(singles)
    several_nodes = tally([result for result in results if result["op"] == SEVERAL])
    share = one_node["passed"] / one_node["tests"]

    rows = by_op(singles) | {"All of one node": one_node, "Expanded functions": several_nodes}
    print_table(COLUMNS, ({"op": op, **counts} for op, counts in rows.items()))
    print(f"\n{share:.1%} of onnx {onnx.__version__}'s tests of one node pass with --backend={options.backend}.\n")
    for result in results:
        if result["verdict"] != "passed":
            print("{verdict} {case}: {detail}".format(**result))

    if options.json:
        summary = {"share": share, "one_node": one_node, "several_nodes": several_nodes}
        report = {"backend": options.backend, "onnx": onnx.__version__, **summary, "results": results}
        options.json.write_text(json.dumps(report, indent=2) + "\n")
    sys.exit(int(one_node["wrong"] + several_nodes["wrong"] > 0 or share < LEAST_SHARE))


if __name__ == "__main__":
    main()
