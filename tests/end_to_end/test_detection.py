"""Non-maximum suppression: ONNX's against ONNX Runtime, and TensorRT's plugins against that and NumPy."""

import numpy as np
import onnx
import pytest
from network import Network, assert_close, oracle
from program import ONCE

# What is left of a float32 that was written with the fewest digits and read as a double.
EXACT = 1e-7

EFFICIENT = {
    "score_threshold": 0.6,
    "iou_threshold": 0.45,
    "max_output_boxes": 200,
    "background_class": -1,
    "score_activation": 0,
    "box_coding": 0,
}
BATCHED = {
    "shareLocation": 1,
    "backgroundLabelId": -1,
    "numClasses": 3,
    "topK": 300,
    "keepTopK": 200,
    "scoreThreshold": 0.6,
    "iouThreshold": 0.45,
    "clipBoxes": 0,
}


def scene(images=2, boxes=300, classes=3, versions=1):
    """Crowded corners, [images, boxes, versions, 4], and distinct scores. The last image has few that are high."""
    random = np.random.default_rng(1)
    centers = random.uniform(0, 1, (images, boxes, versions, 2))
    sides = random.uniform(0.1, 0.4, centers.shape)
    count = images * boxes * classes
    # The quarter keeps a halved score apart from the others.
    scores = (random.permutation(count).reshape(images, boxes, classes) + 0.25) / count
    scores[-1, boxes // 10 :] /= 2
    return np.concatenate([centers - sides / 2, centers + sides / 2], -1).astype(np.float32), scores.astype(np.float32)


def run_node(tandem, backend, op, arrays, attributes, *flags):
    net = Network()
    inputs = {net.input(array.shape): np.asarray(array, np.float32) for array in arrays}
    net.save(tandem.folder / "model.onnx", net.op(op, *inputs, outputs=4, domain="TRT", **attributes))
    return tandem.infer("--onnx=model.onnx", backend, *flags, inputs=inputs)


def survivors(boxes, scores, overlap):
    """ONNX Runtime's choice among one list of boxes."""
    net = Network()
    inputs = {net.input([1, len(boxes), 4]): boxes[None], net.input([1, 1, len(boxes)]): scores[None, None]}
    return oracle(net.model(net.op("NonMaxSuppression", *inputs, [len(boxes)], [overlap])), inputs)[0][:, 2]


def detections(boxes, scores, eligible, unused_class, across_classes=False, slots=200):
    """Counts, boxes, scores and classes, when the eligible scores compete."""
    images = len(scores)
    boxes = np.broadcast_to(boxes, (*scores.shape, 4))
    classes = np.broadcast_to(np.arange(scores.shape[2]), scores.shape)
    results = [np.zeros((images, 1)), np.zeros((images, slots, 4)), np.zeros((images, slots))]
    results.append(np.full((images, slots), unused_class))
    for image in range(images):
        box, score, label = (array[image][eligible[image]] for array in (boxes, scores, classes))
        groups = [np.arange(len(label))] if across_classes else [np.flatnonzero(label == c) for c in np.unique(label)]
        kept = np.concatenate([group[survivors(box[group], score[group], 0.45)] for group in groups])
        kept = kept[np.argsort(-score[kept])][:slots]
        results[0][image] = len(kept)
        for result, values in zip(results[1:], (box, score, label), strict=True):
            result[image, : len(kept)] = values[kept]
    return results


def yolo_ending(net, most):
    """What exporters write behind the node: the image, box, class and score of each selection, as one table."""
    boxes, scores = net.input([2, 300, 4]), net.input([2, 3, 300])
    selected = net.op("NonMaxSuppression", boxes, scores, [most], [0.45], [0.6], name="nms")
    image, box = (net.op("Gather", selected, column, axis=1) for column in (0, 2))
    flat = net.op("Add", net.op("Mul", image, 300), box)
    corners = net.op("Gather", net.op("Reshape", boxes, [-1, 4]), flat)
    corners = net.op("Reshape", corners, net.op("Concat", net.op("Shape", flat), [4], axis=0))
    score = net.op("Unsqueeze", net.op("GatherND", scores, selected), [1])
    table = net.op("Concat", net.op("Cast", selected, to=1), corners, score, axis=1)
    return selected, net.op("Unsqueeze", table, [0]), net.op("Slice", score, [0], [50])


def yolo_inputs(scale=1):
    boxes, scores = scene()
    return {"input_0": boxes[:, :, 0], "input_1": scale * scores.transpose(0, 2, 1)}


@pytest.mark.parametrize(("most", "scale"), [(5, 1), (100, 1), (1 << 62, 1), (100, 0)])
def test_outputs_have_as_many_rows_as_were_selected(tandem, backend, most, scale):
    net = Network()
    model = net.save(tandem.folder / "model.onnx", *yolo_ending(net, most))
    tandem.run("exec", "--onnx=model.onnx", backend, "--saveEngine=engine", "--skipInference")
    expected = oracle(model, yolo_inputs(scale))
    assert (len(expected[0]) > 0) == (scale > 0)
    assert_close(tandem.infer("--loadEngine=engine", backend, inputs=yolo_inputs(scale)), expected, EXACT)


def test_thousands_of_boxes_are_kept(tandem, backend):
    net = Network()
    boxes, scores = scene(1, 6000, 2)
    inputs = {net.input([1, 6000, 4]): boxes[:, :, 0], net.input([1, 2, 6000]): scores.transpose(0, 2, 1)}
    model = net.save(tandem.folder / "model.onnx", net.op("NonMaxSuppression", *inputs, [6000], [0.8]))
    expected = oracle(model, inputs)
    assert len(expected[0]) > 6000
    assert_close(tandem.infer("--onnx=model.onnx", backend, inputs=inputs), expected, EXACT)


MIXING = {
    "ReduceSum": lambda net, rows: net.op("ReduceSum", rows, [0]),
    "Softmax": lambda net, rows: net.op("Softmax", rows, axis=0),
    "Concat": lambda net, rows: net.op("Concat", rows, rows, axis=0),
    "Slice": lambda net, rows: net.op("Slice", rows, [-10], [1000]),
    "Gather": lambda net, rows: net.op("Gather", rows, net.op("Cast", rows, to=7)),
    "Reshape": lambda net, rows: net.op("Reshape", rows, [3, -1]),
    "Div": lambda net, rows: net.op("Div", rows, net.op("Cast", net.op("Size", rows), to=1)),
    "TopK": lambda net, rows: net.op("TopK", rows, [5], axis=0, outputs=2),
}


@pytest.mark.parametrize("op", MIXING)
def test_a_node_that_would_see_the_padding_is_refused(tandem, op):
    net = Network()
    selected = net.op("NonMaxSuppression", net.input([1, 50, 4]), net.input([1, 1, 50]), [20], name="nms")
    net.save(tandem.folder / "model.onnx", MIXING[op](net, net.op("Cast", selected, to=1)))
    message = tandem.error("exec", "--onnx=model.onnx", *ONCE, status=1)
    assert f"({op})" in message
    assert "node 'nms' (NonMaxSuppression)" in message
    assert "Cut the model" in message


def test_an_output_that_counts_the_rows_is_refused(tandem):
    net = Network()
    selected = net.op("NonMaxSuppression", net.input([1, 50, 4]), net.input([1, 1, 50]), [20])
    net.save(tandem.folder / "model.onnx", net.op("Shape", selected))
    assert "follows from the number of boxes" in tandem.error("exec", "--onnx=model.onnx", *ONCE, status=1)


def test_a_selection_is_not_repeated_over_a_batch(tandem):
    net = Network()
    selected = net.op("NonMaxSuppression", net.input([1, 50, 4]), net.input([1, 1, 50]), [20])
    net.save(tandem.folder / "model.onnx", selected)
    assert "cannot be repeated over a batch" in tandem.error("exec", "--onnx=model.onnx", "--batch=2", *ONCE, status=1)


def test_a_threshold_that_is_an_input_is_refused(tandem):
    net = Network()
    selected = net.op("NonMaxSuppression", net.input([1, 50, 4]), net.input([1, 1, 50]), [20], net.input([1]))
    net.save(tandem.folder / "model.onnx", selected)
    assert "input 3 is computed at run time" in tandem.error("exec", "--onnx=model.onnx", *ONCE, status=1)
    assert tandem.json("check", "model.onnx")["nodes"][0]["device"] == "gpu"


@pytest.mark.parametrize("versions", [1, 3])
@pytest.mark.parametrize("across_classes", [0, 1])
def test_efficient_nms(tandem, backend, versions, across_classes):
    boxes, scores = scene(versions=versions)
    attributes = {**EFFICIENT, "class_agnostic": across_classes, "background_class": [1]}
    eligible = (scores >= np.float32(0.6)) & (np.arange(3) != 1)
    expected = detections(boxes, scores, eligible, 0, across_classes)
    assert_close(run_node(tandem, backend, "EfficientNMS_TRT", [boxes, scores], attributes), expected, EXACT)


def test_efficient_nms_decodes_anchors_and_logits(tandem, backend):
    corners, scores = scene()
    scores = scores * 0.98 + 0.01
    centers, sides = (corners[..., :2] + corners[..., 2:]) / 2, corners[..., 2:] - corners[..., :2]
    anchors = np.random.default_rng(2).uniform(0.2, 0.8, (1, 300, 1, 4))
    deltas = np.concatenate([(centers - anchors[..., :2]) / anchors[..., 2:], np.log(sides / anchors[..., 2:])], -1)
    arrays = [deltas[:, :, 0], np.log(scores / (1 - scores)), anchors[:, :, 0]]
    attributes = {**EFFICIENT, "box_coding": 1, "score_activation": 1}
    expected = detections(corners, scores, scores >= 0.6, 0)
    assert_close(run_node(tandem, backend, "EfficientNMS_TRT", arrays, attributes), expected)


def test_efficient_nms_looks_at_the_best_5000_scores(tandem, backend):
    boxes, scores = scene(1, 4000, 3)
    attributes = {**EFFICIENT, "score_threshold": 0.0, "max_output_boxes": 2000}
    expected = detections(boxes, scores, scores >= np.sort(scores.ravel())[-5000], 0, slots=2000)
    assert expected[0] < detections(boxes, scores, scores >= 0, 0, slots=2000)[0]
    assert_close(run_node(tandem, backend, "EfficientNMS_TRT", [boxes, scores], attributes), expected, EXACT)


@pytest.mark.parametrize(("op", "versions"), [("BatchedNMS_TRT", 1), ("BatchedNMSDynamic_TRT", 3)])
def test_batched_nms(tandem, backend, op, versions):
    boxes, scores = scene(versions=versions)
    options = {"shareLocation": int(versions == 1), "backgroundLabelId": 0, "topK": 60, "keepTopK": 50, "clipBoxes": 1}
    eligible = (scores > np.float32(0.6)) & (np.arange(3) != 0) & (scores >= np.sort(scores, axis=1)[:, [-60]])
    counts, corners, *rest = detections(boxes, scores, eligible, -1, slots=50)
    expected = [counts if "Dynamic" in op else counts.ravel(), corners.clip(0, 1), *rest]
    assert_close(run_node(tandem, backend, op, [boxes, scores], {**BATCHED, **options}), expected, EXACT)


# The first two boxes share 4 of 8. Counting first and last pixels they share 9 of 15, or 4 of 20 if only areas do so.
PAIR = [np.array([[[[0, 0, 2, 4]], [[0, 0, 2, 2]], [[7, 7, 9, 9]]]]), np.array([[[0.9], [0.8], [0.5]]])]


@pytest.mark.parametrize("precision", [[], ["--fp16"]])
@pytest.mark.parametrize(
    ("op", "attributes", "kept"),
    [
        ("EfficientNMS_TRT", {"iou_threshold": 0.5, "score_threshold": 0.5}, [0.9, 0.5]),
        ("EfficientNMS_TRT", {"iou_threshold": 0.0, "score_threshold": 0.5}, [0.9]),
        ("BatchedNMS_TRT", {"iouThreshold": 0.5, "scoreThreshold": 0.5}, [0.9, 0.8]),
        ("BatchedNMS_TRT", {"iouThreshold": 0.59, "isNormalized": 0}, [0.9]),
        ("BatchedNMS_TRT", {"iouThreshold": 0.61, "isNormalized": 0}, [0.9, 0.8]),
        ("BatchedNMS_TRT", {"iouThreshold": 0.19, "isNormalized": 0, "caffeSemantics": 0}, [0.9]),
        ("BatchedNMS_TRT", {"iouThreshold": 0.21, "isNormalized": 0, "caffeSemantics": 0}, [0.9, 0.8]),
    ],
)
def test_plugins_at_their_thresholds(tandem, backend, precision, op, attributes, kept):
    defaults = EFFICIENT if op == "EfficientNMS_TRT" else {**BATCHED, "numClasses": 1}
    count, _, scores, _ = run_node(tandem, backend, op, PAIR, {**defaults, **attributes}, *precision)
    assert scores[0, : int(count.item())] == pytest.approx(kept, abs=1e-3)


def save_detector(tandem, op, attributes):
    net = Network()
    features = net.op(
        "Transpose", net.op("Reshape", net.conv(net.input([1, 3, 8, 8]), 3, 7), [1, 7, 64]), perm=[0, 2, 1]
    )
    boxes, scores = net.op("Split", features, [4, 3], axis=2, outputs=2)
    outputs = net.op(op, net.op("Unsqueeze", boxes, [2]), scores, outputs=4, name="nms", **attributes)
    net.save(tandem.folder / "model.onnx", outputs)
    return net.sample


@pytest.mark.parametrize(("op", "attributes"), [("EfficientNMS_TRT", EFFICIENT), ("BatchedNMS_TRT", BATCHED)])
def test_a_plugin_is_placed_on_the_gpu_and_survives_fix(tandem, backend, op, attributes):
    inputs = save_detector(tandem, op, {**attributes, "domain": "TRT"})
    assert {node["name"]: node["device"] for node in tandem.json("check", "model.onnx")["nodes"]}["nms"] == "gpu"
    tandem.run("fix", "model.onnx", "-o", "fixed.onnx", status=None)
    declared = onnx.load(tandem.folder / "fixed.onnx").graph.output[1].type.tensor_type.shape.dim
    assert [dimension.dim_value for dimension in declared] == [1, 200, 4]
    before = tandem.infer("--onnx=model.onnx", backend, inputs=inputs)
    assert before[0].item() > 0
    assert_close(tandem.infer("--onnx=fixed.onnx", backend, inputs=inputs), before)
    emulated = tandem.infer("--onnx=model.onnx", backend, "--useDLACore=0", "--allowGPUFallback", inputs=inputs)
    assert emulated[2].max() == pytest.approx(before[2].max(), rel=1e-2)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"keepTopK": 301}, "'keepTopK' is 301, but must be from 1 to 300"),
        ({"topK": 4097}, "'topK' is 4097, but must be from 1 to 4096"),
        ({"numClasses": 4}, "'numClasses' is 4, but its scores are 1x64x3"),
        ({"shareLocation": 0}, "boxes of 1x64x1x4 do not fit scores of 1x64x3"),
        ({"iouThreshold": None}, "the attribute 'iouThreshold' is missing"),
    ],
)
def test_a_malformed_plugin_can_be_checked_but_not_run(tandem, change, complaint):
    save_detector(tandem, "BatchedNMS_TRT", {**BATCHED, **change, "domain": "TRT"})
    assert tandem.json("check", "model.onnx")["verdict"] == "mixed"
    assert f"node 'nms' (BatchedNMS_TRT): {complaint}" in tandem.error("exec", "--onnx=model.onnx", *ONCE)
