"""Python's arithmetic on single numbers. Whatever would raise, or outgrow a float's whole numbers, bails out."""

import operator
from typing import Any

from llvmlite import ir

from engine.ecs.compiled.emitter import EVALUATE, Emitter, known
from engine.ecs.compiled.values import (
    BIT,
    BOOL,
    BYTE,
    DOUBLE,
    EXACT,
    FLOAT,
    INT,
    NONE,
    POINTER,
    UNKNOWN,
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
_ZERO = DOUBLE(0.0)


def real(value: Any) -> Number:
    return Number(value, BYTE(FLOAT))


class Scalars:
    def __init__(self, emitter: Emitter) -> None:
        self.e, self.b = emitter, emitter.builder

    def number(self, value: Value) -> Number:
        if not isinstance(value, Number):
            raise Unsupported(f"{describe(value)} is used as a number")
        self.e.bail_if(self.e.is_equal(value.kind, NONE))
        return value

    def float_of(self, value: Value) -> Any:
        return self.number(value).value

    def word_of(self, value: Value) -> Any:
        """A whole number as LLVM's integer."""
        number = self.number(value)
        self.e.bail_if(self.e.is_equal(number.kind, FLOAT))
        return self.b.fptosi(number.value, WORD) if number.constant is UNKNOWN else WORD(int(number.constant))

    def whole(self, word: Any) -> Number:
        return self._exact(Number(self.b.sitofp(word, DOUBLE), BYTE(INT)))

    def boolean(self, bit: Any) -> Value:
        return Number(self.b.uitofp(bit, DOUBLE), BYTE(BOOL)) if known(bit) is None else constant(bool(known(bit)))

    def truth(self, number: Number) -> Any:
        if number.constant is not UNKNOWN:
            return BIT(bool(number.constant))
        return self.b.fcmp_unordered("!=", number.value, _ZERO)

    def are_whole(self, *numbers: Number) -> Any:
        found = BIT(1)
        for number in numbers:
            found = self.e.both(found, self.e.negation(self.e.is_equal(number.kind, FLOAT)))
        return found

    def of_kind(self, value: Any, whole: Any) -> Number:
        """An int has no negative zero."""
        value = value if known(whole) == 0 else self.e.select(whole, self.b.fadd(value, _ZERO), value)
        return self._exact(Number(value, self.e.select(whole, BYTE(INT), BYTE(FLOAT))))

    def finite(self, value: Any) -> Any:
        self.e.bail_if(self.b.not_(self.is_finite(value)))
        return value

    def is_finite(self, value: Any) -> Any:
        return self.b.fcmp_ordered("<", self.e.intrinsic("fabs", value), DOUBLE(float("inf")))

    def _exact(self, number: Number) -> Number:
        if known(whole := self.are_whole(number)) != 0:
            large = self.b.fcmp_ordered(">=", self.e.intrinsic("fabs", number.value), DOUBLE(EXACT))
            self.e.bail_if(self.e.both(whole, large), "a whole number passes 2 ** 53")
        return number

    def pick(self, condition: Any, a: Number, b: Number) -> Number:
        return Number(self.e.select(condition, a.value, b.value), self.e.select(condition, a.kind, b.kind))

    def compare(self, op: str, left: Value, right: Value) -> Any:
        a, b = self.number(left), self.number(right)
        if UNKNOWN not in (a.constant, b.constant):
            return BIT(COMPARISONS[op](a.constant, b.constant))
        return (self.b.fcmp_unordered if op == "!=" else self.b.fcmp_ordered)(op, a.value, b.value)

    def negative(self, value: Value) -> Value:
        number = self.number(value)
        if number.constant is not UNKNOWN:
            return constant(-number.constant)
        return self.of_kind(self.b.fneg(number.value), self.are_whole(number))

    def absolute(self, value: Value) -> Number:
        number = self.number(value)
        return self.of_kind(self.e.intrinsic("fabs", number.value), self.are_whole(number))

    def rounded(self, how: str, value: Value) -> Number:
        """As an int, by one of LLVM's ways of rounding."""
        return self.of_kind(self.e.intrinsic(how, self.finite(self.float_of(value))), BIT(1))

    def elementary(self, function: Any, x: Value, y: Value | None = None) -> Number:
        """One of `series.FUNCTIONS`: the very code that Python calls."""
        signature = ir.FunctionType(DOUBLE, [WORD, DOUBLE, DOUBLE])
        callee = self.e.read(EVALUATE, POINTER)
        callee.type = signature.as_pointer()
        which = WORD(series.FUNCTIONS.index(function))
        result = self.b.call(callee, [which, self.float_of(x), self.float_of(y) if y else _ZERO])
        return real(self.finite(result))

    def arithmetic(self, op: str, left: Value, right: Value) -> Value:
        a, b = self.number(left), self.number(right)
        if op in _FOLDED and UNKNOWN not in (a.constant, b.constant) and b.constant:
            return constant(_FOLDED[op](a.constant, b.constant))
        whole = self.are_whole(a, b)
        if op in ("+", "-", "*"):
            return self.of_kind({"+": self.b.fadd, "-": self.b.fsub, "*": self.b.fmul}[op](a.value, b.value), whole)
        if op == "**":
            return self._power(a, b, whole)
        if op not in ("/", "//", "%"):
            return self._bitwise(op, a, b)
        self.e.bail_if(self.e.negation(self.truth(b)))
        if op == "/":
            return real(self.b.fdiv(a.value, b.value))
        return self.e.branch(whole, lambda: self._divide_whole(op, a, b), lambda: self._divide(op, a.value, b.value))

    def _divide_whole(self, op: str, left: Number, right: Number) -> Number:
        b, top, bottom = self.b, self.b.fptosi(left.value, WORD), self.b.fptosi(right.value, WORD)
        rest = b.srem(top, bottom)
        astray = b.and_(b.icmp_signed("!=", rest, WORD(0)), b.icmp_signed("<", b.xor(rest, bottom), WORD(0)))
        if op == "%":
            return self.whole(b.select(astray, b.add(rest, bottom), rest))
        return self.whole(b.sub(b.sdiv(top, bottom), b.zext(astray, WORD)))

    def _divide(self, op: str, top: Any, bottom: Any) -> Number:
        """The remainder takes the divisor's sign, and the quotient is rounded to agree with it."""
        b, e, rest = self.b, self.e, self.finite(self.b.frem(top, bottom))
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
            return self.of_kind(self.finite(self.b.fmul(base.value, base.value)), whole)
        result = self.elementary(series.power, base, exponent).value
        whole = self.e.both(whole, self.b.fcmp_ordered(">=", exponent.value, _ZERO))
        if known(whole) != 0:  # a whole result is rounded to the nearest, which is right while it is not too large
            large = self.b.fcmp_ordered(">", self.e.intrinsic("fabs", result), DOUBLE(EXACT / 32))
            self.e.bail_if(self.e.both(whole, large), "a power of whole numbers passes 2 ** 48")
            result = self.e.select(whole, self.e.intrinsic("rint", result), result)
        return self.of_kind(result, whole)

    def _bitwise(self, op: str, left: Number, right: Number) -> Value:
        b, e, x, y = self.b, self.e, self.word_of(left), self.word_of(right)
        if op in ("&", "|", "^"):
            result = b.sitofp({"&": b.and_, "|": b.or_, "^": b.xor}[op](x, y), DOUBLE)
            bools = e.both(e.is_equal(left.kind, BOOL), e.is_equal(right.kind, BOOL))
            return Number(result, e.select(bools, BYTE(BOOL), BYTE(INT)))
        if op not in ("<<", ">>"):
            raise Unsupported(f"{op} is used on numbers")
        e.bail_if(b.icmp_unsigned(">", y, WORD(62)), "a shift is by more than 62")
        if op == ">>":
            return self.whole(b.ashr(x, y))
        return self.of_kind(b.fmul(left.value, b.sitofp(b.shl(WORD(1), y), DOUBLE)), BIT(1))
