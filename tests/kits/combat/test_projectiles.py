import numpy as np
import pytest

from engine import Body, Transform
from engine.collision import Collider
from engine.kits.combat import Hit, Homing, Projectile
from engine.kits.combat.projectiles import home_in, sweep_shots
from engine.physics.body import move_bodies


@pytest.fixture(autouse=True)
def systems(world):
    world.set_systems([home_in, move_bodies, sweep_shots])


@pytest.mark.parametrize("speed", [30, 3e3, 3e7])
def test_a_shot_passes_its_owner_and_ends_at_the_first_thing_in_its_way(world, speed):
    owner, near, _ = (world.spawn(Transform((x, 0, 0)), Collider(0.1)) for x in (0, 10, 11))
    shot = world.spawn(Transform(), Body((speed, 0, 0)), Projectile(damage=7, radius=0.05, owner=owner))
    hits = [hit for _ in range(40) for hit in world.step() or world.events(Hit)]
    assert [(hit.target, hit.damage, hit.source) for hit in hits] == [(near, 7, owner)]
    assert hits[0].point == pytest.approx((9.9, 0, 0)) and not world.alive(shot)


def test_a_missile_catches_a_crossing_target_within_its_limits(world):
    target = world.spawn(Transform((0, 50, -200)), Body((30, 0, 0)), Collider(2))
    shot = world.spawn(Transform(), body := Body((0, 0, -20)), Projectile(), Homing(target, 80, 90))
    while world.alive(shot) and world.tick < 400:
        before = body.velocity.copy()
        world.step()
        assert np.linalg.norm(body.velocity - before) <= 80 / 60 + 1e-9 and np.linalg.norm(body.velocity) <= 90 + 1e-9
    assert [hit.target for hit in world.events(Hit)] == [target]
