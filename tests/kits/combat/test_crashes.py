import pytest

from engine import Body, Transform
from engine.collision import Collider, Solid
from engine.collision.solid_system import block_solids
from engine.kits.combat import Health
from engine.kits.combat.crashes import CrashDamagePlugin
from engine.kits.combat.health import HealthPlugin
from engine.physics.body import move_bodies


@pytest.mark.parametrize(("speed", "lost"), [(4, 0), (20, 60)])
def test_both_lose_hull_by_their_closing_speed(world, speed, lost):
    world.set_systems(
        [move_bodies, block_solids, *CrashDamagePlugin(2.0, harmless=10).systems(), *HealthPlugin().systems()]
    )
    hulls = Health(), Health()
    for side, health in zip((-1, 1), hulls):
        world.spawn(Transform((side * 3, 0, 0)), Body((-side * speed, 0, 0)), Collider(1.0), Solid(1.0), health)
    for _ in range(60):
        world.step()
    assert [health.hull for health in hulls] == pytest.approx([100 - lost] * 2)
