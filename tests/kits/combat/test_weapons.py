import numpy as np
import pytest

from engine import Body, EngineError, Transform, math3d
from engine.ecs.lifetime import count_down_lifetimes
from engine.kits.combat import Energy, Fired, Projectile, Weapon, WeaponType
from engine.kits.combat.weapons import fire_weapons


def fire(world, ticks, *parts, ammo=-1, **kind):
    """Hold the trigger, and return how many times it fired."""
    world.set_systems([fire_weapons.given(kinds={"gun": WeaponType(**kind)}), count_down_lifetimes])
    world.spawn(Transform(), Weapon("gun", True, ammo=ammo), *parts)
    return sum(world.step() or len(world.events(Fired)) for _ in range(ticks))


def velocities(world):
    return world.columns(Body).velocity[world.rows(Projectile)]


def test_it_fires_at_its_interval(world):
    assert fire(world, 120, interval=0.25) == 8


def test_ammunition_runs_out(world):
    assert fire(world, 120, ammo=3) == 3


def test_energy_runs_out(world):
    assert fire(world, 120, energy := Energy(25), energy=10) == 2
    assert energy.level == 5


def test_only_so_many_are_in_flight(world):
    assert fire(world, 50, interval=0.05, limit=6, life=1) == 6


@pytest.mark.parametrize(
    ("inherit", "expected"), [("all", (3, 0, -80)), ("forward", (0, 0, -100)), ("none", (0, 0, -100))]
)
def test_what_a_shot_keeps_of_a_reversing_ships_velocity(world, inherit, expected):
    fire(world, 1, Body((3, 0, 20)), speed=100, inherit=inherit)
    assert velocities(world)[0] == pytest.approx(expected)


def test_a_spread_fills_its_cone(world):
    fire(world, 1, count=64, spread=0.2)
    angles = np.arccos(math3d.normalize(velocities(world)) @ (0, 0, -1))
    assert len(angles) == 64 and 0.17 < angles.max() <= 0.2


def test_an_unknown_weapon_is_named(world):
    world.spawn(Transform(), Weapon("gnu", True))
    with pytest.raises(EngineError, match="did you mean 'gun'"):
        fire(world, 1)
