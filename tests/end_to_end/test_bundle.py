"""The bundle needs nothing of the build or its environment."""

import os
import subprocess

import architectures
from network import assert_close, oracle
from program import BINARY, ONCE, ROOT, Program


def test_runs_anywhere_with_an_empty_environment(tmp_path):
    archive = tmp_path / "tandem.tar.xz"
    subprocess.run(
        [ROOT / "scripts/bundle", archive], env=os.environ | {"TANDEM_BUILD": str(BINARY.parent)}, check=True
    )
    (home := tmp_path / "some where").mkdir()
    subprocess.run(["tar", "-xf", archive, "-C", home], check=True)
    tandem = Program(tmp_path, home / "bin/tandem")

    libraries = tandem.run(env={"LD_TRACE_LOADED_OBJECTS": "1"}).stdout
    assert f"{home}/bin/../lib/libgomp" in libraries
    assert str(ROOT / "build") not in libraries
    assert not [path for path in (home / "lib").iterdir() if path.name.startswith("libcu")]

    model, inputs = architectures.saved(architectures.residual_detector, tmp_path)
    tandem.run("exec", f"--onnx={model}", *tandem.load_inputs(inputs), "--exportOutput=outputs.json", *ONCE, env={})
    assert_close(tandem.outputs("outputs.json"), oracle(model, inputs), 1e-4)
