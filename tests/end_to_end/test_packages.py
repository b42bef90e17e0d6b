"""The bundle, the CMake package in it and the wheel need nothing of the build or its environment."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import architectures
import numpy as np
import pytest
from network import assert_close, oracle
from program import BINARY, ONCE, ROOT, Program

DIGITS = ROOT / "examples/digits"
SAMPLES = [DIGITS / f"samples/{digit}.raw" for digit in range(10)]


def run(*command, **options):
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True, **options)
    assert result.returncode == 0, result.stdout
    return result.stdout


def digits_read_by_onnx_runtime():
    images = [np.fromfile(sample, np.float32).reshape(1, 1, 8, 8) for sample in SAMPLES]
    return [str(oracle(DIGITS / "digits.onnx", {"image": image})[0].argmax()) for image in images]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("some where")
    run(ROOT / "scripts/bundle", folder / "tandem.tar.xz", env=os.environ | {"TANDEM_BUILD": str(BINARY.parent)})
    run("tar", "-xf", "tandem.tar.xz", cwd=folder)
    return folder


def test_the_bundle_runs_anywhere_with_an_empty_environment(home, tmp_path):
    tandem = Program(tmp_path, home / "bin/tandem")
    libraries = tandem.run(env={"LD_TRACE_LOADED_OBJECTS": "1"}).stdout
    assert re.search(f"{re.escape(str(home))}/\\S*/libgomp", libraries)
    assert str(ROOT / "build") not in libraries
    assert not list(home.glob("lib/**/libcu*"))
    assert "libprotobuf" in (home / "share/tandem/THIRD_PARTY.txt").read_text()

    model, inputs = architectures.saved(architectures.residual_detector, tmp_path)
    tandem.run("exec", f"--onnx={model}", *tandem.load_inputs(inputs), "--exportOutput=outputs.json", *ONCE, env={})
    assert_close(tandem.outputs("outputs.json"), oracle(model, inputs), 1e-4)


@pytest.mark.parametrize("compiler", ["/usr/bin/g++", f"{os.uname().machine}-conda-linux-gnu-g++"])
def test_the_example_builds_against_the_cmake_package(home, tmp_path, compiler):
    if not shutil.which(compiler):
        pytest.skip(f"there is no {compiler}")
    settings = [f"-DCMAKE_PREFIX_PATH={home}", f"-DCMAKE_CXX_COMPILER={compiler}"]
    run("cmake", "-G", "Ninja", "-S", ROOT / "examples/cpp", "-B", tmp_path, *settings)
    run("cmake", "--build", tmp_path)
    lines = run(tmp_path / "read_digits", DIGITS / "digits.onnx", *SAMPLES, env={}).splitlines()
    assert lines[1:] == digits_read_by_onnx_runtime()

    failure = subprocess.run([tmp_path / "read_digits", "absent.onnx"], capture_output=True, text=True, env={})
    assert (failure.returncode, failure.stderr.partition(":")[0]) == (1, "absent.onnx")


JOB = """
import importlib.metadata, sys, numpy, tandem
assert importlib.metadata.version("tandem") == tandem.__version__
assert tandem.fix(sys.argv[1], "fixed.onnx").after.verdict == "dla"
engine = tandem.Engine("fixed.onnx", dla_core=0)
for sample in sys.argv[2:]:
    print(engine.run(numpy.fromfile(sample, "f4").reshape(1, 1, 8, 8))["scores"].argmax())
"""


def test_the_wheel_installs_elsewhere_and_does_the_main_job(tmp_path):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    run(*pip, "wheel", "--no-build-isolation", "--no-deps", "--no-index", "--wheel-dir", tmp_path, ROOT)
    run(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", tmp_path / "venv")
    python = tmp_path / "venv/bin/python"
    run(*pip, "--python", python, "install", "--no-index", *tmp_path.glob("tandem-*.whl"))

    runtime = next(Path("/usr").glob("lib/*/libstdc++.so.6"), "libstdc++.so.6")
    # The system's older libstdc++ is there first, as with the NumPy from PyPI; or another ONNX and protobuf are.
    loads = [f"import ctypes; ctypes.CDLL('{runtime}', ctypes.RTLD_{scope})" for scope in ("LOCAL", "GLOBAL")]
    for first in [*loads, "import onnx"]:
        digits = run(python, "-c", first + JOB, DIGITS / "digits.onnx", *SAMPLES, cwd=tmp_path, env={})
        assert digits.split() == digits_read_by_onnx_runtime()
    command = Program(tmp_path, python.with_name("tandem"))
    command.run("check", "fixed.onnx", "--require", "dla", env={})
    command.run("check", DIGITS / "digits.onnx", "--board", "nano", "--require", "dla", status=1, env={})
    assert list(tmp_path.glob("venv/lib/*/site-packages/tandem/py.typed"))
