"""Compiles a kernel with numba, into object code that does not need it.

Only this file, `entries.py` and `lane_types.py` import numba. They go below its public interface, so pyproject.toml
gives it an upper bound.
"""

import functools
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from engine.kernel import entries, lane_types, machine
from engine.kernel.objects import Form, ObjectCode, object_named
from engine.kernel.signatures import ArrayType, TupleType, Type, Unsupported

_OF_NUMBA = re.compile(r"_?numba|\.numba|NRT_|nrt_|llvm\.powi")  # what only numba supplies, when runtime.ll does not
_UNWRAPPING = re.compile(r'^(define [^\n]*@"?__excinfo_unwrap_args[^\n]*\{\n).*?^\}', re.MULTILINE | re.DOTALL)
_intrinsics: list[object] = []  # numba holds them only weakly


def dispatcher_of(function: FunctionType, options: Mapping[str, object], *, for_python: bool = False) -> Any:
    """Unless it is `for_python`, only other kernels and our own entries can call what it compiles."""
    wrappers = {"no_cfunc_wrapper": True, "no_cpython_wrapper": not for_python}
    return numba.njit(error_model="numpy", **wrappers, **options)(function)


def _numba_type(declared: Type) -> Any:
    if isinstance(declared, ArrayType):
        layout = "C" if declared.contiguous else "A"
        return types.Array(_numba_type(declared.dtype), declared.dimensions, layout, readonly=declared.const)
    if isinstance(declared, TupleType):
        cls = object_named(declared.cls) if declared.cls else None
        return types.BaseTuple.from_types(list(map(_numba_type, declared.items)), cls)
    return types.none if declared == "None" else numba.from_dtype(np.dtype(declared))


def compile_form(dispatcher: Any, form: Form, variant: str) -> ObjectCode:
    """It raises `Unsupported` if the kernel needs more of numba's runtime than runtime.ll has."""
    parameters = tuple(map(_numba_type, form.declared.items))
    with global_compiler_lock, machine.lock:
        dispatcher.compile(parameters)
        compiled = dispatcher.overloads[parameters]
        if compiled.library.has_dynamic_globals:
            raise Unsupported
        entry = _entry(compiled, form, releases_the_gil=dispatcher.targetoptions["nogil"])
        # The values in a `raise` that are known only as it runs are not passed on, since that takes numba.
        body = _UNWRAPPING.sub(r"\1  unreachable\n}", dispatcher.inspect_llvm(parameters))
        has_the_gil = form.caller == "python" and not dispatcher.targetoptions["nogil"]
        runtime = Path(__file__).with_name("runtime.ll").read_text("utf-8")
        runtime = runtime.replace("HAS_THE_GIL", "true" if has_the_gil else "false")
        code, needed = machine.object_code([str(entry.module), body, runtime], form.entry, variant, thoroughly=False)
        if any(map(_OF_NUMBA.match, needed)):
            raise Unsupported
        python_symbols = [name for name in needed if name.startswith(("Py", "_Py"))]
        return ObjectCode(code, python_symbols, entry.objects)


def _entry(compiled: Any, form: Form, *, releases_the_gil: bool) -> entries.Entry:
    if form.caller == "python":
        return entries.ForPython(compiled, form.entry, form.declared, releases_the_gil=releases_the_gil)
    if form.caller == "c":
        return entries.for_c(compiled, form.entry)
    return entries.for_ufunc(compiled, form.entry, layout=form.caller)


@functools.cache
def type_of_intrinsic(name: str) -> Any:
    """The machine's own form of a function in `memory.py` or `lanes.py`."""
    typers: dict[str, Callable[..., Any]] = {
        "copy_memory": _copy_memory,
        "read_word": _reader(ir.IntType(64), numba.int64),
        "read_int": _reader(ir.IntType(32), numba.int32),
        "read_byte": _reader(ir.IntType(8), numba.uint8),
        "read_float": _reader(ir.DoubleType(), numba.float64),
        "write_word": _writer(numba.int64),
        "write_int": _writer(numba.int32),
        "write_byte": _writer(numba.uint8),
        "write_float": _writer(numba.float64),
        "call_at": _call_at,
        "scratch_words": _scratch_words,
        "prefetch": _prefetch,
        "prefetch_at": _prefetch_at,
        **lane_types.TYPERS,
    }
    _intrinsics.append(made := intrinsic(typers[name]))
    cpu_target.typing_context.refresh()
    return cpu_target.typing_context.resolve_value_type(made)


def _copy_memory(_: Any, target: Any, source: Any, size: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointers = [builder.inttoptr(address, cgutils.voidptr_t) for address in arguments[:2]]
        cgutils.raw_memcpy(builder, *pointers, arguments[2], 1)

    return numba.void(numba.int64, numba.int64, numba.int64), write


def _reader(cell: ir.Type, kind: Any) -> Callable[..., Any]:
    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(builder.inttoptr(arguments[0], cell.as_pointer()))

    return lambda _, address: (kind(numba.int64), write)


def _writer(kind: Any) -> Callable[..., Any]:
    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[1], builder.inttoptr(arguments[0], arguments[1].type.as_pointer()))

    return lambda _, address, value: (numba.void(numba.int64, kind), write)


def _call_at(_: Any, function: Any, argument: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.IntType(64), [ir.IntType(64)])
        return builder.call(builder.inttoptr(arguments[0], kind.as_pointer()), arguments[1:])

    return numba.int64(numba.int64, numba.int64), write


def _scratch_words(_: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ptrtoint(cgutils.alloca_once(builder, ir.IntType(64), size=8), ir.IntType(64))

    return numba.int64(), write


@functools.cache
def type_of_c_function(name: str, letters: str) -> Any:
    """For `cpython.py`. The first letter is for its result."""
    kinds = {"w": numba.int64, "i": numba.int32, "d": numba.float64, "v": numba.void}
    result, *parameters = (kinds[letter] for letter in letters)
    machine.tell_of_python_function(name)
    function = types.ExternalFunction(name, result(*parameters))
    cpu_target.typing_context.refresh()
    return function


def _prefetch(_: Any, column: Any, row: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        offset = builder.mul(arguments[1], builder.extract_value(array.strides, 0))
        _write_prefetch(builder, builder.gep(builder.bitcast(array.data, cgutils.voidptr_t), [offset]))

    return numba.void(column, numba.int64), write


def _prefetch_at(_: Any, address: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        _write_prefetch(builder, builder.inttoptr(arguments[0], cgutils.voidptr_t))

    return numba.void(numba.int64), write


def _write_prefetch(builder: Any, pointer: Any) -> None:
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [pointer, *map(cgutils.int32_t, (0, 3, 1))])  # to read, kept near, as data
