"""numpy's PCG64 generator, stepped in the machine code just as numpy steps it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir

from engine.ecs.compiled import lookups
from engine.ecs.compiler.boxes import Keywords
from engine.ecs.compiler.containers import Containers
from engine.ecs.compiler.scalars import as_numpys, is_number, real
from engine.ecs.compiler.values import (
    DOUBLE,
    FALSE,
    POINTER,
    THE_NONE,
    WORD,
    Items,
    Number,
    Object,
    Outside,
    Table,
    Unsupported,
    Value,
    constant,
    constant_of,
    is_array,
)  # fmt: skip

_WIDE, _MULTIPLIER = ir.IntType(128), 0x2360ED051FC65DA44385DF649FCCF645
_LOW_HALF = WORD(0xFFFFFFFF)
_LONGEST = 16


class Chance:
    """numpy keeps a pointer to the state and the increment, and after it a word for half a draw that is spare."""

    def __init__(self, containers: Containers, generator: Outside) -> None:
        self.containers = containers
        self.boxes = containers.boxes
        self.arrays = containers.arrays
        self.scalars = containers.scalars
        self.emitter = containers.emitter
        self.builder = containers.builder
        self.generator = generator
        inputs = containers.inputs
        if type(generator.sample.bit_generator) is not np.random.PCG64:
            raise Unsupported("the generator is not numpy's default one")
        bits = inputs.attribute(containers.members.register(generator), "bit_generator")
        inputs.check_class(bits)
        start = inputs.word(inputs.attribute(bits, "ctypes", "state_address"), POINTER)
        self._numbers, self._spare = self.emitter.load(start, POINTER), self.emitter.at(start, WORD, 1)
        self._own: dict[str, Callable[..., Value]] = {
            "random": self.random, "uniform": self.uniform, "integers": self.integers, "choice": self.choice,
        }  # fmt: skip

    def call(self, name: str, arguments: list[Value], keywords: Keywords) -> Value:
        e, effects = self.emitter, self.emitter.effects
        if name in self._own and not any(isinstance(one, Object) and self.boxes.is_no_number(one) for one in arguments):
            try:
                return self._own[name](*arguments, **keywords)
            except (Unsupported, TypeError):
                if e.effects != effects:
                    raise Unsupported(f"rng.{name} is called with these arguments") from None
        if name in ("spawn", "bit_generator") or "out" in keywords or (name == "shuffle" and not arguments):
            raise Unsupported(f"rng.{name} is used")
        if name == "shuffle":
            arguments = [Object(self.containers.before_change(arguments[0])), *arguments[1:]]
        for cell in (e.at(self._numbers, WORD, 0), e.at(self._numbers, WORD, 1), self._spare):
            e.store(e.load(cell, WORD), cell)  # so that what numpy draws is undone too
        function = self.boxes.inputs.method(self.containers.members.register(self.generator), name)
        result = self.boxes.call(function, arguments, keywords)
        other = getattr(np.random.default_rng(0), name, None)
        return self.boxes.settle(result.pointer, self.boxes.tried(other, arguments, keywords) if other else [])

    def choice(self, among: Value) -> Value:
        if is_number(among):
            return as_numpys(self.integers(among), FALSE)
        if isinstance(among, Table) and len(among.sizes) == 1:
            return self.containers.item(among, self.integers(self.scalars.whole(among.sizes[0])))
        if not (is_array(among) or (isinstance(among, Items) and among.items and all(map(is_number, among.items)))):
            raise Unsupported
        array = self.arrays.array_of(self.arrays.elements(among))
        return self.containers.item(array, self.integers(constant(len(self.arrays.elements(array)))))

    def random(self, size: Value = THE_NONE) -> Value:
        if constant_of(size) is None:
            return self._share()
        return self.emitter.new_vector([self._share().value for _ in range(self._count(size))])

    def _count(self, size: Value) -> int:
        count = constant_of(size)
        count = count[0] if isinstance(count, tuple) and len(count) == 1 else count
        if type(count) is not int or not 0 < count <= _LONGEST:
            raise Unsupported
        return count

    def uniform(self, low: Value = constant(0.0), high: Value = constant(1.0), size: Value = THE_NONE) -> Value:  # noqa: B008
        if constant_of(size) is not None:
            self._count(size)

        def span(start: Value, end: Value) -> Value:
            width = self.scalars.finite(self.builder.fsub(self.scalars.float_of(end), self.scalars.float_of(start)))
            self.emitter.bail_if(self.builder.icmp_signed("<", self.builder.bitcast(width, WORD), WORD(0)))
            return real(width)

        width = self.arrays.each(span, low, high)
        if constant_of(size) is None and not isinstance(width, Number):
            size = constant(len(self.arrays.elements(width)))
        start = as_numpys(low, FALSE)
        return self.arrays.arithmetic("+", start, self.arrays.arithmetic("*", width, self.random(size)))

    def integers(self, low: Value, high: Value | None = None) -> Value:
        b = self.builder
        start, end = (
            (self.scalars.word_of(low), self.scalars.word_of(high))
            if high and constant_of(high) is not None
            else (WORD(0), self.scalars.word_of(low))
        )
        count = b.sub(end, start)
        self.emitter.bail_if(b.icmp_signed("<", count, WORD(1)))
        self.emitter.bail_if(b.icmp_signed(">", count, WORD(1 << 32)), "a draw is from more than 2 ** 32 numbers")

        def draw() -> Value:
            product = b.mul(self._half(), count)  # Lemire's way, in which a rare draw has to be made again
            threshold = b.urem(b.sub(WORD(1 << 32), count), count)
            self.emitter.bail_if(b.icmp_unsigned("<", b.and_(product, _LOW_HALF), threshold))
            return self.scalars.whole(b.add(start, b.lshr(product, WORD(32))))

        return as_numpys(
            self.emitter.branch(b.icmp_signed("==", count, WORD(1)), lambda: self.scalars.whole(start), draw)
        )

    def _cell(self, number: int, half: int) -> Any:
        return self.emitter.at(self._numbers, WORD, 2 * number + (half ^ lookups.low_word()))

    def _wide(self, number: int) -> Any:
        low, high = (self.builder.zext(self.emitter.load(self._cell(number, half), WORD), _WIDE) for half in range(2))
        return self.builder.or_(low, self.builder.shl(high, _WIDE(64)))

    def _word(self) -> Any:
        b = self.builder
        state = b.add(b.mul(self._wide(0), _WIDE(_MULTIPLIER)), self._wide(1))
        low, high = b.trunc(state, WORD), b.trunc(b.lshr(state, _WIDE(64)), WORD)
        self.emitter.store(low, self._cell(0, 0))
        self.emitter.store(high, self._cell(0, 1))
        mixed, turn = b.xor(low, high), b.lshr(high, WORD(58))
        return b.or_(b.lshr(mixed, turn), b.shl(mixed, b.and_(b.neg(turn), WORD(63))))

    def _share(self) -> Number:
        return real(
            self.builder.fmul(
                self.builder.sitofp(self.builder.lshr(self._word(), WORD(11)), DOUBLE), DOUBLE(1 / (1 << 53))
            )
        )

    def _half(self) -> Any:
        """The spare word has in its lower half whether there is one, and the draw in its upper half."""
        e, b = self.emitter, self.builder
        spare = e.load(self._spare, WORD)

        def fresh() -> Value:
            word = self._word()
            e.store(b.or_(b.and_(word, b.not_(_LOW_HALF)), WORD(1)), self._spare)
            return self.scalars.whole(b.and_(word, _LOW_HALF))

        def kept() -> Value:
            e.store(b.and_(spare, b.not_(_LOW_HALF)), self._spare)
            return self.scalars.whole(b.lshr(spare, WORD(32)))

        return e.branch(e.is_equal(b.and_(spare, _LOW_HALF), 0), fresh, kept).word
