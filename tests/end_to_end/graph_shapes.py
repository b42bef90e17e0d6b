"""Models of any size in the shapes that are hard to draw. Each function gives about `count` nodes."""

from typing import Any

import onnx
from network import Network


def start() -> tuple[Any, str]:
    make: Any = Network
    net = make()
    return net, net.input([1, 4, 8, 8])


def residual_chain(count: int) -> onnx.ModelProto:
    """Every 50th block ends on the GPU."""
    net, x = start()
    for block in range(count // 5):
        x = net.op("Add", x, net.conv(net.op("Relu", net.conv(x, 4, 4)), 4, 4))
        x = net.op("Erf" if block % 50 == 49 else "Tanh", x)
    model: onnx.ModelProto = net.model(x)
    return model


def dense_blocks(count: int) -> onnx.ModelProto:
    """As in DenseNet, each layer joins all that came before it in its block of 48."""
    net, x = start()
    parts = [x]
    for _ in range(count // 3):
        y = net.conv(net.op("Relu", net.op("Concat", *parts, axis=1)), 4 * len(parts), 4, 1)
        parts = [*parts, y] if len(parts) < 48 else [y]
    model: onnx.ModelProto = net.model(parts[-1])
    return model


def skips_to_the_end(count: int) -> onnx.ModelProto:
    net, x = start()
    parts = [x := net.op("Relu", x) for _ in range(count - 1)]
    model: onnx.ModelProto = net.model(net.op("Concat", *parts, axis=1))
    return model


def parallel_branches(count: int) -> onnx.ModelProto:
    net, x = start()
    parts = [net.op("Relu", net.conv(x, 4, 4, 1)) for _ in range(count // 2)]
    model: onnx.ModelProto = net.model(net.op("Concat", *parts, axis=1))
    return model


SHAPES = [residual_chain, dense_blocks, skips_to_the_end, parallel_branches]
