import numpy as np
import pytest

from engine import Body, Model, Transform, math3d
from engine.kits.combat import Dissolve, shatter
from engine.kits.combat.wreckage import dissolve_models


def run(world, ticks):
    world.set_systems([dissolve_models])
    for _ in range(ticks):
        world.step()


def test_a_dissolving_model_glows_fades_and_goes(world):
    ghost = world.spawn(model := Model(), Dissolve(1.0, (0, 1, 0), glow=2))
    run(world, 30)
    assert (*model.tint, model.glow) == pytest.approx((0, 1, 0, 1, 1.5))
    run(world, 15)
    assert model.tint[3] == pytest.approx(0.5)
    run(world, 16)
    assert not world.alive(ghost)


def test_fragments_fly_outward_with_half_the_wrecks_velocity_and_are_cleared_away(world):
    ship = world.spawn(Transform((5, 5, 5)), Body((40, 0, 0)))
    shatter(world, ship, "cube", 50, speed=10, seconds=1)
    rows = world.rows(Dissolve)
    outward, thrown = world.columns(Transform).position[rows] - 5, world.columns(Body).velocity[rows] - (20, 0, 0)
    assert len(rows) == 50 and np.allclose(math3d.normalize(thrown), outward)
    assert math3d.length(thrown).max() <= 10
    run(world, 61)
    assert len(world) == 1


def test_under_gravity_every_fragment_starts_upward(world):
    shatter(world, world.spawn(Transform()), "cube", 50, gravity=9.8)
    assert (world.columns(Body).velocity[world.rows(Dissolve), 1] > 0).all()
