"""Ops that pick elements by their data, against ONNX Runtime and NumPy."""

import numpy as np
import pytest
from network import Network, assert_close, oracle
from program import ONCE


def gather_best_queries(net):
    """The end of a DETR: the best scores of all classes, with their boxes."""
    scores, places = net.op("TopK", net.input([2, 24000]), [300], outputs=2)
    queries = net.op("Expand", net.op("Unsqueeze", net.op("Div", places, 80), [2]), [2, 300, 4])
    return scores, places, net.op("GatherElements", net.input([2, 300, 4]), queries, axis=1)


def sort_columns(net):
    return net.op("TopK", net.input([5000, 3]), [5000], axis=0, largest=0, outputs=2)


def look_up_colours(net):
    labels = net.op("ArgMax", net.input([1, 5, 9, 11]), axis=1, keepdims=0)
    return [net.op("Gather", net.array([5, 3], np.uint8, 0, 255), labels)]


def gather_pixels(net):
    image = net.conv(net.input([2, 3, 9, 9]), 3, 16)
    return [net.op("GatherND", image, net.input([2, 7, 2], dtype=np.int64, low=-9, high=9), batch_dims=1)]


def scatter_pillars(net):
    places = net.random.permutation(400)[:150].reshape(-1, 1)
    return [net.op("ScatterND", net.input([400, 16]), places, net.input([150, 16]))]


def scatter_sums(net):
    places = net.input([3000, 1], dtype=np.int64, low=0, high=20)
    return [net.op("ScatterND", net.input([20, 3]), places, net.input([3000, 3]), reduction="add")]


def warp(net):
    image = net.conv(net.input([2, 3, 20, 24]), 3, 16)
    grid = net.input([2, 37, 31, 2], low=-1.3, high=1.3)
    paddings = ["zeros", "border", "reflection"]
    return [net.op("GridSample", image, grid, padding_mode=padding) for padding in paddings]


def local_response(net):
    image = net.conv(net.input([2, 3, 9, 9], low=-50, high=50), 3, 24)
    return net.op("LRN", image, size=5, alpha=0.01), net.op("LRN", image, size=3, alpha=0.1, beta=0.6, bias=2.0)


def count_labels(net):
    labels = net.input([3, 1001], dtype=np.int64, low=-1e6, high=1e6)
    return net.op("ReduceSum", labels, [1]), net.op("ArgMax", net.op("Cast", labels, to=6), axis=1)


@pytest.mark.parametrize(
    "build",
    [
        gather_best_queries,
        sort_columns,
        look_up_colours,
        gather_pixels,
        scatter_pillars,
        scatter_sums,
        warp,
        local_response,
        count_labels,
    ],
)
def test_agrees_with_onnx_runtime(tandem, backend, build):
    net = Network()
    model = net.save(tandem.folder / "model.onnx", *build(net))
    assert_close(tandem.infer("--onnx=model.onnx", backend, inputs=net.sample), oracle(model, net.sample))


def test_a_grid_far_outside_the_image(tandem, backend):
    net = Network()
    image, grid = net.input([1, 1, 2, 2]), net.input([1, 1, 4, 2])
    outputs = [net.op("GridSample", image, grid, padding_mode=padding) for padding in ["zeros", "border"]]
    net.save(tandem.folder / "model.onnx", outputs)
    points = np.array([[-1e30, -1e9], [1e9, -1e30], [-3e7, 3e7], [1e30, 1e30]], np.float32)
    corners = np.array([1, 2, 3, 4], np.float32)
    zeros, border = tandem.infer("--onnx=model.onnx", backend, inputs={image: corners, grid: points})
    assert zeros.ravel().tolist() == [0, 0, 0, 0]
    assert border.ravel().tolist() == [1, 2, 3, 4]


@pytest.mark.parametrize("index", [6, -7, 1 << 32, -(1 << 63)])
@pytest.mark.parametrize("op", ["Gather", "GatherElements", "GatherND", "ScatterElements", "ScatterND"])
def test_an_index_out_of_range_names_the_node(tandem, backend, op, index):
    net = Network()
    data, places = net.input([6, 1]), net.input([2, 1], dtype=np.int64)
    updates = [net.weights(2, 1)] if op.startswith("Scatter") else []
    net.save(tandem.folder / "model.onnx", net.op(op, data, places, *updates, name="pick"))
    inputs = tandem.load_inputs({**net.sample, places: np.array([[-6], [index]])})
    message = tandem.error("exec", "--onnx=model.onnx", backend, *inputs, *ONCE)
    assert f"node 'pick' ({op}): the index {index} is out of range for an axis of 6" in message
