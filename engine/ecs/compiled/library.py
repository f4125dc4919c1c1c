"""The built-in functions, and those of `math` and numpy, that a system can call without leaving machine code."""

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from engine import math3d
from engine.ecs.compiled.arrays import is_array
from engine.ecs.compiled.objects import Objects
from engine.ecs.compiled.portable import ELEMENTARY
from engine.ecs.compiled.scalars import as_numpys, real
from engine.ecs.compiled.values import (
    BOOL,
    BYTE,
    DOUBLE,
    FALSE,
    TRUE,
    UNKNOWN,
    WORD,
    Items,
    Lazy,
    Number,
    Outside,
    Series,
    Table,
    Unsupported,
    Value,
    Vector,
    constant,
    constant_of,
    describe,
    is_iterator,
)  # fmt: skip
from engine.ecs.entities import ROW_MASK, row_of
from engine.math3d import series

_NONE, _UNROLLED = constant(None), 4  # a range of up to this many is written out
_LONGEST_SUM = 7  # numpy adds more than this in pairs


class Library:
    def __init__(self, objects: Objects) -> None:
        self.objects = objects
        self.arrays = objects.arrays
        self.scalars = objects.scalars
        self.emitter = objects.emitter
        self.builder = objects.builder
        n = self.scalars
        each = self._each
        partial = functools.partial
        self.functions: dict[Any, Callable[..., Value]] = {
            abs: self._abs, np.abs: each(n.absolute), len: self._len, range: self._range, round: self._round,
            min: partial(self._extreme, "<"), max: partial(self._extreme, ">"),
            int: partial(n.rounded, "trunc"), float: lambda x: real(n.float_of(x)), bool: self._bool,
            any: partial(self._truths, self.emitter.either, FALSE), all: partial(self._truths, self.emitter.both, TRUE),
            tuple: lambda x: Items(self.objects.items(x)), list: lambda x: Items(self.objects.items(x), "list"),
            enumerate: self._enumerate, zip: self._zip, reversed: self._reversed,
            divmod: lambda a, b: Items([n.arithmetic("//", a, b), n.arithmetic("%", a, b)]),
            math.floor: partial(n.rounded, "floor"), math.ceil: partial(n.rounded, "ceil"),
            math.trunc: partial(n.rounded, "trunc"), math.sqrt: self._sqrt, np.sqrt: each(self._sqrt),
            math.fabs: partial(self._intrinsic, "fabs"), math.copysign: partial(self._intrinsic, "copysign"),
            np.copysign: each(partial(self._intrinsic, "copysign")),
            np.floor: each(partial(self._keeping_kind, "floor")), np.ceil: each(partial(self._keeping_kind, "ceil")),
            math.radians: partial(self._times, math.pi / 180), math.degrees: partial(self._times, 180 / math.pi),
            np.radians: each(partial(self._times, math.pi / 180)),
            np.degrees: each(partial(self._times, 180 / math.pi)),
            math.fmod: lambda a, b: real(n.finite(self.builder.frem(n.float_of(a), n.float_of(b)))),
            math.isfinite: lambda x: n.boolean(n.is_finite(n.float_of(x))),
            math.isnan: lambda x: n.boolean(n.compare("!=", x, x)),
            np.minimum: each(partial(self._bound, "<")), np.maximum: each(partial(self._bound, ">")),
            np.clip: each(self._clip), np.where: each(self._where), np.sign: each(self._sign),
            np.square: each(lambda x: n.arithmetic("*", x, x)), np.cross: self._cross, np.sum: self._sum,
            np.array: self._array, np.asarray: partial(self._array, copy=False), np.copy: self._array,
            np.zeros: partial(self._filled, 0.0), np.empty: partial(self._filled, 0.0),
            np.ones: partial(self._filled, 1.0), np.shape: self._shape,
            np.ndim: lambda x: constant(len(constant_of(self._shape(x)))),
            np.broadcast_shapes: lambda *shapes: constant(np.broadcast_shapes(*map(constant_of, shapes))),
            row_of: lambda entity: n.arithmetic("&", entity, constant(ROW_MASK)),
        }  # fmt: skip
        for name in ELEMENTARY:
            self.functions[getattr(series, name)] = function = partial(n.elementary, getattr(series, name))
            self.functions[getattr(math3d, name)] = partial(self._elementary, function)
        self.array_methods: dict[str, Callable[..., Value]] = {
            "copy": self._array, "sum": self._sum, "clip": self.functions[np.clip], "fill": self._fill,
            "any": self.functions[any], "all": self.functions[all], "tolist": self._tolist,
            "min": lambda v: functools.reduce(partial(self._bound, "<"), self.arrays.elements(v)),
            "max": lambda v: functools.reduce(partial(self._bound, ">"), self.arrays.elements(v)),
        }  # fmt: skip

    def _each(self, function: Callable[..., Value]) -> Callable[..., Value]:
        return lambda *operands: self.arrays.each(
            function, *[self.scalars.wide(self.objects.operand(one)) for one in operands]
        )

    def _elementary(self, function: Callable[..., Value], *operands: Value) -> Value:
        """`math3d` answers Python's floats and ints with a float, and anything else as numpy would."""
        result = self.arrays.each(function, *map(self.objects.operand, operands))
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
            raise Unsupported("an iterator is reversed")
        forward = self.objects.lazily(values)
        return Lazy(forward.count, lambda n: forward.item(forward.count - 1 - n), [values])

    def _bool(self, value: Value) -> Value:
        return self.scalars.boolean(self.objects.truth(value))

    def _truths(self, combine: Callable[[Any, Any], Any], start: Any, values: Value) -> Value:
        return self.scalars.boolean(
            functools.reduce(combine, map(self.objects.truth, self.objects.items(values)), start)
        )

    def _len(self, value: Value) -> Value:
        if is_iterator(value):
            raise Unsupported("an iterator has no length")
        if (answer := self.objects.own_method(value, "__len__")) is not None:
            return self.objects.length(answer)
        if isinstance(value, Table | Series):
            return self.scalars.whole(value.count if isinstance(value, Series) else value.sizes[0])
        return (isinstance(value, Outside) and self.objects.hoisted(len, value)) or constant(
            len(self.arrays.elements(value))
        )

    def _range(self, first: Value, second: Value | None = None, step: Value = constant(1)) -> Value:  # noqa: B008
        bounds = (first, second, step) if second else (constant(0), first, step)
        b, (start, stop, stride) = self.builder, map(self.scalars.word_of, bounds)
        fixed = list(map(constant_of, bounds))
        if UNKNOWN not in fixed and fixed[2] and len(range(*fixed)) <= _UNROLLED:
            return Items([constant(number) for number in range(*fixed)], "range")
        self.emitter.bail_if(b.icmp_signed("==", stride, WORD(0)))
        toward = b.select(b.icmp_signed(">", stride, WORD(0)), WORD(1), WORD(-1))
        count = b.sdiv(b.add(b.sub(stop, start), b.sub(stride, toward)), stride)
        count = b.select(b.icmp_signed(">", count, WORD(0)), count, WORD(0))
        return Series(count, lambda index: self.scalars.whole(b.add(start, b.mul(index, stride))))

    def _enumerate(self, values: Value, start: Value = constant(0)) -> Value:  # noqa: B008
        start = (
            self.scalars.whole(self.scalars.word_of(start))
            if constant_of(start) is UNKNOWN
            else constant(operator.index(constant_of(start)))
        )

        def pair(number: Value, item: Value) -> Value:
            return Items([self.scalars.arithmetic("+", number, start), item])

        if found := self.objects.series(values):
            return Series(
                found.count, lambda index: pair(self.scalars.whole(index), found.item(index)), is_iterator=True
            )
        inner = self.objects.lazily(values)
        return Lazy(inner.count, lambda n: pair(constant(n), inner.item(n)), [values])

    def _zip(self, *several: Value) -> Value:
        inner = list(map(self.objects.lazily, several))
        count = min((one.count for one in inner), default=0)
        return Lazy(count, lambda n: Items([one.item(n) for one in inner]), list(several))

    def _round(self, value: Value) -> Value:
        self.emitter.bail_if(self.scalars.is_numpys_bool(self.scalars.number(value)))
        return self.scalars.rounded("rint", value)

    def _extreme(self, op: str, *values: Value) -> Value:
        best, *others = map(self._ordinary, self.objects.items(values[0]) if len(values) == 1 else values)
        for other in others:
            best = self.scalars.pick(self.scalars.compare(op, other, best), other, best)
        return best

    def _ordinary(self, value: Value) -> Number:
        """Python, numpy and numba each have their own idea of the least of NaN and a number."""
        self.emitter.bail_if(self.scalars.compare("!=", value, value))
        return self.scalars.number(value)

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
        return self._promoted(self.emitter.select(self.objects.truth(condition), x.value, y.value), x, y)

    def _sign(self, value: Value) -> Value:
        x = self._ordinary(value)
        one = self.emitter.intrinsic("copysign", DOUBLE(1.0), x.value)
        return self._promoted(self.emitter.select(self.scalars.truth(x), one, DOUBLE(0.0)), x)

    def _intrinsic(self, name: str, *values: Value) -> Value:
        return real(self.emitter.intrinsic(name, *map(self.scalars.float_of, values)))

    def _keeping_kind(self, name: str, value: Value) -> Value:
        return self._promoted(self.emitter.intrinsic(name, self.scalars.float_of(value)), self.scalars.number(value))

    def _sqrt(self, value: Value) -> Value:
        self.emitter.bail_if(self.scalars.compare("<", value, constant(0)))
        return self._intrinsic("sqrt", value)

    def _times(self, factor: float, value: Value) -> Value:
        return self.scalars.arithmetic("*", real(self.scalars.float_of(value)), constant(factor))

    def _sum(self, values: Value) -> Value:
        if len(items := self.objects.items(values)) > _LONGEST_SUM:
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

    def _array(self, value: Value, dtype: Value = _NONE, *, copy: bool = True) -> Value:
        if constant_of(dtype) not in (None, float, np.float64):
            raise Unsupported("an array is not of floats")
        if isinstance(value, Number):
            return self.scalars.wide(value) if constant_of(dtype) is None else real(self.scalars.float_of(value))
        if isinstance(value, Vector) and not copy:
            return value
        if constant_of(dtype) is None:
            return self.arrays.array_of(self.objects.items(value))
        return self.emitter.new_vector(self.arrays.floats(self.objects.operand(value)))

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
        return _NONE

    def _shape(self, value: Value) -> Value:
        if isinstance(value, Number):
            return constant(())
        return constant(
            (len(self.arrays.elements(value) if is_array(value) else self.arrays.floats(self.objects.operand(value))),)
        )
