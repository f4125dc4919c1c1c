from engine import Model
from engine.scene import Blink
from engine.scene.visuals import blink_visuals


def test_it_shows_for_its_share_of_each_period(world):
    world.add_system(blink_visuals)
    world.spawn(model := Model(), Blink(period=1.0, duty=0.25, phase=0.001))
    shown = [world.step() or model.visible for _ in range(120)]
    assert shown == ([True] * 15 + [False] * 45) * 2
