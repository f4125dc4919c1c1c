"""From LLVM's text to a function that Python can call, by way of the machine code on disk.

An entry is named by a digest of that text, which holds all that the machine code depends on.
"""

import ctypes
from collections.abc import Callable
from types import FunctionType

from engine.kernel import machine, store
from engine.kernel.declarations import package_folder
from engine.kernel.waiting import compiling

_RUN = ctypes.PYFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)
_loaded: dict[str, Callable[[int], int]] = {}


def _compile(text: str, entry: str, variant: str) -> bytes:
    with machine.lock:
        named = text.replace('@"run"', f'@"{entry}"')
        return machine.object_code(machine.optimised([named], entry, variant, thoroughly=True), variant)


def function_from(text: str, system: FunctionType) -> Callable[[int], int]:
    """The module's `run`, which takes the address of its slots."""
    if (key := machine.key_of(text)) not in _loaded:
        entry, package = f"system_{machine.key_of(text, variant='plain')}", package_folder(system.__module__ or "")
        if (code := store.load("systems", key, package)) is None:
            code = compiling(system.__name__, lambda: _compile(text, entry, machine.own_variant()))
            store.save("systems", key, code, package)
        _loaded[key] = _RUN(machine.load(code, entry))
    return _loaded[key]
