"""For kernels that work on addresses."""

import ctypes
from collections.abc import Callable
from typing import Any

from engine.kernel.arrays import Array


class Intrinsic:
    """Within a kernel it is a few machine instructions. Its function serves when a kernel runs as Python."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def __call__(self, *arguments: object) -> Any:
        return self._function(*arguments)

    @property
    def _numba_type_(self) -> Any:
        from engine.kernel import compiler

        return compiler.type_of_intrinsic(self._function.__name__)


@Intrinsic
def copy_memory(target: int, source: int, size: int) -> None:
    ctypes.memmove(int(target), int(source), int(size))


@Intrinsic
def read_word(address: int) -> int:
    return ctypes.c_int64.from_address(int(address)).value


@Intrinsic
def read_int(address: int) -> int:
    return ctypes.c_int32.from_address(int(address)).value


@Intrinsic
def read_byte(address: int) -> int:
    return ctypes.c_uint8.from_address(int(address)).value


@Intrinsic
def read_float(address: int) -> float:
    return ctypes.c_double.from_address(int(address)).value


@Intrinsic
def write_word(address: int, value: int) -> None:
    ctypes.c_int64.from_address(int(address)).value = value


@Intrinsic
def write_int(address: int, value: int) -> None:
    ctypes.c_int32.from_address(int(address)).value = value


@Intrinsic
def write_byte(address: int, value: int) -> None:
    ctypes.c_uint8.from_address(int(address)).value = value


@Intrinsic
def write_float(address: int, value: float) -> None:
    ctypes.c_double.from_address(int(address)).value = value


@Intrinsic
def call_at(function: int, argument: int) -> int:
    """Call the C function at this address, which takes a word and gives one."""
    return int(ctypes.PYFUNCTYPE(ctypes.c_int64, ctypes.c_int64)(function)(argument))


@Intrinsic
def scratch_words() -> int:
    """The address of eight words that last until the kernel returns."""
    raise RuntimeError("only machine code has a stack")


@Intrinsic
def prefetch(column: Array, row: int) -> None:
    """Start to bring a row that will soon be read in from memory."""


@Intrinsic
def prefetch_at(address: int) -> None:
    """The same for an address, which need not be in use."""
