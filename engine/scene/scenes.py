"""Entities from a glTF file's tree of nodes, such as a level that was made in Blender."""

import copy
import math
import os
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from engine import math3d
from engine.content.data import merged
from engine.content.files import StrPath, naming, reading
from engine.content.library import trees
from engine.content.rig import NODE_FLOATS, ROTATION, SCALE
from engine.content.tree import NodeTree
from engine.ecs import NOBODY, Label, World
from engine.ecs.stored import find_type, stored_name
from engine.errors import EngineError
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
from engine.scene.camera import Camera
from engine.scene.hierarchy import descendants
from engine.scene.transform import Parent, Transform
from engine.scene.visuals import Light, Model, Sun

SceneName = Annotated[str, Label(trees)]
_LUX = 683 * math.pi  # what lights a white surface fully: a sun of strength 3.14 in Blender
_FAINT = 0.004  # light too weak to see, at which one with no range ends


@dataclass
class SceneRoot:
    """Marks the entity that `spawn_scene` returns."""

    file: SceneName
    components: tuple[str, ...] = ()  # the stored names of the game's own that its custom properties may name


@dataclass
class SceneNode:
    """Says which node of a file an entity is, so that clips can move it."""

    file: SceneName
    number: int


def spawn_scene(
    world: World, path: StrPath, *root_components: object, components: Sequence[type] = (), camera: str = ""
) -> int:
    """Make an entity for each node of a glTF file, under a new root that has `root_components`. Returns that root.

    A node's custom properties become components: the engine's, and your own classes in `components`. The file's
    cameras are switched off, but for the node that `camera` names.
    """
    file = os.fspath(path)
    with world.assets:
        plans = plan_scene(file, trees(file), components)
    with naming(file):
        chosen = trees(file, world.assets).skeleton.node(camera) if camera else None
    if chosen is not None:
        if Camera not in plans[chosen].components:
            raise EngineError(f"{file}: the node {camera!r} is not a camera")
        plans[chosen].components[Camera].active = True
    check_room(world, len(plans) + 1, file)
    place = [] if any(isinstance(component, Transform) for component in root_components) else [Transform()]
    root = world.spawn(*place, SceneRoot(file, tuple(map(stored_name, components))), *root_components)
    spawn_plans(world, plans, root)
    return root


def plan_scene(file: str, tree: NodeTree, own: Iterable[type]) -> list[Blueprint]:
    skeleton, plans = tree.skeleton, []
    known = KnownComponents(own)
    for n, (node, path) in enumerate(zip(tree.nodes, skeleton.paths)):
        position, rotation, scale = np.split(skeleton.rest[n * NODE_FLOATS :][:NODE_FLOATS], [ROTATION, SCALE])
        parts: list[Any] = [
            Node(skeleton.names[n], path),
            SceneNode(file, n),
            Parent(NOBODY, *map(tuple, (position, rotation, scale))),
        ]
        if tree.piece_names[n]:
            parts.append(Model(f"{file}#{tree.piece_names[n]}"))
        if node.camera or node.light:
            with reading(Path(tree.file), f"a scene, at the node {path}"):
                parts += [make(spec) for make, spec in ((_camera, node.camera), (_light, node.light)) if spec]
        plans.append(Blueprint(path, int(skeleton.parents[n]), {type(part): part for part in parts}))
        place = f"{file}: {path}"
        lay_over(plans[-1], _tables(node.properties, known, place), known, place, strict=False)
    check_links(plans, file)
    return plans


def _camera(spec: dict[str, Any]) -> Camera:
    lens = spec[spec["type"]]
    near, far = float(lens["znear"]), float(lens.get("zfar", 1e5))
    if spec["type"] == "orthographic":
        return Camera(near=near, far=far, height=2 * abs(lens["ymag"]), active=False)
    return Camera(math.degrees(lens["yfov"]), near, far, active=False)


def _light(spec: dict[str, Any]) -> Light | Sun:
    linear, strength = np.array(spec.get("color", (1, 1, 1)), np.float64).reshape(3), spec.get("intensity", 1) / _LUX
    color = tuple(np.where(linear <= 0.0031308, linear * 12.92, 1.055 * math3d.power(linear, 1 / 2.4) - 0.055).tolist())
    if not (strength >= 0 and np.isfinite(color).all()):
        raise ValueError("its light's colour and intensity must be numbers from 0 up")
    if spec["type"] == "directional":
        return Sun(color, strength)
    light = Light(color, strength, float(spec.get("range") or math.sqrt(strength / _FAINT)), inverse_square=True)
    if spec["type"] == "spot":
        light.cone = float(spec.get("spot", {}).get("outerConeAngle", math.pi / 4))
        light.softness = 1 - spec.get("spot", {}).get("innerConeAngle", 0.0) / max(light.cone, 1e-6)
    return light


def _tables(properties: dict[str, Any], known: KnownComponents, place: str) -> dict[str, Any]:
    """Custom properties as people type them: `Coin.value` = 5, or `Coin` = "value = 5", or just `Coin`, ticked."""
    tables: dict[str, Any] = {}
    for key, value in properties.items():
        name, *fields = (word.strip() for word in key.split("."))
        for field in reversed(fields):
            value = {field: value}
        if isinstance(value, str) and known.find(name):
            try:
                value = tomllib.loads(f"fields = {{{value}}}")["fields"]
            except (ValueError, RecursionError):
                advice = 'write its fields as in: speed = 2, name = "gate"'
                raise EngineError(f"{place}: {name}: {value!r} cannot be read; {advice}") from None
        elif isinstance(value, int | float) and value in (0, 1):
            value = {} if value else False
        tables = merged(tables, {name: value})
    return tables


def refresh_scenes(world: World, file: str, old: NodeTree) -> None:
    """Make the changes between `old` and the file as it is now in each copy of it, and leave all else as it is."""
    for root, scene in world.each(SceneRoot):
        if scene.file == file:
            own = [find_type(name, ()) for name in scene.components]
            before = {plan.path: plan for plan in plan_scene(file, old, own)}
            _refresh(world, root, before, plan_scene(file, trees(file), own))


def _refresh(world: World, root: int, before: dict[str, Blueprint], plans: list[Blueprint]) -> None:
    nodes = [entity for entity in descendants(world, root) if world.has(entity, Node)]
    live = {world.get(entity, Node).path: entity for entity in reversed(nodes)}
    present = {path: live.get(path, NOBODY) for path in before}  # what the game has despawned stays away
    check_room(world, sum(plan.path not in present for plan in plans), world.get(root, SceneRoot).file)
    entities = spawn_plans(world, plans, root, present)
    for n, (plan, entity) in enumerate(zip(plans, entities)):
        if plan.path in before and entity:
            was = before[plan.path]
            world.remove(entity, *(cls for cls in was.components if cls not in plan.components))
            relinked = {cls for cls, *_ in set(plan.links) ^ set(was.links)}
            changed = [cls for cls, new in plan.components.items() if cls in relinked or was.components.get(cls) != new]
            for cls in changed:
                component = copy.deepcopy(plan.components[cls])
                if cls is Parent:
                    component.entity = root if plan.parent < 0 else entities[plan.parent]
                elif cls is Camera and world.has(entity, Camera):
                    component.active = world.get(entity, Camera).active
                world.add(entity, component)
            link(world, plans, entities, n, changed)
    gone = [entity for path in before.keys() - {plan.path for plan in plans} if (entity := present[path])]
    world.despawn(gone + [below for entity in gone for below in descendants(world, entity)])
