"""Takes a level's components out of the world, keeps them while it is away, and gives them back."""

from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np

from engine.ecs import World, row_of
from engine.ecs.copying import UNCHANGING, copy_of
from engine.ecs.entities import per_world
from engine.ecs.store import Store
from engine.ecs.stored import field_names
from engine.ecs.values import extras_of, fill, rebuild
from engine.levels.state import Levels, PutAway
from engine.scene import Away

Components = dict[int, list[Any]]  # by entity


def take_away(world: World, entities: list[int]) -> None:
    """Their components go at once, so that nothing in this tick meets them."""
    for entity in entities:
        world.remove(entity, *world.types_of(entity))
        world.add(entity, Away())


def remember(world: World, levels: Levels, name: str, entities: list[int]) -> None:
    """Take them away, and keep their components under the level's name."""
    referred_to = _components_referred_to(world)
    held: Components = {}
    rest: Components = {entity: [] for entity in entities}
    handed_out = _handed_out(world)[name] = {}
    for entity in entities:
        for cls in world.types_of(entity):
            store, row = world._store(cls), row_of(entity)
            if (plain := _unshared_copy(store, row, referred_to)) is None:
                held.setdefault(entity, []).append(world.get(entity, cls))
                continue
            rest[entity].append(plain)
            if row in store.windows:
                handed_out[entity, cls] = store.windows[row]
    take_away(world, entities)
    levels.remembered[name], levels.put_away[name] = held, PutAway(rest)


def recall(levels: Levels, name: str) -> Components:
    """What was kept of a level, which is then forgotten."""
    found: Components = copy_of(levels.put_away.pop(name, PutAway({})).components, {})
    for entity, components in levels.remembered.pop(name).items():
        found.setdefault(entity, []).extend(components)
    return found


def forget(world: World, levels: Levels, name: str) -> None:
    """Let go of a level that is away, and of its entities."""
    put_away = levels.put_away.pop(name, PutAway({}))
    world.despawn(list(put_away.components | levels.remembered.pop(name)))
    _handed_out(world).pop(name, None)


def bring_back(world: World, name: str, kept: Components) -> None:
    handed_out = _handed_out(world).get(name, {})
    for entity, components in kept.items():
        if world.alive(entity):
            world.remove(entity, Away)
            missing = [one for one in components if not world.has(entity, type(one))]
            world.add(entity, *(_poured_into(handed_out.get((entity, type(one))), one) for one in missing))


@per_world
def _handed_out(world: World) -> dict[str, dict[tuple[int, type], Any]]:
    """By level, the instances that a program may hold outside the world's state. They are no part of that."""
    return {}


def _poured_into(earlier: Any, component: Any) -> Any:
    """The earlier instance with this one's values, so that whoever holds it has the entity's own again."""
    if type(earlier) is not type(component):
        return component
    fill(earlier, {name: getattr(component, name) for name in field_names(type(component)) or ()})
    return earlier


def _unshared_copy(store: Store, row: int, referred_to: set[int]) -> Any:
    """None if something refers to the component, or may share what it holds, such as a list."""
    window = store.windows.get(row)
    if window is not None and (id(window) in referred_to or extras_of(window)):
        return None
    if any(type(store.arrays[name][row]) not in UNCHANGING for name in store.objects):
        return None
    return rebuild(store.type, {name: store.value(name, row) for name in store.kinds})


def _components_referred_to(world: World) -> set[int]:
    """By id(), those that a resource, a script, an event or another component holds."""
    pending: list[Any] = [*world._resources.values(), world._events.unread().events]
    for store in world._holders:
        pending += [store.arrays[name][store.occupied(world._top)] for name in store.objects]
        pending.append(store.attributes())
    met, found = set[int](), set[int]()
    for value in pending:  # the list grows as it is walked
        if id(value) not in met:
            met.add(id(value))
            if hasattr(value, "_declared_type"):
                found.add(id(value))
            else:
                pending += [part for part in _parts_of(value) if type(part) not in UNCHANGING]
    return found


def _parts_of(value: Any) -> Iterator[Any]:
    if isinstance(value, dict):
        yield from (*value.keys(), *value.values())
    elif isinstance(value, list | tuple | set | frozenset | deque):
        yield from value
    elif isinstance(value, np.ndarray):
        yield from value.flat if value.dtype == object else ()
    elif not isinstance(value, PutAway) and (names := field_names(type(value))) is not None:
        yield from (getattr(value, name, None) for name in names)
        yield from extras_of(value).values()
