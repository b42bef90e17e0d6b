"""Small networks with the habits of real exports. Each function returns its Network and its outputs."""

from itertools import pairwise

import numpy as np
from network import Network
from onnx import TensorProto


def residual_detector():
    """Convolution, batch norm, ReLU and shortcuts under two heads: all of it fits the DLA."""
    net = Network(opset=11)
    x = net.op("Relu", net.batch_norm(net.conv(net.input([1, 3, 40, 56], "image"), 3, 16, 7, 2), 16))
    x = net.op("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1, 1, 1, 1])
    for channels_in, channels, stride in [(16, 16, 1), (16, 24, 2)]:
        y = net.op("Relu", net.batch_norm(net.conv(x, channels_in, channels, 3, stride), channels))
        y = net.batch_norm(net.conv(y, channels, channels), channels)
        x = net.op("Relu", net.op("Add", x if stride == 1 else net.conv(x, channels_in, channels, 1, stride), y))
    return net, [net.op("Sigmoid", net.conv(x, 24, 2, 1)), net.conv(x, 24, 8, 1)]


def mobile_classifier(batch="batch"):
    """Depthwise blocks with Clip, a written-out HardSwish and squeeze-and-excite, then a pool and a dense layer."""
    net = Network(opset=13)
    x = net.op("Clip", net.conv(net.input([batch, 3, 32, 32], "image"), 3, 8, 3, 2), 0.0, 6.0)
    y = net.conv(net.op("Relu", net.conv(x, 8, 24, 1)), 24, 24, 5, group=24)
    y = net.op("Mul", y, net.op("HardSigmoid", y, alpha=1 / 6, beta=0.5))
    gate = net.op("Sigmoid", net.conv(net.op("GlobalAveragePool", y), 24, 24, 1))
    x = net.op("Add", x, net.conv(net.op("Mul", y, gate), 24, 8, 1))
    x = net.op("Flatten", net.op("GlobalAveragePool", x))
    return net, [net.op("Softmax", net.op("Gemm", x, net.weights(10, 8), net.weights(10), transB=1))]


def channels_last_shuffle():
    """As TensorFlow exports it: NHWC between the convolutions, and a batch that is computed from shapes."""
    net = Network(opset=9)
    x = net.op("Transpose", net.input(["N", 12, 12, 3], "pixels:0"), perm=[0, 3, 1, 2])
    x = net.op("Transpose", net.op("Relu", net.conv(x, 3, 14)), perm=[0, 2, 3, 1])
    kept, worked = net.op("Split", x, axis=3, outputs=2)
    worked = net.conv(net.conv(net.op("Transpose", worked, perm=[0, 3, 1, 2]), 7, 7, group=7), 7, 7, 1)
    x = net.op("Concat", kept, net.op("Transpose", worked, perm=[0, 2, 3, 1]), axis=3)
    batch = net.op("Slice", net.op("Shape", x), starts=[0], ends=[1])
    x = net.op("Reshape", x, net.op("Concat", batch, [12, 12, 2, 7], axis=0))
    x = net.op("Reshape", net.op("Transpose", x, perm=[0, 1, 2, 4, 3]), [-1, 12, 12, 14])
    return net, [net.op("MatMul", net.op("ReduceMean", x, axes=[1, 2], keepdims=0), net.weights(14, 5))]


def dense_embedding():
    net = Network(opset=11)
    x = net.op(
        "Relu", net.op("Add", net.op("MatMul", net.input(["N", 42], "features"), net.weights(42, 20)), net.weights(20))
    )
    return net, [net.op("LpNormalization", net.op("MatMul", x, net.weights(20, 6)))]


def dense_layers(widths=(256, 128, 64, 32, 16)):
    net = Network(opset=11)
    x = net.input([1, widths[0]], "features")
    for index, (rows, columns) in enumerate(pairwise(widths)):
        x = net.op("MatMul", net.op("Relu", x) if index else x, net.weights(rows, columns))
    return net, [x]


def resizing_front_end(dtype=np.uint8):
    """Bytes come in, and are scaled and resized to sizes that are computed from shapes."""
    net = Network(opset=13)
    x = net.op("Cast", net.input([1, 30, 44, 3], "frame:0", dtype, 0, 255), to=TensorProto.FLOAT)
    x = net.op("Transpose", net.op("Sub", net.op("Div", x, 127.5), 1.0), perm=[0, 3, 1, 2])
    sizes = net.op("Concat", net.op("Slice", net.op("Shape", x), [0], [2]), [20, 20], axis=0)
    x = net.op("Resize", x, "", "", sizes, mode="linear", coordinate_transformation_mode="asymmetric")
    return net, [net.op("LeakyRelu", net.conv(net.op("Pad", x, [0, 0, 0, 0, 0, 0, 1, 1]), 3, 8, 3, 2, pads=[0] * 4))]


def feature_pyramid():
    """Focus slices, SiLU, a wide pool, a channel shuffle, two kinds of upsampling and a decoded head."""
    net = Network(opset=17)
    image = net.input([2, 3, 32, 32], "image")
    corners = [net.op("Slice", image, [y, x], [32, 32], [2, 3], [2, 2]) for y in (0, 1) for x in (0, 1)]
    x = net.conv(net.op("Concat", *corners, axis=1), 12, 16)
    fine = net.op("Mul", x, net.op("Sigmoid", x))
    x = net.op("PRelu", net.conv(fine, 16, 16, 3, 2, group=4), net.weights(16, 1, 1))
    x = net.op("Concat", x, net.op("MaxPool", x, kernel_shape=[9, 9], pads=[4] * 4), axis=1)
    x = net.op(
        "Reshape", net.op("Transpose", net.op("Reshape", x, [2, 2, 16, 8, 8]), perm=[0, 2, 1, 3, 4]), [2, 32, 8, 8]
    )
    grown = net.batch_norm(net.op("ConvTranspose", x, net.weights(32, 8, 4, 4), strides=[2, 2], pads=[1] * 4), 8)
    x = net.op("Concat", fine, grown, net.op("Resize", x, "", [1.0, 1.0, 2.0, 2.0]), axis=1)
    x = net.op("Transpose", net.op("Reshape", net.conv(x, 56, 7, 1), [2, 7, -1]), perm=[0, 2, 1])
    boxes, scores = net.op("Split", x, [4, 3], axis=2, outputs=2)
    return net, [net.op("Mul", net.op("Exp", boxes), net.weights(256, 1)), net.op("Softmax", scores)]


def attention_block():
    net = Network(opset=20)
    x = net.conv(net.input([2, 3, 16, 16], "image"), 3, 24, 4, 4, pads=[0] * 4)
    tokens = net.op("Transpose", net.op("Reshape", x, [2, 24, 16]), perm=[0, 2, 1])
    x = net.op("LayerNormalization", tokens, net.weights(24), net.weights(24))
    x = net.op("Reshape", net.op("Add", net.op("MatMul", x, net.weights(24, 72)), net.weights(72)), [2, 16, 3, 4, 6])
    x = net.op("Transpose", x, perm=[2, 0, 3, 1, 4])
    query, key, value = (net.op("Gather", x, np.array(index)) for index in range(3))
    scores = net.op("Softmax", net.op("Mul", net.op("MatMul", query, net.op("Transpose", key, perm=[0, 1, 3, 2])), 0.2))
    x = net.op("Reshape", net.op("Transpose", net.op("MatMul", scores, value), perm=[0, 2, 1, 3]), [2, 16, 24])
    return net, [net.op("Gelu", net.op("Add", tokens, net.op("MatMul", x, net.weights(24, 24))))]


def changing_ops(opset):
    """The ops whose inputs, attributes or meaning changed between opsets, each as that opset writes it."""
    net = Network(opset=opset)

    def op(kind, x, inputs_since, outputs=1, fixed=None, **moved):
        inputs, attributes = (moved.values(), {}) if opset >= inputs_since else ([], moved)
        return net.op(kind, x, *inputs, outputs=outputs, **attributes, **(fixed or {}))

    x = op("Clip", net.conv(net.input([1, 3, 6, 6]), 3, 6), 11, min=-0.5, max=0.7)
    x = op("Pad", x, 11, pads=[0, 0, 1, 0, 0, 0, 0, 2], value=0.25)
    x = op("Slice", x, 10, starts=[1], ends=[-1], axes=[3])
    x, rest = op("Split", x, 13, outputs=2, fixed={"axis": 1}, split=[4, 2])
    if opset < 10:
        x = op("Upsample", x, 9, fixed={"mode": "linear"}, scales=[1.0, 1.0, 2.0, 2.0])
    else:
        roi = [np.zeros(0, np.float32)] if opset > 10 else []
        x = net.op("Resize", x, *roi, [1.0, 1.0, 2.0, 2.0], mode="linear")
    rest = op("Squeeze", op("ReduceMean", op("Unsqueeze", rest, 13, axes=[2]), 18, axes=[3]), 13, axes=[2, 3])
    return net, [net.op("Softmax", x, axis=1), op("ReduceSum", rest, 13, axes=[1])]


ALL = [
    residual_detector,
    mobile_classifier,
    channels_last_shuffle,
    dense_embedding,
    resizing_front_end,
    feature_pyramid,
    attention_block,
]


def saved(architecture, folder, **options):
    """Returns the model's file and a sample of its inputs."""
    net, outputs = architecture(**options)
    return net.save(folder / f"{architecture.__name__}.onnx", outputs), net.sample
