"""The Python package's Engine, and through it the C++ runtime, against ONNX Runtime."""

import gc
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import architectures
import numpy as np
import pytest
from network import Network, assert_close, oracle
from program import package

td = package()


@pytest.fixture
def on(backend):
    return {"backend": backend.partition("=")[2]}


@pytest.fixture(scope="module")
def classifier():
    net, outputs = architectures.mobile_classifier()
    return net.model(outputs)


def images(seed, batch=1):
    return np.random.default_rng(seed).uniform(-9, 9, (batch, 3, 32, 32)).astype(np.float32)


def assert_right(outputs, model, image):
    assert_close(list(outputs.values()), oracle(model, {"image": image}), 1e-4)


def address(array):
    return array.__array_interface__["data"][0]


@pytest.mark.parametrize("architecture", ["residual_detector", "resizing_front_end", "attention_block"])
def test_outputs_are_onnx_runtimes(architecture, on):
    net, outputs = getattr(architectures, architecture)()
    model = net.model(outputs)
    engine = td.Engine(model, **on)
    assert engine.output_names == [output.name for output in model.graph.output]
    assert_close(list(engine.run(net.sample).values()), oracle(model, net.sample), 1e-4)


def test_a_context_works_in_place(classifier, on):
    context = td.Engine(classifier, **on).make_context()
    image = context.inputs["image"]
    (scores,) = context.run().values()
    image[...] = images(1)
    assert np.shares_memory(scores, *context.run().values())
    del context
    gc.collect()
    assert_right({"": scores}, classifier, images(1))


def test_a_loop_gets_the_engines_own_memory(classifier, on):
    engine = td.Engine(classifier, **on)
    addresses = set()
    for seed in range(10):
        (scores,) = engine.run(images(seed)).values()
        assert not scores.flags.owndata
        addresses.add(address(scores))
    assert len(addresses) == 2


def test_results_that_are_kept_stay_right(classifier, on):
    engine = td.Engine(classifier, **on)
    kept = [next(iter(engine.run(images(seed)).values()))[:, ::2] for seed in range(8)]
    del engine
    gc.collect()
    assert_close(kept, [oracle(classifier, {"image": images(seed)})[0][:, ::2] for seed in range(8)], 1e-4)


def test_threads_share_an_engine(classifier, on):
    engine = td.Engine(classifier, max_batch=3, cpu_threads=1, **on)

    def work(seed):
        image = images(seed, 1 + seed % 3)
        if seed % 2:
            return image, engine.run(image)
        context = engine.make_context({"image": image.shape})
        context.inputs["image"][...] = image
        return image, {name: output.copy() for name, output in context.run().items()}

    with ThreadPoolExecutor(6) as pool:
        for image, outputs in pool.map(work, range(90)):
            assert_right(outputs, classifier, image)


def test_a_dynamic_model_follows_its_arrays(tmp_path, on):
    net = Network()
    model = net.model(net.op("MaxPool", net.conv(net.input([1, 3, 8, 8], "image"), 3, 4), kernel_shape=[4, 4]))
    for value in (model.graph.input[0], model.graph.output[0]):
        for axis, dimension in enumerate(value.type.tensor_type.shape.dim):
            if axis != 1:
                dimension.dim_param = f"{value.name}_{axis}"
    engine = td.Engine(model, cpu_threads=1, **on)
    pictures = [images(seed, 1 + seed % 2)[..., : 9 + seed % 3] for seed in range(18)]
    with ThreadPoolExecutor(4) as pool:
        for picture, outputs in zip(pictures, pool.map(engine.run, pictures), strict=True):
            assert_right(outputs, model, picture)
    with pytest.raises(td.InvalidInput, match="window"):
        engine.run(images(0)[..., :2])

    engine.run(images(0))
    engine.save(tmp_path / "engine")
    assert_right(td.Engine.load(tmp_path / "engine", **on).run(images(1)), model, images(1))


def test_a_run_releases_the_gil():
    net = Network()
    context = td.Engine(net.model(net.conv(net.input([1, 64, 128, 128]), 64, 64)), backend="cpu").make_context()
    go, seen = threading.Event(), []
    other = threading.Thread(target=lambda: go.wait() and seen.append(True))
    other.start()
    # Python itself now never takes the GIL from this thread.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    go.set()
    for _ in range(1000):
        if not seen:
            context._native.run()
    ran_meanwhile = bool(seen)
    sys.setswitchinterval(interval)
    other.join()
    assert ran_meanwhile


def test_engines_pass_between_python_and_the_program(tandem, classifier, on):
    td.Engine(classifier, max_batch=4, **on).save(tandem.folder / "ours")
    scores = tandem.infer("--loadEngine=ours", "--saveEngine=theirs", "--batch=2", inputs={"image": images(0, 2)})
    assert_right({"": scores[0]}, classifier, images(0, 2))
    assert_right(td.Engine.load(tandem.folder / "theirs", **on).run(images(1, 4)), classifier, images(1, 4))


def test_the_dla_rounds_to_halves(on):
    net = Network()
    model = net.model(net.op("Relu", net.input([1, 4, 4, 4])))
    (x,) = net.sample.values()
    (y,) = td.Engine(model, dla_core=0, gpu_fallback=False, **on).run(x).values()
    np.testing.assert_array_equal(y, np.maximum(x, 0).astype(np.float16))


def test_suppression_gives_the_rows_in_use(on):
    net = Network()
    boxes, scores = net.input([1, 50, 4], "boxes"), net.input([1, 2, 50], "scores")
    selected = net.op("NonMaxSuppression", boxes, scores, [40], [0.3], [0.5])
    model = net.model(selected, net.op("Transpose", selected))
    engine = td.Engine(model, **on)
    for scale in (1, 0, 0.6):
        inputs = net.sample | {"scores": net.sample["scores"] * np.float32(scale)}
        assert_close(list(engine.run(inputs).values()), oracle(model, inputs), 0)


def test_any_layout_and_width_of_floats_is_taken(classifier):
    image = images(0)
    engine = td.Engine(classifier)
    for form in (np.asfortranarray(image), image.astype(np.float64), image.astype(">f4"), image.tolist()):
        assert_right(engine.run(form), classifier, image)


@pytest.mark.parametrize(
    ("inputs", "words"),
    [
        ({"picture": images(0)}, r"the inputs are \['image'\], not \['picture'\]"),
        (images(0).astype(np.uint8), "takes float32, not uint8"),
        (images(0)[0], "'image'"),
        (images(0)[..., :8], "'image'"),
        (images(0, 5), "'image'"),
        (images(0, 0), "'image'"),
    ],
)
def test_a_wrong_input_is_named(classifier, inputs, words):
    engine = td.Engine(classifier, max_batch=2)
    with pytest.raises(td.Error, match=words):
        engine.run(inputs)
    assert_right(engine.run(images(0)), classifier, images(0))


@pytest.mark.parametrize("keyword", ["cpu_threads", "max_batch", "dla_core"])
@pytest.mark.parametrize("number", [-1, 2**31 - 1, 2**63 - 1])
def test_an_impossible_number_is_an_error(classifier, keyword, number):
    with pytest.raises((td.Error, TypeError), match=f"{number}|^model.onnx: .* memory"):
        td.Engine(classifier, **{keyword: number}).make_context({"image": (number, 3, 32, 32)})


def test_an_op_that_cannot_run_is_a_refusal():
    net = Network()
    with pytest.raises(td.Refusal, match="Mystery"):
        td.Engine(net.model(net.op("Mystery", net.input([1, 4]), domain="custom")))
