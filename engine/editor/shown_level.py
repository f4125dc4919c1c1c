"""The world that shows a level while it is edited. No system runs in it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from engine.content import Assets, Mesh, Part, register_mesh
from engine.ecs import NOBODY, World
from engine.editor.tables import Table, value_at, with_value
from engine.levels.files import MAX_LEVEL_ENTITIES, Level, level_from
from engine.levels.state import NavigationSettings
from engine.runner.session import bare_world
from engine.scene import Environment, Hidden, Light, Model, Outline, Parent, Transform, descendants
from engine.scene.blueprints import spawn_plans
from engine.scene.hierarchy import inherited

_HIDDEN = "#70c0ff"


@dataclass
class _Revealed:
    """In place of `Hidden`."""


def _grid() -> Mesh:
    """Squares of two metres, just over the height 0."""
    ends = np.array([(along, 0.02, across) for along in range(-20, 21, 2) for across in (-20, 20)], float)
    return Mesh([Part.lines(np.vstack([ends, ends[:, ::-1]]), color="#70767e")])


class ShownLevel:
    def __init__(self, source: str, assets: Assets, components: Sequence[type], sky: Environment) -> None:
        self.world: World = bare_world(0, 2 * MAX_LEVEL_ENTITIES, assets)  # room for one level to replace another
        self.entities: dict[str, int] = {}  # by path, parents first. The nodes of a glTF scene are not among them
        self.paths: dict[int, str] = {}  # the same, the other way round
        self.written_out: dict[str, Table] = {}  # each one's table, with all that its prefabs give it
        self.prefabs: list[str] = []
        self.navigation: NavigationSettings | None = None
        self.tree_version = 0  # which goes up when a path comes or goes
        self.grid = self.world.spawn(Transform(), Model(register_mesh("the editor's grid", _grid()), shadow=False))
        self._families: dict[str, list[str]] = {}  # each of the level's own entities' paths, with those under it
        self._named: set[str] = set()  # the last parts of all the names that any entity's field has held
        self._source = source
        self._components = components
        self._sky = sky
        self._root = self.world.spawn(Transform())
        self._table: Table | None = None

    def show(self, table: Table, *, anew: bool = False) -> None:
        """Only the entities that have changed are read and spawned again, if they can be read alone."""
        old, new = (value_at(one, ["entities"]) or {} for one in (self._table, table))
        changed = {name: entry for name, entry in new.items() if entry is not old.get(name)}
        touched = changed.keys() | (old.keys() - new.keys())
        with self.world.assets:
            level = None if anew else self._read_alone(table, changed, touched)
            if level is None:
                level, changed, touched = self.read(table), new, old.keys() | new.keys()
            gone = [path for name in touched for path in self._families.pop(name, ())]
            self._despawn(gone)
            spawned = self._spawn(level, changed)
        self.world.set_resource(level.environment or self._sky)
        self.prefabs, self.navigation, self._table = level.prefabs, level.navigation, table
        self.tree_version += set(gone) != set(spawned)
        self._named |= {name.rpartition("/")[2] for plan in level.entities.plans for _, _, name in plan.links}

    def read(self, table: Table) -> Level:
        return level_from(self._source, table, self._components)

    def _read_alone(self, table: Table, changed: Table, touched: set[str]) -> Level | None:
        """Not if an entity goes that another may name."""
        if self._table is None or value_at(table, ["prefabs"]) != value_at(self._table, ["prefabs"]):
            return None
        try:
            level = self.read(with_value(table, ["entities"], changed))
        except ValueError:  # they may only be naming others, which a reading of the whole will show
            return None
        staying = {plan.path for plan in level.entities.plans}
        going = [path for name in touched for path in self._families.get(name, ()) if path not in staying]
        has_scene = any("scene" in self.written_out[path] for path in going)  # whose nodes can be named too
        return None if has_scene or any(path.rpartition("/")[2] in self._named for path in going) else level

    def _despawn(self, paths: list[str]) -> None:
        tops = [self.entities[path] for path in paths if "/" not in path]
        if not self._families:  # all of them, which is quicker found at once
            self.world.despawn(descendants(self.world, self._root))
        else:
            self.world.despawn([one for top in tops for one in (top, *descendants(self.world, top))])
        for path in paths:
            del self.paths[self.entities.pop(path)], self.written_out[path]

    def _spawn(self, level: Level, entries: Table) -> list[str]:
        plans = level.entities.plans
        spawned = spawn_plans(self.world, plans, NOBODY, {"": self._root})
        places = {(spawned[plan.parent], plan.path): entity for plan, entity in zip(plans[1:], spawned[1:])}
        tables = dict(_walk(level, entries, ""))
        for path in tables:
            entity = places[self.entities.get(path.rpartition("/")[0], self._root), path]
            self.entities[path], self.paths[entity] = entity, path
            self._families.setdefault(path.partition("/")[0], []).append(path)
        self.written_out |= tables
        for entity in spawned:  # what the game reveals later must be placed too
            if self.world.has(entity, Hidden):
                self.world.remove(entity, Hidden)
                self.world.add(entity, _Revealed())
                if not self.world.has(entity, Outline):
                    self.world.add(entity, Outline(_HIDDEN, width=1.0))
        return list(tables)

    @contextmanager
    def hidden_lamps_off(self) -> Iterator[None]:
        """For drawing. Outside the block they have their own intensity, which the inspector shows."""
        lamps, intensity = self.world.rows(Light), self.world.columns(Light).intensity
        revealed = self.world.rows(_Revealed)
        unlit = lamps[inherited(self.world, revealed)[lamps] >= 0] if len(revealed) else revealed
        own, intensity[unlit] = intensity[unlit], 0.0
        try:
            yield
        finally:
            intensity[unlit] = own

    def path_of(self, entity: int) -> str | None:
        """That of the entity, or of the one whose scene it is a node of."""
        while entity not in self.paths and self.world.has(entity, Parent):
            entity = self.world.get(entity, Parent).entity
        return self.paths.get(entity)

    def pose(self, path: str) -> Transform:
        """A copy of its Transform. The level's own is under ""."""
        pose = self.world.get(self.entities.get(path, self._root), Transform)
        return Transform(pose.position.copy(), pose.rotation.copy(), pose.scale.copy())


def _walk(level: Level, entries: Table, prefix: str) -> Iterator[tuple[str, Table]]:
    for name, entry in entries.items():
        yield prefix + name, (table := level.entities.written_out(entry))
        yield from _walk(level, table.get("children", {}), f"{prefix}{name}/")
