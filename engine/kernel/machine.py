"""Makes object code from LLVM's, and loads it into this process. That takes llvmlite alone."""

import ctypes
import functools
import hashlib
import os
import platform
import sys
import sysconfig
import threading
from collections.abc import Iterable

import llvmlite.binding as llvm

VARIANT = "CENTARI_PROCESSOR"  # set it to "plain" to use the code that suits any processor
_KEPT_BY_MALLOC = 4 << 20  # bytes
_WIDE_FEATURES = ("avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe")  # those of x86-64-v3
_MAC_TRIPLES = {"arm64": "arm64-apple-macosx11.0.0", "x86_64": "x86_64-apple-macosx10.15.0"}

lock = threading.RLock()


def processor() -> str:
    """The kind for which this Python was built. On Windows, `platform` goes by variables that may be missing."""
    return sysconfig.get_platform().removeprefix("win-") if sys.platform == "win32" else platform.machine().lower()


def variants() -> dict[str, str]:
    """The processors for which code is shipped, as LLVM names them."""
    is_x86 = processor() in ("x86_64", "amd64")
    return {"plain": "x86-64", "wide": "x86-64-v3"} if is_x86 else {"plain": "generic"}


@functools.cache
def own_variant() -> str:
    """All give the same bits."""
    if "wide" not in variants() or os.environ.get(VARIANT) == "plain":
        return "plain"
    features = llvm.get_host_cpu_features()
    return "wide" if all(features.get(name) for name in _WIDE_FEATURES) else "plain"


def key_of(*parts: object, variant: str = "") -> str:
    """A name for code that these parts decide. It is the same on any two machines of a kind."""
    machine = sys.platform, processor(), tuple.__basicsize__, variant or own_variant()
    return hashlib.sha256(repr((parts, machine)).encode()).hexdigest()[:40]


def _target_machine(variant: str) -> llvm.TargetMachine:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    triple = _MAC_TRIPLES[processor()] if sys.platform == "darwin" else llvm.get_process_triple()
    target = llvm.Target.from_triple(triple)
    relocation = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(variants()[variant], "", 3, relocation, "jitdefault", jit=True)


def object_code(texts: Iterable[str], entry: str, variant: str, *, thoroughly: bool) -> tuple[bytes, list[str]]:
    """The modules as one object, in which only `entry` can be seen, and the names that it needs from outside."""
    first, *others = texts
    # Left to the garbage collector, the context could be freed before its module, which crashes.
    with lock, llvm.create_context() as context, llvm.parse_assembly(first, context) as module:
        machine = _target_machine(variant)
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        for text in others:
            other = llvm.parse_assembly(text, context)
            other.triple, other.data_layout = module.triple, module.data_layout
            module.link_in(other)
        for defined in (*module.functions, *module.global_variables):
            if not defined.is_declaration and defined.name != entry and not defined.name.startswith("llvm."):
                defined.linkage = "internal"
        module.verify()
        tuning = llvm.create_pipeline_tuning_options(speed_level=2)
        tuning.loop_vectorization = tuning.loop_unrolling = thoroughly
        with llvm.create_pass_builder(machine, tuning) as builder, builder.getModulePassManager() as passes:
            passes.run(module, builder)
        needed = [one.name for one in (*module.functions, *module.global_variables) if one.is_declaration]
        return bytes(machine.emit_object(module)), needed


@functools.cache
def _engine() -> llvm.ExecutionEngine:
    """One for all code, which stays loaded."""
    # Once a block this large has been freed, glibc keeps smaller ones for reuse. Until then it gives a kernel's
    # scratch arrays back to the system after each call, and a search for a path takes three times as long.
    bytes(_KEPT_BY_MALLOC)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine(own_variant()))
    for name, place in (("array_new", 93), ("array_set_base", 282)):
        llvm.add_symbol(f"centari_{name}", numpy_function("_ARRAY_API", place))
    return engine


def numpy_function(table: str, place: int) -> int:
    """The address of a function of numpy's C interface, in which each has a fixed place."""
    from numpy._core import _multiarray_umath  # type: ignore[attr-defined]

    pointer_in = ctypes.PYFUNCTYPE(ctypes.c_size_t, ctypes.py_object, ctypes.c_char_p)
    start = pointer_in(("PyCapsule_GetPointer", ctypes.pythonapi))(getattr(_multiarray_umath, table), None)
    return ctypes.c_size_t.from_address(start + 8 * place).value


@functools.cache
def tell_of_python_function(name: str) -> None:
    """LLVM finds the C library by itself, but Python may be in a library that it does not search."""
    llvm.add_symbol(name, ctypes.cast(getattr(ctypes.pythonapi, name), ctypes.c_void_p).value)


def define(name: str, address: int) -> None:
    """Let code that is loaded from now on call a function by this name."""
    with lock:
        llvm.add_symbol(name, address)


def load(code: bytes, entry: str, python_symbols: Iterable[str] = ()) -> int:
    """The address of `entry`, whose name no other code has."""
    with lock:
        engine = _engine()
        if not (address := engine.get_function_address(entry)):
            for name in python_symbols:
                tell_of_python_function(name)
            engine.add_object_file(llvm.ObjectFileRef.from_data(code))
            engine.finalize_object()
            address = engine.get_function_address(entry)
        return int(address)
