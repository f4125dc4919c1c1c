"""Plain dataclasses in dicts, with as much of a world's interface as the workloads use."""

import inspect
import random
import typing
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from engine.ecs import TICK


class PlainWorld:
    """Each function keeps its entities' arguments ready, so that a tick is only the calls."""

    def __init__(self, functions: Sequence[Callable[..., object]]) -> None:
        self.tick, self.time = 0, 0.0
        self.stats = Counter[str]()
        self.rng = random.Random(0)
        self._things: dict[int, dict[type, Any]] = {}
        self._by_type: dict[type, dict[int, Any]] = defaultdict(dict)
        self._resources: dict[type, Any] = {}
        self._events: dict[type, list[Any]] = defaultdict(list)
        self._answers: dict[tuple[type, ...], list[Any]] = {}
        self._doomed: set[int] = set()
        self._last = 0
        self._loops = [(function, dict[int, list[Any]](), _parameters(function)) for function in functions]

    def set_resource(self, resource: Any) -> None:
        self._resources[type(resource)] = resource

    def spawn(self, *components: Any) -> int:
        self._last += 1
        self._things[self._last] = {}
        self.add(self._last, *components)
        return self._last

    def add(self, entity: int, *components: Any) -> None:
        for component in components:
            self._things[entity][type(component)] = self._by_type[type(component)][entity] = component
        self._file(entity, list(map(type, components)))

    def remove(self, entity: int, cls: type) -> None:
        del self._things[entity][cls], self._by_type[cls][entity]
        self._file(entity, [cls])

    def despawn(self, entity: int) -> None:
        self._doomed.add(entity)

    def get(self, entity: int, cls: type) -> Any:
        return self._things[entity][cls]

    def has(self, entity: int, cls: type) -> bool:
        return entity in self._by_type[cls]

    def alive(self, entity: int) -> bool:
        return entity in self._things

    def first(self, cls: type) -> int:
        return next(iter(self._by_type[cls]), 0)

    def query(self, *types: type) -> list[Any]:
        if types not in self._answers:
            things = [(entity, self._things[entity]) for entity in self._by_type[types[0]]]
            found = [(entity, own) for entity, own in things if all(cls in own for cls in types)]
            self._answers[types] = [(entity, tuple(own[cls] for cls in types)) for entity, own in found]
        return self._answers[types]

    def emit(self, event: object) -> None:
        self._events[type(event)].append(event)

    def step(self) -> None:
        for function, members, parameters in self._loops:
            if (shared := self._arguments(parameters, 0, {})) is not None:
                function(*shared)
            for arguments in list(members.values()):
                function(*arguments)
        for entity in self._doomed:
            types = list(self._things[entity])
            for cls in types:
                del self._by_type[cls][entity], self._things[entity][cls]
            self._file(entity, types)
            del self._things[entity]
        self._doomed.clear()
        for events in self._events.values():
            events.clear()
        self.tick += 1
        self.time += TICK

    def _file(self, entity: int, changed: list[type]) -> None:
        for types in [types for types in self._answers if any(cls in types for cls in changed)]:
            del self._answers[types]
        own = self._things[entity]
        for _, members, parameters in self._loops:
            if any(cls in changed for _, cls in parameters):
                members.pop(entity, None)
                if (arguments := self._arguments(parameters, entity, own)) is not None:
                    members[entity] = arguments

    def _arguments(self, parameters: list[tuple[str, Any]], entity: int, own: dict[type, Any]) -> list[Any] | None:
        shared = {"dt": TICK, "entity": entity, "world": self, "rng": self.rng}
        found: list[Any] = []
        for name, cls in parameters:
            if typing.get_origin(cls) is list:
                found.append(self._events[typing.get_args(cls)[0]])
            elif name in shared:
                found.append(shared[name])
            elif (part := own.get(cls, self._resources.get(cls))) is not None:
                found.append(part)
            else:
                return None
        return found


def _parameters(function: Callable[..., object]) -> list[tuple[str, Any]]:
    hints = typing.get_type_hints(function)
    return [(name, hints.get(name)) for name in inspect.signature(function).parameters]
