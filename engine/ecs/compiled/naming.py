"""Names, as plain data, for the objects that a plan rests on.

The name of a function or a class has a digest of its definition, and so names nothing once that has changed.
"""

import dataclasses
import enum
import functools
import hashlib
import importlib
import operator
import re
import sys
from collections.abc import Mapping
from types import BuiltinFunctionType, CodeType, FunctionType, MappingProxyType, ModuleType, UnionType
from typing import Any

import numpy as np

from engine.ecs import fields
from engine.ecs.compiled import portable
from engine.ecs.stored import per_class, stored_name

_SIMPLE = (type(None), bool, int, float, str)
_GATHERED: dict[str, Any] = {"tuple": tuple, "frozenset": frozenset, "slice": lambda parts: slice(*parts)}
_GATHERED["union"] = functools.partial(functools.reduce, operator.or_)
_ODD = {
    "...": ..., "NotImplemented": NotImplemented, "NoneType": type(None), "mappingproxy": MappingProxyType,
    "names": fields.NAMES,
}  # fmt: skip
_LIBRARIES = ("builtins", "collections", "numpy", "math", "types")  # whose classes and functions are taken to stay
_ADDRESS = re.compile(r" at 0x\w+")
_functions: dict[CodeType, FunctionType] = {}  # those that have been named


class Nameless(Exception):
    """The object has no name, or the name no object."""


def is_literal(value: Any) -> bool:
    """Whether it is no more than its value."""
    if type(value) in (tuple, slice):
        return all(map(is_literal, value if type(value) is tuple else (value.start, value.stop, value.step)))
    return type(value) in _SIMPLE or value is ...


def named(value: Any, places: Mapping[int, tuple[str, str]]) -> Any:
    """`places` has, by id(), the module and the name of some that have no name of their own."""
    cls = type(value)
    if cls in _SIMPLE:
        return value
    if cls is bytes:
        return ["bytes", value.hex()]
    if cls in (tuple, frozenset, slice):
        parts = (value.start, value.stop, value.step) if cls is slice else value
        return [cls.__name__, [named(part, places) for part in parts]]
    if cls is UnionType:
        return ["union", [named(part, places) for part in value.__args__]]
    if odd := [name for name, thing in _ODD.items() if thing is value]:
        return ["odd", odd[0]]
    if isinstance(value, enum.Enum):
        return ["member", named(cls, places), named(value.value, places)] if is_literal(value.value) else _nameless()
    if cls is CodeType and value in _functions:
        return ["code", named(_functions[value], places)]
    if original := portable.original_of(value):
        return ["stand-in", named(original, places)]
    if id(value) in places and not callable(value):
        return ["at", *places[id(value)], ""]
    return _defined(value)


def _nameless() -> Any:
    raise Nameless


def _defined(value: Any) -> Any:
    if isinstance(value, ModuleType) or (type(value) is dict and "__name__" in value):
        module = value.__name__ if isinstance(value, ModuleType) else str(value["__name__"])
        places = [(module, "" if isinstance(value, ModuleType) else "__dict__")]
    else:
        name = getattr(value, "__qualname__", None) or getattr(value, "__name__", "?")
        module = "numpy" if isinstance(value, np.ufunc) else getattr(value, "__module__", None) or "builtins"
        places = [(module, name), (module, f"{name}.function"), (module, f"{name}.fget"), (module, f"{name}.fset")]
        places += [(module, f"{name}.py_func"), (module, f"{name}.__func__"), ("random", name.rpartition(".")[2])]
    for module, path in places:
        try:
            if (found := found_at(module, path)) is value or (type(found) is BuiltinFunctionType and found == value):
                if isinstance(value, FunctionType):
                    _functions[value.__code__] = value
                return ["at", module, path, _digest(value)]
        except Nameless:
            continue
    raise Nameless


def object_named(name: Any) -> Any:
    """It finds only what is already imported, or is the engine's."""
    if not isinstance(name, list):
        return sys.intern(name) if isinstance(name, str) else name
    match name:
        case ["odd", word]:
            return _ODD[word]
        case ["bytes", digits]:
            return bytes.fromhex(digits)
        case ["member", cls, value]:
            return object_named(cls)(object_named(value))
        case ["code", function]:
            return object_named(function).__code__
        case ["stand-in", original]:
            return portable.stand_in(object_named(original))
        case ["at", module, path, digest]:
            found = found_at(module, path)
            return found if _digest(found) == digest else _nameless()
    return _GATHERED[name[0]](map(object_named, name[1]))


def found_at(module: str, path: str) -> Any:
    try:
        start = importlib.import_module(module) if module.startswith("engine.") else sys.modules[module]
        return functools.reduce(getattr, filter(None, path.split(".")), start)
    except (ImportError, KeyError, AttributeError):
        raise Nameless from None


def summary(value: Any) -> str:
    """Of a constant in one of the engine's modules, as far as machine code can hold it."""
    if isinstance(value, tuple):
        return f"({', '.join(map(summary, value))})"
    if is_literal(value) or isinstance(value, np.ndarray | np.generic):
        return repr(value.tolist() if isinstance(value, np.ndarray) else value)
    return getattr(value, "__qualname__", None) or getattr(value, "__name__", type(value).__name__)


def _digest(value: Any) -> str:
    value = getattr(value, "py_func", value) if callable(value) else value
    is_a_library = (getattr(value, "__module__", None) or "").partition(".")[0] in _LIBRARIES
    if is_a_library or not isinstance(value, FunctionType | type):
        return ""
    parts = _parts_of_class(value) if isinstance(value, type) else _parts_of_function(value)
    return hashlib.sha256(_ADDRESS.sub("", repr(parts)).encode()).hexdigest()[:16]


def _parts_of_function(function: FunctionType) -> Any:
    defaults = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    returned = str(function.__annotations__.get("return")) if hasattr(function, "_mark") else ""
    return _digest_of_code(function.__code__), list(map(summary, defaults)), vars(function).get("_mark"), returned


@functools.lru_cache(maxsize=2048)
def _digest_of_code(code: CodeType) -> str:
    """Many plans rest on the same function."""
    return hashlib.sha256(_ADDRESS.sub("", repr(_parts_of_code(code))).encode()).hexdigest()


def _parts_of_code(code: CodeType) -> Any:
    def part(constant: Any) -> Any:
        if isinstance(constant, CodeType):
            return _parts_of_code(constant)
        return sorted(map(repr, constant)) if isinstance(constant, frozenset) else constant

    names = code.co_names, code.co_varnames, code.co_freevars, code.co_argcount, code.co_kwonlyargcount
    return code.co_code, names, list(map(part, code.co_consts)), code.co_firstlineno, code.co_linetable


def _parts_of_class(cls: type) -> Any:
    own = [base for base in cls.__mro__ if base.__module__.partition(".")[0] not in (*_LIBRARIES, "enum", "typing")]
    names = [(name, type(member).__name__) for base in own for name, member in vars(base).items()]
    parts: list[Any] = [[base.__name__ for base in cls.__mro__], [one for one in names if one[0] != "__slotnames__"]]
    parts += _parts_of_fields(cls)
    if issubclass(cls, enum.Enum):
        parts.append([(name, summary(member.value)) for name, member in cls.__members__.items()])
    return parts, getattr(cls, "_fields", None), summary(tuple(getattr(cls, "_field_defaults", {}).items()))


@per_class
def _parts_of_fields(cls: type) -> list[Any]:
    """With its stored name, by which a plan finds a resource."""
    if not dataclasses.is_dataclass(cls):
        return []
    kinds = fields.kinds(cls)
    parts: list[Any] = [stored_name(cls)]
    for field in dataclasses.fields(cls):
        kind, default = kinds[field.name], (summary(field.default), summary(field.default_factory))
        form = type(kind).__name__, np.dtype(kind.dtype).name, kind.shape, bool(getattr(kind, "check", None))
        parts.append((field.name, form, default, field.init, field.kw_only))
    return [hashlib.sha256(_ADDRESS.sub("", repr(parts)).encode()).hexdigest()]
