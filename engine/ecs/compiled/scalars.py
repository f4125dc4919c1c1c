"""Python's arithmetic on single numbers. Whatever would raise, or outgrow a float's whole numbers, bails out."""

import operator
from dataclasses import replace
from typing import Any

import numpy as np
from llvmlite import ir

from engine.ecs.compiled.emitter import EVALUATE, Emitter, known
from engine.ecs.compiled.values import (
    BIT,
    BOOL,
    BYTE,
    DOUBLE,
    EXACT,
    FLAG,
    FLOAT,
    INT,
    INT_ENUM,
    NARROW_TYPES,
    NONE,
    POINTER,
    TRUE,
    UNKNOWN,
    WIDE,
    WORD,
    Number,
    Unsupported,
    Value,
    constant,
    describe,
)  # fmt: skip
from engine.math3d import series

_FOLDED = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "//": operator.floordiv}
COMPARISONS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq, "!=": operator.ne,
}  # fmt: skip
_PLAIN = (float, int, bool)
_ZERO = DOUBLE(0.0)
_SINGLE = 1  # a Number's `narrow`, for a float32


def real(value: Any) -> Number:
    return Number(value, BYTE(FLOAT))


def as_numpys(value: Value, numpy: Any = TRUE) -> Any:
    """The same number as one of numpy's scalars, or with `FALSE` as Python's. Anything else stays as it is."""
    return replace(value, numpy=numpy, narrow=WIDE, constant=UNKNOWN) if isinstance(value, Number) else value


class Scalars:
    """The rules for numpy's narrow types are written out only for a function that `has_narrow` numbers."""

    def __init__(self, emitter: Emitter, has_narrow: bool) -> None:
        self.emitter, self.builder = emitter, emitter.builder
        self.has_narrow = has_narrow

    def is_numpys_bool(self, number: Number) -> Any:
        return self.emitter.both(self.emitter.is_equal(number.kind, BOOL), number.numpy)

    def wide(self, value: Value) -> Value:
        if self.has_narrow and isinstance(value, Number):
            self.emitter.bail_if(
                self._is_narrow(value), "a number of a narrow type is used so; give it to float() or int()"
            )
        return value

    def _is_narrow(self, number: Number) -> Any:
        return self.emitter.negation(self.emitter.is_equal(number.narrow, 0))

    def _common_type(self, a: Number, b: Number) -> Any:
        """The `narrow` of the type in which numpy works on the two. Python's own numbers give way to numpy's."""
        e = self.emitter
        if not self.has_narrow or known(a.narrow) == known(b.narrow) == 0:
            return WIDE
        unlike = e.both(
            e.both(self._is_narrow(a), self._is_narrow(b)), self.builder.icmp_unsigned("!=", a.narrow, b.narrow)
        )
        e.bail_if(unlike, "numbers of two narrow types are combined; give one to float() or int()")
        narrow = self.builder.or_(a.narrow, b.narrow)
        for one in (a, b):
            is_enum = e.either(e.is_equal(one.kind, INT_ENUM), e.is_equal(one.kind, FLAG))
            e.bail_if(e.both(is_enum, e.negation(e.is_equal(narrow, 0))))
        for one in (a, b):
            is_wide = e.both(e.both(one.numpy, e.is_equal(one.narrow, 0)), e.negation(e.is_equal(one.kind, BOOL)))
            narrow = e.select(is_wide, WIDE, narrow)
        return narrow

    def _single(self, number: Number, narrow: Any) -> Number:
        """Rounded to a float32, if that is the type."""
        if known(narrow) not in (None, _SINGLE):
            return number
        rounded = self.builder.fpext(self.builder.fptrunc(number.value, ir.FloatType()), DOUBLE)
        value = self.emitter.select(self.emitter.is_equal(narrow, _SINGLE), rounded, number.value)
        return replace(number, value=value, constant=UNKNOWN)

    def _narrowed(self, result: Number, narrow: Any, *operands: Number) -> Number:
        """The result in that type. Where numpy would wrap round, or refuse an operand, Python takes over."""
        if known(narrow) == 0:
            return result
        e, whole = self.emitter, self.are_whole(result)
        for code, dtype in enumerate(NARROW_TYPES[1:], 2):
            for number in (result, *operands):
                below = self.builder.fcmp_ordered("<", number.value, DOUBLE(np.iinfo(dtype).min))
                outside = self.builder.or_(
                    below, self.builder.fcmp_ordered(">", number.value, DOUBLE(np.iinfo(dtype).max))
                )
                e.bail_if(e.both(e.both(e.is_equal(narrow, code), whole), outside))
        stays = e.either(whole, e.is_equal(narrow, _SINGLE))
        return replace(self._single(result, narrow), narrow=e.select(stays, narrow, WIDE))

    def _unary(self, number: Number, value: Any) -> Number:
        self.emitter.bail_if(self.is_numpys_bool(number), "numpy's boolean is used as a number")
        result = replace(self.of_kind(value, self.are_whole(number)), numpy=number.numpy)
        return self._narrowed(result, number.narrow if self.has_narrow else WIDE)

    def invert(self, value: Value) -> Value:
        """`~`, which for numpy's booleans is `not`."""
        number = self.number(value)
        self.emitter.bail_if(self.emitter.is_equal(number.kind, FLOAT))
        self.emitter.bail_if(self.emitter.is_equal(number.kind, FLAG), "~ is used on a flag that is not spelt out")
        return self.emitter.branch(
            self.is_numpys_bool(number),
            lambda: as_numpys(self.boolean(self.emitter.negation(self.truth(number)))),
            lambda: self.arithmetic("-", constant(-1), number),
        )

    def comparison(self, op: str, left: Value, right: Value) -> Value:
        numpy = self.emitter.either(self.number(left).numpy, self.number(right).numpy)
        result = self.boolean(self.compare(op, left, right))
        return result if known(numpy) == 0 else as_numpys(result, numpy)

    def number(self, value: Value) -> Number:
        if not isinstance(value, Number):
            raise Unsupported(f"{describe(value)} is used as a number")
        self.emitter.bail_if(self.emitter.is_equal(value.kind, NONE))
        return value

    def float_of(self, value: Value) -> Any:
        return self.number(value).value

    def word_of(self, value: Value) -> Any:
        """A whole number as LLVM's integer."""
        number = self.number(value)
        self.emitter.bail_if(self.is_numpys_bool(number), "numpy's boolean is used as a whole number")
        return self._bits_of(number)

    def _bits_of(self, number: Number) -> Any:
        self.emitter.bail_if(self.emitter.is_equal(number.kind, FLOAT))
        return self.builder.fptosi(number.value, WORD) if number.constant is UNKNOWN else WORD(int(number.constant))

    def whole(self, word: Any) -> Number:
        return self._exact(Number(self.builder.sitofp(word, DOUBLE), BYTE(INT)))

    def boolean(self, bit: Any) -> Value:
        return (
            Number(self.builder.uitofp(bit, DOUBLE), BYTE(BOOL)) if known(bit) is None else constant(bool(known(bit)))
        )

    def truth(self, number: Number) -> Any:
        if number.constant is not UNKNOWN:
            return BIT(bool(number.constant))
        return self.builder.fcmp_unordered("!=", number.value, _ZERO)

    def are_whole(self, *numbers: Number) -> Any:
        found = BIT(1)
        for number in numbers:
            found = self.emitter.both(found, self.emitter.negation(self.emitter.is_equal(number.kind, FLOAT)))
        return found

    def of_kind(self, value: Any, whole: Any) -> Number:
        """An int has no negative zero."""
        value = value if known(whole) == 0 else self.emitter.select(whole, self.builder.fadd(value, _ZERO), value)
        return self._exact(Number(value, self.emitter.select(whole, BYTE(INT), BYTE(FLOAT))))

    def finite(self, value: Any) -> Any:
        self.emitter.bail_if(self.builder.not_(self.is_finite(value)))
        return value

    def is_finite(self, value: Any) -> Any:
        return self.builder.fcmp_ordered("<", self.emitter.intrinsic("fabs", value), DOUBLE(float("inf")))

    def _exact(self, number: Number) -> Number:
        if known(whole := self.are_whole(number)) != 0:
            large = self.builder.fcmp_ordered(">=", self.emitter.intrinsic("fabs", number.value), DOUBLE(EXACT))
            self.emitter.bail_if(self.emitter.both(whole, large), "a whole number passes 2 ** 53")
        return number

    def pick(self, condition: Any, a: Number, b: Number) -> Number:
        parts = [self.emitter.select(condition, x, y) for x, y in zip(a.parts(), b.parts())]
        return Number(parts[0], parts[1], UNKNOWN, parts[2], parts[3])

    def compare(self, op: str, left: Value, right: Value) -> Any:
        a, b = self.number(left), self.number(right)
        if UNKNOWN not in (a.constant, b.constant):
            return BIT(bool(COMPARISONS[op](a.constant, b.constant)))
        narrow = self._common_type(a, b)
        a, b = self._single(a, narrow), self._single(b, narrow)
        return (self.builder.fcmp_unordered if op == "!=" else self.builder.fcmp_ordered)(op, a.value, b.value)

    def negative(self, value: Value) -> Value:
        number = self.number(value)
        if number.constant is not UNKNOWN and not isinstance(number.constant, np.bool_):
            return constant(-number.constant)
        return self._unary(number, self.builder.fneg(number.value))

    def absolute(self, value: Value) -> Number:
        number = self.number(value)
        return self._unary(number, self.emitter.intrinsic("fabs", number.value))

    def rounded(self, how: str, value: Value) -> Number:
        """As an int, by one of LLVM's ways of rounding."""
        return self.of_kind(self.emitter.intrinsic(how, self.finite(self.float_of(value))), BIT(1))

    def elementary(self, function: Any, x: Value, y: Value | None = None) -> Number:
        """One of `series.FUNCTIONS`: the very code that Python calls."""
        signature = ir.FunctionType(DOUBLE, [WORD, DOUBLE, DOUBLE])
        callee = self.emitter.read(EVALUATE, POINTER)
        callee.type = signature.as_pointer()
        which = WORD(series.FUNCTIONS.index(function))
        result = self.builder.call(callee, [which, self.float_of(x), self.float_of(y) if y else _ZERO])
        return real(self.finite(result))

    def arithmetic(self, op: str, left: Value, right: Value) -> Value:
        a, b = self.number(left), self.number(right)
        if op in _FOLDED and type(a.constant) in _PLAIN and type(b.constant) in _PLAIN and b.constant:
            return constant(_FOLDED[op](a.constant, b.constant))
        e = self.emitter
        numpy = self.emitter.either(a.numpy, b.numpy)
        narrow = self._common_type(a, b)
        if op not in ("&", "|", "^", "/"):
            bools = e.both(e.is_equal(a.kind, BOOL), e.is_equal(b.kind, BOOL))
            e.bail_if(e.both(bools, numpy), "numpy's booleans are combined as numbers; give one to int()")
        if op not in ("+", "-", "*", "/") and known(narrow) != 0:
            e.bail_if(e.is_equal(narrow, _SINGLE), f"{op} is used on a float32; give it to float()")
        if op == "**":  # numpy's ints are not raised to negative powers
            e.bail_if(e.both(e.both(numpy, self.are_whole(a, b)), self.builder.fcmp_ordered("<", b.value, _ZERO)))
        a, b = self._single(a, narrow), self._single(b, narrow)
        result = self._operate(op, a, b)
        assert isinstance(result, Number)
        return self._narrowed(replace(result, numpy=numpy), narrow, a, b)

    def _operate(self, op: str, a: Number, b: Number) -> Value:
        whole = self.are_whole(a, b)
        if op in ("+", "-", "*"):
            return self.of_kind(
                {"+": self.builder.fadd, "-": self.builder.fsub, "*": self.builder.fmul}[op](a.value, b.value), whole
            )
        if op == "**":
            return self._power(a, b, whole)
        if op not in ("/", "//", "%"):
            return self._bitwise(op, a, b)
        self.emitter.bail_if(self.emitter.negation(self.truth(b)))
        if op == "/":
            return real(self.builder.fdiv(a.value, b.value))
        return self.emitter.branch(
            whole, lambda: self._divide_whole(op, a, b), lambda: self._divide(op, a.value, b.value)
        )

    def _divide_whole(self, op: str, left: Number, right: Number) -> Number:
        b = self.builder
        top = self.builder.fptosi(left.value, WORD)
        bottom = self.builder.fptosi(right.value, WORD)
        rest = b.srem(top, bottom)
        astray = b.and_(b.icmp_signed("!=", rest, WORD(0)), b.icmp_signed("<", b.xor(rest, bottom), WORD(0)))
        if op == "%":
            return self.whole(b.select(astray, b.add(rest, bottom), rest))
        return self.whole(b.sub(b.sdiv(top, bottom), b.zext(astray, WORD)))

    def _divide(self, op: str, top: Any, bottom: Any) -> Number:
        """The remainder takes the divisor's sign, and the quotient is rounded to agree with it."""
        b = self.builder
        e = self.emitter
        rest = self.finite(self.builder.frem(top, bottom))
        nonzero = b.fcmp_ordered("!=", rest, _ZERO)
        astray = b.and_(nonzero, b.xor(b.fcmp_ordered("<", bottom, _ZERO), b.fcmp_ordered("<", rest, _ZERO)))
        if op == "%":
            moved = b.select(astray, b.fadd(rest, bottom), rest)
            return real(b.select(nonzero, moved, e.intrinsic("copysign", _ZERO, bottom)))
        quotient = b.fsub(self.finite(b.fdiv(b.fsub(top, rest), bottom)), b.uitofp(astray, DOUBLE))
        floor = e.intrinsic("floor", quotient)
        floor = b.select(b.fcmp_ordered(">", b.fsub(quotient, floor), DOUBLE(0.5)), b.fadd(floor, DOUBLE(1.0)), floor)
        zero = e.intrinsic("copysign", _ZERO, b.fdiv(top, bottom))
        return real(b.select(b.fcmp_ordered("==", quotient, _ZERO), zero, floor))

    def _power(self, base: Number, exponent: Number, whole: Any) -> Value:
        if exponent.constant == 2:
            return self.of_kind(self.finite(self.builder.fmul(base.value, base.value)), whole)
        result = self.elementary(series.power, base, exponent).value
        whole = self.emitter.both(whole, self.builder.fcmp_ordered(">=", exponent.value, _ZERO))
        if known(whole) != 0:  # a whole result is rounded to the nearest, which is right while it is not too large
            large = self.builder.fcmp_ordered(">", self.emitter.intrinsic("fabs", result), DOUBLE(EXACT / 32))
            self.emitter.bail_if(self.emitter.both(whole, large), "a power of whole numbers passes 2 ** 48")
            result = self.emitter.select(whole, self.emitter.intrinsic("rint", result), result)
        return self.of_kind(result, whole)

    def _bitwise(self, op: str, left: Number, right: Number) -> Value:
        b, e, x, y = self.builder, self.emitter, self._bits_of(left), self._bits_of(right)
        if op in ("&", "|", "^"):
            result = b.sitofp({"&": b.and_, "|": b.or_, "^": b.xor}[op](x, y), DOUBLE)
            bools = e.both(e.is_equal(left.kind, BOOL), e.is_equal(right.kind, BOOL))
            flags = e.either(e.is_equal(left.kind, FLAG), e.is_equal(right.kind, FLAG))
            odd = e.either(e.either(left.numpy, right.numpy), b.icmp_signed("<", b.or_(x, y), WORD(0)))
            e.bail_if(e.both(flags, odd), "a flag is combined with a negative number, or with one of numpy's")
            return Number(result, e.select(bools, BYTE(BOOL), e.select(flags, BYTE(FLAG), BYTE(INT))))
        if op not in ("<<", ">>"):
            raise Unsupported(f"{op} is used on numbers")
        e.bail_if(b.icmp_unsigned(">", y, WORD(62)), "a shift is by more than 62")
        if op == ">>":
            return self.whole(b.ashr(x, y))
        return self.of_kind(b.fmul(left.value, b.sitofp(b.shl(WORD(1), y), DOUBLE)), BIT(1))
