"""The built-in functions, and those of `math` and numpy, that have a lowering of their own.

One that is given what it cannot take raises `Unsupported`. Python's own function is then called, if it has no effects.
"""

import functools
import inspect
import math
import typing
from collections.abc import Callable
from typing import Any

import numpy as np

from engine import math3d
from engine.ecs.compiled.flattening import flatten_into
from engine.ecs.compiled.portable import ELEMENTARY
from engine.ecs.compiler.flattening import Flattening
from engine.ecs.compiler.operators import Operators
from engine.ecs.compiler.scalars import as_numpys, real
from engine.ecs.compiler.values import (
    BYTE,
    DOUBLE,
    FALSE,
    THE_NONE,
    TRUE,
    UNKNOWN,
    WORD,
    Items,
    Lazy,
    Number,
    Object,
    Outside,
    Series,
    Table,
    Text,
    Unsupported,
    Value,
    Vector,
    constant,
    constant_of,
    describe,
    is_array,
    is_iterator,
)  # fmt: skip
from engine.ecs.entities import ROW_MASK, row_of
from engine.ecs.runtime.layout import BOOL, NONE
from engine.kernel import layouts
from engine.math3d import series

_UNROLLED = 4  # a range of up to this many is written out
_LONGEST_SUM = 7  # numpy adds more than this in pairs


class Library:
    def __init__(self, operators: Operators) -> None:
        self.operators = operators
        self.containers = operators.containers
        self.boxes = operators.boxes
        self.arrays = operators.arrays
        self.scalars = operators.scalars
        self.emitter = operators.emitter
        self.builder = operators.builder
        n = self.scalars
        each = self._each
        partial = functools.partial
        self.functions: dict[Any, Callable[..., Value]] = {
            abs: self._abs, np.abs: each(n.absolute), range: self._range, round: self._round,
            min: partial(self._extreme, "<"), max: partial(self._extreme, ">"),
            int: partial(n.rounded, "trunc"), float: lambda x: real(n.float_of(x)),
            np.float64: lambda x: real(n.float_of(x)),
            divmod: lambda a, b: Items([n.arithmetic("//", a, b), n.arithmetic("%", a, b)]),
            math.floor: partial(n.rounded, "floor"), math.ceil: partial(n.rounded, "ceil"),
            math.trunc: partial(n.rounded, "trunc"), math.sqrt: self._sqrt, np.sqrt: each(self._numpys_sqrt),
            math.fabs: partial(self._intrinsic, "fabs"), math.copysign: self._copysign,
            np.copysign: each(self._copysign),
            np.floor: each(partial(self._keeping_kind, "floor")), np.ceil: each(partial(self._keeping_kind, "ceil")),
            math.radians: partial(self._times, math.pi / 180), math.degrees: partial(self._times, 180 / math.pi),
            np.radians: each(partial(self._times, math.pi / 180)),
            np.degrees: each(partial(self._times, 180 / math.pi)),
            math.fmod: lambda a, b: real(n.finite(self.builder.frem(n.float_of(a), n.float_of(b)))),
            math.isfinite: lambda x: n.boolean(n.is_finite(n.float_of(x))),
            math.isnan: lambda x: n.boolean(self.builder.fcmp_unordered("uno", *[n.float_of(x)] * 2)),
            np.minimum: each(partial(self._bound, "<")), np.maximum: each(partial(self._bound, ">")),
            np.clip: each(self._clip), np.where: each(self._where), np.sign: each(self._sign),
            np.square: each(lambda x: n.arithmetic("*", x, x)), np.cross: self._cross, np.sum: self._sum,
            np.array: self._array, np.asarray: partial(self._array, copy=False), np.copy: self._array,
            np.zeros: partial(self._filled, 0.0), np.empty: partial(self._filled, 0.0),
            np.ones: partial(self._filled, 1.0), np.shape: self._shape,
            np.ndim: lambda x: constant(len(constant_of(self._shape(x)))),
            np.broadcast_shapes: self._broadcast,
            flatten_into: Flattening(operators.boxes).flatten_into,
            row_of: lambda entity: n.arithmetic("&", entity, constant(ROW_MASK)),
        }  # fmt: skip
        # These take any object as it is.
        self.of_objects: dict[Any, Callable[..., Value]] = {
            len: self.containers.length, bool: self._bool, tuple: self._tuple, enumerate: self._enumerate,
            zip: self._zip, reversed: self._reversed, isinstance: self._isinstance, type: self._type,
            np.ascontiguousarray: self._contiguous,
        }  # fmt: skip
        for name in ELEMENTARY:
            self.functions[getattr(series, name)] = function = partial(n.elementary, getattr(series, name))
            self.functions[getattr(math3d, name)] = partial(self._elementary, function)
        self.array_methods: dict[str, Callable[..., Value]] = {
            "copy": self._array, "sum": self._sum, "clip": self.functions[np.clip], "fill": self._fill,
            "any": partial(self._truths, self.emitter.either, FALSE),
            "all": partial(self._truths, self.emitter.both, TRUE), "tolist": self._tolist,
            "min": lambda v: functools.reduce(partial(self._bound, "<"), self.arrays.elements(v)),
            "max": lambda v: functools.reduce(partial(self._bound, ">"), self.arrays.elements(v)),
        }  # fmt: skip

    def _each(self, function: Callable[..., Value]) -> Callable[..., Value]:
        def for_each(*operands: Value) -> Value:
            if any(isinstance(one, Object | Outside) and self.boxes.is_no_number(one) for one in operands):
                raise Unsupported  # its own type decides that of the result
            if len(operands) != len(inspect.signature(function).parameters):
                raise Unsupported
            return self.arrays.each(function, *map(self.scalars.wide, operands))

        return for_each

    def _elementary(self, function: Callable[..., Value], *operands: Value) -> Value:
        """`math3d` answers Python's floats and ints with a float, and anything else as numpy would."""
        result = self.arrays.each(function, *map(self.operators.operand, operands))
        numbers = [one for one in operands if isinstance(one, Number)]
        odd = [
            self.emitter.either(one.numpy, self.builder.icmp_unsigned(">=", one.kind, BYTE(BOOL))) for one in numbers
        ]
        return as_numpys(result, functools.reduce(self.emitter.either, odd, FALSE))

    def _abs(self, value: Value) -> Value:
        return self.arrays.each(self.scalars.absolute, value) if is_array(value) else self.scalars.absolute(value)

    def _tolist(self, value: Value) -> Value:
        return Items([as_numpys(item, FALSE) for item in self.arrays.elements(value)], "list")

    def _reversed(self, values: Value) -> Value:
        if is_iterator(values):
            raise Unsupported
        if self.containers.has_fixed_length(values):
            forward = self.containers.lazily(values)
            return Lazy(forward.count, lambda n: forward.item(forward.count - 1 - n), [values])
        if isinstance(values, Series) and values.count is not None:
            last = self.builder.sub(values.count, WORD(1))
            return Series(values.count, lambda index: values.item(self.builder.sub(last, index)), is_iterator=True)
        iterator = self.boxes.call(self.boxes.inputs.address(reversed), [values]).pointer
        return self.containers.series_of_iterator(iterator, self.boxes.examples_of(values))

    def _tuple(self, values: Value) -> Value:
        if not self.containers.has_fixed_length(values):
            raise Unsupported
        return Items(self.containers.items(values))

    def _isinstance(self, value: Value, classes: Value) -> Value:
        cls, wanted = self.operators.attributes.class_of(value), constant_of(classes)
        cls = str if isinstance(value, Text) else np.ndarray if isinstance(value, Vector) else cls
        each = typing.get_args(wanted) or (wanted if isinstance(wanted, tuple) else (wanted,))
        if isinstance(value, Number) and all(
            one in (int, float, np.integer, np.ndarray, tuple, list, str) for one in each
        ):
            e, whole = self.emitter, self.scalars.are_whole(value)
            tests = {
                float: e.both(e.negation(whole), e.is_equal(value.narrow, 0)),
                int: e.both(e.both(whole, e.negation(value.numpy)), e.negation(e.is_equal(value.kind, NONE))),
                np.integer: e.both(e.both(whole, value.numpy), e.negation(e.is_equal(value.kind, BOOL))),
            }
            return self.scalars.boolean(functools.reduce(e.either, [tests.get(one, FALSE) for one in each]))
        if cls is None or wanted is UNKNOWN:
            raise Unsupported
        return constant(issubclass(cls, wanted))

    def _type(self, value: Value) -> Value:
        if (cls := self.operators.attributes.class_of(value)) is None:
            raise Unsupported
        return constant(cls)

    def _bool(self, value: Value) -> Value:
        return self.scalars.boolean(self.operators.truth(value))

    def _truths(self, combine: Callable[[Any, Any], Any], start: Any, values: Value) -> Value:
        return self.scalars.boolean(
            functools.reduce(combine, map(self.operators.truth, self.containers.items(values)), start)
        )

    def _range(self, first: Value, second: Value | None = None, step: Value = constant(1)) -> Value:  # noqa: B008
        bounds = (first, second, step) if second else (constant(0), first, step)
        b, (start, stop, stride) = self.builder, map(self.scalars.word_of, bounds)
        fixed = list(map(constant_of, bounds))
        if all(type(one) is int for one in fixed) and fixed[2] and len(range(*fixed)) <= _UNROLLED:
            return Items([constant(number) for number in range(*fixed)], "range")
        self.emitter.bail_if(b.icmp_signed("==", stride, WORD(0)))
        for word in (start, stop, stride):  # so that no sum of them overflows
            self.emitter.bail_if(b.icmp_unsigned(">", b.add(word, WORD(1 << 60)), WORD(1 << 61)))
        toward = b.select(b.icmp_signed(">", stride, WORD(0)), WORD(1), WORD(-1))
        count = b.sdiv(b.add(b.sub(stop, start), b.sub(stride, toward)), stride)
        count = b.select(b.icmp_signed(">", count, WORD(0)), count, WORD(0))
        by_python = lambda: self.boxes.pure_call(range, list(bounds), {})  # noqa: E731
        return Series(count, lambda index: self.scalars.whole(b.add(start, b.mul(index, stride))), real=by_python)

    def _enumerate(self, values: Value, start: Value = constant(0)) -> Value:  # noqa: B008
        if type(constant_of(start)) is not int:
            start = self.scalars.whole(self.scalars.word_of(start))

        def pair(number: Value, item: Value) -> Value:
            return Items([self.scalars.arithmetic("+", number, start), item])

        if self.containers.has_fixed_length(values):
            inner = self.containers.lazily(values)
            return Lazy(inner.count, lambda n: pair(constant(n), inner.item(n)), [values])
        found = self.containers.series(values)
        return Series(
            found.count, lambda index: pair(self.scalars.whole(index), found.item(index)), True, found.goes_on
        )

    def _zip(self, *several: Value) -> Value:
        if all(map(self.containers.has_fixed_length, several)):
            inner = list(map(self.containers.lazily, several))
            count = min((one.count for one in inner), default=0)
            return Lazy(count, lambda n: Items([one.item(n) for one in inner]), list(several))
        every = list(map(self.containers.series, several))

        def goes_on(index: Any, rest: list[Series] = every) -> Any:
            if not rest:
                return TRUE
            others = lambda: self.scalars.boolean(goes_on(index, rest[1:]))  # noqa: E731
            found = self.emitter.branch(self.containers.goes_on(rest[0], index), others, lambda: constant(False))
            return self.operators.truth(found)

        return Series(None, lambda index: Items([one.item(index) for one in every]), True, goes_on)

    def _round(self, value: Value, digits: Value = THE_NONE) -> Value:
        e, b, number = self.emitter, self.builder, self.scalars.number(value)
        e.bail_if(self.scalars.is_numpys_bool(number))
        if (places := constant_of(digits)) is None:
            return self.scalars.rounded("rint", number)
        if type(places) is not int or not 0 <= places <= 15:
            raise Unsupported
        scaled = b.fmul(number.value, DOUBLE(10.0**places))
        near = e.intrinsic("rint", scaled)
        is_small = b.fcmp_ordered("<", e.intrinsic("fabs", scaled), DOUBLE(1e9))
        is_clear = b.fcmp_ordered("<", e.intrinsic("fabs", b.fsub(scaled, near)), DOUBLE(0.49999))
        is_float = e.both(e.negation(self.scalars.are_whole(number)), e.is_equal(number.narrow, 0))

        def quickly() -> Value:
            return as_numpys(real(b.fdiv(near, DOUBLE(10.0**places))), number.numpy)

        def by_python() -> Value:
            self.scalars.wide(number)
            return self.scalars.number(self.boxes.call(self.boxes.inputs.address(round), [number, digits]))

        return e.branch(e.both(is_float, b.and_(is_small, is_clear)), quickly, by_python)

    def _extreme(self, op: str, *values: Value) -> Value:
        among = self.containers.items(values[0]) if len(values) == 1 else list(values)
        if not among or any(map(self.boxes.is_no_number, among)):
            raise Unsupported
        best, *others = map(self.scalars.number, among)
        for other in others:
            best = self.scalars.pick(self.scalars.compare(op, other, best), other, best)
        return best

    def _ordinary(self, value: Value) -> Number:
        """numpy and numba each have their own idea of the least of NaN and a number."""
        number = self.scalars.number(value)
        self.emitter.bail_if(self.builder.fcmp_unordered("uno", number.value, number.value))
        return number

    def _promoted(self, value: Any, *numbers: Number) -> Value:
        bools = functools.reduce(self.emitter.both, [self.emitter.is_equal(number.kind, BOOL) for number in numbers])
        self.emitter.bail_if(bools, "numpy is given booleans as numbers")
        return self.scalars.of_kind(value, self.scalars.are_whole(*numbers))

    def _bound(self, op: str, first: Value, second: Value) -> Value:
        x, y, b = self._ordinary(first), self._ordinary(second), self.builder
        unlike = b.icmp_signed("!=", b.bitcast(x.value, WORD), b.bitcast(y.value, WORD))
        self.emitter.bail_if(
            b.and_(unlike, b.fcmp_ordered("==", x.value, y.value))
        )  # which zero wins depends on the loop
        return self._promoted(b.select(b.fcmp_ordered(op, x.value, y.value), x.value, y.value), x, y)

    def _clip(self, value: Value, low: Value, high: Value) -> Value:
        value = value if constant_of(low) is None else self._bound(">", value, low)
        return value if constant_of(high) is None else self._bound("<", value, high)

    def _where(self, condition: Value, first: Value, second: Value) -> Value:
        x, y = self.scalars.number(first), self.scalars.number(second)
        return self._promoted(self.emitter.select(self.operators.truth(condition), x.value, y.value), x, y)

    def _sign(self, value: Value) -> Value:
        x = self._ordinary(value)
        one = self.emitter.intrinsic("copysign", DOUBLE(1.0), x.value)
        return self._promoted(self.emitter.select(self.scalars.truth(x), one, DOUBLE(0.0)), x)

    def _intrinsic(self, name: str, value: Value) -> Value:
        return real(self.emitter.intrinsic(name, self.scalars.float_of(value)))

    def _copysign(self, size: Value, sign: Value) -> Value:
        return real(self.emitter.intrinsic("copysign", self.scalars.float_of(size), self.scalars.float_of(sign)))

    def _keeping_kind(self, name: str, value: Value) -> Value:
        return self._promoted(self.emitter.intrinsic(name, self.scalars.float_of(value)), self.scalars.number(value))

    def _sqrt(self, value: Value) -> Value:
        self.emitter.bail_if(self.scalars.compare("<", value, constant(0)))
        return self._intrinsic("sqrt", value)

    def _numpys_sqrt(self, value: Value) -> Value:
        self.emitter.bail_if(self.emitter.is_equal(self.scalars.number(value).kind, BOOL))  # which gives half a float
        return self._sqrt(value)

    def _times(self, factor: float, value: Value) -> Value:
        return self.scalars.arithmetic("*", real(self.scalars.float_of(value)), constant(factor))

    def _sum(self, values: Value) -> Value:
        if len(items := self.containers.items(values)) > _LONGEST_SUM:
            raise Unsupported("numpy sums a long vector")
        return functools.reduce(
            functools.partial(self.scalars.arithmetic, "+"), map(self.scalars.wide, items), constant(0)
        )

    def _cross(self, first: Value, second: Value) -> Value:
        a, b = (self.arrays.elements(self._array(one)) for one in (first, second))
        if not len(a) == len(b) == 3:
            raise Unsupported("a cross product is not of three numbers each")
        times = functools.partial(self.scalars.arithmetic, "*")
        pairs = [(times(a[n - 2], b[n - 1]), times(a[n - 1], b[n - 2])) for n in range(3)]
        return self.arrays.array_of([self.scalars.arithmetic("-", *pair) for pair in pairs])

    def _array(self, value: Value, dtype: Value = THE_NONE, *, copy: bool = True) -> Value:
        if constant_of(dtype) not in (None, float, np.float64):
            raise Unsupported("an array is not of floats")
        if isinstance(value, Object | Outside) and (constant_of(dtype) is None or not copy):
            raise Unsupported  # its own type decides, and it may be the result
        if isinstance(value, Number) and copy:
            raise Unsupported("an array has no axes")
        if isinstance(value, Number):
            return self.scalars.wide(value) if constant_of(dtype) is None else real(self.scalars.float_of(value))
        if isinstance(value, Vector) and not copy:
            return value
        if constant_of(dtype) is None:
            return self.arrays.array_of(self.containers.items(value))
        return self.emitter.new_vector(self.arrays.floats(self.operators.operand(value)))

    def _contiguous(self, array: Value, dtype: Value = THE_NONE) -> Value:
        """Of one that needs no copy."""
        e, wanted = self.emitter, constant_of(dtype)
        if not isinstance(array, Table) or array.indices or not e.may_guess:
            raise Unsupported
        if wanted is not None and not (isinstance(wanted, type) and array.dtype == wanted):
            raise Unsupported
        flags = self.builder.and_(e.peek(array.source, layouts.ARRAY_FLAGS), WORD(layouts.CONTIGUOUS))
        e.bail_if(e.is_equal(flags, 0), "an array has gaps", e.lesson)
        return array

    def _filled(self, number: float, shape: Value) -> Value:
        count = constant_of(shape)
        count = count[0] if isinstance(count, tuple) and len(count) == 1 else count
        if type(count) is not int or not 0 < count <= 16:
            raise Unsupported("an array's size is not a small number that is spelt out")
        return self.emitter.new_vector([DOUBLE(number)] * count)

    def _fill(self, vector: Value, value: Value) -> Value:
        if not isinstance(vector, Vector):
            raise Unsupported(f"{describe(vector)} is filled")
        self.arrays.fill(vector, self.scalars.number(value))
        return THE_NONE

    def _shape(self, value: Value) -> Value:
        if isinstance(value, Number):
            return constant(())
        return constant(
            (
                len(
                    self.arrays.elements(value)
                    if is_array(value)
                    else self.arrays.floats(self.operators.operand(value))
                ),
            )
        )

    def _broadcast(self, *shapes: Value) -> Value:
        try:
            return constant(np.broadcast_shapes(*map(constant_of, shapes)))
        except (TypeError, ValueError):
            raise Unsupported from None
