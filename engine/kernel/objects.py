"""One compiled form of a kernel: how it is named, kept on disk, and made callable."""

import ctypes
import functools
import importlib
import json
import pickle
import re
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

from engine.kernel.signatures import TupleType

_FORMAT = 6  # raise it with any change to entries.py, compiler.py, lane_types.py or runtime.ll
_FAST_CALL_WITH_KEYWORDS = 0x80 | 0x2
_NEW_UFUNC = 31  # the place of PyUFunc_FromFuncAndDataAndSignature
_DOUBLE, _NO_IDENTITY = 12, -1  # numpy's numbers for them

_kept: list[object] = []  # what CPython and numpy have been given the addresses of
ctypes.pythonapi.Py_IncRef(ctypes.py_object(_kept))  # for ever, since Python's last collection reads them as it exits


class Form(NamedTuple):
    digest: str  # of the kernel's code and options
    declared: TupleType
    caller: str  # "python", "c", or the layout of a ufunc

    @property
    def entry(self) -> str:
        """Its function's name in the object code."""
        return f"kernel_{self.key('plain')}"

    def key(self, variant: str = "") -> str:
        from engine.kernel import machine

        return machine.key_of(_FORMAT, self.digest, str(self.declared), self.caller, variant=variant)


class ObjectCode(NamedTuple):
    code: bytes
    python_symbols: list[str]  # the functions of CPython's that it calls
    objects: list[str]  # the classes that it needs, for `object_named`

    def packed(self) -> bytes:
        return json.dumps([self.python_symbols, self.objects]).encode() + b"\n" + self.code

    @staticmethod
    def unpacked(data: bytes) -> "ObjectCode":
        heading, _, code = data.partition(b"\n")
        return ObjectCode(code, *json.loads(heading))

    def address(self, form: Form) -> int:
        from engine.kernel import machine

        return machine.load(self.code, form.entry, self.python_symbols)


def object_named(name: str) -> Any:
    """For "module:Class", or "None"."""
    module, _, path = name.partition(":")
    return functools.reduce(getattr, path.split("."), importlib.import_module(module)) if path else None


class _MethodDef(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


def _raise(name: str, pickled: bytes) -> NoReturn:
    """The pickle is a constant of the kernel's own machine code."""
    error, arguments, *_ = pickle.loads(pickled)
    if not isinstance(error, type):
        raise error or RuntimeError(f"the kernel {name} has failed")
    if not any(isinstance(argument, str) for argument in arguments):
        arguments = (f"in the kernel {name}", *(argument for argument in arguments if argument is not None))
    raise error(*arguments)


@functools.cache
def _method_definition(name: str, address: int) -> int:
    _kept.append(method := _MethodDef(name.encode(), address, _FAST_CALL_WITH_KEYWORDS, None))
    return ctypes.addressof(method)


@functools.cache
def _python_function(name: str, *parameters: Any) -> Any:
    return ctypes.PYFUNCTYPE(ctypes.py_object, *parameters)((name, ctypes.pythonapi))


def as_builtin(name: str, address: int, held: object) -> Callable[..., Any]:
    """Of a C function that takes `held`, the address of its arguments, their count, and the keywords' names."""
    make = _python_function("PyCFunction_NewEx", ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)
    function: Callable[..., Any] = make(_method_definition(name, address), held, None)
    return function


def as_method(cls: type, name: str, address: int) -> object:
    """The same, where an instance of the class comes in place of `held`."""
    make = _python_function("PyDescr_NewMethod", ctypes.py_object, ctypes.c_void_p)
    return make(ctypes.py_object(cls), _method_definition(name, address))


def as_descriptor(cls: type, definition: int) -> object:
    """From the address of a PyGetSetDef, which must last as long as the class."""
    return _python_function("PyDescr_NewGetSet", ctypes.py_object, ctypes.c_void_p)(ctypes.py_object(cls), definition)


def as_function(name: str, form: Form, compiled: ObjectCode, otherwise: Callable[..., Any]) -> Callable[..., Any]:
    """A built-in function, which hands arguments of other types on to `otherwise`."""
    held = otherwise, functools.partial(_raise, name), *map(object_named, compiled.objects)
    return as_builtin(name, compiled.address(form), held)


def as_ufunc(name: str, form: Form, compiled: ObjectCode) -> Any:
    from engine.kernel import machine

    pointer, number, text = ctypes.c_void_p, ctypes.c_int, ctypes.c_char_p
    operands = len(re.findall(r"\(", form.caller))
    loops, data = (pointer * 1)(compiled.address(form)), (pointer * 1)()
    dtypes, label = bytes([_DOUBLE] * operands), name.encode()
    _kept.extend((loops, data, dtypes, label))
    kind = ctypes.PYFUNCTYPE(ctypes.py_object, pointer, pointer, text, *[number] * 4, text, text, number, text)
    make = kind(machine.numpy_function("_UFUNC_API", _NEW_UFUNC))
    return make(loops, data, dtypes, 1, operands - 1, 1, _NO_IDENTITY, label, None, 0, form.caller.encode())
