"""Teaches numba the lanes of `lanes.py`, as LLVM's vectors."""

import functools
import itertools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.datamodel import models
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, register_model

from engine.kernel.arrays import LANE_COUNT as COUNT

_ELEMENTS = {
    types.boolean: ir.IntType(1),
    types.int32: ir.IntType(32),
    types.float32: ir.FloatType(),
    types.float64: ir.DoubleType(),
}
_INT = ir.IntType(32)
_ARITHMETIC = {  # the builder's methods for floats and for whole numbers
    operator.add: ("fadd", "add"),
    operator.sub: ("fsub", "sub"),
    operator.mul: ("fmul", "mul"),
    operator.truediv: ("fdiv", ""),
    operator.and_: ("", "and_"),
    operator.or_: ("", "or_"),
    operator.xor: ("", "xor"),
    operator.lshift: ("", "shl"),
    operator.rshift: ("", "ashr"),
}
_COMPARISONS = {
    operator.lt: "<", operator.le: "<=", operator.gt: ">", operator.ge: ">=", operator.eq: "==", operator.ne: "!=",
}  # fmt: skip


class _Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, element: Any) -> None:
        self.element, self.vector = element, ir.VectorType(_ELEMENTS[element], COUNT)
        self.is_float = isinstance(element, types.Float)
        super().__init__(f"lanes_of_{element}")


@register_model(_Lanes)  # type: ignore[untyped-decorator]
def _model(manager: Any, kind: _Lanes) -> Any:
    return models.PrimitiveModel(manager, kind, kind.vector)


_MASK, _WHOLES, _SINGLES, _DOUBLES = map(_Lanes, _ELEMENTS)


def _shuffled(builder: Any, first: Any, second: Any, places: Any) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_INT, len(places)), list(map(int, places))))


def _as_lanes(context: Any, builder: Any, value: Any, given: Any, kind: _Lanes) -> Any:
    if isinstance(given, _Lanes):
        return value
    first = builder.insert_element(
        kind.vector(ir.Undefined), context.cast(builder, value, given, kind.element), _INT(0)
    )
    return _shuffled(builder, first, first, [0] * COUNT)


def _shared(first: Any, second: Any) -> _Lanes | None:
    """The type in which two values meet, if they can."""
    own, other = (first, second) if isinstance(first, _Lanes) else (second, first)
    if not isinstance(own, _Lanes):
        return None
    return own if other == own or isinstance(other, (types.Integer, types.Float)[: 1 + own.is_float]) else None


def _pair(context: Any, builder: Any, given: Any, values: Any) -> tuple[_Lanes, Any, Any]:
    kind = _shared(*given)
    assert kind
    a, b = (_as_lanes(context, builder, value, one, kind) for value, one in zip(values, given))
    return kind, a, b


def _compared(builder: Any, kind: _Lanes, sign: str, a: Any, b: Any) -> Any:
    if not kind.is_float:
        return builder.icmp_signed(sign, a, b)
    return builder.fcmp_unordered(sign, a, b) if sign == "!=" else builder.fcmp_ordered(sign, a, b)


def _built_in(builder: Any, name: str, kind: _Lanes, value: Any) -> Any:
    full_name = f"llvm.{name}.v{COUNT}f{kind.element.bitwidth}"
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(kind.vector, [kind.vector]), full_name)
    return builder.call(function, [value])


# Operators.


def _teach(function: Any, typer: Callable[..., Any]) -> None:
    """`typer` gives the type of the result for those of the arguments, or None."""

    class Template(AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, arguments: Any, keywords: Any) -> Any:
            result = typer(*arguments)
            return result(*arguments) if result else None

    infer_global(function)(Template)


def _teach_binary(function: Any, written: Any) -> None:
    def typer(first: Any, second: Any) -> _Lanes | None:
        kind = _shared(first, second)
        if kind and function in _COMPARISONS:
            return _MASK
        return kind if kind and _ARITHMETIC[function][not kind.is_float] else None

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind, a, b = _pair(context, builder, signature.args, arguments)
        if function in _COMPARISONS:
            return _compared(builder, kind, _COMPARISONS[function], a, b)
        return getattr(builder, _ARITHMETIC[function][not kind.is_float])(a, b)

    _teach(written, typer)
    for given in ((_Lanes, _Lanes), (_Lanes, types.Number), (types.Number, _Lanes)):
        lower_builtin(written, *given)(write)


def _teach_unary(function: Any, write: Callable[..., Any], *, of_floats: bool) -> None:
    _teach(function, lambda kind: kind if isinstance(kind, _Lanes) and kind.is_float == of_floats else None)
    lower_builtin(function, _Lanes)(lambda _, builder, signature, values: write(builder, *signature.args, *values))


for _function in _ARITHMETIC:
    _teach_binary(_function, _function)
    _teach_binary(_function, getattr(operator, "i" + _function.__name__.rstrip("_")))  # as in `a += b`
for _function in _COMPARISONS:
    _teach_binary(_function, _function)
_teach_unary(operator.neg, lambda builder, _, value: builder.fneg(value), of_floats=True)
_teach_unary(abs, lambda builder, kind, value: _built_in(builder, "fabs", kind, value), of_floats=True)
_teach_unary(operator.invert, lambda builder, _, value: builder.not_(value), of_floats=False)


# Memory.


def _holds_lanes(array: Any, axes: int) -> bool:
    is_plain = isinstance(array, types.Array) and array.ndim == axes and array.layout == "C"
    return is_plain and array.dtype in (types.int32, types.float32)


def _address(context: Any, builder: Any, kind: Any, array: Any, indexes: list[Any], count: int) -> Any:
    """Of so many of its numbers."""
    pointer = cgutils.get_item_pointer(
        context, builder, kind, context.make_array(kind)(context, builder, array), indexes
    )
    return builder.bitcast(pointer, ir.VectorType(_ELEMENTS[kind.dtype], count).as_pointer())


def _each_index(builder: Any, places: Any) -> list[Any]:
    return [builder.zext(builder.extract_element(places, _INT(lane)), cgutils.intp_t) for lane in range(COUNT)]


def _transposed(builder: Any, four: list[Any]) -> list[Any]:
    """In each half by itself, as the processor does it."""
    a, b, c, d = four
    singly, in_twos = np.array([0, 8, 1, 9, 4, 12, 5, 13]), np.array([0, 1, 8, 9, 4, 5, 12, 13])
    pairs = [(_shuffled(builder, a, b, singly + k), _shuffled(builder, c, d, singly + k)) for k in (0, 2)]
    return [_shuffled(builder, first, second, in_twos + k) for first, second in pairs for k in (0, 2)]


def _load(_: Any, numbers: Any, first: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, numbers, arguments[0], arguments[1:], COUNT), align=4)

    return (_Lanes(numbers.dtype)(numbers, types.intp), write) if _holds_lanes(numbers, 1) else None


def _load_or_zeros(_: Any, numbers: Any, first: Any) -> Any:
    is_bytes = isinstance(numbers, types.Array) and numbers.dtype == types.boolean
    if not _holds_lanes(numbers.copy(dtype=types.int32) if is_bytes else numbers, 1):
        return None
    kind = _WHOLES if is_bytes else _Lanes(numbers.dtype)
    stored = ir.VectorType(ir.IntType(8), COUNT) if is_bytes else kind.vector

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, padded = (
            context.make_array(numbers)(context, builder, arguments[0]),
            cgutils.alloca_once(builder, stored),
        )
        start, left = builder.gep(array.data, arguments[1:]), builder.sub(array.nitems, arguments[1])
        is_short = builder.icmp_signed("<", left, left.type(COUNT))
        with builder.if_then(is_short, likely=False):
            builder.store(stored(None), padded)
            count = builder.select(builder.icmp_signed("<", left, left.type(0)), left.type(0), left)
            cgutils.raw_memcpy(builder, padded, start, count, array.itemsize)
        found = builder.load(builder.select(is_short, padded, builder.bitcast(start, padded.type)), align=1)
        return builder.zext(found, kind.vector) if is_bytes else found

    return kind(numbers, types.intp), write


def _store(_: Any, numbers: Any, first: Any, values: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, numbers, arguments[0], arguments[1:2], COUNT), align=4)

    return (types.void(numbers, types.intp, _Lanes(numbers.dtype)), write) if _holds_lanes(numbers, 1) else None


def _gather(_: Any, numbers: Any, places: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        result = signature.return_type.vector(ir.Undefined)
        for lane, index in enumerate(_each_index(builder, arguments[1])):
            one = builder.load(_address(context, builder, numbers, arguments[0], [index], 1), align=4)
            result = builder.insert_element(result, builder.extract_element(one, _INT(0)), _INT(lane))
        return result

    return (_Lanes(numbers.dtype)(numbers, _WHOLES), write) if _holds_lanes(numbers, 1) else None


def _row_addresses(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    table, rows, column = arguments[:3]
    array = context.make_array(signature.args[0])(context, builder, table)
    width, four = builder.extract_value(array.shape, 1), ir.VectorType(_ELEMENTS[signature.args[0].dtype], 4)
    if signature.args[1] == _WHOLES:
        starts = _each_index(builder, builder.mul(rows, _as_lanes(context, builder, width, types.intp, _WHOLES)))
    else:
        starts = [builder.mul(builder.add(rows, rows.type(lane)), width) for lane in range(COUNT)]
    return [builder.bitcast(builder.gep(builder.gep(array.data, [one]), [column]), four.as_pointer()) for one in starts]


def _row_reader(rows_type: Any) -> Callable[..., Any]:
    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        rows = [builder.load(address, align=4) for address in _row_addresses(context, builder, signature, arguments)]
        halves = [_shuffled(builder, low, high, range(COUNT)) for low, high in zip(rows[:4], rows[4:])]
        return context.make_tuple(builder, signature.return_type, _transposed(builder, halves))

    def typer(_: Any, table: Any, rows: Any, column: Any) -> Any:
        if not _holds_lanes(table, 2):
            return None
        return types.UniTuple(_Lanes(table.dtype), 4)(table, rows_type, types.intp), write

    return typer


def _store_rows(_: Any, table: Any, first: Any, column: Any, values: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        halves = _transposed(builder, cgutils.unpack_tuple(builder, arguments[3]))
        addresses = _row_addresses(context, builder, signature, arguments)
        for address, (start, both) in zip(addresses, itertools.product((0, 4), halves)):
            builder.store(_shuffled(builder, both, both, range(start, start + 4)), address, align=4)

    if not _holds_lanes(table, 2):
        return None
    return types.void(table, types.intp, types.intp, types.UniTuple(_Lanes(table.dtype), 4)), write


# The other functions.


def _spread(_: Any, number: Any) -> Any:
    kind = _WHOLES if isinstance(number, types.Integer) else _SINGLES
    return kind(number), lambda context, builder, _, values: _as_lanes(context, builder, values[0], number, kind)


def _counting(_: Any) -> Any:
    return _WHOLES(), lambda *_: _WHOLES.vector(list(range(COUNT)))


def _where(_: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(arguments[0], *_pair(context, builder, signature.args[1:], arguments[1:])[1:])

    return (kind(_MASK, chosen, otherwise), write) if (kind := _shared(chosen, otherwise)) else None


def _chooser(sign: str) -> Callable[..., Any]:
    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind, a, b = _pair(context, builder, signature.args, arguments)
        return builder.select(_compared(builder, kind, sign, a, b), a, b)

    return lambda _, a, b: (kind(a, b), write) if (kind := _shared(a, b)) else None


def _of_floats(name: str) -> Callable[..., Any]:
    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _built_in(builder, name, signature.return_type, arguments[0])

    return lambda _, values: (values(values), write) if values in (_SINGLES, _DOUBLES) else None


def _converter(kind: _Lanes, methods: dict[_Lanes, str]) -> Callable[..., Any]:
    """`methods` are the builder's, by the type that is converted."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, methods[signature.args[0]])(arguments[0], kind.vector)

    return lambda _, values: (kind(values), write) if values in methods else None


def _total(_: Any, values: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        doubles = builder.fpext(arguments[0], _DOUBLES.vector)
        return functools.reduce(builder.fadd, [builder.extract_element(doubles, _INT(lane)) for lane in range(COUNT)])

    return types.float64(_SINGLES), write


def _flags(_: Any, mask: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.zext(builder.bitcast(arguments[0], ir.IntType(COUNT)), ir.IntType(64))

    return types.int64(_MASK), write


TYPERS: dict[str, Callable[..., Any]] = {
    "spread": _spread,
    "counting": _counting,
    "load": _load,
    "load_or_zeros": _load_or_zeros,
    "store": _store,
    "gather": _gather,
    "gather_rows": _row_reader(_WHOLES),
    "load_rows": _row_reader(types.intp),
    "store_rows": _store_rows,
    "where": _where,
    "minimum": _chooser("<"),
    "maximum": _chooser(">"),
    "sqrt": _of_floats("sqrt"),
    "floor": _of_floats("floor"),
    "ceil": _of_floats("ceil"),
    "singles": _converter(_SINGLES, {_WHOLES: "sitofp", _DOUBLES: "fptrunc"}),
    "doubles": _converter(_DOUBLES, {_WHOLES: "sitofp", _SINGLES: "fpext"}),
    "wholes": _converter(_WHOLES, {_SINGLES: "fptosi", _DOUBLES: "fptosi"}),
    "bits_of": _converter(_WHOLES, {_SINGLES: "bitcast"}),
    "total": _total,
    "flags": _flags,
}
