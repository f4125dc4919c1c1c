"""From LLVM's text to a function in memory, by way of the machine code on disk.

Code is named by a digest of that text, which holds all that it depends on.
"""

import functools
from types import FunctionType

from engine.ecs.runtime import helpers, journal, stores
from engine.kernel import machine, store
from engine.kernel.declarations import package_folder
from engine.kernel.objects import ObjectCode
from engine.kernel.waiting import compiling
from engine.math3d import ufuncs

# What the code may call.
HELPERS = journal.EXPORTS | helpers.EXPORTS | stores.EXPORTS | ufuncs.ELEMENTARY
_PREFIX = "centari_helper_"
_addresses: dict[str, int] = {}


def symbol_of(helper: str) -> str:
    return _PREFIX + helper


def _compile(text: str, key: str) -> ObjectCode:
    named = text.replace('@"run"', f'@"system_{key}"')
    code, needed = machine.object_code([named], f"system_{key}", machine.own_variant(), thoroughly=True)
    return ObjectCode(code, [], [name.removeprefix(_PREFIX) for name in needed if name.startswith(_PREFIX)])


def compiled(text: str, system: FunctionType) -> str:
    """The name of the code of the module's `run`, which takes the address of its slots."""
    if not address_of(key := machine.key_of(text), system):
        made = compiling(system.__name__, functools.partial(_compile, text, key))
        store.save("systems", key, made.packed(), package_folder(system.__module__ or ""))
        _load(key, made)
    return key


def address_of(key: str, system: FunctionType) -> int | None:
    """None if it is no longer on disk."""
    if key not in _addresses and (stored := store.load("systems", key, package_folder(system.__module__ or ""))):
        _load(key, ObjectCode.unpacked(stored))
    return _addresses.get(key)


def _load(key: str, code: ObjectCode) -> None:
    for helper in code.objects:
        machine.define(symbol_of(helper), HELPERS[helper].address)
    _addresses[key] = machine.load(code.code, f"system_{key}")
