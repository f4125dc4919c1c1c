"""For kernels that work on addresses."""

import ctypes
from collections.abc import Callable
from typing import Any

from engine.kernel.arrays import Array


class _Intrinsic:
    """Within a kernel it is a machine instruction or two. Its function serves when a kernel runs as Python."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def __call__(self, *arguments: object) -> Any:
        return self._function(*arguments)

    @property
    def _numba_type_(self) -> Any:
        from engine.kernel import compiler

        return compiler.type_of_intrinsic(self._function.__name__)


@_Intrinsic
def copy_memory(target: int, source: int, size: int) -> None:
    ctypes.memmove(int(target), int(source), int(size))


@_Intrinsic
def read_word(address: int) -> int:
    return ctypes.c_int64.from_address(int(address)).value


@_Intrinsic
def prefetch(column: Array, row: int) -> None:
    """Start to bring a row that will soon be read in from memory."""
