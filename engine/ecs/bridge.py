"""Lets esper's own functions read and change a World.

esper keeps each context as a tuple of dictionaries. We hand it stand-ins that answer from the columns, so
queries come back in a repeatable order, and no Python object exists for a component until one is asked for.
This is the only file that knows esper's private names; pyproject.toml pins the version.
"""

import dataclasses
import functools
from collections.abc import Callable, Iterator, MutableMapping
from typing import Any

import esper

from engine.ecs.schedule import Schedule, ScheduleSlot
from engine.ecs.state import State
from engine.ecs.store import declared_type
from engine.ecs.stored import stored, stored_name
from engine.errors import EngineError

CONTEXT = "centari"
Turns = Callable[[], Iterator[tuple[ScheduleSlot, float]]]


@functools.cache
def _kept_as(cls: type) -> type:
    """esper takes any object as a component. One that is not a dataclass is kept in a box that is."""
    if not isinstance(cls, type):
        raise KeyError(cls)
    if dataclasses.is_dataclass(cls):
        return getattr(cls, "_declared_type", cls)
    box = dataclasses.make_dataclass(cls.__name__, [("instance", object)], namespace={"boxed_type": cls})
    return stored(f"{stored_name(cls)} in a box")(box)


def _unboxed(component: Any) -> Any:
    return component.instance if hasattr(component, "boxed_type") else component


def _boxed(cls: type, component: object) -> object:
    if (kept := _kept_as(cls)) is declared_type(component):
        return component
    if not hasattr(kept, "boxed_type"):
        raise EngineError(
            f"a {type(component).__name__} cannot have the alias {cls.__name__}, which is kept in columns"
        )
    return kept(component)


class _Components(MutableMapping[type, Any]):
    """One entity's."""

    def __init__(self, world: State, entity: int) -> None:
        self.world, self.entity = world, entity

    def __getitem__(self, cls: type) -> Any:
        if not self.world.has(self.entity, _kept_as(cls)):
            raise KeyError(cls)
        return _unboxed(self.world.get(self.entity, _kept_as(cls)))

    def __setitem__(self, cls: type, component: object) -> None:
        self.world.add(self.entity, _boxed(cls, component))

    def __delitem__(self, cls: type) -> None:
        self.world.remove(self.entity, _kept_as(cls))

    def __iter__(self) -> Iterator[type]:
        return (getattr(cls, "boxed_type", cls) for cls in self.world.types_of(self.entity))

    def __len__(self) -> int:
        return len(self.world.types_of(self.entity))


class _Entities(MutableMapping[int, Any]):
    """Also the counter of ids, from which `create_entity` takes one before it hands over the components."""

    def __init__(self, world: State) -> None:
        self.world = world

    def __next__(self) -> int:
        return self.world.spawn()

    def __getitem__(self, entity: int) -> _Components:
        if not self.world.alive(entity):
            raise KeyError(entity)
        return _Components(self.world, entity)

    def __setitem__(self, entity: int, components: dict[type, object]) -> None:
        try:
            self.world.add(entity, *(_boxed(cls, component) for cls, component in components.items()))
        except EngineError:
            self.world.despawn(entity)
            raise

    def __delitem__(self, entity: int) -> None:
        self.world._doomed.discard(entity)
        self.world._free_row(self.world._row(entity))

    def __iter__(self) -> Iterator[int]:
        return iter(self.world.entities().tolist())

    def __len__(self) -> int:
        return len(self.world)

    def clear(self) -> None:
        esper._entity_count = self  # type: ignore[assignment]  # `clear_database` has just put a plain counter there
        for entity in self:
            del self[entity]


class _Index:
    """Stands for esper's set of entities for each type, and for each of those sets. The columns keep the real one."""

    def __init__(self, world: State) -> None:
        self.world = world

    def __contains__(self, cls: type) -> bool:
        return True

    def __getitem__(self, cls: type) -> "_Index":
        return self

    def get(self, cls: type) -> "_Index | None":
        return self if isinstance(cls, type) and len(self.world.rows(_kept_as(cls))) else None

    def ignore(self, *_: object) -> None:
        pass

    add = discard = clear = ignore


class _Dead:
    def __init__(self, world: State) -> None:
        self.world = world

    def add(self, entity: int) -> None:
        self.world.despawn(entity)

    def __contains__(self, entity: int) -> bool:
        return entity in self.world._doomed

    def __bool__(self) -> bool:
        return False  # the world purges its own dead

    def clear(self) -> None:
        pass


class _Queries:
    def __init__(self, world: State) -> None:
        self.world = world

    def get(self, types: type | tuple[type, ...]) -> list[Any]:
        if not isinstance(types, tuple):
            return [(entity, parts[0]) for entity, parts in self.get((types,))]
        kept = tuple(map(_kept_as, types))
        found = self.world.query(*kept) if kept else []
        return found if kept == types else [(entity, tuple(map(_unboxed, parts))) for entity, parts in found]

    def clear(self) -> None:
        pass  # the world knows when its queries are stale


class _Turn:
    """One of the world's own systems in a call of `esper.process`, which may have been given no `dt`."""

    def __init__(self, slot: ScheduleSlot, dt: float) -> None:
        self.slot, self.dt = slot, dt

    @property  # type: ignore[misc]
    def __class__(self) -> type:  # `timed_process` takes the name from here
        return type(self.slot.system)

    def process(self, *args: Any, **_: Any) -> None:
        timed = args and isinstance(args[0], float) and getattr(self.slot.system, "_every", 1) == 1
        self.slot.run(args[0] if timed else self.dt)


class _Processors:
    """Stands for esper's list of processors. Going through it, as `esper.process` does, is one tick of the world."""

    def __init__(self, schedule: Schedule, turns: Turns) -> None:
        self.schedule, self.turns = schedule, turns
        self.added: list[esper.Processor] = []  # through esper

    def __iter__(self) -> Iterator[Any]:
        for slot, dt in self.turns():
            yield slot.system if slot.system in self.added else _Turn(slot, dt)

    def __len__(self) -> int:
        return len(self.schedule.slots)

    def __getitem__(self, index: int) -> esper.Processor:
        return self.schedule.slots[index].system

    def append(self, processor: esper.Processor) -> None:
        lower = [
            s.system for s in self.schedule.slots if s.system in self.added and s.system.priority < processor.priority
        ]
        self.schedule.insert(processor, lower[0] if lower else None)
        self.added.append(processor)

    def sort(self, **_: Any) -> None:
        pass  # `append` has put it in its place

    def remove(self, processor: esper.Processor) -> None:
        self.schedule.remove(processor)


class _ProcessorsByType:
    def __init__(self, schedule: Schedule) -> None:
        self.schedule = schedule

    def get(self, cls: type, default: None = None) -> esper.Processor | None:
        return next((slot.system for slot in self.schedule.slots[::-1] if type(slot.system) is cls), default)

    pop = get  # `_Processors.remove` follows, and does the removing

    def __setitem__(self, cls: type, processor: esper.Processor) -> None:
        pass


class Bridge:
    def __init__(self, world: State, schedule: Schedule, turns: Turns) -> None:
        self._entities: Any = _Entities(world)
        queries = _Queries(world)
        cache_is_dirty = False
        process_times = dict[str, int]()
        event_handlers = dict[str, Any]()
        self._context: Any = (
            *(self._entities, _Index(world), self._entities, _Dead(world), queries, queries),
            *(_Processors(schedule, turns), _ProcessorsByType(schedule), cache_is_dirty, process_times, event_handlers),
        )

    def activate(self) -> None:
        """Make this world the one that esper's functions see. esper holds on to no other."""
        if esper._entities is not self._entities:
            if esper.current_world == CONTEXT:
                esper.switch_world("default")
            esper._context_map[CONTEXT] = self._context
            esper.switch_world(CONTEXT)
