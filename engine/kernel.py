"""Compiled loops. They are cached on disk and never use fastmath, so results repeat exactly."""

import enum
import functools
import hashlib
import os
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeVar, overload

import numba
import numpy as np
import numpy.typing as npt
from filelock import FileLock
from llvmlite import ir
from numba.core import caching, cgutils, event
from numba.extending import intrinsic

from engine.code_cache import BUILT, take_over_numbas_cache
from engine.threads import in_parallel

__all__ = ["Array", "column", "frozen", "in_parallel", "kernel"]

Array = npt.NDArray[Any]  # a numpy array of any shape and type
F = TypeVar("F", bound=Callable[..., Any])

if BUILT:
    take_over_numbas_cache()


@overload
def kernel(function: F) -> F: ...
@overload
def kernel(*, lean: bool = False, inline: bool = False, threads: bool = False) -> Callable[[F], F]: ...
def kernel(function: Any = None, *, lean: bool = False, inline: bool = False, threads: bool = False) -> Any:
    """Compile `function` on its first call. Division by zero gives inf, as in numpy.

    A `lean` one makes no array and returns none, and so compiles and runs sooner. An `inline` one is copied into its
    callers, which pays when it takes many arrays. With `threads`, several can run at once, for `in_parallel`.
    """
    if function is None:
        return functools.partial(kernel, lean=lean, inline=inline, threads=threads)
    options = {"_nrt": not lean, "nogil": threads, "inline": "always" if inline else "never"}
    dispatcher = numba.njit(error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    if hasattr(dispatcher, "_cache"):  # with NUMBA_DISABLE_JIT it is the plain function
        with suppress(RuntimeError):  # there is nowhere to cache it
            dispatcher._cache = _Cache(function)
    return dispatcher


def ufunc(function: Callable[..., None], layout: str) -> Any:
    """Compile `function` now as a generalised ufunc on floats. Its last argument is the output."""
    types = ["f8" if axes == "()" else "f8[:]" for axes in layout.partition("->")[0].split(",")]
    with _one_process_at_a_time():
        declare = numba.guvectorize([f"void({', '.join(types)}, f8[:])"], layout, cache=_can_cache())
        return declare(_named_by_contents(function)).ufunc


def c_function(function: Callable[..., Any], signature: str) -> Any:
    """Compile `function` now, for machine code to call at its `address`."""
    return numba.cfunc(signature, cache=_can_cache(), error_model="numpy")(_named_by_contents(function))


@functools.cache  # so that a process can take it again while it holds it
def _one_process_at_a_time() -> FileLock:
    """Two that cache a ufunc at the same moment leave files that crash all later runs: numba issue 10128."""
    user = zlib.crc32(os.fsencode(os.path.expanduser("~")))  # noqa: PTH111 - Path.home can raise
    return FileLock(Path(tempfile.gettempdir(), f"centari-{user}.lock"))


def _copy_memory(_: Any, target: Any, source: Any, size: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointers = [builder.inttoptr(address, cgutils.voidptr_t) for address in arguments[:2]]
        cgutils.raw_memcpy(builder, *pointers, arguments[2], 1)

    return numba.void(numba.int64, numba.int64, numba.int64), write


copy_memory = intrinsic(_copy_memory)  # within a kernel: `size` bytes, from one address to another


def _read_word(_: Any, address: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(builder.inttoptr(arguments[0], ir.IntType(64).as_pointer()))

    return numba.int64(numba.int64), write


read_word = intrinsic(_read_word)  # within a kernel: the 64 bits at an address


def _prefetch(_: Any, column: Any, row: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        offset = builder.mul(arguments[1], builder.extract_value(array.strides, 0))
        address = builder.gep(builder.bitcast(array.data, cgutils.voidptr_t), [offset])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])  # to read, kept near, as data

    return numba.void(column, numba.int64), write


prefetch = intrinsic(_prefetch)  # within a kernel: start to bring a row that will soon be read in from memory


def column(value: npt.ArrayLike, shape: tuple[int, ...], dtype: type = np.float64) -> Array:
    """`value` spread over `shape`, always as the same type of array, so that a kernel compiles once."""
    if isinstance(value, np.ndarray) and value.shape == shape and value.dtype == dtype and value.flags.carray:
        return value
    out: Array = np.empty(shape, dtype)
    out[...] = value
    return out


def frozen(rows: Array) -> Array:
    """A view that is read-only, as a world's own rows are, so that a kernel which takes either compiles once."""
    if rows.flags.writeable:
        (rows := rows.view()).flags.writeable = False
    return rows


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    """numba's own notices a change to a kernel's file, but not to the kernels and constants that it imports."""

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        return *super()._index_key(signature, codegen), _digest(self._py_func)

    def save_overload(self, signature: Any, data: Any) -> None:
        with _one_process_at_a_time():  # or two could give one file's name to different code
            super().save_overload(signature, data)


def _named_by_contents(function: Any) -> FunctionType:
    """A copy whose name, and so its file in the cache, changes with all that it depends on."""
    twin = FunctionType(function.__code__, function.__globals__, function.__name__)
    twin.__qualname__ = f"{function.__qualname__}_{_digest(function)[:12]}"
    return twin


def _digest(function: Any) -> str:
    digest, pending = hashlib.sha256(), [function]
    for found in pending:  # the list grows as it is walked
        for value in _inputs_of(found.__code__, found.__globals__):
            value = getattr(value, "py_func", value)
            if not isinstance(value, FunctionType):
                digest.update(_contents(value))
            elif value not in pending and value.__module__.partition(".")[0] not in ("numpy", "numba"):
                pending.append(value)
        digest.update(_contents(found.__defaults__))
    return digest.hexdigest()


def _inputs_of(code: CodeType, scope: dict[str, Any]) -> Iterator[object]:
    """The code itself, and whatever it may reach by a global name or through a module."""
    yield code.co_code, code.co_names
    for constant in code.co_consts:
        yield from _inputs_of(constant, scope) if isinstance(constant, CodeType) else [constant]
    scopes = [scope]
    for names in scopes:  # the list grows as it is walked
        for value in (names[name] for name in code.co_names if name in names):
            if not isinstance(value, ModuleType):
                yield value
            elif value is not np and not any(vars(value) is known for known in scopes):
                scopes.append(vars(value))


def _contents(value: object) -> bytes:
    if isinstance(value, tuple):
        return b"(" + b",".join(map(_contents, value)) + b")"
    if isinstance(value, np.ndarray | np.generic):
        return repr((value.dtype, value.shape)).encode() + value.tobytes()
    value = value.value if isinstance(value, enum.Enum) else value
    return repr(value).encode() if isinstance(value, int | float | complex | str | bytes) else b""


@functools.cache
def _can_cache() -> bool:
    """Not where both the installation and the user's cache folder are read-only."""
    try:
        numba.njit(cache=True)(column)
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
