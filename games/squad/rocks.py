"""Rocks: cover from shots, and something to judge speed and distance by."""

from dataclasses import dataclass

from engine import Body, Model, Transform, World, math3d
from engine.collision import Collider, Solid
from games.squad.fleet import VESSELS
from games.squad.mission_data import RockField

_MODELS = ("squad/rock_1.glb", "squad/rock_2.glb", "squad/rock_3.glb")  # each has a radius of about 1 m


@dataclass
class Rock:
    """Its Transform's scale is its radius."""


def strew_rocks(world: World, field: RockField) -> None:
    rng = world.rng
    small, large = field.radii
    for number in range(field.count):
        place = field.at + rng.uniform(-1, 1, 3) * field.spread
        share = rng.random()
        radius = small + (large - small) * share * share  # most are small
        axis = math3d.random_directions(rng, 1)[0]
        world.spawn(
            Transform(place, math3d.axis_angle(axis, rng.uniform(0, 6)), scale=radius),
            Body(spin=axis * 3 / radius),
            Model(_MODELS[number % len(_MODELS)], detail=14),
            Collider(radius=0.92, layers=VESSELS),
            Solid(),
            Rock(),
        )
