"""An inference compiler and runtime for devices that pair NVIDIA's DLA with a GPU."""

from tandem import results
from tandem._arguments import Model, Preprocessing
from tandem._commands import calibrate, check, compare, explain, fix
from tandem._engine import Context, Engine
from tandem._errors import Error, InvalidInput, Refusal
from tandem._native import version as _version

__version__ = _version
__all__ = [
    "Context",
    "Engine",
    "Error",
    "InvalidInput",
    "Model",
    "Preprocessing",
    "Refusal",
    "calibrate",
    "check",
    "compare",
    "explain",
    "fix",
    "results",
]
