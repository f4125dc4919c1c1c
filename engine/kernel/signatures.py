"""The types of a kernel's arguments, as in `(const int64[::1], float64[:, ::1], (float64, float64))`.

`::1` marks an array whose items lie in order with no gaps, and `const` one that is only read.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np


class Unsupported(Exception):
    """It takes numba itself to run this."""


class ArrayType(NamedTuple):
    dtype: str
    dimensions: int
    contiguous: bool
    const: bool

    def __str__(self) -> str:
        axes = [":"] * (self.dimensions - 1) + ["::1" if self.contiguous else ":"]
        return f"{'const ' if self.const else ''}{self.dtype}[{', '.join(axes)}]"


class TupleType(NamedTuple):
    cls: str  # for a named tuple, as "module:Class"
    items: tuple["Type", ...]

    def __str__(self) -> str:
        return f"{self.cls}({', '.join(map(str, self.items))})"


Type = str | ArrayType | TupleType  # the text is "None", or the name of a number's dtype
_PLAIN = {bool: "bool", int: "int64", float: "float64", type(None): "None"}
_DTYPES = {
    (dtype.kind, dtype.itemsize): dtype.name
    for dtype in map(np.dtype, ("?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8"))
}
_TOKEN = re.compile(r"(const )?(\w+)\[([:1, ]+)\]|([\w.:]*)\(|\)|\w+")


def name_of_class(cls: type) -> str:
    if "<locals>" in cls.__qualname__:
        raise Unsupported
    return f"{cls.__module__}:{cls.__qualname__}"


def type_of(value: object) -> Type:
    if type(value) in _PLAIN:
        if isinstance(value, int) and not -(1 << 63) <= value < 1 << 63:
            raise Unsupported
        return _PLAIN[type(value)]
    if isinstance(value, tuple):
        return TupleType("" if type(value) is tuple else name_of_class(type(value)), tuple(map(type_of, value)))
    if not isinstance(value, np.ndarray | np.generic):
        raise Unsupported
    dtype = _DTYPES.get((value.dtype.kind, value.dtype.itemsize))
    if dtype is None or not value.dtype.isnative:
        raise Unsupported
    if isinstance(value, np.generic):
        return dtype
    if value.ndim == 0 or isinstance(getattr(value, "mask", None), np.ndarray):
        raise Unsupported
    return ArrayType(dtype, value.ndim, value.flags.c_contiguous, not value.flags.writeable)


def accepts(declared: Type, given: Type) -> bool:
    """Whether code for the one can take the other as it is."""
    if isinstance(declared, ArrayType) and isinstance(given, ArrayType):
        alike = (declared.dtype, declared.dimensions) == (given.dtype, given.dimensions)
        return alike and (given.contiguous or not declared.contiguous) and (declared.const or not given.const)
    if isinstance(declared, TupleType) and isinstance(given, TupleType):
        alike = (declared.cls, len(declared.items)) == (given.cls, len(given.items))
        return alike and all(map(accepts, declared.items, given.items))
    return declared == given


def joined(first: Type, second: Type) -> Type | None:
    """One that accepts both, if they differ only in what is const: a kernel that takes both writes to neither."""
    if isinstance(first, ArrayType) and isinstance(second, ArrayType):
        return first._replace(const=first.const or second.const) if first[:3] == second[:3] else None
    if isinstance(first, TupleType) and isinstance(second, TupleType):
        items = [item for item in map(joined, first.items, second.items) if item is not None]
        alike = first.cls == second.cls and len(items) == len(first.items) == len(second.items)
        return TupleType(first.cls, tuple(items)) if alike else None
    return first if first == second else None


def parsed(text: str) -> TupleType:
    """The reverse of `str`."""
    return next(iter(_read(_TOKEN.finditer(text))))  # type: ignore[return-value]


def _read(tokens: Iterator[re.Match[str]]) -> tuple[Type, ...]:
    """Up to the bracket that closes them."""
    found: list[Type] = []
    for token in tokens:
        const, dtype, axes, cls = token.groups()
        if token[0] == ")":
            break
        if dtype:
            found.append(ArrayType(dtype, axes.count(",") + 1, axes.endswith("1"), bool(const)))
        else:
            found.append(token[0] if cls is None else TupleType(cls, _read(tokens)))
    return tuple(found)
