"""A digest of all that a kernel's machine code depends on: its code, and the kernels and constants that it reads."""

import enum
import hashlib
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType

import numpy as np

_summaries: dict[FunctionType, tuple[CodeType, bytes, list[FunctionType]]] = {}


def digest_of(function: FunctionType) -> str:
    digest, pending = hashlib.sha256(), [function]
    for found in pending:  # the list grows as it is walked
        own, callees = _summary(found)
        digest.update(own)
        pending += [callee for callee in callees if callee not in pending]
    return digest.hexdigest()


def _summary(function: FunctionType) -> tuple[bytes, list[FunctionType]]:
    """It is worked out once, as numba reads a function's constants once."""
    known = _summaries.get(function)
    if known is None or known[0] is not function.__code__:
        enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
        parts, callees = [_contents(function.__defaults__)], []
        for value in (*_inputs_of(function.__code__, function.__globals__), *enclosed):
            if callable(value) and not isinstance(value, type):
                parts.append(_contents(tuple(getattr(value, "targetoptions", {}).items())))
                value = getattr(value, "py_func", value)
            if not isinstance(value, FunctionType):
                parts.append(_contents(value))
            elif value.__module__.partition(".")[0] not in ("numpy", "numba") and value not in callees:
                callees.append(value)
        known = _summaries[function] = function.__code__, hashlib.sha256(b",".join(parts)).digest(), callees
    return known[1:]


def _inputs_of(code: CodeType, scope: dict[str, object]) -> Iterator[object]:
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
    if isinstance(value, enum.EnumType):
        return _contents(tuple(value.__members__.items()))
    if isinstance(value, type):
        return f"{value.__module__}:{value.__qualname__}{getattr(value, '_fields', '')}".encode()
    value = value.value if isinstance(value, enum.Enum) else value
    return repr(value).encode() if isinstance(value, int | float | complex | str | bytes) else b""
