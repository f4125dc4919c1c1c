"""An entity and its children as a description, checked in full before any of it is spawned."""

import dataclasses
import functools
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from engine.content.data import from_table, match_name, merged
from engine.ecs import NOBODY, Name, World, row_of
from engine.ecs.copying import copy_of
from engine.ecs.fields import Id, kinds
from engine.errors import EngineError, suggest
from engine.kernel import frozen
from engine.lazy import exports_of
from engine.scene.hierarchy import descendants, place_children
from engine.scene.transform import Movable, Parent, Transform

_CORE = ("ecs", "scene", "animation", "physics", "collision", "navigation", "ai", "levels")
_KITS = ("kits.combat", "kits.flight", "kits.racing", "kits.tiles")


@dataclass
class Node:
    """What an entity is called in the scene or prefab that it came from, for `find_node`."""

    name: Name = ""
    path: Name = ""  # its ancestors' names and its own, as "Armature/Hips/Spine"


@dataclass
class Blueprint:
    """One entity. Its place is a `Parent` among its components, which has yet to be told the parent's id."""

    path: str
    parent: int  # its parent's place in the list, or -1 for the root
    components: dict[type, Any]
    links: list[tuple[type, str, str]] = field(default_factory=list)  # fields that hold a node, and that node's name
    scope: slice | None = None  # the part of the list in which those names are sought, if not all of it


@functools.cache
def _public_components(packages: tuple[str, ...]) -> dict[str, type]:
    exported = [one for package in packages for one in exports_of(f"engine.{package}")]
    return {cls.__name__: cls for cls in exported if isinstance(cls, type) and dataclasses.is_dataclass(cls)}


class KnownComponents:
    """The classes that a file may name: the maker's `own`, then the core's, then the kits'."""

    def __init__(self, own: Iterable[type]) -> None:
        self._own = {cls.__name__: cls for cls in own}
        for cls in self._own.values():
            kinds(cls)  # which refuses what is not a dataclass

    def _tables(self) -> Iterator[dict[str, type]]:
        yield self._own
        yield _public_components(_CORE)
        yield _public_components(_KITS)  # which are imported only if it comes to this

    def find(self, written: str) -> type | None:
        for table in self._tables():
            if name := match_name(written, table):
                return table[name]
        return None

    def names(self) -> set[str]:
        return {name for table in self._tables() for name in table}


def lay_over(plan: Blueprint, tables: Mapping[str, Any], known: KnownComponents, place: str, *, strict: bool) -> None:
    """Add or change components, from a table of fields for each. Unless `strict`, an unknown name only warns."""
    for written, table in tables.items():
        if (named := known.find(written)) is None:
            problem = f"{place}: {written!r} is not a known component"
            hint = suggest(written, known.names())
            hint = hint if hint.startswith("did") else "if it is one of yours, list its class in `components`"
            if strict:
                raise EngineError(f"{problem}; {hint}")
            warnings.warn(f"{problem}, and is left out; {hint}", stacklevel=4)
        elif table is not False:
            cls = Parent if named is Transform and Parent in plan.components else named
            plan.components[cls] = _component(plan, cls, {} if table is True else table, f"{place}: {named.__name__}")


def _component(plan: Blueprint, cls: type, table: Any, place: str) -> Any:
    if isinstance(table, dict):
        for key, value in table.items():
            if (name := match_name(key, kinds(cls))) and isinstance(kinds(cls)[name], Id) and isinstance(value, str):
                plan.links.append((cls, name, value))
                table = table | {key: NOBODY}
        if cls in plan.components:
            table = merged({name: _plain(value) for name, value in vars(plan.components[cls]).items()}, table)
            table = {name: value for name, value in table.items() if value != float("inf")}  # which are defaults
    return from_table(table, cls, place)


def _plain(value: Any) -> Any:
    return np.asarray(value).tolist() if isinstance(value, tuple | np.ndarray) else value


def matching(paths: Iterable[str], name: str) -> list[int]:
    """Which of the paths end in this name or path; or just the one that is the whole of it."""
    found = [(n, path) for n, path in enumerate(paths) if f"/{path}".endswith(f"/{name}")]
    return [n for n, path in found if path == name][:1] or [n for n, _ in found]


def check_links(plans: list[Blueprint], source: str) -> None:
    for plan in plans:
        for cls, name, target in plan.links:
            if not matching((other.path for other in plans), target):
                hint = suggest(target, [other.path.rpartition("/")[2] for other in plans if other.path])
                raise EngineError(f"{source}: {plan.path}: {cls.__name__}.{name}: unknown node {target!r}; {hint}")


def link(world: World, plans: list[Blueprint], entities: list[int], n: int, types: Iterable[type]) -> None:
    """Fill in those fields of entity `n`'s components of these types that name another node."""
    scope = plans[n].scope or slice(None)
    for cls, name, target in plans[n].links:
        if cls in types:
            found = matching((plan.path for plan in plans[scope]), target)[0]
            setattr(world.get(entities[n], cls), name, entities[scope][found])


def spawn_plans(world: World, plans: list[Blueprint], root: int, present: Mapping[str, int] | None = None) -> list[int]:
    """Spawn them under `root`, but for the paths that are `present` already. Returns an entity for each."""
    entities, new = list[int](), list[int]()
    for n, plan in enumerate(plans):
        parent = root if plan.parent < 0 else entities[plan.parent]
        if present and plan.path in present:
            entities.append(present[plan.path])
        elif not world.alive(parent):
            entities.append(NOBODY)
        else:
            components: dict[type, Any] = {Transform: Transform(), Movable: Movable()}
            components |= copy_of(plan.components, {})
            components[Parent].entity = parent
            entities.append(world.spawn(*components.values()))
            new.append(n)
    for n in new:
        link(world, plans, entities, n, plans[n].components)
    rows = row_of(np.array([entities[n] for n in new], np.int64))
    place_children(world, frozen(rows))
    return entities


def check_room(world: World, count: int, source: str) -> None:
    if count > world.max_entities - len(world):
        raise EngineError(f"{source}: it needs {count:,} more entities, and max_entities is {world.max_entities:,}")


def find_nodes(world: World, root: int, name: str) -> list[int]:
    """Each entity under `root` whose node has this name, or a path that ends so, such as "Hips/Spine"."""
    nodes = [entity for entity in descendants(world, root) if world.has(entity, Node)]
    named = [(entity, world.get(entity, Node)) for entity in nodes]
    exact = [entity for entity, node in named if node.path == name]
    return exact + [
        entity
        for entity, node in named
        if entity not in exact and (node.name == name or node.path.endswith(f"/{name}"))
    ]


def find_node(world: World, root: int, name: str) -> int:
    """The first of `find_nodes`. It is an error if there is none."""
    if not (found := find_nodes(world, root, name)):
        names = [world.get(entity, Node).name for entity in descendants(world, root) if world.has(entity, Node)]
        raise EngineError(f"entity {root} has no node {name!r}: {suggest(name.rpartition('/')[2], set(names))}")
    return found[0]
