"""On a pretended clock."""

import math

import numpy as np
import pytest

from engine.platform.pacing import Pacer


class Clock:
    def __init__(self):
        self.now = self.slept = 0.0
        self.rng = np.random.default_rng(0)

    def sleep(self, seconds):
        self.slept += seconds
        self.now += seconds + self.rng.uniform(0, 0.001)


def play(rate, work, vsync=0.0, frames=600):
    """Returns the clock, when each frame began, and the seconds that each was given."""
    clock, starts, given = Clock(), [], []
    pacer = Pacer(lambda: clock.now, clock.sleep)
    for n in range(frames):
        pacer.wait(rate)
        starts.append(clock.now)
        given.append(pacer.elapsed())
        clock.now += work(n) * clock.rng.uniform(0.5, 1)
        if vsync:
            clock.now = math.ceil(clock.now * vsync) / vsync + clock.rng.uniform(0, 0.002)
    return clock, np.array(starts), np.array(given)


@pytest.mark.parametrize("rate", [60, 144])
def test_without_vsync_frames_come_evenly_at_the_screens_rate(rate):
    _, starts, given = play(rate, lambda n: 0.004)
    assert 1 / np.diff(starts).mean() == pytest.approx(rate, rel=0.015)
    assert np.ptp(np.diff(starts)) <= 0.002 and np.ptp(given[40:]) < 0.0004


@pytest.mark.parametrize("screen", [59.94, 60, 60.2])
def test_with_vsync_no_frame_is_missed_and_the_jitter_is_taken_out(screen):
    _, starts, given = play(60, lambda n: 0.008, vsync=screen)
    assert np.diff(starts).max() < 1.5 / screen
    assert given[40:].std() < np.diff(starts).std() / 5


def test_no_time_is_lost_to_a_hitch_and_the_frames_after_it_are_not_hurried():
    _, starts, given = play(60, lambda n: 0.1 if n % 50 == 25 else 0.004)
    assert np.abs(np.cumsum(given) - starts).max() < 0.009
    assert np.diff(starts).min() > 0.015 and given[26] > 0.05


def test_a_slow_machine_never_sleeps():
    clock, starts, given = play(60, lambda n: 0.06)
    assert clock.slept < 0.02 and given.sum() == pytest.approx(starts[-1], abs=0.03)
