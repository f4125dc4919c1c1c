"""Mist: banks of it that lie along the road, and on "medium" and "high" the drifting air that lamps light up."""

import numpy as np

from engine.content import Material, meshes, register_mesh
from engine.ecs import World, rgba
from engine.kits.racing.course import Course
from engine.kits.racing.weather import Weather
from engine.scene import Model, Sprite, Transform

_APART = 36.0  # metres of road for each bank
_BANKS_FROM = 0.5  # thinner mist lies in no banks
_EVERYWHERE = 1e5  # metres; the shader puts the air's sphere round each camera, so it must never be culled


def spawn_mist(world: World, course: Course, weather: Weather) -> None:
    air = Material(
        shader="common/shaders/mist.glsl",
        textures={"grain": "noise"},
        uniforms={"thickness": weather.mist},
        unlit=True,
        blend=True,
        two_sided=True,
        reach=_EVERYWHERE,
        on_low="hidden",
    )
    mesh = register_mesh("mist", meshes("cube").with_material(**vars(air)))
    world.spawn(Transform(course.ground.place(course.road.points[0])), Model(mesh, shadow=False))
    if weather.mist >= _BANKS_FROM:
        _spawn_banks(world, course, weather)


def _spawn_banks(world: World, course: Course, weather: Weather) -> None:
    """On each side in turn, paler than the air, so that what stands before one shows against it."""
    road = course.road
    rng = np.random.default_rng(course.track.seed)
    along = np.arange(0.0, road.length, _APART)
    aside = np.resize((-1, 1), len(along)) * (road.width / 2 + rng.uniform(7, 16, len(along)))
    sizes = rng.uniform((16.0, 3.0), (24.0, 4.5), (len(along), 2))
    bank = Sprite("blob", sizes, (*rgba(weather.light)[:3], 0.75), facing="upright", pivot=(0.5, 0.15), far=62.0)
    world.spawn_batch(len(along), Transform(course.ground.place(road.at(along, aside))), bank)
