"""Python's arithmetic on single numbers. Whatever would raise an error bails out."""

import contextlib
import enum
import operator
from dataclasses import replace
from typing import Any

import numpy as np
from llvmlite import ir

from engine.ecs.compiler.findings import LARGE, NARROW
from engine.ecs.compiler.inputs import Inputs
from engine.ecs.compiler.instructions import known
from engine.ecs.compiler.integers import EXACT, Integers
from engine.ecs.compiler.values import (
    BIT,
    BYTE,
    DOUBLE,
    FALSE,
    NARROW_TYPES,
    NO_EXCESS,
    NULL,
    TRUE,
    UNKNOWN,
    WIDE,
    WORD,
    Choice,
    Number,
    Object,
    Outside,
    Unsupported,
    Value,
    constant,
    constant_of,
    describe,
    has_own_operators,
    kind_of,
)  # fmt: skip
from engine.ecs.runtime import loading
from engine.ecs.runtime.layout import BOOL, FLAG, FLOAT, INT, INT_ENUM, NONE, NUMPYS, UNSIGNED
from engine.kernel.layouts import FLOAT_VALUE, TYPE
from engine.math3d import series

ARITHMETIC = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "//": operator.floordiv,
    "%": operator.mod, "**": operator.pow, "&": operator.and_, "|": operator.or_, "^": operator.xor,
    "<<": operator.lshift, ">>": operator.rshift,
}  # fmt: skip
COMPARISONS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq, "!=": operator.ne,
}  # fmt: skip
_PLAIN = (float, int, bool)
_ZERO = DOUBLE(0.0)
_SINGLE = 1  # a Number's `narrow`, for a float32


def real(value: Any) -> Number:
    return Number(value, NULL, BYTE(FLOAT))


def as_numpys(value: Value, numpy: Any = TRUE) -> Any:
    """The same number as one of numpy's scalars, or with `FALSE` as Python's. Anything else stays as it is."""
    if not isinstance(value, Number):
        return value
    return replace(value, numpy=numpy, narrow=WIDE, origin=NULL, constant=UNKNOWN)


def is_number(value: Value) -> bool:
    """Whether it surely is one, or None. A member of an IntEnum that is spelt out counts."""
    if isinstance(value, Choice):
        return all(map(is_number, value.options))
    return isinstance(value, Number) or (isinstance(value, Outside) and isinstance(constant_of(value), int))


def _folded(op: str, a: Any, b: Any) -> Value | None:
    is_small = type(a) is type(b) is int and 0 <= b <= 128
    if type(a) in _PLAIN and type(b) in _PLAIN and (is_small or op not in ("**", "<<")):
        with contextlib.suppress(ArithmeticError, TypeError, ValueError):
            return constant(ARITHMETIC[op](a, b))
    return None


class Scalars:
    """The rules for numpy's narrow types are written out only for a function that `has_narrow` numbers."""

    def __init__(self, inputs: Inputs) -> None:
        self.inputs = inputs
        self.emitter = inputs.emitter
        self.builder = inputs.emitter.builder
        self.integers = Integers(inputs.emitter)
        self.fixed_floats: set[int] = set()  # the registers that `float_in_slots` has read
        self.has_narrow = NARROW in inputs.emitter.findings.lessons

    # From and to other values.

    def number(self, value: Value) -> Number:
        number = self.number_or_none(value)
        self.emitter.bail_if(self.emitter.is_equal(number.kind, NONE))
        return number

    def number_or_none(self, value: Value) -> Number:
        if isinstance(value, Object):
            return self._unboxed(value.pointer, {type(one) for one in value.examples} == {bool})
        if isinstance(value, Choice) and is_number(value):
            return self.emitter.over(value, self.number_or_none)
        if isinstance(value, Outside) and value.register is None and isinstance(value.sample, enum.Enum | int):
            return self._spelt_out(value.sample)
        if not isinstance(value, Number):
            raise Unsupported(f"{describe(value)} is used as a number")
        if known(value.excess):
            self.emitter.findings.lessons.add(LARGE)
        return value

    def _spelt_out(self, value: Any) -> Number:
        """A member of an IntEnum or an IntFlag, or a whole number of more than 64 bits, such as a modulus."""
        if not isinstance(value, int) or abs(value) >= 1 << 128 or has_own_operators(type(value)):
            raise Unsupported(f"{value!r} is used as a number")
        if (kind := kind_of(value)) is None:
            self.emitter.findings.lessons.add(LARGE)
            return self.integers.large_constant(value)
        number = self.number(constant(int(value)))
        return replace(number, kind=BYTE(kind), origin=self.inputs.address(value), constant=value)

    def _unboxed(self, thing: Any, is_likely_a_bool: bool) -> Number:
        e, b = self.emitter, self.builder

        def other() -> Number:
            out = e.local(WORD, 2)
            kind = e.call("number_in", e.slots, thing, out)
            return self.from_memory(out, kind, thing, "this is not a number", e.lesson)

        def plain() -> Number:
            return replace(real(e.peek(thing, FLOAT_VALUE, DOUBLE)), origin=thing)

        def truth() -> Number:
            return replace(
                self.number(self.boolean(b.icmp_unsigned("==", thing, self.inputs.address(True)))), origin=thing
            )

        e.uses_objects = True
        likely, read = (bool, truth) if is_likely_a_bool else (float, plain)
        return e.branch(b.icmp_unsigned("==", e.peek(thing, TYPE), self.inputs.address(likely)), read, other)

    def in_slots(self, register: int) -> Number:
        first = self.inputs.slots(loading.NUMBER, register, loading.NUMBER_SLOTS)
        e = self.emitter
        return self.from_memory(e.slot(first), e.read(first + 2), e.read(first + 3))

    def float_in_slots(self, register: int) -> Number:
        """For code that is only for a float there, and that never writes to it."""
        self.inputs.check_class(register)
        self.fixed_floats.add(register)
        e, first = self.emitter, self.inputs.slots(loading.NUMBER, register, loading.NUMBER_SLOTS)
        return replace(real(e.fixed(first, DOUBLE)), origin=e.read(first + 3))

    def from_memory(self, pair: Any, code: Any, origin: Any, reason: str = "", lesson: str = "") -> Number:
        """As the helper `number_in` gives it."""
        e, b = self.emitter, self.builder
        kind, excess = b.trunc(code, BYTE), NO_EXCESS
        e.bail_if(b.icmp_unsigned(">", kind, BYTE(UNSIGNED)), reason, lesson)
        if self.integers.are_large:
            excess = b.zext(e.is_equal(kind, UNSIGNED), NO_EXCESS.type)
            kind = b.select(e.is_equal(kind, UNSIGNED), BYTE(INT), kind)
        else:
            e.bail_if(e.is_equal(kind, UNSIGNED), "a whole number passes 63 bits", LARGE)
        numpy = b.trunc(b.udiv(code, WORD(NUMPYS)), BIT)
        return Number(e.load(pair, DOUBLE), e.load(e.at(pair, WORD, 1), WORD), kind, numpy, WIDE, origin, excess)

    def code_of(self, number: Number) -> Any:
        """Its kind, as the helpers take it."""
        e, b = self.emitter, self.builder
        kind = number.kind
        if known(number.excess) != 0:
            self.integers.within_64_bits(number)
            kind = e.select(self.integers.fits(number), kind, BYTE(UNSIGNED))
        return b.add(b.zext(kind, WORD), e.select(number.numpy, WORD(NUMPYS), NULL))

    def float_of(self, value: Value) -> Any:
        number = self.number(value)
        if number.constant is UNKNOWN:
            self.integers.within_64_bits(number)
        return number.value

    def word_of(self, value: Value) -> Any:
        """A whole number as LLVM's integer."""
        number = self.number(value)
        self.emitter.bail_if(self.is_numpys_bool(number), "numpy's boolean is used as a whole number")
        self.emitter.bail_if(self.emitter.is_equal(number.kind, FLOAT))
        self.emitter.bail_if(self.emitter.negation(self.integers.fits(number)))
        return number.word

    def whole(self, word: Any) -> Number:
        return Number(self.builder.sitofp(word, DOUBLE), word, BYTE(INT))

    def boolean(self, bit: Any) -> Value:
        if known(bit) is not None:
            return constant(bool(known(bit)))
        return Number(self.builder.uitofp(bit, DOUBLE), self.builder.zext(bit, WORD), BYTE(BOOL))

    def truth(self, number: Number) -> Any:
        if number.constant is not UNKNOWN:
            return BIT(bool(number.constant))
        if known(self.are_whole(number)) and known(number.excess) == 0:
            return self.builder.icmp_signed("!=", number.word, NULL)
        return self.builder.fcmp_unordered("!=", number.value, _ZERO)

    def are_whole(self, *numbers: Number) -> Any:
        found = BIT(1)
        for number in numbers:
            found = self.emitter.both(found, self.emitter.negation(self.emitter.is_equal(number.kind, FLOAT)))
        return found

    def of_kind(self, value: Any, whole: Any) -> Number:
        """A float that stands for an int if `whole`."""
        if known(whole) == 0:
            return real(value)
        large = self.builder.fcmp_unordered(">=", self.emitter.intrinsic("fabs", value), DOUBLE(EXACT))
        self.emitter.bail_if(self.emitter.both(whole, large), "a whole number above 2 ** 53 is made from a float")
        return self.pick(whole, self.whole(self.builder.fptosi(value, WORD)), real(value))

    def pick(self, condition: Any, a: Number, b: Number) -> Number:
        return a.rebuilt(iter([self.emitter.select(condition, x, y) for x, y in zip(a.parts(), b.parts())]))

    def finite(self, value: Any) -> Any:
        self.emitter.bail_if(self.builder.not_(self.is_finite(value)))
        return value

    def is_finite(self, value: Any) -> Any:
        return self.builder.fcmp_ordered("<", self.emitter.intrinsic("fabs", value), DOUBLE(float("inf")))

    # numpy's narrow types.

    def is_numpys_bool(self, number: Number) -> Any:
        return self.emitter.both(self.emitter.is_equal(number.kind, BOOL), number.numpy)

    def wide(self, value: Value) -> Value:
        if self.has_narrow and isinstance(value, Number):
            reason = "a number of a narrow type is used so; give it to float() or int()"
            self.emitter.bail_if(self._is_narrow(value), reason)
        return value

    def _is_narrow(self, number: Number) -> Any:
        return self.emitter.negation(self.emitter.is_equal(number.narrow, 0))

    def _common_type(self, a: Number, b: Number) -> Any:
        """The `narrow` of the type in which numpy works on the two. Python's own numbers give way to numpy's."""
        e = self.emitter
        if not self.has_narrow or known(a.narrow) == known(b.narrow) == 0:
            return WIDE
        if known(a.narrow) is None or known(b.narrow) is None:
            differ = self.builder.icmp_unsigned("!=", a.narrow, b.narrow)
        else:
            differ = BIT(known(a.narrow) != known(b.narrow))
        unlike = e.both(e.both(self._is_narrow(a), self._is_narrow(b)), differ)
        e.bail_if(unlike, "numbers of two narrow types are combined; give one to float() or int()")
        narrow = e.select(self._is_narrow(a), a.narrow, b.narrow)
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
        e, b, whole = self.emitter, self.builder, self.are_whole(result)
        low, high = DOUBLE(-np.inf), DOUBLE(np.inf)
        for code, dtype in enumerate(NARROW_TYPES[1:], 2):
            low = e.select(e.is_equal(narrow, code), DOUBLE(np.iinfo(dtype).min), low)
            high = e.select(e.is_equal(narrow, code), DOUBLE(np.iinfo(dtype).max), high)
        for number in (result, *operands):
            outside = b.or_(b.fcmp_ordered("<", number.value, low), b.fcmp_ordered(">", number.value, high))
            e.bail_if(e.both(whole, outside), "a narrow number wraps round; give it to int()")
        stays = e.either(whole, e.is_equal(narrow, _SINGLE))
        return replace(self._single(result, narrow), narrow=e.select(stays, narrow, WIDE))

    # Operators.

    def _unary(self, number: Number, value: Any, whole: Number) -> Number:
        self.emitter.bail_if(self.is_numpys_bool(number), "numpy's boolean is used as a number")
        result = replace(self.pick(self.are_whole(number), whole, real(value)), numpy=number.numpy)
        return self._narrowed(result, number.narrow if self.has_narrow else WIDE)

    def _negated(self, number: Number) -> Number:
        if known(self.are_whole(number)) == 0:
            return number
        return self.integers.operate("-", self.whole(NULL), number, number.numpy)

    def negative(self, value: Value) -> Value:
        number = self.number(value)
        if number.constant is not UNKNOWN and not isinstance(number.constant, np.bool_):
            return constant(-number.constant)
        return self._unary(number, self.builder.fneg(number.value), self._negated(number))

    def positive(self, value: Value) -> Value:
        return self.negative(self.negative(value))

    def absolute(self, value: Value) -> Number:
        number = self.number(value)
        same = replace(number, kind=BYTE(INT), origin=NULL)
        whole = self.pick(self.compare("<", number, constant(0)), self._negated(number), same)
        return self._unary(number, self.emitter.intrinsic("fabs", number.value), whole)

    def invert(self, value: Value) -> Value:
        """`~`, which for numpy's booleans is `not`."""
        number = self.number(value)
        if isinstance(number.constant, enum.Flag):
            return constant(~number.constant)
        self.emitter.bail_if(self.emitter.is_equal(number.kind, FLOAT))
        self.emitter.bail_if(
            self.emitter.is_equal(number.kind, FLAG), "~ is used on a variable flag; for a & ~b, write a ^ (a & b)"
        )
        return self.emitter.branch(
            self.is_numpys_bool(number),
            lambda: as_numpys(self.boolean(self.emitter.negation(self.truth(number)))),
            lambda: self.arithmetic("-", constant(-1), number),
        )

    def rounded(self, how: str, value: Value) -> Number:
        """As an int, by one of LLVM's ways of rounding."""
        number = self.number(value)
        same = replace(number, kind=BYTE(INT), numpy=FALSE, narrow=WIDE, origin=NULL, constant=UNKNOWN)
        if known(whole := self.are_whole(number)):
            return same
        near = self.emitter.intrinsic(how, number.value)
        large = self.builder.fcmp_unordered(">=", self.emitter.intrinsic("fabs", near), DOUBLE(2.0**63))
        self.emitter.bail_if(self.emitter.both(self.emitter.negation(whole), large))
        return self.pick(whole, same, self.whole(self.builder.fptosi(near, WORD)))

    def comparison(self, op: str, left: Value, right: Value) -> Value:
        a, b = self.number(left), self.number(right)
        numpy = self.emitter.either(a.numpy, b.numpy)
        result = self.boolean(self.compare(op, a, b))
        return result if known(numpy) == 0 else as_numpys(result, numpy)

    def compare(self, op: str, left: Value, right: Value) -> Any:
        e, a, b = self.emitter, self.number(left), self.number(right)
        if a.constant is not UNKNOWN and b.constant is not UNKNOWN:
            return BIT(bool(COMPARISONS[op](a.constant, b.constant)))
        narrow, whole = self._common_type(a, b), self.are_whole(a, b)
        if known(whole):
            return self.integers.compare(op, a, b)
        x, y = self._single(a, narrow).value, self._single(b, narrow).value
        as_floats = (self.builder.fcmp_unordered if op == "!=" else self.builder.fcmp_ordered)(op, x, y)
        may_be_whole = e.either(self.are_whole(a), self.are_whole(b))
        is_small = any(one.constant is not UNKNOWN and not EXACT <= abs(one.constant) < np.inf for one in (a, b))
        if known(may_be_whole) == 0 or (is_small and not self.integers.are_large):
            return as_floats
        for one in (a, b):
            self.integers.within_64_bits(one, e.negation(whole))
        rounded = self.builder.fcmp_ordered(">=", e.intrinsic("fabs", x), DOUBLE(EXACT))
        mixed = e.both(may_be_whole, e.negation(whole))
        e.bail_if(e.both(mixed, self.builder.and_(rounded, self.builder.fcmp_ordered("==", x, y))))
        return e.select(whole, self.integers.compare(op, a, b), as_floats) if known(whole) is None else as_floats

    def elementary(self, function: Any, x: Value, y: Value | None = None) -> Number:
        """One of `series.FUNCTIONS`: the very code that Python calls."""
        first, *others = map(self.float_of, [x, y] if y else [x])

        def called() -> Number:
            return real(self.finite(self.emitter.call(function.__name__, first, *others)))

        if function not in (series.sin, series.cos):
            return called()
        size = self.emitter.intrinsic("fabs", first)
        is_small = self.builder.fcmp_ordered("<", size, DOUBLE(series.SMALL_ANGLE))
        return self.emitter.branch(is_small, lambda: self._of_small_angle(function, first, size), called)

    def _of_small_angle(self, function: Any, angle: Any, size: Any) -> Number:
        """The operations of `series._sine`, written in place, since the call would take longer than they do."""
        b = self.builder
        square = b.fmul(size, size)
        total, *others = map(DOUBLE, series.SIN if function is series.sin else series.COS)
        for coefficient in others:
            total = b.fadd(b.fmul(total, square), coefficient)
        if function is series.sin:
            return real(self.emitter.intrinsic("copysign", b.fadd(size, b.fmul(b.fmul(size, square), total)), angle))
        return real(b.fsub(DOUBLE(1.0), b.fsub(b.fmul(DOUBLE(0.5), square), b.fmul(b.fmul(square, square), total))))

    def arithmetic(self, op: str, left: Value, right: Value) -> Value:
        e, a, b = self.emitter, self.number(left), self.number(right)
        if folded := _folded(op, a.constant, b.constant):
            return folded
        if op not in ARITHMETIC:
            raise Unsupported(f"{op} is used on numbers")
        numpy = e.either(a.numpy, b.numpy)
        narrow = self._common_type(a, b)
        if op not in ("&", "|", "^", "/"):
            bools = e.both(e.is_equal(a.kind, BOOL), e.is_equal(b.kind, BOOL))
            e.bail_if(e.both(bools, numpy), "numpy's booleans are combined as numbers; give one to int()")
        if op not in ("+", "-", "*", "/") and known(narrow) != 0:
            e.bail_if(e.is_equal(narrow, _SINGLE), f"{op} is used on a float32; give it to float()")
        if op == "**":  # numpy's ints are not raised to negative powers
            e.bail_if(e.both(e.both(numpy, self.are_whole(a, b)), self.builder.fcmp_ordered("<", b.value, _ZERO)))
        for one in (a, b):
            e.bail_if(e.both(numpy, e.negation(self.integers.fits(one))))
        a, b = self._single(a, narrow), self._single(b, narrow)
        return self._narrowed(replace(self._operate(op, a, b, numpy), numpy=numpy), narrow, a, b)

    def _operate(self, op: str, a: Number, b: Number, numpy: Any) -> Number:
        e, whole = self.emitter, self.are_whole(a, b)
        if op in ("&", "|", "^", "<<", ">>"):
            e.bail_if(e.negation(whole))
            result = self.integers.operate(op, a, b, numpy)
            return result if op in ("<<", ">>") else self._of_bits(result, a, b)
        for one in (a, b):
            if one.constant is UNKNOWN:
                self.integers.within_64_bits(one, TRUE if op in ("/", "**") else e.negation(whole))
        if op == "**":
            return self._power(a, b, whole, numpy)
        if op in ("+", "-", "*"):
            instruction = {"+": self.builder.fadd, "-": self.builder.fsub, "*": self.builder.fmul}[op]
            if known(whole) == 0:
                return real(instruction(a.value, b.value))
            return self.pick(whole, self.integers.operate(op, a, b, numpy), real(instruction(a.value, b.value)))
        e.bail_if(e.negation(self.truth(b)))
        if op == "/":
            self.integers.divide_exactly(a, b, whole)
            return real(self.builder.fdiv(a.value, b.value))
        return e.branch(whole, lambda: self.integers.operate(op, a, b, numpy), lambda: self._divide(op, a, b))

    def _of_bits(self, result: Number, a: Number, b: Number) -> Number:
        """Two bools give a bool, and a flag gives a flag of its class."""
        e = self.emitter
        bools = e.both(e.is_equal(a.kind, BOOL), e.is_equal(b.kind, BOOL))
        first, second = e.is_equal(a.kind, FLAG), e.is_equal(b.kind, FLAG)
        flags = e.either(first, second)
        if known(flags) == 0:
            return replace(result, kind=e.select(bools, BYTE(BOOL), BYTE(INT)))
        odd = e.either(
            e.either(a.numpy, b.numpy), self.builder.icmp_signed("<", self.builder.or_(a.word, b.word), NULL)
        )
        odd = e.either(odd, e.either(e.is_equal(a.kind, INT_ENUM), e.is_equal(a.kind, BOOL)))
        e.bail_if(e.both(flags, odd), "a flag is combined with a negative number, or with one that is no plain int")
        origin = e.select(first, a.origin, e.select(second, b.origin, NULL))
        if known(two := e.both(first, second)) != 0:
            with self.builder.if_then(two):
                e.bail_if(self.builder.icmp_unsigned("!=", e.peek(a.origin, TYPE), e.peek(b.origin, TYPE)))
        return replace(result, kind=e.select(bools, BYTE(BOOL), e.select(flags, BYTE(FLAG), BYTE(INT))), origin=origin)

    def _divide(self, op: str, left: Number, right: Number) -> Number:
        """The remainder takes the divisor's sign, and the quotient is rounded to agree with it."""
        e, b = self.emitter, self.builder
        top, bottom = left.value, right.value
        rest = self.finite(b.frem(top, bottom))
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

    def _power(self, base: Number, exponent: Number, whole: Any, numpy: Any) -> Number:
        e = self.emitter
        if exponent.constant == 2:
            square = self.builder.fmul(base.value, base.value)
            return e.branch(
                whole, lambda: self.integers.operate("*", base, base, numpy), lambda: real(self.finite(square))
            )
        result = self.elementary(series.power, base, exponent).value
        whole = e.both(whole, self.builder.fcmp_ordered(">=", exponent.value, _ZERO))
        if known(whole) != 0:  # a whole result is rounded to the nearest, which is right while it is not too large
            large = self.builder.fcmp_ordered(">", e.intrinsic("fabs", result), DOUBLE(EXACT / 32))
            e.bail_if(e.both(whole, large), "a power of whole numbers passes 2 ** 48; multiply or shift instead")
            result = e.select(whole, e.intrinsic("rint", result), result)
        return self.of_kind(result, whole)
