"""The least time that a model can take on a machine, from its arithmetic and its traffic with memory.

The count is that of a runtime that fuses well and runs layer by layer. A convolution or matrix product does two FLOPs
for each multiply-add of the direct algorithm. It, like a pool, reduction, normalization or resize, reads its operands
and writes its result once. All else is free: element-wise work fuses into a neighbour, and movement is a view.
"""

import math
from dataclasses import dataclass

import numpy as np
import onnx
import onnxruntime

Shapes = dict[str, list[int]]

PRODUCTS = ("Conv", "ConvTranspose", "Gemm", "MatMul")
PASSES_OVER_MEMORY = (
    *("AveragePool", "GlobalAveragePool", "GlobalMaxPool", "MaxPool", "Resize", "Upsample", "GridSample"),
    *("ArgMax", "ArgMin", "ReduceL2", "ReduceMax", "ReduceMean", "ReduceMin", "ReduceSum", "Softmax", "LogSoftmax"),
    *("GroupNormalization", "InstanceNormalization", "LayerNormalization", "LpNormalization", "LRN"),
)


@dataclass(frozen=True)
class Layer:
    name: str
    op: str
    flops: int
    bytes: int


def shapes_of(model: onnx.ModelProto, values: list[str], input_shapes: Shapes) -> Shapes:
    """From a run on zeros, because ONNX's inference gives up on the shapes that exporters compute."""
    probe = onnx.ModelProto()
    probe.CopyFrom(model)
    for value in values:
        probe.graph.node.append(onnx.helper.make_node("Shape", [value], [f"{value}/probed"]))
        probe.graph.output.append(onnx.helper.make_tensor_value_info(f"{value}/probed", onnx.TensorProto.INT64, None))
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(probe.SerializeToString(), options, providers=["CPUExecutionProvider"])

    types = {value.name: value.type.tensor_type.elem_type for value in model.graph.input}
    zeros = {}
    for tensor in session.get_inputs():
        shape = input_shapes.get(tensor.name, [n if isinstance(n, int) else 1 for n in tensor.shape])
        zeros[tensor.name] = np.zeros(shape, onnx.helper.tensor_dtype_to_np_dtype(types[tensor.name]))
    shapes = session.run([f"{value}/probed" for value in values], zeros)
    return {value: shape.tolist() for value, shape in zip(values, shapes, strict=True)}


def tensors_of(node: onnx.NodeProto) -> list[str]:
    """What the node reads, less its small parameters, and its result."""
    return [*node.input[: 2 if node.op_type in PRODUCTS else 1], node.output[0]]


def multiply_adds(node: onnx.NodeProto, shapes: Shapes) -> int:
    if node.op_type not in PRODUCTS:
        return 0
    left, right, result = (shapes[name] for name in tensors_of(node))
    if node.op_type == "Gemm":
        return math.prod(left) * result[1]
    if node.op_type == "MatMul":
        return math.prod(result) * left[-1]
    return math.prod(result if node.op_type == "Conv" else left) * math.prod(right[1:])


def work_of(model: onnx.ModelProto, element_bytes: int, input_shapes: Shapes | None = None) -> list[Layer]:
    """A dynamic dimension that `input_shapes` does not give is 1."""
    nodes = [node for node in model.graph.node if node.op_type in PRODUCTS + PASSES_OVER_MEMORY]
    shapes = shapes_of(model, sorted({name for node in nodes for name in tensors_of(node)}), input_shapes or {})
    return [
        Layer(
            node.name or node.output[0],
            node.op_type,
            2 * multiply_adds(node, shapes),
            element_bytes * sum(math.prod(shapes[name]) for name in tensors_of(node)),
        )
        for node in nodes
    ]


def roofline_ms(work: list[Layer], peak_flops: float, peak_bytes_per_s: float) -> float:
    """Each layer takes the longer of its arithmetic and its traffic."""
    return 1000 * sum(max(layer.flops / peak_flops, layer.bytes / peak_bytes_per_s) for layer in work)
