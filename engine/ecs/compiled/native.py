"""From LLVM's text to a function that Python can call, by way of a cache on disk.

An entry is named by a digest of that text, which holds all that the machine code depends on.
"""

import ctypes
import functools
import hashlib
from collections.abc import Callable
from typing import Any

import llvmlite
import llvmlite.binding as llvm
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from engine.code_cache import load, save

_loaded: dict[str, tuple[Any, Callable[[int], int]]] = {}


@functools.cache
def _processor() -> tuple[str, str, str]:
    """The one that numba compiles for. Setting numba up also tells LLVM of the C library's functions."""
    cpu_target.target_context.refresh()
    return cpu_target.target_context.codegen().magic_tuple()


def _machine() -> Any:
    triple, name, features = _processor()
    target = llvm.Target.from_triple(triple)
    relocation = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(name, features, 2, relocation, "jitdefault", jit=True)


def _compile(text: str) -> bytes:
    machine, module = _machine(), llvm.parse_assembly(text)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=2))
    builder.getModulePassManager().run(module, builder)
    return machine.emit_object(module)


def function_from(text: str) -> Callable[[int], int]:
    """The module's `run`, which takes the address of its slots."""
    key = hashlib.sha256(repr((text, _processor(), llvmlite.__version__)).encode()).hexdigest()[:40]
    if key not in _loaded:
        with global_compiler_lock:
            if (code := load("systems", key)) is None:
                save("systems", key, code := _compile(text))
            engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())
            engine.add_object_file(llvm.ObjectFileRef.from_data(code))
            engine.finalize_object()
            signature = ctypes.PYFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)
            _loaded[key] = engine, signature(engine.get_function_address("run"))
    return _loaded[key][1]
