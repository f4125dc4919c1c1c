"""Puts a course into a world: its ground, barriers, gates, scenery and sky."""

import weakref
from typing import Any

import numpy as np

from engine import math3d
from engine.content import Mesh, register_mesh
from engine.ecs import World, rgba
from engine.kernel import Array
from engine.kits.racing.course import Course
from engine.kits.racing.loose import LooseProp
from engine.kits.racing.meshes import SINK, ground_chunks
from engine.kits.racing.scenery import Stand
from engine.kits.racing.weather import Weather
from engine.scene import Model, Sprite, Transform

_GATE_SPAN = 18.0  # metres, as it is modelled
_GROUND_DETAIL = 1.6  # a chunk is simpler from about 220 m to its middle
_WALL_FAR = 160.0
_WET = (0.84, 0.84, 0.88)  # multiplies the ground's colours

_chunks: weakref.WeakKeyDictionary[Course, dict[bool, list[tuple[Array, Mesh]]]] = weakref.WeakKeyDictionary()


def spawn_course(world: World, course: Course, weather: Weather) -> None:
    """Spawn all that is seen of a course, and set the world's `Environment`."""
    world.set_resource(weather.over(course.country.light))
    made, wet = _chunks.setdefault(course, {}), bool(weather.spray and weather.view)
    if wet not in made:
        made[wet] = ground_chunks(course, wet)
    for n, (place, chunk) in enumerate(made[wet]):
        mesh = register_mesh(f"ground {course.key} {n}", chunk)
        world.spawn(
            Transform(place), Model(mesh, _WET if weather.spray else "white", shadow=False, detail=_GROUND_DETAIL)
        )
    if weather.spray:
        _spawn_puddles(world, course, weather)
    _spawn_walls(world, course)
    _spawn_gates(world, course)
    for stand in course.stands:
        _spawn_stand(world, course, stand, weather)


def _spawn_puddles(world: World, course: Course, weather: Weather) -> None:
    """Patches of the sky's colour that lie along the road."""
    road = course.road
    rng = np.random.default_rng(course.track.seed)
    count = round(course.road.length / 4)
    along, aside = rng.uniform(0, road.length, count), rng.uniform(-0.42, 0.42, count) * road.width
    start, end = (course.ground.place(road.at(along + step, aside), 0.04) for step in (-2.0, 2.0))
    lying = math3d.multiply(math3d.look_rotation(end - start), math3d.euler(pitch=-np.pi / 2))
    sizes, tint = rng.uniform((1.0, 3.0), (2.4, 6.5), (count, 2)), (*rgba(weather.light)[:3], 0.24)
    world.spawn_batch(count, Transform((start + end) / 2, lying), Sprite("puff", sizes, tint, facing="fixed", far=75.0))


def _spawn_walls(world: World, course: Course) -> None:
    starts, ends = course.ground.place(course.walls, -SINK).transpose(1, 0, 2)
    scales = np.ones_like(starts)
    scales[:, 2] = math3d.length(ends - starts)
    pose = Transform((starts + ends) / 2, math3d.look_rotation(ends - starts), scales)
    world.spawn_batch(len(starts), pose, Model(course.country.barrier, far=_WALL_FAR, detail=10.0))


def _spawn_gates(world: World, course: Course) -> None:
    road = course.road
    country = course.country
    scale = course.gate_span / _GATE_SPAN
    for along, mesh in zip(road.gates, (*country.gates, country.start_gate or country.gates[-1])):
        pose = Transform(course.ground.place(road.at(along), -SINK), math3d.euler(road.heading(along)), scale)
        world.spawn(pose, Model(mesh))


def _spawn_stand(world: World, course: Course, stand: Stand, weather: Weather) -> None:
    prop, count = stand.prop, len(stand.places)
    pose = Transform(course.ground.place(stand.places, -SINK), math3d.euler(stand.headings), stand.scales)
    if prop.mass:
        radii: Any = prop.radius * stand.scales[:, 1]
        pose.position = course.ground.place(stand.places) + np.outer(radii, (0, 1, 0))
        look = Model(prop.mesh, stand.tints, shadow=prop.shadow, far=prop.far, detail=prop.detail)
        world.spawn_batch(count, pose, look, LooseProp(radii, prop.mass))
    elif prop.mesh:
        # In sunshine its shadow is already painted on the ground.
        look = Model(
            prop.mesh, stand.tints, shadow=prop.shadow and bool(weather.view), far=prop.far, detail=prop.detail
        )
        world.spawn_batch(count, pose, look)
    else:
        tints = stand.tints * rgba(weather.light)  # a billboard takes no light
        card = Sprite(prop.image, tint=tints, facing="upright", blend="cutout", pivot=(0.5, 0.06), far=prop.far)
        world.spawn_batch(count, pose, card)
