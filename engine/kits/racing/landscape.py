"""Puts a course into a world: its ground, barriers, gates, scenery and sky."""

import weakref
from typing import Any

import numpy as np

from engine import math3d
from engine.content import Mesh, meshes, per_mesh, register_mesh
from engine.ecs import World, rgba
from engine.kernel import Array
from engine.kits.racing.air import spawn_mist
from engine.kits.racing.country import Prop
from engine.kits.racing.course import Course
from engine.kits.racing.loose import LooseProp
from engine.kits.racing.meshes import ground_chunks
from engine.kits.racing.paving import SINK
from engine.kits.racing.scenery import Stand
from engine.kits.racing.weather import Weather
from engine.scene import Model, Sprite, Transform

_GATE_SPAN = 18.0  # metres, as it is modelled
_GROUND_DETAIL = 1.3  # a chunk is simpler from about 180 m to its middle
_WALL_FAR = 160.0
_WET = (0.84, 0.84, 0.88)  # multiplies the ground's colours

_Chunks = list[tuple[Array, Mesh]]
_chunks: weakref.WeakKeyDictionary[Course, dict[tuple[bool, bool], _Chunks]] = weakref.WeakKeyDictionary()


def spawn_course(world: World, course: Course, weather: Weather) -> None:
    """Spawn all that is seen of a course, and set the world's `Environment`."""
    world.set_resource(weather.over(course.country.light))
    made, sunny, wet = _chunks.setdefault(course, {}), not weather.view, bool(weather.spray)
    if (sunny, wet) not in made:
        made[sunny, wet] = ground_chunks(course, sunny=sunny, wet=wet)
    for n, (place, chunk) in enumerate(made[sunny, wet]):
        mesh = register_mesh(f"ground {course.key} {n}", chunk)
        world.spawn(
            Transform(place), Model(mesh, _WET if weather.spray else "white", shadow=False, detail=_GROUND_DETAIL)
        )
    if weather.mist:
        spawn_mist(world, course, weather)
    _spawn_walls(world, course)
    _spawn_gates(world, course)
    for stand in course.stands:
        _spawn_stand(world, course, stand, weather)


def _spawn_walls(world: World, course: Course) -> None:
    starts, ends = course.ground.place(course.walls, -SINK).transpose(1, 0, 2)
    scales = np.ones_like(starts)
    scales[:, 2] = math3d.length(ends - starts)
    pose = Transform((starts + ends) / 2, math3d.look_rotation(ends - starts), scales)
    world.spawn_batch(len(starts), pose, Model(course.country.barrier, far=_WALL_FAR, detail=8.0))


def _spawn_gates(world: World, course: Course) -> None:
    road = course.road
    country = course.country
    scale = course.gate_span / _GATE_SPAN
    for along, mesh in zip(road.gates, (*country.gates, country.start_gate or country.gates[-1])):
        pose = Transform(course.ground.place(road.at(along), -SINK), math3d.euler(road.heading(along)), scale)
        world.spawn(pose, Model(mesh))


@per_mesh
def _moving_copies(mesh: Mesh) -> dict[str, Mesh]:
    """Those made so far, by their shaders."""
    return {}


def _mesh_of(prop: Prop) -> str:
    if not prop.motion:
        return prop.mesh
    still = meshes(prop.mesh)
    copies = _moving_copies(still)
    if prop.motion not in copies:
        copies[prop.motion] = still.with_material(shader=prop.motion, on_low="plain")
    return register_mesh(f"{prop.mesh} moved by {prop.motion}", copies[prop.motion])


def _spawn_stand(world: World, course: Course, stand: Stand, weather: Weather) -> None:
    prop, count = stand.prop, len(stand.places)
    pose = Transform(course.ground.place(stand.places, -SINK), math3d.euler(stand.headings), stand.scales)
    if prop.mass:
        radii: Any = prop.radius * stand.scales[:, 1]
        pose.position = course.ground.place(stand.places) + np.outer(radii, (0, 1, 0))
        look = Model(prop.mesh, stand.tints, shadow=prop.shadow, far=prop.far, detail=prop.detail)
        world.spawn_batch(count, pose, look, LooseProp(radii, prop.mass))
    elif prop.mesh:
        look = Model(_mesh_of(prop), stand.tints, shadow=prop.shadow, far=prop.far, detail=prop.detail)
        world.spawn_batch(count, pose, look)
    else:
        tints = stand.tints * rgba(weather.light)  # a billboard takes no light
        card = Sprite(prop.image, tint=tints, facing="upright", blend="cutout", pivot=(0.5, 0.06), far=prop.far)
        world.spawn_batch(count, pose, card)
