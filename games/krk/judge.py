"""The judge allows no waiting game: it strikes a champion who stays in one place, or flies round in circles."""

import math
from dataclasses import dataclass

import numpy as np

from engine import Entity, Outcome, Transform, Vec3, World, math3d, system
from engine.content import Positive, Unsigned
from engine.kits.combat import Hit
from engine.kits.flight import Hover
from engine.scene import Cue

_PULSE = 30  # ticks from one warning to the next
_HARD_TURN = 0.6  # the share of a craft's tightest turn that counts as circling
_UNWINDING = 8.0  # how many times as fast as it grew the count of circling falls, once the craft flies straight
_POSTS = math3d.forward(math3d.euler(np.arange(40) * np.pi / 20))  # where its ring is shown


@dataclass
class Judge:
    """Its rules, from match.toml."""

    start: Unsigned  # seconds into the match at which it begins to watch
    ring: Positive  # the radius within which a craft has not moved
    patience: Unsigned  # seconds within the ring, or of turning one way, before it takes aim
    warning: Positive  # seconds from then to the strike, and from each strike to the next
    damage: Unsigned


@dataclass
class Watched:
    """A craft that the judge watches."""

    spot: Vec3 = (0.0, 0.0, 0.0)  # the middle of its ring
    stayed: float = 0.0  # seconds for which it has been within that
    strike_in: float = 0.0  # seconds until the judge strikes; 0 while it is not taking aim
    player: int = 0  # who hears its warnings
    circled: float = 0.0  # seconds of hard turning, positive to the left


def _count_circling(watched: Watched, turning: float, dt: float, patience: float) -> None:
    if abs(turning) > _HARD_TURN and turning * watched.circled >= 0:
        watched.circled = math3d.approach(watched.circled, math.copysign(patience, turning), dt)
    else:
        watched.circled = math3d.approach(watched.circled, 0.0, _UNWINDING * dt)


@system(phase="ai")
def judge_loitering(
    watched: Watched, hover: Hover, pose: Transform, entity: Entity, world: World, dt: float, judge: Judge
) -> None:
    place = pose.position * (1, 0, 1)  # a hop is no way out
    watching = world.time >= judge.start and world.find_resource(Outcome) is None
    _count_circling(watched, hover.turning if watching else 0.0, dt, judge.patience)
    if not watching or math3d.length(place - watched.spot) > judge.ring:
        watched.spot = place
        watched.stayed = 0.0
    else:
        watched.stayed += dt
    is_staying = watched.stayed > 0 and watched.stayed >= judge.patience
    allowed = judge.patience / 2 if watched.strike_in > 0 else judge.patience  # a twitch does not shake it off
    is_circling = watched.circled != 0 and abs(watched.circled) >= allowed
    if not watching or not (is_staying or is_circling):
        watched.strike_in = 0.0
        return
    if world.tick % _PULSE == 0:
        world.emit(Cue("judge_aims", player=watched.player))
        if is_staying:
            world.emit(Cue("judge_ring", watched.spot + (0.0, hover.height - 5, 0.0) + _POSTS * judge.ring))
    if 0 < watched.strike_in <= dt:
        world.emit(Hit(entity, judge.damage))
        world.emit(Cue("judge_strikes", place))
    watched.strike_in = watched.strike_in - dt if watched.strike_in > dt else judge.warning
