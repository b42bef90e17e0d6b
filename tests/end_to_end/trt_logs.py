"""Writes small logs in the wordings of TensorRT and its tools, and the model that they are about."""

from network import Network

TIME = "[03/04/2023-10:00:00]"


def tagged(severity, *texts):
    return [f"{TIME} [{severity}] {text}" for text in texts]


def trtexec(
    *body,
    version="8502",
    flags="--useDLACore=0 --allowGPUFallback --fp16",
    verdict="PASSED",
    gpu="Orin",
    model="net.onnx",
):
    """Each part of the body is a list of lines."""
    banner = f"TensorRT.trtexec {f'[TensorRT v{version}] ' if version else ''}# trtexec --onnx={model} {flags}"
    lines = [f"&&&& RUNNING {banner}", *tagged("I", "=== Model Options ===", f"Selected Device: {gpu}")]
    lines += [line for part in body for line in part]
    return "\n".join(lines + ([f"&&&& {verdict} {banner}"] if verdict else [])) + "\n"


def refusal(layer, kind):
    return tagged(
        "W", f"[TRT] Layer '{layer}' ({kind}): Unsupported on DLA. Switching this layer's device type to GPU."
    )


def old_refusals(*layers):
    wording = "[TRT] Default DLA is enabled but layer {} is not supported on DLA, falling back to GPU."
    return tagged("W", *map(wording.format, layers))


def missing_scales(*tensors):
    wording = "[TRT] Missing scale and zero-point for tensor {}, expect fall back to non-int8 implementation"
    return tagged("W", *map(wording.format, tensors))


def lists(dla, gpu):
    return tagged(
        "I",
        "[TRT] ---------- Layers Running on DLA ----------",
        *(f"[TRT] [DlaLayer] {entry}" for entry in dla),
        "[TRT] ---------- Layers Running on GPU ----------",
        *(f"[TRT] [GpuLayer] {entry}" for entry in gpu),
        "[TRT] Detected 1 inputs and 1 output network tensors.",
    )


def subgraph(*ends):
    return f"{{ForeignNode[{'...'.join(ends)}]}}"


def parser_failure(op, complaint, *attributes, node="up", **options):
    dump = ['output: "y"', f'name: "{node}"', f'op_type: "{op}"']
    for name, value in attributes:
        dump += ["attribute {", f'  name: "{name}"', f'  s: "{value}"', "}"]
    start = tagged("E", f'[TRT] While parsing node number 3 [{op} -> "y"]:', "[TRT] --- Begin node ---")
    end = tagged("E", "[TRT] --- End node ---", f"[TRT] ERROR: builtin_op_importers.cpp:1 In function import{op}:")
    return trtexec(start, dump, end, [f"[8] Assertion failed: {complaint}"], verdict="FAILED", **options)


TIMES = tagged(
    "I",
    "Engine built in 12.5 sec.",
    "=== Performance summary ===",
    "Throughput: 400 qps",
    "Latency: min = 2 ms, max = 4 ms, mean = 3 ms, median = 2.75 ms, percentile(99%) = 4 ms",
    "GPU Compute Time: min = 1 ms, max = 3 ms, mean = 2.5 ms, median = 2.25 ms, percentile(99%) = 3 ms",
)


def save_net(path, batch=1, prefix="", size=16):
    """The DLA lacks Erf, which cuts this in two."""
    net = Network()
    x = net.conv(net.input([batch, 3, size, size], "image"), 3, 8, name=f"{prefix}conv1")
    x = net.op("MaxPool", net.op("Relu", x, name=f"{prefix}relu1"), kernel_shape=[3, 3], name=f"{prefix}pool")
    x = net.conv(net.op("Erf", x, name=f"{prefix}erf"), 8, 8, name=f"{prefix}conv2")
    return net.save(path, net.op("Relu", x, name=f"{prefix}relu2"))


AS_PREDICTED = trtexec(
    refusal("erf", "UNARY"), lists([subgraph("conv1", "pool"), subgraph("conv2", "relu2")], ["UNARY: erf"]), TIMES
)

POOL_REFUSED = trtexec(
    tagged("W", "[TRT] pool: DLA has had enough."),
    refusal("pool", "POOLING"),
    refusal("erf", "UNARY"),
    lists([subgraph("conv1", "relu1"), subgraph("conv2", "relu2")], ["POOLING: pool", "UNARY: erf"]),
    TIMES,
)

ALL_ON_DLA = trtexec(lists([subgraph("conv1", "relu2")], []), TIMES)
