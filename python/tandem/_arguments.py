"""What the functions take, and its way to the library, which reads files."""

import os
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol, TypeAlias, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from tandem._errors import Error

FilePath: TypeAlias = str | os.PathLike[str]


@runtime_checkable
class ModelProto(Protocol):
    """An `onnx.ModelProto`. tandem does not need the onnx package."""

    def SerializeToString(self) -> bytes: ...  # noqa: N802


@dataclass(frozen=True)
class Model:
    """A model file, with what the older formats leave to the user."""

    path: FilePath
    weights: FilePath | None = None
    """Beside a prototxt, its caffemodel."""
    inputs: Mapping[str, Sequence[int]] | None = None
    """Channels, height and width by input, whatever the order."""
    nhwc: bool = False
    outputs: Sequence[str] | None = None
    """The tensors to compute; by default the model's outputs."""


@dataclass(frozen=True, kw_only=True)
class Preprocessing:
    """From a picture to an input: resize, then (pixel * scale - mean) / std, with pixels from 0 to 255."""

    size: tuple[int, int] | None = None
    """The height and width, for an input that leaves them open."""
    letterbox: bool = False
    fill: float = 114
    bgr: bool = False
    scale: float | None = None
    """By default 1/255, and 1 for an input of integers."""
    mean: float | Sequence[float] = 0
    """One value, or one for each of the model's channels."""
    std: float | Sequence[float] = 1


AnyModel: TypeAlias = FilePath | Model | ModelProto
Samples: TypeAlias = FilePath | NDArray[Any]
Data: TypeAlias = Samples | Sequence[Samples]
Shapes: TypeAlias = Mapping[str, Sequence[int]]
DlaPrecision: TypeAlias = Literal["fp16", "int8"]
Progress: TypeAlias = Callable[[str, int, int], object]


class Call:
    """The arguments of one call, with what they hold in memory written to a temporary folder."""

    def __init__(self, arguments: Mapping[str, Any], folder: Path) -> None:
        self._folder = folder
        self.arguments = dict(arguments)
        self._add_model(arguments.get("model"))
        if (data := arguments.get("data")) is not None:
            each = data if isinstance(data, list | tuple) else [data]
            self.arguments["data"] = [self._file_of(samples, index) for index, samples in enumerate(each)]
        if preprocessing := arguments.get("preprocessing"):
            self.arguments |= vars(preprocessing)
            self.arguments |= {name: np.ravel(self.arguments[name]).tolist() for name in ("mean", "std")}

    def without_folder(self, text: str) -> str:
        return text.replace(f"{self._folder}/", "")

    @contextmanager
    def errors_without_folder(self) -> Iterator[None]:
        try:
            yield
        except Error as error:
            raise type(error)(self.without_folder(str(error))) from None

    def _add_model(self, model: AnyModel | None) -> None:
        if isinstance(model, Model):
            self.arguments |= vars(model) | {"model": model.path}
        elif isinstance(model, ModelProto):
            self.arguments["model"] = path = self._folder / "model.onnx"
            path.write_bytes(model.SerializeToString())

    def _file_of(self, samples: Samples, index: int) -> FilePath:
        if not isinstance(samples, np.ndarray):
            return samples
        path = self._folder / f"data_{index}.npy"
        np.save(path, np.ascontiguousarray(samples), allow_pickle=False)
        return path


@contextmanager
def call_with(arguments: Mapping[str, Any]) -> Iterator[Call]:
    with tempfile.TemporaryDirectory(prefix="tandem-") as folder:
        call = Call(arguments, Path(folder))
        with call.errors_without_folder():
            yield call
