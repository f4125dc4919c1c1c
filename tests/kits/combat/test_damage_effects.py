import pytest

from engine import Model
from engine.kits.combat import Health
from engine.kits.combat.damage_effects import HitFlash, Smoulder, flash_on_hits, smoulder_when_hurt
from engine.scene import Emitter, Parent


@pytest.mark.parametrize(("since_hit", "glow"), [(0, 2), (0.05, 1.5), (0.3, 0), (float("inf"), 0)])
def test_a_flash_fades_linearly_after_a_hit(world, since_hit, glow):
    world.set_systems([flash_on_hits, smoulder_when_hurt])
    world.spawn(model := Model(), Health(since_hit=since_hit), HitFlash(seconds=0.2, glow=2))
    world.step()
    assert model.glow == pytest.approx(glow)


def test_smoke_follows_the_parents_hull(world):
    world.set_systems([flash_on_hits, smoulder_when_hurt])
    ship = world.spawn(health := Health())
    world.spawn(Parent(ship), smoke := Emitter("smoke"), Smoulder(0.3))
    for hull, strength in ((31, 0), (30, 1), (90, 0), (5, 1)):
        health.hull = hull
        world.step()
        assert smoke.strength == strength
    world.despawn(ship)
    world.step()
    assert smoke.strength == 0
