"""The judge allows no waiting game: it strikes a champion who stays in one place."""

from dataclasses import dataclass

import numpy as np

from engine import Entity, Outcome, Transform, Vec3, World, math3d, system
from engine.content import Positive, Unsigned
from engine.kits.combat import Hit
from engine.scene import Cue

_PULSE = 30  # ticks from one warning to the next
_POSTS = math3d.forward(math3d.euler(np.arange(40) * np.pi / 20))  # where its ring is shown


@dataclass
class Judge:
    """Its rules, from match.toml."""

    start: Unsigned  # seconds into the match at which it begins to watch
    ring: Positive  # the radius within which a craft has not moved
    patience: Unsigned  # seconds within the ring before it takes aim
    warning: Positive  # seconds from then to the strike, and from each strike to the next
    damage: Unsigned


@dataclass
class Watched:
    """A craft that the judge watches."""

    spot: Vec3 = (0.0, 0.0, 0.0)  # the middle of its ring
    stayed: float = 0.0  # seconds for which it has been within that
    strike_in: float = 0.0  # seconds until the judge strikes; 0 while it is not taking aim
    player: int = 0  # who hears its warnings


@system(phase="ai")
def judge_loitering(watched: Watched, pose: Transform, entity: Entity, world: World, dt: float, judge: Judge) -> None:
    place = pose.position * (1, 0, 1)  # a hop is no way out
    watching = world.time >= judge.start and world.find_resource(Outcome) is None
    if not watching or math3d.length(place - watched.spot) > judge.ring:
        watched.spot = place
        watched.stayed = 0.0
        watched.strike_in = 0.0
        return
    watched.stayed += dt
    if watched.stayed < judge.patience:
        return
    if world.tick % _PULSE == 0:
        world.emit(Cue("judge_aims", player=watched.player))
        world.emit(Cue("judge_ring", watched.spot + _POSTS * judge.ring))
    if 0 < watched.strike_in <= dt:
        world.emit(Hit(entity, judge.damage))
        world.emit(Cue("judge_strikes", place))
    watched.strike_in = watched.strike_in - dt if watched.strike_in > dt else judge.warning
