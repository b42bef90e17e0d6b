"""Saved engines: what they compute, what they record and serve, and what happens to a bad file."""

import shutil
import struct
from hashlib import sha256
from pathlib import Path

import architectures
import numpy as np
import onnx
import pytest
from network import Network, assert_close, oracle

STORED = Path(__file__).parent / "stored"
DLA = ["--useDLACore=0", "--allowGPUFallback"]


def build(tandem, architecture, *flags, **options):
    model, inputs = architectures.saved(architecture, tandem.folder, **options)
    tandem.run("exec", f"--onnx={model}", "--saveEngine=saved.engine", "--skipInference", *flags)
    return model, inputs


def images(batch):
    return {"image": Network(seed=batch).array([batch, 3, 32, 32])}


@pytest.mark.parametrize("architecture", architectures.ALL)
@pytest.mark.parametrize(("flags", "tolerance"), [([], 1e-4), (["--fp16"], 2e-2), (DLA, 2e-2)])
def test_an_engine_runs_on_any_back_end_without_its_model(tandem, backend, architecture, flags, tolerance):
    model, inputs = build(tandem, architecture, "--backend=cpu", *flags)
    expected = oracle(model, inputs)
    model.unlink()
    assert_close(tandem.infer("--loadEngine=saved.engine", backend, inputs=inputs), expected, tolerance)


def test_a_loaded_engine_keeps_its_placement_and_rounding(tandem):
    model, inputs = build(tandem, architectures.mobile_classifier, *DLA)
    built = tandem.infer(f"--onnx={model}", *DLA, "--backend=cpu", "--exportLayerInfo=built.json", inputs=inputs)
    loaded = tandem.infer("--loadEngine=saved.engine", "--backend=cpu", "--exportLayerInfo=loaded.json", inputs=inputs)
    assert_close(loaded, built, 0)
    assert tandem.read_json("loaded.json") == tandem.read_json("built.json")


def test_one_model_always_gives_the_same_file(tandem):
    build(tandem, architectures.feature_pyramid)
    first = (tandem.folder / "saved.engine").read_bytes()
    build(tandem, architectures.feature_pyramid)
    assert (tandem.folder / "saved.engine").read_bytes() == first


def test_an_engine_records_what_it_was_built_from_and_for(tandem):
    def recorded():
        return tandem.json("exec", "--loadEngine=saved.engine", "--skipInference")["engine"]

    build(tandem, architectures.mobile_classifier, "--useDLACore=1", "--allowGPUFallback", "--board=xavier-nx")
    engine = recorded()
    assert (engine["model"], engine["precision"]) == ("mobile_classifier.onnx", "fp16")
    assert (engine["dla"]["core"], engine["dla"]["board"], engine["dla"]["emulated"]) == (1, "xavier-nx", True)
    build(tandem, architectures.mobile_classifier)
    assert recorded()["model_fingerprint"] == engine["model_fingerprint"]
    build(tandem, architectures.mobile_classifier, batch=2)
    assert recorded()["model_fingerprint"] != engine["model_fingerprint"]


@pytest.mark.parametrize("path", sorted(STORED.glob("*.engine")), ids=lambda path: path.stem)
def test_stored_engines_of_every_format_version_still_run(tandem, backend, path):
    """NAME.vN.engine was built from NAME.onnx in version N of the format. Never build one again."""
    model = STORED / f"{path.name.split('.')[0]}.onnx"
    (tensor,) = onnx.load(model).graph.input
    inputs = {tensor.name: Network().array([n.dim_value or 3 for n in tensor.type.tensor_type.shape.dim])}
    outputs = tandem.infer(f"--loadEngine={path}", "--batch=3", backend, inputs=inputs)
    assert_close(outputs, oracle(model, inputs), 2e-2)


@pytest.mark.parametrize("path", sorted(STORED.glob("*.cache")), ids=lambda path: path.stem)
def test_stored_calibration_caches_still_give_their_scales(tandem, path):
    model = STORED / f"{path.name.split('.')[0]}.onnx"
    (tensor,) = onnx.load(model).graph.input
    inputs = {tensor.name: Network().array([n.dim_value or 1 for n in tensor.type.tensor_type.shape.dim])}
    report = tandem.json("check", model, "--precision=int8", "--calib", path)
    assert not {"foreign-cache", "missing-scale"} & {problem["id"] for problem in report["problems"]}
    outputs = tandem.infer(f"--onnx={model}", "--int8", f"--calib={path}", "--backend=cpu", inputs=inputs)
    assert_close(outputs, oracle(model, inputs), 0.1)


def test_no_stored_file_has_changed():
    """They stand for what users have kept. Add a line to SHA256SUMS for a new one, and change no other."""
    found = {f"{sha256(path.read_bytes()).hexdigest()}  {path.name}" for path in STORED.glob("*.*")}
    assert found == set((STORED / "SHA256SUMS").read_text().splitlines())


@pytest.mark.parametrize("declared_batch", ["batch", 1])
@pytest.mark.parametrize("flags", [[], DLA])
def test_every_batch_up_to_the_maximum_is_served(tandem, backend, declared_batch, flags):
    build(tandem, architectures.mobile_classifier, "--maxBatch=4", *flags, batch=declared_batch)
    net, outputs = architectures.mobile_classifier()
    for batch in (1, 3, 4):
        actual = tandem.infer("--loadEngine=saved.engine", f"--batch={batch}", backend, inputs=images(batch))
        assert_close(actual, oracle(net.model(outputs), images(batch)), 2e-2 if flags else 1e-4)
    by_shape = tandem.infer("--loadEngine=saved.engine", "--shapes=image:4x3x32x32", backend, inputs=images(4))
    assert_close(by_shape, actual, 2e-2 if flags else 1e-4)
    for too_many in ("--batch=5", "--shapes=image:5x3x32x32"):
        assert "maximum of 4" in tandem.error("exec", "--loadEngine=saved.engine", too_many)


def test_build_flags_on_a_loaded_engine_get_a_note_unless_it_was_built_with_them(tandem):
    def notes(*flags):
        return tandem.json("exec", "--loadEngine=saved.engine", "--skipInference", *flags)["notes"]

    build(tandem, architectures.mobile_classifier, *DLA, "--board=xavier-nx", batch=1)
    assert notes(*DLA, "--fp16", "--board=xavier-nx") == []
    assert "runs as it was built" in notes("--useDLACore=1")[0]
    assert "runs as it was built" in notes("--board=agx-orin")[0]
    assert "runs as it was built" in notes("--int8", "--batch=1", "--avgRuns=10000", "--useDLACore=0")[0]


def test_an_engine_of_one_batch_says_which(tandem):
    build(tandem, architectures.mobile_classifier, batch=8)
    assert "built for batch 8, not 1" in tandem.error("exec", "--loadEngine=saved.engine", "--batch=1")


def test_every_shape_in_the_range_is_served(tandem, backend):
    net = Network()
    x = net.op("Resize", net.conv(net.input(["N", 3, "H", "W"], "x"), 3, 4, 3, 2), "", [1.0, 1.0, 2.0, 2.0])
    model = net.save(tandem.folder / "model.onnx", net.op("Reshape", x, [0, 4, -1]))
    ranges = ["--minShapes=x:1x3x4x4", "--optShapes=x:2x3x8x8", "--maxShapes=x:4x3x16x20"]
    tandem.run("exec", f"--onnx={model}", *ranges, "--saveEngine=saved.engine", "--buildOnly")

    for shape, flags in [([2, 3, 8, 8], []), ([3, 3, 5, 20], ["--shapes=x:3x3x5x20"])]:
        inputs = {"x": net.array(shape)}
        assert_close(tandem.infer("--loadEngine=saved.engine", backend, *flags, inputs=inputs), oracle(model, inputs))
    for shape in ("5x3x8x8", "1x3x3x8"):
        assert "maximum of 4x3x16x20" in tandem.error("exec", "--loadEngine=saved.engine", f"--shapes=x:{shape}")


def refusal_of(tandem, content):
    (tandem.folder / "bad.engine").write_bytes(content)
    message = tandem.error("exec", "--loadEngine=bad.engine")
    assert message.startswith("error: bad.engine: ")
    return message


@pytest.fixture
def engine(tandem):
    build(tandem, architectures.dense_embedding)
    return (tandem.folder / "saved.engine").read_bytes()


def test_a_file_of_the_wrong_length_is_refused(tandem, engine):
    for length in (8, 20, 40, 100, len(engine) - 1):
        assert "cut short" in refusal_of(tandem, engine[:length])
    assert "damaged" in refusal_of(tandem, engine + b"\0")


def test_a_change_anywhere_is_refused(tandem, engine):
    for position in [*range(48), *np.linspace(48, len(engine) - 1, 30, dtype=int)]:
        altered = bytearray(engine)
        altered[position] ^= 1
        refusal_of(tandem, altered)


def test_an_engine_of_a_later_format_asks_for_an_upgrade(tandem, engine):
    assert "upgrade" in refusal_of(tandem, engine[:8] + struct.pack("<Q", 99) + engine[16:])


@pytest.mark.parametrize("magic", [b"ptrt", b"ftrt"])
def test_a_tensorrt_plan_is_called_that(tandem, magic):
    assert "this is a TensorRT plan" in refusal_of(tandem, magic + bytes(500))


def test_a_model_and_an_engine_are_told_apart(tandem):
    model, _ = build(tandem, architectures.dense_embedding)
    assert "--onnx" in refusal_of(tandem, model.read_bytes())
    shutil.copy(tandem.folder / "saved.engine", model)
    assert "--loadEngine" in tandem.error("exec", f"--onnx={model}")


def test_a_stored_int8_engine_computes_what_its_stored_cache_does(tandem):
    flags = ["--int8", f"--calib={STORED}/mobile_classifier.v2.cache", *DLA, "--precisionConstraints=obey"]
    flags += ["--layerPrecisions=Conv_0:fp16", f"--onnx={STORED}/mobile_classifier.onnx"]
    loaded = tandem.infer(f"--loadEngine={STORED}/mobile_classifier.v2.engine", "--batch=1", inputs=images(1))
    assert_close(loaded, tandem.infer(*flags, inputs=images(1)))
