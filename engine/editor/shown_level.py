"""The world that shows a level while it is edited. No system runs in it."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from engine.content import Assets, Mesh, Part, register_mesh
from engine.ecs import NOBODY, World
from engine.editor.tables import Table, value_at, with_value
from engine.levels.files import Level, level_from
from engine.runner.session import bare_world
from engine.scene import Environment, Model, Parent, Transform, descendants
from engine.scene.blueprints import spawn_plans

_ROOM = 1 << 15  # entities: a level at its limit, and the one that takes its place


def _grid() -> Mesh:
    """Squares of two metres, just over the height 0."""
    ends = np.array([(along, 0.02, across) for along in range(-20, 21, 2) for across in (-20, 20)], float)
    return Mesh([Part.lines(np.vstack([ends, ends[:, ::-1]]), color="#70767e")])


class ShownLevel:
    def __init__(self, source: str, assets: Assets, components: Sequence[type], sky: Environment) -> None:
        self.world: World = bare_world(0, _ROOM, assets)
        self.entities: dict[str, int] = {}  # by path, parents first. The nodes of a glTF scene are not among them
        self.written_out: dict[str, Table] = {}  # each one's table, with all that its prefabs give it
        self.prefabs: list[str] = []
        self.version = 0  # which goes up with each table that is shown
        self._named: set[str] = set()  # the last parts of all the names that any entity's field has held
        self._source, self._components = source, components
        self._sky = sky
        self.world.spawn(Transform(), Model(register_mesh("the editor's grid", _grid()), shadow=False))
        self._root = self.world.spawn(Transform())
        self._table: Table | None = None

    def show(self, table: Table) -> None:
        """Only the entities that have changed are read and spawned again, if they can be read alone."""
        old, new = (value_at(one, ["entities"]) or {} for one in (self._table, table))
        with self.world.assets:
            level = self._read_alone(table, old, new)
            changed = set(new if level is None else (name for name in new if new[name] is not old.get(name)))
            level = level or level_from(self._source, table, self._components)
            gone = [path for path in self.entities if (top := path.partition("/")[0]) in changed or top not in new]
            tops = [self.entities[path] for path in gone if "/" not in path]
            self.world.despawn([one for top in tops for one in (top, *descendants(self.world, top))])
            for path in gone:
                del self.entities[path], self.written_out[path]
            self._spawn(level, {name: new[name] for name in new if name in changed})
        self.world.set_resource(level.environment or self._sky)
        self.prefabs = [name for name in level.entities._tables if name != level.entities.name]
        self._table, self.version = table, self.version + 1
        self._named |= {name.rpartition("/")[2] for plan in level.entities._plans for _, _, name in plan.links}

    def _read_alone(self, table: Table, old: Table, new: Table) -> Level | None:
        """Not if an entity goes that another may name."""
        if self._table is None or value_at(table, ["prefabs"]) != value_at(self._table, ["prefabs"]):
            return None
        changed = {name: entry for name, entry in new.items() if entry is not old.get(name)}
        try:
            level = level_from(self._source, with_value(table, ["entities"], changed), self._components)
        except ValueError:  # they may only be naming others, which a reading of the whole will show
            return None
        paths = {plan.path for plan in level.entities._plans}
        touched = changed.keys() | (old.keys() - new.keys())
        going = [path for path in self.entities if path.partition("/")[0] in touched and path not in paths]
        has_scene = any("scene" in self.written_out[path] for path in going)  # whose nodes can be named too
        return None if has_scene or any(path.rpartition("/")[2] in self._named for path in going) else level

    def _spawn(self, level: Level, entries: Table) -> None:
        plans = level.entities._plans
        spawned = spawn_plans(self.world, plans, NOBODY, {"": self._root})
        places = {(spawned[plan.parent], plan.path): entity for plan, entity in zip(plans[1:], spawned[1:])}
        for path, table in self._walk(level, entries, ""):
            self.entities[path] = places[self.entities.get(path.rpartition("/")[0], self._root), path]
            self.written_out[path] = table

    def _walk(self, level: Level, entries: Table, prefix: str) -> Iterator[tuple[str, Table]]:
        for name, entry in entries.items():
            yield prefix + name, (table := level.entities._written_out(entry))
            yield from self._walk(level, table.get("children", {}), f"{prefix}{name}/")

    def path_of(self, entity: int) -> str | None:
        """That of the entity, or of the one whose scene it is a node of."""
        paths = {number: path for path, number in self.entities.items()}
        while entity not in paths and self.world.has(entity, Parent):
            entity = self.world.get(entity, Parent).entity
        return paths.get(entity)

    def pose(self, path: str) -> Any:
        """A copy of its Transform. The level's own is under ""."""
        pose = self.world.get(self.entities.get(path, self._root), Transform)
        return Transform(pose.position.copy(), pose.rotation.copy(), pose.scale.copy())
