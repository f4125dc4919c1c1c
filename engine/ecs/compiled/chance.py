"""numpy's PCG64 generator, stepped in the machine code just as numpy steps it."""

from typing import Any

import numpy as np
from llvmlite import ir

from engine.ecs.compiled.inputs import Inputs, Slots, identity
from engine.ecs.compiled.scalars import as_numpys, real
from engine.ecs.compiled.values import (
    DOUBLE,
    FALSE,
    WORD,
    Number,
    Outside,
    Unsupported,
    Value,
    constant,
    constant_of,
)  # fmt: skip

_WIDE, _MULTIPLIER = ir.IntType(128), 0x2360ED051FC65DA44385DF649FCCF645
_STATE, _INCREMENT, _HAS_SPARE, _SPARE = 0, 2, 4, 5  # the slots; half of a draw is spare after one for 32 bits
_LONGEST, _NONE = 16, constant(None)


class Chance:
    """Its public methods stand for those of `np.random.Generator`."""

    def __init__(self, inputs: Inputs, generator: Outside) -> None:
        self.arrays = inputs.arrays
        self.scalars = inputs.scalars
        self.emitter = inputs.emitter
        self.builder = inputs.emitter.builder
        if type(generator.sample.bit_generator) is not np.random.PCG64:
            raise Unsupported("the generator is not numpy's default one")
        self.first = inputs.once(("chance", identity(generator)), lambda: _connect(inputs, generator))
        inputs.note_use(generator, "chance", written=True)

    def random(self, size: Value = _NONE) -> Value:
        if (count := constant_of(size)) is None:
            return self._share()
        count = count[0] if isinstance(count, tuple) and len(count) == 1 else count
        if type(count) is not int or not 0 < count <= _LONGEST:
            raise Unsupported("the size of a draw is not a small number that is spelt out")
        return self.emitter.new_vector([self._share().value for _ in range(count)])

    def uniform(self, low: Value = constant(0.0), high: Value = constant(1.0), size: Value = _NONE) -> Value:  # noqa: B008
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
            (self.scalars.word_of(low), self.scalars.word_of(high)) if high else (WORD(0), self.scalars.word_of(low))
        )
        count = b.sub(end, start)
        self.emitter.bail_if(b.icmp_signed("<", count, WORD(1)))
        self.emitter.bail_if(b.icmp_signed(">", count, WORD(1 << 32)), "a draw is from more than 2 ** 32 numbers")

        def draw() -> Value:
            product = b.mul(self._half(), count)  # Lemire's way, in which a rare draw has to be made again
            threshold = b.urem(b.sub(WORD(1 << 32), count), count)
            self.emitter.bail_if(b.icmp_unsigned("<", b.and_(product, WORD(0xFFFFFFFF)), threshold))
            return self.scalars.whole(b.add(start, b.lshr(product, WORD(32))))

        return as_numpys(
            self.emitter.branch(b.icmp_signed("==", count, WORD(1)), lambda: self.scalars.whole(start), draw)
        )

    def _wide(self, slot: int) -> Any:
        low, high = (self.builder.zext(self.emitter.read(self.first + slot + n), _WIDE) for n in range(2))
        return self.builder.or_(low, self.builder.shl(high, _WIDE(64)))

    def _word(self) -> Any:
        b = self.builder
        state = b.add(b.mul(self._wide(_STATE), _WIDE(_MULTIPLIER)), self._wide(_INCREMENT))
        low, high = b.trunc(state, WORD), b.trunc(b.lshr(state, _WIDE(64)), WORD)
        self.emitter.store(low, self.emitter.slot(self.first + _STATE))
        self.emitter.store(high, self.emitter.slot(self.first + _STATE + 1))
        mixed, turn = b.xor(low, high), b.lshr(high, WORD(58))
        return b.or_(b.lshr(mixed, turn), b.shl(mixed, b.and_(b.neg(turn), WORD(63))))

    def _share(self) -> Number:
        return real(
            self.builder.fmul(
                self.builder.sitofp(self.builder.lshr(self._word(), WORD(11)), DOUBLE), DOUBLE(1 / (1 << 53))
            )
        )

    def _half(self) -> Any:
        b = self.builder
        e = self.emitter
        result = self.emitter.local(WORD)
        has_spare = e.read(self.first + _HAS_SPARE)

        def fresh() -> None:
            b.store(b.and_(word := self._word(), WORD(0xFFFFFFFF)), result)
            e.store(b.lshr(word, WORD(32)), e.slot(self.first + _SPARE))

        b.store(e.read(self.first + _SPARE), result)
        e.branch(b.icmp_signed("==", has_spare, WORD(0)), fresh, lambda: None)
        e.store(b.xor(has_spare, WORD(1)), e.slot(self.first + _HAS_SPARE))
        return e.load(result, WORD)


def _connect(inputs: Inputs, generator: Outside) -> int:
    first, get = inputs.reserve(6), generator.get or (lambda _: generator.sample)
    place = slice(8 * first, 8 * (first + 6))

    def load(system: Any, slots: Slots) -> bool:
        state = get(system).bit_generator.state
        if state["bit_generator"] != "PCG64":
            return False
        packed = state["state"]["state"] | state["state"]["inc"] << 128 | state["has_uint32"] << 256
        slots.words.cast("B")[place] = (packed | state["uinteger"] << 320).to_bytes(48, "little")
        return True

    def save(system: Any, slots: Slots) -> None:
        data = slots.words.cast("B")[place]
        get(system).bit_generator.state = {
            "bit_generator": "PCG64",
            "state": {"state": int.from_bytes(data[:16], "little"), "inc": int.from_bytes(data[16:32], "little")},
            "has_uint32": slots.words[first + _HAS_SPARE],
            "uinteger": slots.words[first + _SPARE],
        }

    inputs.loaders.append(load)
    inputs.savers.append(save)
    return first
