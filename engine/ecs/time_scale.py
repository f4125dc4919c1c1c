"""Slow motion and pauses within a world, so that a replay holds them."""

from dataclasses import dataclass

UNSCALED = ("input", "camera")  # the phases that keep real time


@dataclass
class TimeScale:
    """A resource: it multiplies the `dt` of every system outside the phases "input" and "camera".

    At 0 those systems do not run. Ticks, and so `world.time`, go on as ever.
    """

    scale: float = 1.0
