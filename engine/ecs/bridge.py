"""Lets esper's own functions read a World.

esper keeps each context as a tuple of dictionaries. We hand it stand-ins that answer from the columns, so
queries come back in a repeatable order, and no Python object exists for a component until one is asked for.
This is the only file that knows esper's private names; pyproject.toml pins the version.
"""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, NoReturn

import esper

from engine.errors import EngineError

if TYPE_CHECKING:
    from engine.ecs.world import World

CONTEXT = "centari"


class _Refusal:
    """Stands for the id counter and the sets of each type, which only esper's writing functions touch."""

    def refuse(self, *_: object) -> NoReturn:
        raise EngineError(
            "esper cannot add to or remove from a Centari world: "
            "use world.spawn, world.add, world.remove, world.despawn or world.clear"
        )

    __next__ = __contains__ = __getitem__ = get = clear = refuse


class _Components(Mapping[type, Any]):
    def __init__(self, world: "World", entity: int) -> None:
        self.world, self.entity = world, entity

    def __getitem__(self, cls: type) -> Any:
        if not self.world.has(self.entity, cls):
            raise KeyError(cls)
        return self.world.get(self.entity, cls)

    def __iter__(self) -> Iterator[type]:
        return iter(self.world.types_of(self.entity))

    def __len__(self) -> int:
        return len(self.world.types_of(self.entity))


class _Entities(Mapping[int, _Components]):
    def __init__(self, world: "World") -> None:
        self.world = world

    def __getitem__(self, entity: int) -> _Components:
        if not self.world.alive(entity):
            raise KeyError(entity)
        return _Components(self.world, entity)

    def __iter__(self) -> Iterator[int]:
        return iter(self.world.entities().tolist())

    def __len__(self) -> int:
        return len(self.world)


class _Dead:
    def __init__(self, world: "World") -> None:
        self.world = world

    def add(self, entity: int) -> None:
        self.world.despawn(entity)

    def __contains__(self, entity: int) -> bool:
        return entity in self.world._doomed

    def __bool__(self) -> bool:
        return False  # the world purges its own dead


class _Queries:
    def __init__(self, world: "World") -> None:
        self.world = world

    def get(self, types: type | tuple[type, ...]) -> list[Any]:
        return self.world.query(*types) if isinstance(types, tuple) else self.world.each(types)

    def clear(self) -> None:
        pass  # the world knows when its queries are stale


class Bridge:
    def __init__(self, world: "World") -> None:
        self.processors: list[esper.Processor] = []
        self.by_type: dict[type, esper.Processor] = {}
        self._entities: Any = _Entities(world)
        queries, refusal = _Queries(world), _Refusal()
        self._context: Any = (
            *(refusal, refusal, self._entities, _Dead(world), queries, queries),
            *(self.processors, self.by_type, False, {}, {}),
        )

    def activate(self) -> None:
        """Make this world the one that esper's functions see. esper holds on to no other."""
        if esper._entities is not self._entities:
            if esper.current_world == CONTEXT:
                esper.switch_world("default")
            esper._context_map[CONTEXT] = self._context
            esper.switch_world(CONTEXT)
