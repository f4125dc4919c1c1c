"""What can be done to a level, apart from how it is asked for."""

import copy
import itertools
import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from engine import math3d
from engine.collision import pick
from engine.content import Assets, Mesh, per_mesh
from engine.content.assets import find, stamp_of
from engine.content.data import parse_toml
from engine.content.library import meshes
from engine.ecs import World
from engine.editor.document import Document, save_table
from engine.editor.pictures import Pictures
from engine.editor.poses import angles_of, plain, within
from engine.editor.shown_level import ShownLevel
from engine.editor.tables import Table, keys_of, value_at, with_value
from engine.editor.writing import rewritten
from engine.errors import EngineError
from engine.kernel import Array
from engine.levels.state import NavigationSettings
from engine.navigation import NavMesh
from engine.scene import Environment, Hidden, Model, Parent, Transform, descendants


def parent_of(path: str) -> str:
    return path.rpartition("/")[0]


@per_mesh
def _box(mesh: Mesh) -> Array:
    return np.array(list(itertools.product(*zip(*mesh.extent))))


def corners(world: World, entity: int) -> Array:
    """Those of the box round each model at or under the entity, as (models, 8, 3)."""
    boxes = []
    for one in (entity, *descendants(world, entity)):
        if world.has(one, Model) and world.has(one, Transform):
            box, pose = _box(meshes(world.get(one, Model).mesh)), world.get(one, Transform)
            boxes.append(pose.position + math3d.rotate(pose.rotation, box * pose.scale))
    return np.reshape(boxes, (-1, 8, 3))


def free_name(name: str, taken: Iterable[str]) -> str:
    used, stem = {one.casefold() for one in taken}, re.sub(r"_\d+$", "", name)
    names = itertools.chain([name], (f"{stem}_{number}" for number in itertools.count(2)))
    return next(one for one in names if one.casefold() not in used)


class LevelEditing:
    """`name` is the level's file as the game names it. The `sky` is shown if it has none of its own."""

    def __init__(self, name: str, assets: Assets, components: Sequence[type], sky: Environment | None = None) -> None:
        self.name = name
        self.selection: list[str] = []  # paths; the last has the handles
        with assets:
            file = find(name)
            self.shown = ShownLevel(str(file), assets, components, sky or Environment())
            self.document = Document(file, self._show, Pictures(assets))
            self._prefab_stamps = self._stamps_of_prefabs()

    def _stamps_of_prefabs(self) -> list[object]:
        return [stamp_of(find(name)) for name in value_at(self.document.table, ["prefabs"]) or []]

    def look_outside(self) -> None:
        """Take up what others have done to the level, its pictures and its prefabs."""
        self.document.look_outside()
        if (stamps := self._stamps_of_prefabs()) != self._prefab_stamps:
            self._prefab_stamps = stamps
            self._show(self.document.table, anew=True)

    def close(self) -> None:
        self.document.end_gesture()
        self.document.pictures.close()

    def _show(self, table: Table, *, anew: bool = False) -> None:
        self.shown.show(table, anew=anew)
        self.shown.world.remove_resource(NavMesh)  # since it may no longer be true
        self.selection = [path for path in self.selection if path in self.shown.entities]

    def bake(self) -> None:
        """Show the navigation mesh that the game will make of the level as it stands."""
        if self.shown.navigation is None:
            self.document.change(with_value(self.document.table, ["navigation"], {}))
        world = self.shown.world
        tops = [entity for path, entity in self.shown.entities.items() if "/" not in path]
        parents = [copy.deepcopy(world.get(entity, Parent)) for entity in tops]
        for entity in tops:  # in the game they have none, and so count as scenery
            world.remove(entity, Parent)
        try:
            world.set_resource((self.shown.navigation or NavigationSettings()).baked(world))
        finally:
            for entity, parent in zip(tops, parents):
                world.add(entity, parent)

    @property
    def outermost(self) -> list[str]:
        """The selection, without those that are under another of it."""
        chosen = set(self.selection)
        ancestors = {path: itertools.accumulate(path.split("/")[:-1], "{}/{}".format) for path in self.selection}
        return [path for path in self.selection if chosen.isdisjoint(ancestors[path])]

    def written(self, path: str, *keys: str) -> Any:
        """What the level itself says, apart from prefabs."""
        return value_at(self.document.table, [*keys_of(path), *keys])

    def set(self, paths: Iterable[str], keys: Sequence[str], value: Any) -> None:
        """A value of None goes back to the prefab's, or to the default."""
        table = self.document.table
        for path in paths:
            table = with_value(table, [*keys_of(path), *keys], value)
        self.document.change(table)

    def remove_component(self, path: str, name: str) -> None:
        self.set([path], [name], None)
        if value_at(self.shown.written_out[path], [name]) not in (None, False):  # a prefab gives it
            self.set([path], [name], False)

    def _posed(self, entry: Table | None, local: Transform, was: Transform, given: Table) -> Table:
        """The entry, with those parts of the pose that differ from what it `was`."""
        entry = entry or {}
        for part in ("position", "scale"):
            if (numbers := plain(getattr(local, part))) != plain(getattr(was, part)):
                entry = with_value(entry, ["Transform", part], numbers)
        if (angles := angles_of(local.rotation)) == angles_of(was.rotation):
            return entry
        if value_at(given, ["Transform", "rotation"]):  # which would overrule angles
            return with_value(entry, ["Transform", "rotation"], plain(local.rotation, 6))
        return with_value(entry, ["angles"], angles)

    def local_pose(self, path: str) -> Transform:
        return within(self.shown.pose(parent_of(path)), self.shown.pose(path))

    def place(self, poses: Mapping[str, Transform], *, are_local: bool = False) -> None:
        table = self.document.table
        for path, pose in poses.items():
            local = pose if are_local else within(self.shown.pose(parent_of(path)), pose)
            entry = self._posed(self.written(path), local, self.local_pose(path), self.shown.written_out[path])
            table = with_value(table, keys_of(path), entry)
        self.document.change(table)

    def drop_to_ground(self) -> None:
        """Stand each on the model that is under its top, or else on the height 0."""
        world, poses = self.shown.world, {}
        for path in self.outermost:
            entity, pose = self.shown.entities[path], self.shown.pose(path)
            heights = [*corners(world, entity)[..., 1].ravel()] or [pose.position[1]]
            world.add(entity, Hidden())  # so that the ray passes through it
            hit = pick(world, (pose.position[0], max(heights) + 1e-3, pose.position[2]), (0, -1, 0))
            world.remove(entity, Hidden)
            pose.position[1] = (hit.point[1] if hit else 0) + self._height_over_foot(path)
            poses[path] = pose
        self.place(poses)

    def _children(self, parent: str) -> list[str]:
        if not parent:
            return list(value_at(self.document.table, ["entities"]) or {})
        return list(self.shown.written_out[parent].get("children", {}))

    def _insert(self, table: Table, entries: Iterable[tuple[str, str, Table]]) -> None:
        """Each is a parent, a name, which is made unique there, and an entry. They become the selection."""
        paths, taken = [], dict[str, list[str]]()
        for parent, name, entry in entries:
            if parent not in taken:
                taken[parent] = self._children(parent)
            taken[parent].append(name := free_name(name, taken[parent]))
            paths.append(f"{parent}/{name}".lstrip("/"))
            table = with_value(table, keys_of(paths[-1]), entry)
        self.document.change(table)
        self.selection = paths

    def insert(self, name: str, entry: Table) -> None:
        self._insert(self.document.table, [("", name, entry)])

    def add(self, name: str, entry: Table, at: Array) -> None:
        """It stands on that point: by its origin if that is near its foot, as a tree's is, or else by its box."""
        self.insert(name, with_value(entry, ["Transform", "position"], plain(at, 2)))
        pose = self.shown.pose(path := self.selection[0])
        pose.position[1] = at[1] + self._height_over_foot(path)
        self.place({path: pose})

    def _height_over_foot(self, path: str) -> float:
        heights = corners(self.shown.world, self.shown.entities[path])[..., 1]
        if not heights.size:
            return 0.0
        over = float(self.shown.pose(path).position[1] - heights.min())
        return 0.0 if 0 <= over < np.ptp(heights) / 5 else over

    def _own_entry(self, path: str) -> Table:
        """One that gives the same entity wherever it is put."""
        parent = self.shown.written_out.get(parent_of(path), {})
        is_own = not parent or value_at(parent, ["children", path.rpartition("/")[2]]) == self.written(path)
        return self.written(path) if is_own else self.shown.written_out[path]

    def duplicate(self) -> None:
        entries = [(parent_of(path), path.rpartition("/")[2], self._own_entry(path)) for path in self.outermost]
        self._insert(self.document.table, entries)

    def copied(self) -> str:
        """The selection as a level's text, for the clipboard."""
        entries: Table = {}
        for path in self.outermost:
            name = free_name(path.rpartition("/")[2], entries)
            entries[name] = self._rehung(path, "")
        return rewritten("", {}, {"entities": entries})

    def paste(self, text: str) -> None:
        try:
            entries = tomllib.loads(text)["entities"].items()
        except (ValueError, KeyError, AttributeError):
            raise EngineError("the clipboard holds no [entities] of a level") from None
        self._insert(self.document.table, [("", name, entry) for name, entry in entries])

    def _without(self, paths: Iterable[str]) -> Table:
        table = self.document.table
        for path in paths:
            if self._own_entry(path) is not self.written(path):
                raise EngineError(f"{path} is part of a prefab, so it can be changed here but not taken away")
            table = with_value(table, keys_of(path), None)
        return table

    def delete(self) -> None:
        self.document.change(self._without(self.outermost))

    def _rehung(self, path: str, parent: str) -> Table:
        local = within(self.shown.pose(parent), self.shown.pose(path))
        return self._posed(self._own_entry(path), local, self.local_pose(path), self.shown.written_out[path])

    def reparent(self, parent: str) -> None:
        """The selection stays where it is in the world."""
        moving = [path for path in self.outermost if parent_of(path) != parent]
        if any(f"{parent}/".startswith(f"{path}/") for path in moving):
            raise EngineError("an entity cannot be put under itself")
        if not self.shown.pose(parent).scale.all():
            raise EngineError(f"{parent} has a scale of 0, so nothing under it could keep its size")
        if moving:
            entries = [(parent, path.rpartition("/")[2], self._rehung(path, parent)) for path in moving]
            self._insert(self._without(moving), entries)

    def rename(self, path: str, name: str) -> None:
        if not (name := name.strip()) or "/" in name:
            raise EngineError("a name cannot be empty, or hold a slash")
        if name != path.rpartition("/")[2]:
            self._insert(self._without([path]), [(parent_of(path), name, self.written(path))])

    def make_prefab(self, path: str) -> None:
        """It is added to the level's last file of prefabs at once, and the entity becomes `like` it."""
        if files := value_at(self.document.table, ["prefabs"]):
            with self.shown.world.assets:
                file = find(files[-1])
        else:
            files = [str(PurePosixPath(self.name).with_name("prefabs.toml"))]
            file = self.document.file.with_name("prefabs.toml")
        known = parse_toml(file)[1] if file.exists() else {}
        name, entry = free_name(path.rpartition("/")[2], [*self.shown.prefabs, *known]), self._own_entry(path)
        instance = {"like": name}
        for keys in (["Transform", "position"], ["angles"]):
            instance, entry = with_value(instance, keys, value_at(entry, keys)), with_value(entry, keys, None)
        save_table(file, known | {name: entry})
        self.document.change(with_value(with_value(self.document.table, ["prefabs"], files), keys_of(path), instance))
