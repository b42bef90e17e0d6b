"""Runs the `tandem` program."""

import importlib
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("TANDEM", ROOT / "build/release/tandem")).resolve()
ONCE = ("--iterations=1", "--warmUp=0", "--duration=0")


def package():
    """The Python package that was built with the program."""
    sys.path.insert(0, str(BINARY.parent / "python"))
    return pytest.importorskip("tandem._native") and importlib.import_module("tandem")


class Program:
    def __init__(self, folder: Path, binary: Path = BINARY) -> None:
        self.folder = folder
        self.binary = binary

    def run(self, *arguments, status=0, **options):
        """Returns the finished process, after checking its exit status unless `status` is None."""
        command = [self.binary, *map(str, arguments)]
        result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=300, **options)
        assert result.returncode >= 0, f"killed by signal {-result.returncode}: {result.stderr}"
        assert status is None or result.returncode == status, result.stdout + result.stderr
        return result

    def json(self, *arguments, status=0):
        return json.loads(self.run(*arguments, "--json", status=status).stdout)

    def error(self, *arguments, status=2):
        """Returns the message of a run that must fail."""
        result = self.run(*arguments, status=status)
        assert result.stdout == ""
        assert result.stderr.startswith("error: ")
        return result.stderr

    def read_json(self, name):
        return json.loads((self.folder / name).read_text())

    def load_inputs(self, inputs):
        """Writes the arrays as raw files, and returns the flags that load them."""
        entries = []
        for index, (name, array) in enumerate(inputs.items()):
            np.asarray(array).tofile(self.folder / f"input_{index}.raw")
            entries.append(f"'{name}':input_{index}.raw")
        return [f"--loadInputs={','.join(entries)}"] if entries else []

    def infer(self, *arguments, inputs):
        """Runs `exec` once, and returns the outputs in order."""
        self.run("exec", *arguments, *self.load_inputs(inputs), "--exportOutput=outputs.json", *ONCE)
        return self.outputs("outputs.json")

    def outputs(self, name):
        return [
            np.array(output["values"], np.float64).reshape([int(n) for n in output["dimensions"].split("x") if n])
            for output in self.read_json(name)
        ]
