"""Compiles `flatten_into`. What is known to be a number goes straight to its place."""

from typing import Any

import numpy as np

from engine.ecs.compiler.boxes import Boxes
from engine.ecs.compiler.scalars import is_number
from engine.ecs.compiler.values import DOUBLE, WORD, Table, Unsupported, Value, Vector, is_sequence
from engine.kernel import layouts


class Flattening:
    def __init__(self, boxes: Boxes) -> None:
        self.boxes = boxes
        self.scalars = boxes.scalars
        self.emitter = boxes.emitter
        self.builder = boxes.builder

    def flatten_into(self, numbers: Value, start: Value, count: Value, parts: Value) -> Value:
        e, b = self.emitter, self.builder
        if not isinstance(numbers, Table) or numbers.dtype != np.float64 or len(numbers.sizes) != 1:
            raise Unsupported
        first, size = self.scalars.word_of(start), self.scalars.word_of(count)
        e.bail_if(b.icmp_unsigned(">", first, numbers.sizes[0]))
        e.bail_if(b.icmp_unsigned(">", size, b.sub(numbers.sizes[0], first)))
        at = b.add(e.peek(numbers.source, layouts.ARRAY_DATA), b.mul(first, WORD(8)))
        end, parts = b.add(at, b.mul(size, WORD(8))), e.definite(parts)
        e.is_sociable = True
        if not is_sequence(parts):
            at = e.ask("flatten_parts", self.boxes.pointer(parts), at, end)
        for part in parts.inner() if is_sequence(parts) else ():
            at = self._write(e.definite(part), at, end)
        e.bail_if(b.icmp_unsigned("!=", at, end))
        return count

    def _write(self, part: Value, at: Any, end: Any) -> Any:
        """It gives the address that follows."""
        e, b = self.emitter, self.builder
        items = self.boxes.arrays.elements(part) if isinstance(part, Vector) or is_sequence(part) else [part]
        if not all(map(is_number, items)):
            return e.ask("flatten_part", self.boxes.pointer(part), at, end)
        after = b.add(at, WORD(8 * len(items)))
        e.bail_if(b.icmp_unsigned(">", after, end))
        for n, item in enumerate(items):
            b.store(self.scalars.float_of(item), e.at(e.pointer_at(at), DOUBLE, n))
        return after
