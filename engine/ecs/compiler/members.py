"""Attributes and fixed keys of objects from outside.

Where it can, the machine code reads one once, before the loop, and writes a number back once, after it. That is right
only if nothing else in the function reads or changes the same thing meanwhile. So every use is noted here, and at the
end whatever is used in both ways is made `direct`, for the next try.
"""

from collections import defaultdict
from collections.abc import Hashable
from typing import Any

from engine.ecs.compiled.plan import MANY
from engine.ecs.compiler import examples
from engine.ecs.compiler.boxes import Boxes
from engine.ecs.compiler.findings import FLOATS, ITEMS, PINNED, STEADY
from engine.ecs.compiler.scalars import is_number
from engine.ecs.compiler.values import NULL, WORD, Number, Object, Outside, Value, Vector, all_within
from engine.ecs.runtime import loading
from engine.ecs.runtime.layout import FLAG, INT_ENUM

ATTRIBUTE, ITEM, GLOBAL = "attribute", "item", "global"
Key = tuple[str, Any]


class Members:
    def __init__(self, boxes: Boxes) -> None:
        self.boxes = boxes
        self.inputs = boxes.inputs
        self.scalars = boxes.scalars
        self.emitter = boxes.emitter
        self.direct = boxes.emitter.findings.direct
        self.steady: list[object] = []  # the objects whose methods are asked before the loop
        self._owners: dict[Key, set[int]] = defaultdict(set)  # of what is read before the loop
        self._saved: set[Key] = set()  # what is written after it
        self._read: set[Hashable] = set()  # within it; ITEMS stands for any
        self._changed: set[Hashable] = set()
        self._changed_samples: list[object] = []

    def register(self, owner: Outside) -> int:
        return self.inputs.constant(owner.sample) if owner.register is None else owner.register

    def is_direct(self, key: Key) -> bool:
        return key in self.direct or (key[0] == ITEM and ITEMS in self.direct)

    def get(self, owner: Outside, how: str, name: Any) -> Value:
        key, register = (how, name), self.register(owner)
        hint = examples.annotation_of(type(owner.sample), name) if how == ATTRIBUTE else None
        if isinstance(owner.sample, tuple) or not self.is_direct(key):
            if not isinstance(owner.sample, tuple):
                self._owners[key].add(register)
            find = self.inputs.attribute if how == ATTRIBUTE else self.inputs.item
            return self.boxes.input(find(register, name), hint)
        self.note_read(key)
        found = self.emitter.ask(
            "plain_attribute" if how == ATTRIBUTE else "item", self.inputs.pointer(register), self.inputs.address(name)
        )
        samples = (
            [vars(owner.sample)[name]] if how == ATTRIBUTE and name in getattr(owner.sample, "__dict__", ()) else []
        )
        if how != ATTRIBUTE:
            samples = self.boxes.tried(lambda: owner.sample[name], [], {})
        elif not samples:
            samples = examples.of_attribute([owner.sample], name)
        return self.boxes.settle(found, examples.joined(samples, examples.of_annotation(hint)))

    def set(self, owner: Outside, how: str, name: Any, value: Value) -> None:
        key, e = (how, name), self.emitter
        self._changed_samples.append(owner.sample)
        may_be_copied = not self.is_direct(key) and is_number(value) and not self._is_better_added(owner, key)
        if may_be_copied and isinstance(self.get(owner, how, name), Number):
            self._set_copy(owner, key, self.scalars.number_or_none(value))
            return
        self.note_change(key)
        for part in all_within(value):  # Python then stores it, and the world finds it
            numbers = self.boxes.arrays.elements(part) if isinstance(part, Vector) and part is value else [part]
            for number in (one for one in numbers if isinstance(one, Number)):
                e.bail_if(e.builder.fcmp_unordered("uno", number.value, number.value))
        pointers = self.boxes.pointer(owner), self.inputs.address(name), self.boxes.pointer(value, keep="yes")
        e.ask("set_attribute" if how == ATTRIBUTE else "set_item", *pointers)

    def _is_better_added(self, owner: Outside, key: Key) -> bool:
        """A key that is missing, such as a counter's, may be so again. A copy would leave that turn to Python."""
        if key[0] != ITEM or key[1] in owner.sample or MANY in self.emitter.findings.lessons:
            return False
        self.emitter.gains_by_reading_ahead = True
        return True

    def _set_copy(self, owner: Outside, key: Key, number: Number) -> None:
        e, inputs, (how, name), register = self.emitter, self.inputs, key, self.register(owner)
        if how != ATTRIBUTE:  # a new key's place in the order is for Python to give
            present = inputs.call(inputs.attribute(register, "__contains__"), inputs.constant(name))
            e.bail_if(e.is_equal(inputs.word(present), 0))
        found = (inputs.attribute if how == ATTRIBUTE else inputs.item)(register, name)
        if found in self.scalars.fixed_floats:
            e.findings.lessons.add(FLOATS)
        first = inputs.slots(loading.NUMBER, found, loading.NUMBER_SLOTS)
        what = loading.SAVE_ATTRIBUTE if how == ATTRIBUTE else loading.SAVE_ITEM
        inputs.step(what, first, register, inputs.constant(name))
        self._saved.add(key)
        e.bail_if(e.builder.fcmp_unordered("uno", number.value, number.value))
        self.scalars.wide(number)
        is_member = e.either(e.is_equal(number.kind, INT_ENUM), e.is_equal(number.kind, FLAG))
        origin = e.select(is_member, number.origin, NULL)  # any other may be gone by the time that it is saved
        for n, part in enumerate([number.value, number.word, self.scalars.code_of(number), origin, WORD(1)]):
            e.store(part, e.slot(first + n))

    def rely_on_keys(self, owner: Outside) -> None:
        """The code is for a dict with just these."""
        keys = self.inputs.call(self.inputs.constant(tuple), self.register(owner))
        self.inputs.check_equal(keys)
        self._owners[ITEM, ITEMS].add(keys)

    def note_read(self, key: Hashable) -> None:
        self._read.add(key)

    def note_change(self, key: Hashable, owner: Value | None = None) -> None:
        self.emitter.effects += 1
        if isinstance(owner, Outside):
            self._changed_samples.append(owner.sample)
        if not (isinstance(owner, Object) and owner.fresh):
            self._changed.add(key)

    def item_key(self, key: Value) -> Hashable:
        """Only a string surely names one item: -1 and 1.0 may each mean the same as 1."""
        fixed = getattr(key, "constant", None)
        return (ITEM, fixed) if isinstance(fixed, str) else ITEMS

    def finish(self) -> None:
        changes_items = any(key == ITEMS or key[0] == ITEM for key in self._changed)  # type: ignore[index]
        for key, owners in self._owners.items():
            how, name = key
            if how == ITEM and (
                ITEMS in self._changed or (changes_items and (name == ITEMS or not isinstance(name, str)))
            ):
                self.direct.add(ITEMS)
            elif key in self._changed:
                self.direct.add(key)
            elif key in self._saved:
                seen = key in self._read or (how == ITEM and ITEMS in self._read)
                if seen or len(owners) > 1 or self.boxes.is_opaque:
                    self.direct.add(key)
        parts = {id(part) for owner in self.steady for part in (owner, *getattr(owner, "__dict__", {}).values())}
        if any(id(sample) in parts for sample in self._changed_samples):
            self.direct.add(STEADY)
        changes = self.boxes.arrays.changes
        if any(len(changes) > count or (in_a_loop and any(changes)) for count, in_a_loop in self.boxes.escapes):
            self.emitter.findings.lessons.add(PINNED)
