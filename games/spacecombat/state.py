"""How a mission of the campaign stands, and the components that only its ships have."""

from dataclasses import dataclass, field

import numpy as np

from engine import Array, Vec3, World
from engine.ecs import Name
from engine.kits.combat import Health
from engine.scene import Cue
from games.spacecombat.operations import Objective

ENGAGE, ASSIST, FORM_UP = ORDERS = ("Engage at will", "Attack my target", "Form on me")


@dataclass
class MissionState:
    """A resource, which only the campaign's rounds have."""

    mission: int = 0
    objective: int = -1
    began: float = 0.0  # the world time at which that did
    deadline: float = np.inf  # likewise
    sent: int = 0  # how many of its groups have arrived
    rings: int = 0  # how many of its rings have been passed
    wards: int = 0  # how many there were at the start
    is_won: bool = False  # the last objective is met, and the raiders are leaving
    orders: str = ENGAGE
    downed: list[str] = field(default_factory=list)  # wingmen
    radio: str = ""
    spoken: float = -np.inf  # the world time at which that was said


@dataclass
class Identity:
    """The name, in the data, of the ship or weak point that this is."""

    kind: Name = ""


@dataclass
class Ward:
    """A friend whom the player must protect."""


@dataclass
class Wingman:
    place: Vec3 = (0.0, 0.0, 0.0)  # in the leader's frame


@dataclass
class Prey:
    """Makes a raider go for the wards, or else for the player, and not for whoever is nearest."""

    wards: bool = False
    break_off: float = 100.0  # from the hull of its prey


@dataclass
class Voyage:
    end: Vec3 = (0.0, 0.0, 0.0)


@dataclass
class Unaware:
    """A raider that has its shield down and is looking for nobody."""


@dataclass
class Beacon:
    number: int = 0


def marked(world: World, objective: Objective) -> Array:
    """The living entities that the objective names."""
    named = [entity for entity, (who, _) in world.query(Identity, Health) if who.kind in objective.targets]
    return np.array(named, np.int64)


def say(world: World, words: str) -> None:
    if words:
        state = world.resource(MissionState)
        state.radio, state.spoken = words, world.time
        world.emit(Cue("radio"))
