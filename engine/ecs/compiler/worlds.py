"""The world's methods. Each public method here stands for the one of the same name."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from engine.ecs.compiled import lookups
from engine.ecs.compiled.naming import is_literal
from engine.ecs.compiled.program import AGAIN
from engine.ecs.compiler import examples
from engine.ecs.compiler.boxes import Keep
from engine.ecs.compiler.components import SEVERAL
from engine.ecs.compiler.inputs import MISSING
from engine.ecs.compiler.records import Records
from engine.ecs.compiler.scalars import is_number
from engine.ecs.compiler.values import (
    BYTE,
    FALSE,
    NULL,
    POINTER,
    THE_NONE,
    TRUE,
    WORD,
    Component,
    Instance,
    Items,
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
    is_sequence,
    kind_of,
)  # fmt: skip
from engine.ecs.entities import ROW_MASK, Entities
from engine.ecs.runtime import layout, loading, stores
from engine.ecs.stored import stored_name
from engine.kernel.layouts import SIZE


def is_world(value: Value) -> bool:
    return isinstance(value, Outside) and isinstance(value.sample, Entities)


def _loose_parts(value: Value) -> list[Value]:
    """Those that may be views, or hold some, once it has been boxed with copies of its vectors."""
    if isinstance(value, Items):
        return [part for item in value.items for part in _loose_parts(item)]
    return [] if is_number(value) or isinstance(value, Text | Vector) or is_literal(constant_of(value)) else [value]


class Worlds:
    def __init__(self, records: Records) -> None:
        self._records = records
        self._components = records.attributes.components
        self._boxes = records.boxes
        self._inputs = records.inputs
        self._scalars = records.boxes.scalars
        self._emitter = records.emitter
        self._builder = records.emitter.builder
        self._findings = records.emitter.findings
        self._has_emitted = self._emitter.counter(WORD)
        self._boxes.before_passing = self._before_passing

    # Reading.

    def alive(self, entity: Value) -> Value:
        return self._scalars.boolean(self._row_of(entity)[0])

    def has(self, entity: Value, cls: Value) -> Value:
        alive, row = self._row_of(entity)
        return self._scalars.boolean(self._builder.and_(alive, self._components.has(self._type(cls), row)))

    def get(self, entity: Value, cls: Value) -> Value:
        row = self._row_of_living(entity)
        self._emitter.bail_if(self._builder.not_(self._components.has(self._type(cls), row)))
        return Component(self._type(cls), row)

    def rows(self, *types: Value, without: Value | None = None) -> Table:
        classes, absent = self._types(types, without)
        if not classes:
            raise Unsupported
        self._check_not_changed(*classes, *absent)
        return self._found(loading.ROWS, classes, absent)

    def first(self, cls: Value) -> Value:
        e, rows = self._emitter, self.rows(cls)
        found = lambda: self._scalars.whole(self._components.id_at(e.load(rows.pointer, WORD)))  # noqa: E731
        return e.branch(e.is_equal(rows.sizes[0], 0), lambda: constant(0), found)

    def entities(self, *types: Value, without: Value | None = None) -> Value:
        classes, absent = self._types(types, without)
        self._check_not_changed(*(classes + absent if classes else self._findings.restructured))
        if classes:
            return self._found(loading.ENTITIES, classes, absent)
        return self._boxes.settle(self._by_python("entities", (), without).pointer, [np.zeros(0, np.int64)])

    def query(self, *types: Value, without: Value | None = None) -> Series:
        e, rows = self._emitter, self.rows(*types, without=without)

        def item(index: Any) -> Value:
            row = e.load(e.at(rows.pointer, WORD, index), WORD)
            parts: list[Value] = [Component(self._type(cls), row) for cls in types]
            return Items([self._scalars.whole(self._components.id_at(row)), Items(parts)])

        return Series(rows.sizes[0], item, real=functools.partial(self._by_python, "query", types, without))

    def each(self, cls: Value, without: Value | None = None) -> Value:
        query = self.query(cls, without=without)

        def item(index: Any) -> Value:
            entity, parts = query.item(index).inner()
            return Items([entity, *parts.inner()])

        return Series(query.count, item, real=functools.partial(self._by_python, "each", (cls,), without))

    def columns(self, cls: Value) -> Value:
        return self._boxes.input(self._inputs.attribute(self._boxes.store_register(self._type(cls)), "columns"))

    def present(self, cls: Value) -> Value:
        return self._boxes.input(self._inputs.attribute(self._boxes.store_register(self._type(cls)), "has"))

    def resource(self, cls: Value) -> Value:
        return self._boxes.input(self._resource(self._inputs.item, cls))

    def find_resource(self, cls: Value) -> Value:
        register = self._resource(self._inputs.item_or_none, cls)
        if self._inputs.samples[register] is not None:
            return self._boxes.input(register)
        found = self._inputs.pointer(register)  # of any type, so that the code still fits once there is one
        self._emitter.bail_if(self._emitter.is_equal(found, 0))
        self._emitter.uses_objects = True
        return Object(found, [None, *examples.of_annotation(self._type(cls))])

    def events(self, cls: Value) -> Value:
        e = self._emitter
        reason = "events are read after one has been emitted; read them first, or take Events as a parameter"
        e.bail_if(e.negation(e.is_equal(e.load(self._has_emitted, WORD), 0)), reason)
        found = self._boxes.call(self._method("events"), [cls], opaque=False)
        return Object(found.pointer, examples.of_annotation(list[self._type(cls)]), fresh=True)  # type: ignore[misc]

    # Changing.

    def despawn(self, entities: Value) -> Value:
        e, b = self._emitter, self._builder
        if any(kind_of(one) is None for one in self._boxes.examples_of(entities)):
            raise Unsupported("despawn is given several entities; loop over them instead")
        self._row_of_living(entities)
        count = e.read(layout.DOOMED_COUNT)
        with b.if_then(b.icmp_signed(">=", count, e.fixed(layout.ROOM)), likely=False):
            e.run_out_of_room()
        b.store(self._scalars.word_of(entities), e.at(e.read(layout.DOOMED, POINTER), WORD, count))
        e.store(b.add(count, WORD(1)), e.slot(layout.DOOMED_COUNT), own=True)  # each thread has its own slots
        return THE_NONE

    def emit(self, event: Value) -> Value:
        self._builder.store(WORD(1), self._has_emitted)
        if isinstance(event, Component):
            raise Unsupported("a component is emitted; emit an event of its own")
        if not isinstance(event, Instance):
            self._later(self._method("emit"), [self._boxes.pointer(event, keep="copy")])
            return THE_NONE
        made, is_plain = self._made(event, "copy")

        def directly() -> None:
            name = self._inputs.pointer(self._inputs.cached("_names", event.cls, "_name_of"))
            queue = self._inputs.word(self._inputs.attribute(loading.WORLD, "_events", "address"))
            self._emitter.effects += 1
            self._emitter.ask("emit_later", queue, name, made.pointer)

        self._emitter.branch(is_plain, directly, lambda: self._later(self._method("emit"), [made.pointer]))
        return THE_NONE

    def set_resource(self, resource: Value) -> Value:
        """It is set once the entity is done. Nothing reads it before the run has stopped."""
        if not isinstance(resource, Instance):
            raise Unsupported(f"{describe(resource)} is set as a resource; make a plain dataclass in the call")
        made, is_plain = self._made(resource, "detach")

        def call(name: str) -> None:
            self._later(self._method(name), [made.pointer])

        self._emitter.branch(is_plain, lambda: call("_keep_resource"), lambda: call("set_resource"))
        self._note_changed(resource.cls)
        return made

    def spawn(self, *components: Value) -> Value:
        checked = self._checked(components)
        row, entity = self._new_entity()
        for component, (cls, values) in zip(components, checked.items()):
            self._give(Component(cls, row), values, component, vacant=True)
        return self._scalars.whole(entity)

    def add(self, entity: Value, *components: Value) -> Value:
        e, row = self._emitter, self._row_of_living(entity)
        for component, (cls, values) in zip(components, self._checked(components).items()):
            self._findings.removed.add(cls)
            has = self._components.has(cls, row)
            e.branch(has, functools.partial(self._forget_window, cls, row), lambda: None)
            lost = e.negation(e.is_equal(e.load(self._has_removed(cls), WORD), 0))
            last, mark = e.load(self._components.replaced(cls), WORD), self._builder.add(row, WORD(1))
            now = e.select(
                e.either(e.is_equal(last, 0), self._builder.icmp_signed("==", last, mark)), mark, WORD(SEVERAL)
            )
            self._builder.store(e.select(e.either(has, lost), now, last), self._components.replaced(cls))
            self._give(Component(cls, row), values, component, vacant=False, is_new=e.negation(has))
        return THE_NONE

    def remove(self, entity: Value, *types: Value) -> Value:
        row = self._row_of_living(entity)
        for cls in map(self._type, types):
            self._findings.removed.add(cls)
            self._emitter.branch(self._components.has(cls, row), functools.partial(self._take, cls, row), lambda: None)
        return THE_NONE

    # How those are done.

    def _method(self, name: str) -> Any:
        return self._inputs.method(loading.WORLD, name)

    def _found(self, what: int, classes: tuple[type, ...], absent: tuple[type, ...]) -> Table:
        register = self._inputs.query(what, self._key(classes, absent))
        if self._inputs.samples[register] is MISSING:
            raise Unsupported
        self._emitter.bail_if(self._emitter.is_equal(self._inputs.pointer(register), 0))
        return self._boxes.array_of_rows(register)

    def _made(self, record: Instance, keep: Keep) -> tuple[Object, Any]:
        """The object, and whether it surely holds no view."""
        e, loose = self._emitter, _loose_parts(record)
        made = Object(self._boxes.construct(record.cls, record.items, keep), self._boxes.examples_of(record))
        self._records.becomes(record, made)
        if not all(isinstance(part, Object | Outside) for part in loose):
            return made, FALSE
        answers = [e.call("holds_no_view", e.slots, self._boxes.pointer(part)) for part in loose]
        return made, functools.reduce(e.both, [e.is_equal(answer, 1) for answer in answers], TRUE)

    def _header(self, cls: type) -> Any:
        return self._inputs.word(self._inputs.attribute(self._boxes.store_register(cls), "header_address"))

    def _resource(self, find: Callable[[int, str], int], cls: Value) -> int:
        self._inputs.system.world.find_resource(self._type(cls))  # which renews one whose class was defined again
        self._inputs.constant(self._type(cls))
        self._check_not_changed(self._type(cls))
        return find(self._inputs.attribute(loading.WORLD, "_resources"), stored_name(self._type(cls)))

    def _later(self, function: Any, arguments: list[Any]) -> None:
        self._emitter.effects += 1
        self._emitter.ask("call_later", function, self._boxes.tuple_of(arguments))

    def _by_python(self, name: str, types: tuple[Value, ...], without: Value | None) -> Object:
        self._check_not_changed(*self._findings.restructured)
        found = self._boxes.call(self._method(name), types, {"without": without} if without else {}, opaque=False)
        windows = tuple(examples.Window(self._type(cls)) for cls in types)
        return Object(found.pointer, [[(1, windows if name == "query" else windows[0])] * (examples.SHORT + 1)])

    def _type(self, value: Value) -> type:
        if not isinstance(cls := constant_of(value), type) or not dataclasses.is_dataclass(cls):
            raise Unsupported(f"{describe(value)} is used as a component's type; spell the class out")
        return cls

    def _types(self, types: tuple[Value, ...], without: Value | None) -> tuple[tuple[type, ...], tuple[type, ...]]:
        absent = [] if without is None else without.inner() if is_sequence(without) else [without]
        return tuple(map(self._type, types)), tuple(map(self._type, absent))

    def _key(self, *types: tuple[type, ...]) -> object:
        """One object for each query, so that it is asked once."""
        return self._inputs.once(("query", types), lambda: types)

    def _word(self, name: str, kind: Any = WORD) -> Any:
        return self._inputs.word(self._inputs.attribute(loading.WORLD, name), kind)

    def _row_of(self, entity: Value) -> tuple[Any, Any]:
        """Whether it is alive, and its row if so."""
        b = self._builder
        if self._boxes.is_no_number(entity) and not isinstance(entity, Object):
            raise Unsupported(f"{describe(entity)} is used as an entity; loop over them instead")
        word = self._scalars.word_of(entity)
        row = b.and_(word, WORD(ROW_MASK))
        row = b.select(b.icmp_signed("<", row, self._word("max_entities")), row, NULL)
        there = b.icmp_signed("==", self._components.id_at(row), word)
        return b.and_(there, b.icmp_signed("!=", word, NULL)), row

    def _row_of_living(self, entity: Value) -> Any:
        alive, row = self._row_of(entity)
        self._emitter.bail_if(self._builder.not_(alive))
        return row

    def _note_changed(self, cls: type) -> None:
        """Which rows have this component, or with `Entities` which are in use; or else this resource."""
        self._findings.restructured.add(cls)
        self._builder.store(WORD(1), self._inputs.flag(("changed", cls)))

    def _touch(self, cls: type, row: Any) -> None:
        self._emitter.call("touch", self._header(cls), row)
        self._note_changed(cls)

    def _check_not_changed(self, *classes: type) -> None:
        """What was found before the run may no longer hold."""
        e, stale = self._emitter, FALSE
        for cls in sorted(self._findings.restructured & set(classes), key=stored_name):
            stale = e.either(stale, e.negation(e.is_equal(e.load(self._inputs.flag(("changed", cls)), WORD), 0)))
        e.bail_if(stale, "the world is asked about what this entity has just changed; ask first", AGAIN)

    def _before_passing(self, value: Value) -> None:
        if is_world(value):
            self._check_not_changed(*self._findings.restructured)
        elif isinstance(value, Component):
            self._components.check_still_there(value)

    def _checked(self, components: tuple[Value, ...]) -> dict[type, dict[str, list[Any]]]:
        found = {}
        for component in components:
            if not isinstance(component, Instance | Component):
                raise Unsupported(f"{describe(component)} is given to an entity; make a plain dataclass in the call")
            cls = component.cls if isinstance(component, Instance) else component.type
            store = self._components.store(cls)
            if cls in found or store.type is not cls or hasattr(cls, "__post_init__"):
                raise Unsupported("" if cls in found else f"{cls.__name__} has a __post_init__")
            values = {name: self._records.attributes.get(component, name) for name in store.kinds}
            found[cls] = {name: self._components.checked(cls, name, value) for name, value in values.items()}
        return found

    def _new_entity(self) -> tuple[Any, Any]:
        """Its row and its id, as `Entities.spawn` gives them."""
        e, b, inputs = self._emitter, self._builder, self._inputs
        free = inputs.pointer(inputs.attribute(loading.WORLD, "_free"))
        top = inputs.slots(loading.NUMBER, inputs.attribute(loading.WORLD, "_top"), loading.NUMBER_SLOTS)
        inputs.step(loading.SAVE_ATTRIBUTE, top, loading.WORLD, inputs.constant("_top"))

        def fresh() -> Value:
            row = e.read(top + 1)
            e.bail_if(b.icmp_signed(">=", row, self._word("max_entities")))
            for offset, word in ((1, b.add(row, WORD(1))), (3, NULL), (4, WORD(1))):
                e.store(word, e.slot(top + offset))
            return self._scalars.whole(row)

        def reused() -> Value:
            return self._scalars.whole(self._scalars.word_of(Object(e.ask("pop", free, inputs.address(-1)))))

        row = e.branch(e.is_equal(e.peek(free, SIZE), 0), fresh, reused).word
        cells = [e.at(self._word(name, POINTER), WORD, row) for name in ("_last_ids_address", "_ids_address")]
        last = e.load(cells[0], WORD)
        entity = b.add(b.select(e.is_equal(last, 0), row, last), WORD(ROW_MASK + 1))
        for cell in cells:
            e.store(entity, cell)
        self._note_changed(Entities)
        return row, entity

    def _give(
        self, new: Component, values: dict[str, list[Any]], given: Value, *, vacant: bool, is_new: Any = None
    ) -> None:
        e, b = self._emitter, self._builder
        for name, checked in values.items():
            self._components.write(new, name, checked, vacant=vacant)
        e.store(BYTE(1), e.at(self._components.column(new.type, ""), BYTE, new.row))
        span = e.pointer_at(self._header(new.type))
        for n, (op, bound) in enumerate([("<", new.row), (">", b.add(new.row, WORD(1)))]):
            old = e.load(e.at(span, WORD, n), WORD)
            b.store(b.select(b.icmp_signed(op, bound, old), bound, old), e.at(span, WORD, n))
        self._touch(new.type, new.row)
        self._tell_watcher(new.type, new.row, gained=True, if_so=is_new)
        if isinstance(given, Instance):
            self._records.becomes(given, new)

    def _has_removed(self, cls: type) -> Any:
        return self._inputs.once(("has removed", cls), lambda: self._emitter.counter(WORD))

    def _take(self, cls: type, row: Any) -> None:
        e = self._emitter
        self._forget_window(cls, row)
        for name in self._components.store(cls).objects:
            self._components.write(Component(cls, row), name, [self._inputs.address(None)])
        e.store(BYTE(0), e.at(self._components.column(cls, ""), BYTE, row))
        self._builder.store(WORD(1), self._has_removed(cls))
        self._touch(cls, row)
        self._tell_watcher(cls, row, gained=False)

    def _forget_window(self, cls: type, row: Any) -> None:
        """Python gives one that somebody holds its values back."""
        e, store = self._emitter, self._boxes.store_register(cls)
        windows = self._inputs.pointer(self._inputs.attribute(store, "windows"))

        def forget() -> None:
            has_attributes = e.peek(self._header(cls), 8 * stores.HAS_ATTRIBUTES)
            e.ask("forget_window", windows, row, WORD(1) if self._components.store(cls).slotted else has_attributes)

        e.branch(e.is_equal(e.peek(windows, SIZE), 0), lambda: None, forget)

    def _tell_watcher(self, cls: type, row: Any, *, gained: bool, if_so: Any = None) -> None:
        e, inputs, store = self._emitter, self._inputs, self._boxes.store_register(cls)
        watched = e.negation(e.is_equal(e.peek(self._header(cls), 8 * stores.IS_WATCHED), 0))

        def tell() -> None:
            given = [inputs.pointer(store), inputs.address(gained), self._boxes.pointer(self._scalars.whole(row))]
            self._later(inputs.address(lookups.tell_watcher), given)

        e.branch(watched if if_so is None else e.both(watched, if_so), tell, lambda: None)
