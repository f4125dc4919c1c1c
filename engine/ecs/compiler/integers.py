"""Whole numbers. They have 64 bits, and a result that needs more bails out.

A function that has done so, as a hash does when it multiplies and then masks, is compiled again with `LARGE` numbers,
which may reach 190 bits on the way.
"""

from typing import Any

from llvmlite import ir

from engine.ecs.compiler.emitter import Emitter
from engine.ecs.compiler.findings import LARGE
from engine.ecs.compiler.instructions import known
from engine.ecs.compiler.values import BYTE, DOUBLE, NO_EXCESS, NULL, TRUE, UNKNOWN, WORD, Number
from engine.ecs.runtime.layout import INT

EXACT = float(1 << 53)  # a whole number below this is a float exactly
_FULL = ir.IntType(192)
_TOO_LARGE = "a whole number passes 64 bits; mask it with & 0xFFFFFFFFFFFFFFFF"


class Integers:
    def __init__(self, emitter: Emitter) -> None:
        self.emitter = emitter
        self.builder = emitter.builder
        self.are_large = LARGE in emitter.findings.lessons

    def fits(self, number: Number) -> Any:
        """Whether its `word` is all of it."""
        return self.emitter.is_equal(number.excess, 0)

    def within_64_bits(self, number: Number, if_so: Any = TRUE) -> None:
        """Bail out unless it fits with a sign or without. Only then is its `value` right."""
        e = self.emitter
        if known(number.excess) != 0:
            unsigned = e.both(e.is_equal(number.excess, 1), self.builder.icmp_signed("<", number.word, NULL))
            e.bail_if(e.both(if_so, e.negation(e.either(self.fits(number), unsigned))), _TOO_LARGE)

    def large_constant(self, value: int) -> Number:
        word = (value + (1 << 63)) % (1 << 64) - (1 << 63)
        excess = NO_EXCESS.type((value - word) >> 64)
        return Number(DOUBLE(float(value)), WORD(word), BYTE(INT), excess=excess, constant=value)

    def compare(self, op: str, a: Number, b: Number) -> Any:
        return self.builder.icmp_signed(op, self._bits(a), self._bits(b))

    def divide_exactly(self, a: Number, b: Number, whole: Any) -> None:
        """Python rounds the quotient of two ints once. Floats do the same if they are exact, or if `b` only scales."""
        if known(whole) == 0 or _is_a_power_of_two(b.constant):
            return
        e = self.emitter
        for one in (a, b):
            if one.constant is UNKNOWN or abs(one.constant) >= EXACT:
                inexact = self.builder.fcmp_ordered(">=", e.intrinsic("fabs", one.value), DOUBLE(EXACT))
                e.bail_if(e.both(whole, inexact), "a whole number above 2 ** 53 is divided; give it to float() first")

    def operate(self, op: str, left: Number, right: Number, numpy: Any) -> Number:
        """numpy's own have 64 bits, and wrap round."""
        b = self.builder
        if op in ("//", "%"):
            return self._number(self._divided(op, left, right), numpy)
        x, y = self._bits(left), self._bits(right)
        if op in ("&", "|", "^"):
            return self._number({"&": b.and_, "|": b.or_, "^": b.xor}[op](x, y), numpy)
        if op in ("<<", ">>"):
            self.emitter.bail_if(b.icmp_signed("<", y, y.type(0)))
            count = b.select(b.icmp_signed("<", y, y.type(y.type.width)), y, y.type(y.type.width - 1))
            result = b.shl(x, count) if op == "<<" else b.ashr(x, count)
            if op == "<<":
                self._overflow_if(b.or_(b.icmp_signed("!=", b.ashr(result, count), x), b.icmp_signed("!=", count, y)))
            return self._number(result, numpy)
        if self.are_large and op == "*":
            for factor in (x, y):
                self._overflow_if(b.icmp_signed("!=", b.sext(b.trunc(factor, ir.IntType(96)), _FULL), factor))
            return self._number(b.mul(x, y), numpy)
        checked = {"+": b.sadd_with_overflow, "-": b.ssub_with_overflow, "*": b.smul_with_overflow}[op](x, y)
        self._overflow_if(b.extract_value(checked, 1))
        return self._number(b.extract_value(checked, 0), numpy)

    def _overflow_if(self, condition: Any) -> None:
        self.emitter.bail_if(condition, _TOO_LARGE, LARGE)

    def _bits(self, number: Number) -> Any:
        b = self.builder
        if not self.are_large:
            return number.word
        return b.add(b.sext(number.word, _FULL), b.shl(b.sext(number.excess, _FULL), _FULL(64)))

    def _number(self, bits: Any, numpy: Any) -> Number:
        e, b = self.emitter, self.builder
        if bits.type == WORD:
            return Number(b.sitofp(bits, DOUBLE), bits, BYTE(INT))
        word = b.trunc(bits, WORD)
        self._overflow_if(b.icmp_signed(">=", bits, _FULL(1 << 190)))
        excess = b.trunc(b.ashr(b.sub(bits, b.sext(word, _FULL)), _FULL(64)), NO_EXCESS.type)
        e.bail_if(e.both(numpy, e.negation(e.is_equal(excess, 0))))
        beyond = b.uitofp(b.select(b.icmp_signed("<", word, NULL), word, WORD(-1)), DOUBLE)
        return Number(b.select(e.is_equal(excess, 0), b.sitofp(word, DOUBLE), beyond), word, BYTE(INT), excess=excess)

    def _divided(self, op: str, left: Number, right: Number) -> Any:
        """The divisor is not 0."""
        e, b = self.emitter, self.builder
        if _is_a_power_of_two(right.constant) and (self.are_large or right.constant < 1 << 63):
            bits = self._bits(left)
            power = int(right.constant).bit_length() - 1
            return b.and_(bits, bits.type((1 << power) - 1)) if op == "%" else b.ashr(bits, bits.type(power))
        signed = e.both(self.fits(left), self.fits(right))
        if known(signed):
            result = self._signed(op, left.word, right.word)
            return b.sext(result, _FULL) if self.are_large else result
        result = e.local(_FULL)
        e.branch(
            signed,
            lambda: b.store(b.sext(self._signed(op, left.word, right.word), _FULL), result) and None,
            lambda: b.store(b.zext(self._unsigned(op, left, right), _FULL), result) and None,
        )
        return e.load(result, _FULL)

    def _signed(self, op: str, top: Any, bottom: Any) -> Any:
        b = self.builder
        self.emitter.bail_if(b.and_(b.icmp_signed("==", top, WORD(-(1 << 63))), b.icmp_signed("==", bottom, WORD(-1))))
        rest = b.srem(top, bottom)
        astray = b.and_(b.icmp_signed("!=", rest, NULL), b.icmp_signed("<", b.xor(rest, bottom), NULL))
        if op == "%":
            return b.select(astray, b.add(rest, bottom), rest)
        return b.sub(b.sdiv(top, bottom), b.zext(astray, WORD))

    def _unsigned(self, op: str, left: Number, right: Number) -> Any:
        b = self.builder
        for one in (left, right):
            self.emitter.bail_if(b.icmp_unsigned(">=", self._bits(one), _FULL(1 << 64)), _TOO_LARGE)
        return (b.urem if op == "%" else b.udiv)(left.word, right.word)


def _is_a_power_of_two(value: Any) -> bool:
    return type(value) is int and value > 0 and value.bit_count() == 1
