"""`tandem check`, start-up included, beside the time that the onnx package takes to load a model and infer its shapes.

A model is an ONNX file, or the name of a torchvision architecture, which needs PyTorch the first time. After those come
generated chains of growing length, which show how the time grows with the nodes.
"""

import argparse
import statistics
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import onnx
from common import TANDEM, model_file, seconds
from onnx import TensorProto, helper, numpy_helper

CHAIN_LENGTHS = [500, 5_000, 50_000]


def save_chain(path: Path, length: int) -> Path:
    """Convolutions with their own weights, between layers that the DLA takes and layers that it refuses."""
    nodes, weights = [], []
    for index in range(length):
        op = ["Conv", "Relu", "Conv", "Exp"][index % 4]
        inputs = [f"t{index}"]
        if op == "Conv":
            weights.append(numpy_helper.from_array(np.zeros((4, 4, 1, 1), np.float32), f"w{index}"))
            inputs.append(weights[-1].name)
        nodes.append(helper.make_node(op, inputs, [f"t{index + 1}"], f"{op}_{index}"))
    ends = [helper.make_tensor_value_info(f"t{index}", TensorProto.FLOAT, [1, 4, 8, 8]) for index in (0, length)]
    graph = helper.make_graph(nodes, "chain", ends[:1], ends[1:], weights)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)]), path)
    return path


def compare(model: Path, rounds: int) -> str:
    """The two take turns, so that a busy machine slows both."""
    ours, peer = [], []
    for _ in range(rounds):
        ours.append(seconds(lambda: subprocess.check_output([TANDEM, "check", model, "--json"])))
        peer.append(seconds(lambda: onnx.shape_inference.infer_shapes(onnx.load(model))))
    our_time, peer_time = statistics.median(ours), statistics.median(peer)
    megabytes = model.stat().st_size / 1e6
    return f"| {model.stem} | {megabytes:.1f} | {our_time:.3f} | {peer_time:.3f} | {our_time / peer_time:.2f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=["resnet50"])
    parser.add_argument("--rounds", type=int, default=9)
    arguments = parser.parse_args()

    print("| Model | MB | check, s | onnx, s | Ratio |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        chains = [save_chain(Path(folder) / f"chain_of_{length}.onnx", length) for length in CHAIN_LENGTHS]
        for model in [*map(model_file, arguments.models), *chains]:
            print(compare(model, arguments.rounds), flush=True)


if __name__ == "__main__":
    main()
