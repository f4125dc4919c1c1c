"""From LLVM's text to a function that Python can call, by way of a cache on disk.

An entry is named by a digest of that text, which holds all that the machine code depends on.
"""

import contextlib
import ctypes
import functools
import hashlib
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding as llvm
import platformdirs
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

_MOST_FILES = 2000  # past this, the older half of the cache is deleted
_loaded: dict[str, tuple[Any, Callable[[int], int]]] = {}


def cache_folder() -> Path:
    return Path(os.environ.get("CENTARI_CACHE") or platformdirs.user_cache_path("centari", appauthor=False)) / "systems"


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


def _read(path: Path) -> bytes | None:
    with contextlib.suppress(OSError):
        data = path.read_bytes()
        if hashlib.sha256(data[32:]).digest() == data[:32]:  # damaged machine code would crash the program
            return data[32:]
    return None


def _write(path: Path, code: bytes) -> None:
    with contextlib.suppress(OSError):  # without a cache, it is compiled again at the next start
        path.parent.mkdir(parents=True, exist_ok=True)
        if len(files := list(path.parent.iterdir())) > _MOST_FILES:
            for old in sorted(files, key=lambda file: file.stat().st_mtime)[: _MOST_FILES // 2]:
                old.unlink()
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
            file.write(hashlib.sha256(code).digest() + code)
        Path(file.name).replace(path)


def function_from(text: str) -> Callable[[int], int]:
    """The module's `run`, which takes the address of its slots."""
    key = hashlib.sha256(repr((text, _processor(), llvmlite.__version__)).encode()).hexdigest()[:40]
    if key not in _loaded:
        with global_compiler_lock:
            if (code := _read(path := cache_folder() / key)) is None:
                _write(path, code := _compile(text))
            engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())
            engine.add_object_file(llvm.ObjectFileRef.from_data(code))
            engine.finalize_object()
            signature = ctypes.PYFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)
            _loaded[key] = engine, signature(engine.get_function_address("run"))
    return _loaded[key][1]
