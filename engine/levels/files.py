"""A level's file, and the models and pictures that are loaded for it."""

import weakref
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from engine.content import Assets
from engine.content.assets import AssetCache
from engine.content.data import from_table, match_name, merged, parse_toml
from engine.ecs import World, name_of
from engine.ecs.fields import Label, kinds
from engine.ecs.values import Encoder
from engine.errors import EngineError, suggest
from engine.levels.state import NavigationSettings
from engine.scene import Environment, Prefab

_KEYS = ("version", "prefabs", "environment", "navigation", "entities")
VERSION = 1
MAX_LEVEL_ENTITIES = 50_000


@dataclass(frozen=True)
class Level:
    entities: Prefab  # as the children of one root
    environment: Environment | None
    navigation: NavigationSettings | None
    prefabs: list[str]  # the names of those that its entities may be like


@dataclass
class _Shelf:
    """What levels have loaded for one game."""

    ready: dict[str, Level] = field(default_factory=dict)  # read ahead of their ticks
    loaded: set[tuple[str, str]] = field(default_factory=set)  # by kind and name
    unsaved: dict[str, dict[str, Any]] = field(default_factory=dict)  # tables that stand in for files


_shelves: weakref.WeakKeyDictionary[Assets, _Shelf] = weakref.WeakKeyDictionary()


def _parsed(assets: Assets, path: str, components: Sequence[type]) -> Level:
    source, written = parse_toml(path)
    if not written:
        raise EngineError(f"{source}: it is empty; a level has at least the line [entities]")
    return level_from(source, _shelves[assets].unsaved.get(source, written), components)


def level_from(source: str, written: dict[str, Any], components: Sequence[type]) -> Level:
    table: dict[str, Any] = {}
    for key, value in written.items():
        if (known := match_name(key, _KEYS)) is None:
            raise EngineError(f"{source}: unknown key {key!r}; {suggest(key, _KEYS)}")
        if known in table:
            raise EngineError(f"{source}: {known} is given twice, in different case")
        table[known] = value
    if table.get("version", VERSION) != VERSION:
        raise EngineError(f"{source}: its version is {table['version']!r}, and this Centari reads version {VERSION}")
    prefabs: dict[str, Any] = {}
    for file in from_table(table.get("prefabs", []), list[str], f"{source}: prefabs"):
        prefabs = merged(prefabs, parse_toml(file)[1])
    root = "[entities]"  # as messages call it, and which is no prefab's name
    tables = prefabs | {root: {"children": table.get("entities", {})}}
    entities = Prefab(root, source, tables, components, most=MAX_LEVEL_ENTITIES)

    def part(key: str, cls: type) -> Any:
        return from_table(table[key], cls, f"{source}: {key}") if key in table else None

    return Level(entities, part("environment", Environment), part("navigation", NavigationSettings), list(prefabs))


def _names_loaded(assets: Assets) -> set[tuple[str, str]]:
    return {(kind, name) for kind, files in list(assets.loaded.items()) for name in list(files)}


def read_ahead(assets: Assets, path: str, components: Sequence[type]) -> None:
    """Read a level, with all that it names, for `take_level`."""
    shelf, before = _shelves.setdefault(assets, _Shelf()), _names_loaded(assets)
    with assets:
        shelf.ready[path] = _parsed(assets, path, components)
    shelf.loaded |= _names_loaded(assets) - before


def stand_in(assets: Assets, tables: dict[str, dict[str, Any]]) -> None:
    """Have these read in place of the files with their paths, as an editor does to play what is not yet saved."""
    _shelves.setdefault(assets, _Shelf()).unsaved = tables


def is_ready(assets: Assets, path: str) -> bool:
    return assets in _shelves and path in _shelves[assets].ready


def take_level(assets: Assets, path: str, components: Sequence[type]) -> Level:
    if not is_ready(assets, path):
        read_ahead(assets, path, components)
    return _shelves[assets].ready.pop(path)


def free_unused(world: World) -> None:
    """Drop what levels have loaded and the world no longer names. Whatever proves to be needed is loaded again."""
    if (shelf := _shelves.get(world.assets)) and not shelf.ready:
        used = {text.partition("#")[0] for text in _texts_in(world)}
        unused = {(kind, name) for kind, name in shelf.loaded if name.partition("#")[0] not in used}
        shelf.loaded -= unused
        for kind, name in unused:
            AssetCache.of_kind[kind].forget(name, world.assets)


def _texts_in(world: World) -> Iterator[str]:
    for store in list(world._stores.values()):
        for name, kind in kinds(store.type).items():
            if isinstance(kind, Label):
                yield from map(name_of, np.unique(store.arrays[name][world.rows(store.type)]).tolist())
    pending = [Encoder().encode(world.find_resource(Environment))]
    for value in pending:  # the list grows as it is walked
        if isinstance(value, str):
            yield value
        elif isinstance(value, list | dict):
            pending += value.values() if isinstance(value, dict) else value
