"""Prefabs: an entity and its children, written as data, to be spawned any number of times."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine import math3d
from engine.content.data import Degrees, from_table, match_name, merged, parse_toml
from engine.content.files import StrPath, naming
from engine.content.library import trees
from engine.ecs import NOBODY, World
from engine.ecs.store import declared_type
from engine.ecs.stored import stored_name
from engine.errors import EngineError, suggest
from engine.scene.blueprints import (
    Blueprint,
    KnownComponents,
    Node,
    check_links,
    check_room,
    lay_over,
    link,
    spawn_plans,
)
from engine.scene.scenes import SceneRoot, plan_scene
from engine.scene.transform import Parent, Transform

MAX_PREFAB_ENTITIES = 10_000
MAX_PREFAB_DEPTH = 64
MAX_ENTITIES_IN_FILES = 50_000  # in all the prefabs that are read together
_KEYS = ("like", "children", "scene", "angles")


@dataclass(frozen=True)
class _Angles:
    angles: tuple[Degrees, Degrees, Degrees]


class Prefab:
    """An entry of the files that `read_prefabs` has read, for `spawn_prefab`."""

    def __init__(
        self,
        name: str,
        source: str,
        tables: Mapping[str, Any],
        components: Sequence[type],
        most: int = MAX_PREFAB_ENTITIES,
    ) -> None:
        self.name = name
        self._most = most
        self._source = source
        self._tables = tables
        self._own = components
        self._known = KnownComponents(components)
        self.plans = self._planned({})

    def written_out(self, table: Any) -> dict[str, Any]:
        """An entity's table, over those of all the prefabs that it is `like`."""
        return self._based(table, (self.name,))

    def _planned(self, overrides: dict[str, Any]) -> list[Blueprint]:
        """The root, and then its descendants."""
        plans: list[Blueprint] = []
        self._add(plans, merged(self._based(self._tables[self.name], (self.name,)), overrides), "", -1, (self.name,))
        check_links(plans, f"{self._source}: {self.name}")
        return plans

    def _based(self, table: Any, within: tuple[str, ...], place: str = "") -> dict[str, Any]:
        """The table over the one that it is `like`, with its children likewise."""
        place = place or f"{self._source}: {within[-1]}"
        if not isinstance(table, dict):
            raise EngineError(f"{place}: expected a table, not {table!r}")
        table = {match_name(key, _KEYS) or key: value for key, value in table.items()}
        if "like" not in table:
            return table
        if (base := match_name(str(like := table.pop("like")), self._tables)) is None:
            others = self._tables.keys() - {self.name}
            raise EngineError(f"{place}.like: unknown prefab {like!r}; {suggest(str(like), others)}")
        if base in within:
            raise EngineError(f"{place}: it is like, or holds, itself: {' to '.join((*within, base))}")
        if len(within) > MAX_PREFAB_DEPTH:
            raise EngineError(f"{place}: it is like, or holds, a chain of over {MAX_PREFAB_DEPTH} others")
        return merged(self._based(self._tables[base], (*within, base)), table)

    def _add(self, plans: list[Blueprint], table: Any, path: str, parent: int, within: tuple[str, ...]) -> None:
        place = f"{self._source}: {'/'.join(filter(None, (self.name, path)))}"
        like = (
            [str(value) for key, value in table.items() if key.casefold() == "like"] if isinstance(table, dict) else []
        )
        table, number = self._based(table, within, place), len(plans)
        children = table.pop("children", {})
        scene = table.pop("scene", None)
        angles = table.pop("angles", None)
        if number >= self._most or not isinstance(children, dict):
            raise EngineError(f"{place}: children must be tables by name, and at most {self._most:,} in all")
        if path.count("/") >= MAX_PREFAB_DEPTH:
            raise EngineError(f"{self._source}: {self.name}: its children are nested over {MAX_PREFAB_DEPTH} deep")
        frame: Any = Parent(NOBODY) if path else Transform()
        if angles is not None:
            frame.rotation = math3d.euler(*from_table({"angles": angles}, _Angles, place).angles)
        plans.append(
            Blueprint(path, parent, {type(frame): frame, Node: Node(path.rpartition("/")[2] or self.name, path)})
        )
        lay_over(plans[number], table, self._known, place, strict=True)
        if scene is not None:
            with naming(place):
                nodes = plan_scene(str(scene), trees(str(scene)), self._own)
            plans[number].components[SceneRoot] = SceneRoot(str(scene), tuple(map(stored_name, self._own)))
            scope = slice(len(plans), len(plans) + len(nodes))
            plans += [replace(node, parent=number + 1 + node.parent, scope=scope) for node in nodes]
        for name, child in children.items():
            inner = (*within, *(match_name(base, self._tables) or base for base in like))
            self._add(plans, child, f"{path}/{name}" if path else name, number, inner)


def read_prefabs(paths: StrPath | list[Any], components: Sequence[type] = ()) -> dict[str, Prefab]:
    """Each `[table]` of the TOML files as a prefab, by name. `components` are your own classes that they may name."""
    tables: dict[str, Any] = {}
    sources: dict[str, str] = {}
    for path in paths if isinstance(paths, list) else [paths]:
        source, file = parse_toml(path)
        tables = merged(tables, file)
        sources |= {match_name(name, tables) or name: source for name in file}
    prefabs, entities = {}, 0
    for name in tables:
        prefabs[name] = Prefab(name, sources[name], tables, components)
        if (entities := entities + len(prefabs[name].plans)) > MAX_ENTITIES_IN_FILES:
            raise EngineError(f"{sources[name]}: {name}: the prefabs come to over {MAX_ENTITIES_IN_FILES:,} entities")
    return prefabs


def spawn_prefab(world: World, prefab: Prefab, *components: object, **overrides: Any) -> int:
    """Spawn it, and return its root, whose own `components` take the place of the prefab's.

    `overrides` change it as a later file would, as in `Light={"color": "red"}` or `children={"bulb": {...}}`.
    """
    with world.assets:
        plans = prefab._planned(_as_data(overrides)) if overrides else prefab.plans
    check_room(world, len(plans), prefab.name)
    given = {declared_type(component): component for component in components}
    root = world.spawn(*(copy.deepcopy(plans[0].components) | given).values())
    entities = spawn_plans(world, plans, NOBODY, {"": root})
    link(world, plans, entities, 0, plans[0].components.keys() - given.keys())
    return root


def _as_data(value: Any) -> Any:
    """Python's tuples and numpy's numbers as a file would have them."""
    if isinstance(value, dict):
        return {key: _as_data(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_data, value))
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value
