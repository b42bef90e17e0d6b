"""`tandem fix`: how many real models it brings to the DLA whole, and how long it takes beside onnxslim.

A model is an ONNX file with any `--shapes` behind an equals sign, or the name of a torchvision or timm architecture,
which needs those packages the first time. Each result is held against ONNX's checker and ONNX Runtime, and
fixed again.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from common import TANDEM, Array, model_file, onnx_runtime_session, relative_error, seconds

ARCHITECTURES = [
    *("alexnet", "vgg11_bn", "resnet50", "resnext50_32x4d", "densenet121", "googlenet", "squeezenet1_1"),
    *("mobilenet_v2", "mobilenet_v3_large", "mnasnet1_0", "shufflenet_v2_x1_0", "efficientnet_b0", "regnet_y_400mf"),
    *("convnext_tiny", "lraspp_mobilenet_v3_large", "deeplabv3_mobilenet_v3_large"),
    *("ghostnet_100", "mixnet_s", "resnest14d", "hrnet_w18_small", "tf_efficientnet_lite0", "eca_nfnet_l0"),
    *("skresnet18", "repvit_m0_9"),
]


def fix(model: Path, output: Path, flags: list[str]) -> Any:
    return json.loads(subprocess.check_output([str(TANDEM), "fix", str(model), "-o", str(output), "--json", *flags]))


def run_chain(parts: list[str], tensors: dict[str, Array]) -> dict[str, Array]:
    for part in parts:
        onnx.checker.check_model(part, full_check=True)
        session = onnx_runtime_session(Path(part))
        feed = {given.name: tensors[given.name].reshape(given.shape) for given in session.get_inputs()}
        tensors = tensors | dict(zip([out.name for out in session.get_outputs()], session.run(None, feed), strict=True))
    return tensors


def error_in_onnx_runtime(model: Path, shape: str, parts: list[str]) -> float:
    session = onnx_runtime_session(model)
    (given,) = session.get_inputs()
    sizes = [int(size) for size in shape.split("x")] if shape else [n if isinstance(n, int) else 1 for n in given.shape]
    inputs = {given.name: np.random.default_rng(0).random(sizes, np.float32)}
    tensors = run_chain(parts, inputs)
    return relative_error([tensors[out.name] for out in session.get_outputs()], session.run(None, inputs))


def convolution_macs(path: Path, shapes: list[str]) -> float:
    """By ONNX's own shape inference."""
    with tempfile.NamedTemporaryFile(suffix=".onnx") as static:
        subprocess.run(
            [str(TANDEM), "convert", str(path), f"--saveOnnx={static.name}", *shapes], check=True, capture_output=True
        )
        graph = onnx.shape_inference.infer_shapes(onnx.load(static.name)).graph
    values = [*graph.input, *graph.value_info, *graph.output]
    sizes = {value.name: [axis.dim_value for axis in value.type.tensor_type.shape.dim] for value in values}
    sizes |= {weights.name: list(weights.dims) for weights in graph.initializer}
    return sum(
        float(
            np.prod(sizes[node.output[0] if node.op_type == "Conv" else node.input[0]])
            * np.prod(sizes[node.input[1]][1:])
        )
        for node in graph.node
        if node.op_type in ("Conv", "ConvTranspose")
    )


def placement(check: Any) -> str:
    return f"{check['dla_subgraphs']} | {check['gpu_layers']} | {check['dla_mac_share']:.0%}"


def is_worse(before: Any, after: Any) -> bool:
    return bool(after["gpu_layers"] > before["gpu_layers"] or after["dla_mac_share"] < before["dla_mac_share"] - 1e-9)


def coverage_row(entry: str, folder: Path) -> tuple[str, bool]:
    """The row of the table, and whether the body is one DLA subgraph with 95% of the convolutions' work."""
    name, _, shape = entry.partition("=")
    model = model_file(name)
    shapes = [f"--shapes=*:{shape or '1x3x224x224'}"] if shape or not name.endswith(".onnx") else []
    body = folder / "body.onnx"
    report = fix(model, body, ["--split-head", *shapes])
    before, after = report["before"], report["after"]

    error = error_in_onnx_runtime(model, shapes[0].split(":")[1] if shapes else "", report["parts"])
    assert error <= 1e-4, entry
    assert not is_worse(before, after), entry
    assert not fix(body, folder / "again.onnx", ["--split-head"])["rewrites"], entry
    cut_off = sum(convolution_macs(Path(part), []) for part in report["parts"] if part != str(body))
    is_whole = (
        after["verdict"] == "dla" and after["dla_subgraphs"] == 1 and cut_off <= 0.05 * convolution_macs(model, shapes)
    )

    cells = [Path(name).stem, placement(before), placement(after), len(report["parts"])]
    cells += [f"{report['added_macs'] / before['macs']:+.0%}", f"{error:.0e}"]
    return f"| {' | '.join(map(str, cells))} |", is_whole


def coverage(entries: list[str], folder: Path) -> None:
    print("| Model | Subgraphs | GPU layers | On DLA | Then: subgraphs | GPU layers | On DLA | Files | MACs | Error |")
    print("|---" * 10 + "|")
    whole = 0
    for entry in entries:
        row, is_whole = coverage_row(entry, folder)
        whole += is_whole
        print(row, flush=True)
    print(f"\n{whole} of {len(entries)} are one DLA subgraph with 95% or more of the convolutions' work.")


def speed(model: Path, folder: Path, rounds: int) -> None:
    """The two take turns. The peer's time leaves out starting Python and importing it."""
    import onnxslim

    static = folder / "static.onnx"
    subprocess.run(
        [str(TANDEM), "convert", str(model), f"--saveOnnx={static}", "--shapes=*:1x3x224x224"],
        check=True,
        capture_output=True,
    )
    ours, peer = [], []
    for _ in range(rounds):
        ours.append(seconds(lambda: fix(static, folder / "ours.onnx", [])))
        peer.append(seconds(lambda: onnxslim.slim(str(static), str(folder / "peer.onnx"), model_check=True)))
    print(f"{model.stem}: fix {statistics.median(ours):.2f} s, onnxslim {statistics.median(peer):.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["coverage", "speed"])
    parser.add_argument("models", nargs="*", help="for coverage, these come before the architectures")
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.what == "coverage":
            coverage([*arguments.models, *ARCHITECTURES], Path(folder))
        else:
            for model in arguments.models or ["resnet50"]:
                speed(model_file(model), Path(folder), arguments.rounds)


if __name__ == "__main__":
    main()
