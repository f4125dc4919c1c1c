"""Slow motion and pauses within a world."""

import pytest

from engine.ecs import TICK, System, TimeScale, World


class Clock(System):
    def __init__(self, name):
        self.name = name

    def process(self, dt):
        self.world.stats[self.name] += dt
        self.world.stats[f"{self.name} runs"] += 1


@pytest.mark.parametrize("scale", [1, 0.25, 0])
def test_only_input_and_cameras_keep_real_time(scale):
    world = World()
    world.add_plugins(*(Clock(phase).placed(phase) for phase in ("input", "movement", "camera")))
    world.set_resource(TimeScale(scale))
    world.step()
    assert [world.stats[phase] for phase in ("input", "movement", "camera")] == [TICK, TICK * scale, TICK]
    assert world.stats["movement runs"] == (scale > 0) and world.time == TICK
