"""How kernels are compiled, and the values that they share."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from numba.extending import register_jitable
from numpy.typing import NDArray

from trust_planner.belief import belief, learning
from trust_planner.planning.kernels.numba_options import WITHOUT_RUNTIME, load_quickly
from trust_planner.scenario.grounding import numbers

Ints = NDArray[np.signedinteger[Any]]
Flags = NDArray[np.bool_]
Records = NDArray[np.void]
"""Their fields are listed where `records` makes their dtype."""
Record = Any
"""One of those inside a kernel, where its fields are attributes."""

as_int64: Callable[[Any], int] = np.int64  # type: ignore[assignment]
"""Widens a number in a kernel, where each other width would be compiled for anew."""

INFINITE = 2**61
"""Costs are whole numbers, scaled from the problem's. Two of these still add without overflow."""

# Why a kernel came back. After FULL its caller makes room; after either, it calls again.
DONE = 0
FULL = 1
PAUSED = 2
SPLIT = 3  # the models of a class disagree
WORK_BETWEEN_PAUSES = 200_000

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Array = TypeVar("_Array", bound=NDArray[Any])

# numba notices a change to a kernel's own file, but not to that of a kernel that it calls.
_SOURCES = [
    *sorted(Path(__file__).parent.glob("*.py")),
    Path(belief.__file__),
    Path(learning.__file__),
    Path(numbers.__file__),
]
_VERSION = hashlib.sha256(b"".join(path.read_bytes() for path in _SOURCES)).hexdigest()[:8]

# Kernels call the same rules of learning and of arithmetic as the rest of the library.
for _rule in (
    belief.move_weight,
    learning.after_fading,
    learning.after_feedback,
    learning.after_proof,
    learning.after_watching,
    learning.answer_chances,
    learning.is_misled,
    numbers.rounded,
    numbers.updated,
):
    register_jitable(_rule)

_CACHED: list[Any] = []


def _compiler(**options: Any) -> Callable[[_Function], _Function]:
    def compile_lazily(function: _Function) -> _Function:
        function.__qualname__ += f"_{_VERSION}"
        compiled = njit(nogil=True, error_model="numpy", **options)(function)
        if options.get("cache"):
            load_quickly(compiled)
            _CACHED.append(compiled)
        return cast(_Function, compiled)

    return compile_lazily


kernel = _compiler(cache=True, **WITHOUT_RUNTIME)
allocating_kernel = _compiler(cache=True)
# For what only kernels call.
_INNER = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
helper = _compiler(forceinline=True, **_INNER, **WITHOUT_RUNTIME)
allocating_helper = _compiler(**_INNER)


def finished_mark() -> Path:
    """A file beside the compiled kernels, which is there once all of them are."""
    mark = Path(_CACHED[0].stats.cache_path) / f"compiled-{_VERSION}"
    if any(compiled.stats.cache_misses for compiled in _CACHED):
        mark.unlink(missing_ok=True)
    return mark


def records(**fields: type) -> np.dtype[Any]:
    return np.dtype(list(fields.items()), align=True)


def enlarged(array: _Array, length: int) -> _Array:
    """The array with room for `length` rows. The new rows hold nothing yet."""
    if len(array) >= length:
        return array
    larger = np.empty((length, *array.shape[1:]), array.dtype)
    # As bytes, because numpy copies records field by field.
    larger.reshape(-1).view(np.uint8)[: array.nbytes] = array.reshape(-1).view(np.uint8)
    return cast(_Array, larger)


def ranges(firsts: Ints, lengths: Ints) -> Ints:
    """The ranges of these lengths from these numbers on, one after another."""
    numbers: Ints = np.repeat(firsts - (np.cumsum(lengths) - lengths), lengths)
    return numbers + np.arange(len(numbers))
