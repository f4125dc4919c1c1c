"""Compiled loops. They are cached on disk and never use fastmath, so results repeat exactly."""

import functools
import os
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
import numpy.typing as npt
from filelock import FileLock
from numba.core import event

__all__ = ["Array", "column", "kernel"]

Array = npt.NDArray[Any]
F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile `function` on its first call. Division by zero gives inf, as in numpy."""
    return numba.njit(cache=_can_cache(), error_model="numpy")(function)


def ufunc(function: Callable[..., None], layout: str) -> Any:
    """Compile `function` now as a generalised ufunc on floats. Its last argument is the output."""
    types = ["f8" if axes == "()" else "f8[:]" for axes in layout.partition("->")[0].split(",")]
    user = zlib.crc32(os.fsencode(os.path.expanduser("~")))  # noqa: PTH111 - Path.home can raise
    # Two processes that cache one at the same moment leave files that crash all later runs: numba issue 10128.
    with FileLock(Path(tempfile.gettempdir(), f"centari-{user}.lock")):
        return numba.guvectorize([f"void({', '.join(types)}, f8[:])"], layout, cache=_can_cache())(function).ufunc


def column(value: npt.ArrayLike, shape: tuple[int, ...], dtype: type = np.float64) -> Array:
    """`value` spread over `shape`, always as the same type of array, so that a kernel compiles once."""
    if isinstance(value, np.ndarray) and value.shape == shape and value.dtype == dtype and value.flags.carray:
        return value
    out: Array = np.empty(shape, dtype)
    out[...] = value
    return out


@functools.cache
def _can_cache() -> bool:
    """Not where both the installation and the user's cache folder are read-only."""
    try:
        numba.njit(cache=True)(kernel)
    except RuntimeError:
        return False
    return True


@contextmanager
def on_compile(notify: Callable[[str], None]) -> Iterator[None]:
    """Call `notify` with the name of each engine kernel that has to be compiled inside the block."""

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, started: Any) -> None:
            function = started.data["dispatcher"].py_func
            if function.__module__.startswith("engine."):
                notify(function.__name__)

        def on_end(self, ended: Any) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
