"""The C functions through which a kernel is called: from Python, by numpy as a ufunc, or from other machine code.

They are written here in LLVM's code, in place of numba's own, which need numba at run time. The one for Python reads
arrays, tuples and floats by their layouts, and otherwise uses only CPython's stable interface.
"""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types

from engine.kernel import layouts
from engine.kernel.signatures import ArrayType, TupleType, Type, Unsupported, name_of_class

BYTE, INT, WORD, DOUBLE = ir.IntType(8), ir.IntType(32), ir.IntType(64), ir.DoubleType()
POINTER, VOID = BYTE.as_pointer(), ir.VoidType()
NULL = ir.Constant(POINTER, None)
_OWNER = 16  # in a block of runtime.ll
OTHERWISE, ON_ERROR, FIRST_OBJECT = range(3)  # in the tuple that an entry for Python has as its `self`

Value = Any  # one of llvmlite's, which has no annotations


class Entry:
    """`compiled` is numba's result for one signature."""

    def __init__(self, compiled: Any, name: str, result: ir.Type, parameters: Sequence[ir.Type]) -> None:
        self.context = compiled.target_context
        self.signature = compiled.signature
        self.module = ir.Module(name)
        self.function = ir.Function(self.module, ir.FunctionType(result, parameters), name)
        self.builder = ir.IRBuilder(self.function.append_basic_block())
        self.objects: list[str] = []  # the names of those that it needs in its `self`
        kind = self.context.call_conv.get_function_type(self.signature.return_type, self.signature.args)
        self._kernel = ir.Function(self.module, kind, compiled.fndesc.mangled_name)

    def call_kernel(self, arguments: Sequence[Value]) -> tuple[Any, Value]:
        """Its status and its result."""
        convention, signature = self.context.call_conv, self.signature
        status, result = convention.call_function(
            self.builder, self._kernel, signature.return_type, signature.args, arguments
        )
        return status, result

    def call(self, name: str, result: ir.Type, *arguments: Value) -> Value:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        return self.builder.call(cgutils.get_or_insert_function(self.module, kind, name), arguments)

    def read(self, kind: ir.Type, start: Value, offset: int | Value = 0) -> Value:
        place = self.builder.gep(start, [WORD(offset) if isinstance(offset, int) else offset])
        return self.builder.load(self.builder.bitcast(place, kind.as_pointer()))

    def array(self, kind: Any, data: Value, shape: list[Value], strides: list[Value], block: Value = None) -> Value:
        """With no `block`, nothing counts its references."""
        array = self.context.make_array(kind)(self.context, self.builder)
        size = WORD(kind.dtype.bitwidth // 8 if kind.dtype != types.boolean else 1)
        data = self.builder.bitcast(data, array.data.type)
        self.context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=size, meminfo=block)
        return array._getvalue()


def for_c(compiled: Any, name: str) -> Entry:
    """For a kernel of numbers alone. It gives a double or a whole word."""
    value_type, signature = compiled.target_context.get_value_type, compiled.signature
    wide = types.float64 if isinstance(signature.return_type, types.Float) else types.int64
    entry = Entry(compiled, name, value_type(wide), list(map(value_type, signature.args)))
    _, result = entry.call_kernel(entry.function.args)
    if signature.return_type == types.none:
        entry.builder.ret(WORD(0))
    else:
        entry.builder.ret(entry.context.cast(entry.builder, result, signature.return_type, wide))
    return entry


def for_ufunc(compiled: Any, name: str, layout: str) -> Entry:
    """numpy's inner loop, for operands that each have one axis of their own or none. The last is the output."""
    entry = Entry(compiled, name, VOID, [POINTER] * 4)
    (starts, sizes, steps, _), builder = entry.function.args, entry.builder
    axes = re.findall(r"\((\w?)\)", layout)
    distinct, own_steps = list(dict.fromkeys(filter(None, axes))), iter(range(len(axes), 2 * len(axes)))
    operands = [
        (
            entry.read(POINTER, starts, 8 * n),
            entry.read(WORD, steps, 8 * n),
            entry.read(WORD, sizes, 8 * (1 + distinct.index(axis))) if axis else WORD(1),
            entry.read(WORD, steps, 8 * next(own_steps)) if axis else WORD(8),
        )
        for n, axis in enumerate(axes)
    ]
    with cgutils.for_range(builder, entry.read(WORD, sizes)) as loop:
        arguments = []
        for kind, (start, step, length, stride) in zip(compiled.signature.args, operands):
            data = builder.gep(start, [builder.mul(loop.index, step)])
            is_array = isinstance(kind, types.Array)
            arguments.append(entry.array(kind, data, [length], [stride]) if is_array else entry.read(DOUBLE, data))
        entry.call_kernel(arguments)
    builder.ret_void()
    return entry


class ForPython(Entry):
    """A built-in function. It hands arguments that are not of its types on, to what its `self` has at `OTHERWISE`."""

    def __init__(self, compiled: Any, name: str, declared: TupleType, *, releases_the_gil: bool) -> None:
        super().__init__(compiled, name, POINTER, [POINTER, POINTER, WORD, POINTER])
        self._self, given, count, keywords = self.function.args
        builder = self.builder
        self._returns_arrays = _holds_arrays(self.signature.return_type)
        self._otherwise = self.function.append_basic_block()
        with builder.goto_block(self._otherwise):
            builder.ret(self.call("PyObject_Vectorcall", POINTER, self._held(OTHERWISE), given, count, keywords))
        self._require_equal(count, WORD(len(declared.items)))
        self._require_equal(keywords, NULL)
        arguments = [
            self._unboxed(self.read(POINTER, given, 8 * n), item, kind)
            for n, (item, kind) in enumerate(zip(declared.items, self.signature.args))
        ]
        thread = self.call("PyEval_SaveThread", POINTER) if releases_the_gil else None
        status, result = self.call_kernel(arguments)
        if thread:
            self.call("PyEval_RestoreThread", VOID, thread)
        with builder.if_then(status.is_error, likely=False):
            self._raise(status)
        kind = self.signature.return_type
        if isinstance(kind, types.Optional):
            with builder.if_then(status.is_none):
                builder.ret(self._new_reference("None"))
            kind = kind.type
            result = self.context.make_helper(builder, self.signature.return_type, result).data
        builder.ret(self._boxed(result, kind))

    def _held(self, place: int) -> Value:
        return self._item(self._self, place)

    def _item(self, of_tuple: Value, place: int) -> Value:
        return self.read(POINTER, of_tuple, layouts.TUPLE_ITEMS + 8 * place)

    def _object(self, name: str) -> Value:
        if name not in self.objects:
            self.objects.append(name)
        return self._held(FIRST_OBJECT + self.objects.index(name))

    def _new_reference(self, name: str) -> Value:
        self.call("Py_IncRef", VOID, found := self._object(name))
        return found

    def _require(self, condition: Value) -> None:
        fits = self.function.append_basic_block()
        self.builder.cbranch(condition, fits, self._otherwise).set_weights([99, 1])
        self.builder.position_at_end(fits)

    def _require_equal(self, first: Value, second: Value) -> None:
        self._require(self.builder.icmp_unsigned("==", first, second))

    def _require_class(self, thing: Value, *names: str, or_subclass: bool = False) -> None:
        builder, cls, fits = self.builder, self.read(POINTER, thing, layouts.TYPE), self.function.append_basic_block()
        for name in names:
            other = self.function.append_basic_block()
            builder.cbranch(builder.icmp_unsigned("==", cls, self._object(name)), fits, other)
            builder.position_at_end(other)
        is_subclass = self.call("PyType_IsSubtype", INT, cls, self._object(names[0])) if or_subclass else INT(0)
        builder.cbranch(builder.icmp_unsigned("!=", is_subclass, INT(0)), fits, self._otherwise)
        builder.position_at_end(fits)

    def _unboxed(self, thing: Value, declared: Type, kind: Any) -> Value:
        builder = self.builder
        if isinstance(declared, ArrayType):
            return self._unboxed_array(thing, declared, kind)
        if isinstance(declared, TupleType):
            self._require_class(thing, declared.cls or "builtins:tuple")
            self._require_equal(self.read(WORD, thing, layouts.SIZE), WORD(len(declared.items)))
            items = [
                self._unboxed(self._item(thing, n), item, part)
                for n, (item, part) in enumerate(zip(declared.items, kind))
            ]
            return self.context.make_tuple(builder, kind, items)
        if declared == "None":
            self._require_equal(thing, self._object("None"))
            return self.context.get_dummy_value()
        plain = {"bool": ["builtins:bool"], "int64": ["builtins:int"], "float64": ["builtins:float"]}
        self._require_class(thing, *plain.get(declared, []), f"numpy:{declared}")
        if declared == "bool":
            return builder.trunc(self.call("PyObject_IsTrue", INT, thing), ir.IntType(1))
        if declared == "float64":
            return self.read(DOUBLE, thing, layouts.FLOAT_VALUE)
        if isinstance(kind, types.Float):
            return self.context.cast(builder, self.call("PyFloat_AsDouble", DOUBLE, thing), types.float64, kind)
        if declared == "uint64":
            return self.call("PyLong_AsUnsignedLongLongMask", WORD, thing)
        overflow = cgutils.alloca_once(builder, INT)
        whole = self.call("PyLong_AsLongLongAndOverflow", WORD, thing, overflow)
        self._require_equal(builder.load(overflow), INT(0))
        return self.context.cast(builder, whole, types.int64, kind)

    def _unboxed_array(self, thing: Value, declared: ArrayType, kind: Any) -> Value:
        builder, wanted = self.builder, np.dtype(declared.dtype)
        self._require_class(thing, "numpy:ndarray", or_subclass=True)
        dtype = self.read(POINTER, thing, layouts.ARRAY_DTYPE)
        flags = INT((layouts.CONTIGUOUS if declared.contiguous else 0) | (0 if declared.const else layouts.WRITEABLE))
        self._require_equal(self.read(INT, thing, layouts.ARRAY_AXES), INT(declared.dimensions))
        self._require_equal(builder.and_(self.read(INT, thing, layouts.ARRAY_FLAGS), flags), flags)
        self._require_equal(self.read(BYTE, dtype, layouts.DTYPE_KIND), BYTE(ord(wanted.kind)))
        self._require_equal(self.read(WORD, dtype, layouts.DTYPE_SIZE), WORD(wanted.itemsize))
        self._require(builder.icmp_unsigned("!=", self.read(BYTE, dtype, layouts.DTYPE_BYTE_ORDER), BYTE(ord(">"))))
        shape, strides = (
            [self.read(WORD, self.read(POINTER, thing, field), 8 * n) for n in range(declared.dimensions)]
            for field in (layouts.ARRAY_SHAPE, layouts.ARRAY_STRIDES)
        )
        block = None
        if self._returns_arrays:  # which may be views of this one, and must then keep it alive
            fields = [WORD(1 << 60), NULL, thing, NULL, WORD(0), WORD(0)]
            block = builder.bitcast(cgutils.alloca_once_value(builder, cgutils.pack_struct(builder, fields)), POINTER)
        return self.array(kind, self.read(POINTER, thing, layouts.ARRAY_DATA), shape, strides, block)

    def _raise(self, status: Any) -> None:
        """numba keeps what a `raise` says as a pickle within the machine code."""
        builder = self.builder
        with builder.if_then(status.is_user_exc):
            details = builder.load(status.excinfoptr)
            start, size = builder.extract_value(details, 0), builder.sext(builder.extract_value(details, 1), WORD)
            pickled = self.call("PyBytes_FromStringAndSize", POINTER, start, size)
            place = cgutils.alloca_once_value(builder, pickled)
            self.call(
                "PyObject_Vectorcall", POINTER, self._held(ON_ERROR), builder.bitcast(place, POINTER), WORD(1), NULL
            )
            self.call("Py_DecRef", VOID, pickled)
        builder.ret(NULL)

    def _boxed(self, value: Value, kind: Any) -> Value:
        builder = self.builder
        kind = types.unliteral(kind) if isinstance(kind, types.IntegerLiteral | types.BooleanLiteral) else kind
        if kind == types.none:
            return self._new_reference("None")
        if kind == types.boolean:
            return self.call("PyBool_FromLong", POINTER, builder.zext(value, WORD))
        if isinstance(kind, types.Float):
            return self.call("PyFloat_FromDouble", POINTER, self.context.cast(builder, value, kind, types.float64))
        if isinstance(kind, types.Integer):
            maker = "PyLong_FromLongLong" if kind.signed else "PyLong_FromUnsignedLongLong"
            return self.call(maker, POINTER, self.context.cast(builder, value, kind, types.int64))
        if isinstance(kind, types.Array) and kind.ndim and isinstance(kind.dtype, types.Number | types.Boolean):
            return self._boxed_array(value, kind)
        if not isinstance(kind, types.BaseTuple):
            raise Unsupported
        boxed = self.call("PyTuple_New", POINTER, WORD(len(kind)))
        for n, part in enumerate(kind):
            self.call("PyTuple_SetItem", INT, boxed, WORD(n), self._boxed(builder.extract_value(value, n), part))
        if not isinstance(kind, types.BaseNamedTuple):
            return boxed
        named = self.call("PyObject_Call", POINTER, self._object(name_of_class(kind.instance_class)), boxed, NULL)
        self.call("Py_DecRef", VOID, boxed)
        return named

    def _boxed_array(self, value: Value, kind: Any) -> Value:
        """It takes the kernel's reference to the memory over."""
        builder = self.builder
        array = self.context.make_array(kind)(self.context, builder, value)
        shape, strides = (
            builder.bitcast(cgutils.alloca_once_value(builder, numbers), POINTER)
            for numbers in (array.shape, array.strides)
        )
        layout = INT(kind.ndim), shape, INT(np.dtype(str(kind.dtype)).num), strides
        memory = builder.bitcast(array.data, POINTER), INT(0), INT(layouts.WRITEABLE if kind.mutable else 0)
        boxed = self.call("centari_array_new", POINTER, self._object("numpy:ndarray"), *layout, *memory, NULL)
        block = builder.bitcast(array.meminfo, POINTER)
        with builder.if_then(builder.icmp_unsigned("!=", block, NULL)):  # a constant has none
            owner = self.read(POINTER, block, _OWNER)
            with builder.if_else(builder.icmp_unsigned("!=", owner, NULL)) as (is_an_argument, is_new):
                with is_an_argument:
                    self.call("Py_IncRef", VOID, owner)
                    self.call("centari_array_set_base", INT, boxed, owner)
                with is_new:
                    release = cgutils.get_or_insert_function(
                        self.module, ir.FunctionType(VOID, [POINTER]), "release_capsule"
                    )
                    capsule = self.call("PyCapsule_New", POINTER, block, NULL, builder.bitcast(release, POINTER))
                    self.call("centari_array_set_base", INT, boxed, capsule)
        return boxed


def _holds_arrays(kind: Any) -> bool:
    if isinstance(kind, types.Optional):
        return _holds_arrays(kind.type)
    return any(map(_holds_arrays, kind)) if isinstance(kind, types.BaseTuple) else isinstance(kind, types.Array)
