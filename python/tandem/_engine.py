"""Running models on NumPy arrays."""

import threading
import weakref
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tandem import _native
from tandem._arguments import AnyModel, Call, FilePath, Shapes, call_with
from tandem._errors import InvalidInput
from tandem.results import Precision

Arrays: TypeAlias = dict[str, NDArray[Any]]
Backend: TypeAlias = Literal["cpu", "cuda"]
_InputShapes: TypeAlias = tuple[tuple[int, ...], ...]

# A context holds a copy of the weights. So only two are tied up by results that the caller keeps, which is enough for
# a loop that still holds its last result, and only so many wait for their shapes to come again.
_MOST_LENT = 2
_MOST_IDLE = 16


class Context:
    """An engine's kernels at one set of shapes, with all their memory. Write `inputs` in place, then `run`.

    One thread at a time may use a context; any number of contexts may run at once.
    """

    def __init__(self, native: _native.Context) -> None:
        self._native = native
        self._inputs = native.inputs(native)

    @property
    def inputs(self) -> Mapping[str, NDArray[Any]]:
        """The very memory that the kernels read, as in `context.inputs["image"][...] = picture`."""
        return MappingProxyType(self._inputs)

    def run(self) -> Arrays:
        """Returns the very memory that the kernels wrote. The next run overwrites it."""
        self._native.run()
        return self._native.outputs(self._native)


class _Loan:
    """Lives as long as any array over the context's outputs."""

    def __init__(self, context: Context) -> None:
        self.context = context


class Engine:
    """A model that is ready to run, on CUDA where there is a device and on the CPU elsewhere. Threads may share it."""

    def __init__(
        self,
        model: AnyModel,
        *,
        precision: Precision | None = None,
        calib: FilePath | None = None,
        layer_precisions: dict[str, Precision] | None = None,
        dla_core: int | None = None,
        gpu_fallback: bool = True,
        board: str | None = None,
        jetpack: str | None = None,
        trt: str | None = None,
        min_shapes: Shapes | None = None,
        opt_shapes: Shapes | None = None,
        max_shapes: Shapes | None = None,
        max_batch: int | None = None,
        backend: Backend | None = None,
        cpu_threads: int | None = None,
    ) -> None:
        """Builds it: in FP32, or with a cache in INT8. `dla_core` puts what it can on the emulated DLA."""
        with call_with(locals()) as call:
            self._start(_native.Engine.build(call.arguments), call)

    @classmethod
    def load(cls, path: FilePath, *, backend: Backend | None = None, cpu_threads: int | None = None) -> "Engine":
        """Opens what `save` or `tandem exec --saveEngine` wrote."""
        engine = cls.__new__(cls)
        with call_with({"backend": backend, "cpu_threads": cpu_threads}) as call:
            engine._start(_native.Engine.load(path, call.arguments), call)
        return engine

    def _start(self, native: _native.Engine, call: Call) -> None:
        self._native = native
        self._errors_without_folder = call.errors_without_folder
        self._idle: list[tuple[_InputShapes, Context]] = []
        self._loans: weakref.WeakSet[_Loan] = weakref.WeakSet()
        # A loan may end, by garbage collection, on a thread that holds the lock.
        self._lock = threading.RLock()
        self.input_names: list[str] = native.input_names()
        self.output_names: list[str] = native.output_names()
        self.backend: str = native.backend()

    @property
    def notes(self) -> list[str]:
        """What is worth knowing, such as that a precision is emulated."""
        return self._native.notes()

    def save(self, path: FilePath) -> None:
        with self._errors_without_folder():
            self._native.save(path)

    def make_context(self, shapes: Shapes | None = None) -> Context:
        """For a loop that copies nothing. An input that `shapes` leaves out has the engine's optimal shape."""
        chosen = dict.fromkeys(self.input_names) | dict(shapes or {})
        self._require_inputs(chosen)
        return self._compile([chosen[name] for name in self.input_names])

    def run(self, inputs: ArrayLike | Mapping[str, ArrayLike]) -> Arrays:
        """Takes the only input, or all by name. The outputs are the caller's: no later run changes them."""
        if not isinstance(inputs, Mapping):
            inputs = dict.fromkeys(self.input_names[:1], inputs)
        self._require_inputs(inputs)
        arrays = {name: np.asarray(inputs[name]) for name in self.input_names}
        shapes = tuple(array.shape for array in arrays.values())
        context = self._take(shapes)
        try:
            for name, array in arrays.items():
                _write(name, array, context.inputs[name])
            outputs = context.run()
        except BaseException:
            self._put_back(shapes, context)
            raise

        if len(self._loans) >= _MOST_LENT:
            outputs = {name: array.copy() for name, array in outputs.items()}
            self._put_back(shapes, context)
            return outputs
        self._loans.add(loan := _Loan(context))
        weakref.finalize(loan, self._put_back, shapes, context)
        return context._native.outputs(loan)

    def _require_inputs(self, given: Mapping[str, object]) -> None:
        if set(given) != set(self.input_names):
            raise InvalidInput(f"the inputs are {self.input_names}, not {list(given)}. Give each by its name.")

    def _take(self, shapes: _InputShapes) -> Context:
        with self._lock:
            for entry in reversed(self._idle.copy()):
                if entry[0] == shapes:
                    self._idle.remove(entry)
                    return entry[1]
        return self._compile(shapes)

    def _compile(self, shapes: Sequence[Sequence[int] | None]) -> Context:
        with self._errors_without_folder():
            return Context(self._native.make_context(shapes))

    def _put_back(self, shapes: _InputShapes, context: Context) -> None:
        with self._lock:
            self._idle.append((shapes, context))
            del self._idle[:-_MOST_IDLE]


def _write(name: str, array: NDArray[Any], target: NDArray[Any]) -> None:
    # Pixels of uint8 for an input of floats have most likely missed their scaling.
    is_real = target.dtype.kind == "f"
    if not (array.dtype.kind == "f" if is_real else np.can_cast(array.dtype, target.dtype)):
        raise InvalidInput(f"the input '{name}' takes {target.dtype}, not {array.dtype}. Convert it with astype.")
    np.copyto(target, array)
