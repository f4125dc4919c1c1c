import pytest

from engine import EngineError, System


class Noting(System):
    def __init__(self):
        self.notes = []

    def process(self, dt):
        self.notes.append((self.world.tick, round(dt * 60)))


def test_a_paced_system_runs_on_its_own_ticks_with_a_longer_step(world):
    world.add_system(system := Noting().paced(3, 1))
    for _ in range(8):
        world.step()
    assert system.notes == [(1, 3), (4, 3), (7, 3)]


def test_a_pace_below_one_is_refused():
    with pytest.raises(EngineError, match="every 0 ticks"):
        Noting().paced(0)
