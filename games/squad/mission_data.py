"""A mission as missions.toml gives it, and what a campaign carries from one to the next."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from engine import Vec3
from engine.content import Positive, Range, Ref, Unsigned

SQUAD_SIZE = 9  # a leader and four pairs
KindName = Annotated[str, Ref("kind")]
OrderName = Annotated[str, Ref("order")]
FormationName = Annotated[str, Ref("formation")]
SkyName = Annotated[str, Ref("sky")]
Strength = Annotated[int, Range(1, SQUAD_SIZE)]


@dataclass
class Wing:
    """One of the player's squads, between missions."""

    kind: KindName = "fighter"
    ships: Strength = SQUAD_SIZE
    rank: Annotated[int, Range(0)] = 0  # the missions that it has survived


@dataclass
class Progress:
    stage: Annotated[int, Range(0)] = 0
    wings: list[Wing] = field(default_factory=list)  # the player's own comes first
    recruits: str = ""  # the kind of the new squad that joins for this mission, if one does
    score: int = 0


@dataclass
class PlannedVessel:
    type: Annotated[str, Ref("vessel")]
    name: str
    at: Vec3
    enemy: bool = False
    group: str = ""  # by which aims and squads name it
    to: Vec3 | None = None  # it makes for this place, and leaves the field there
    heading: float = 0.0  # degrees to the left, if it stays
    hull: Positive = 1.0  # times its type's
    launches: list[KindName] = field(default_factory=list)  # in turn, round and round
    every: Positive = 30.0  # seconds between launches
    ships: Strength = SQUAD_SIZE  # in each


@dataclass
class PlannedSquad:
    """One of the enemy's."""

    kind: KindName
    at: Vec3
    ships: Strength = SQUAD_SIZE
    after: Unsigned = 0.0  # seconds; it comes sooner if no enemy squad is left
    order: OrderName = ""  # given one, it keeps it whatever the commander says
    formation: FormationName = ""
    attacks: str = ""  # a group of vessels
    holds: bool = False  # it digs in where it is
    guns: Unsigned = 1.0  # times its damage
    news: str = ""


@dataclass
class RockField:
    """Rocks that stop ships and shots, strewn through a box."""

    at: Vec3
    spread: Vec3  # half of each side
    count: Annotated[int, Range(1, 200)]
    radii: tuple[Positive, Positive]


@dataclass
class Aim:
    """`sweep`: destroy every enemy squad. `survive`: last until the time is up.

    For a group of vessels: `destroy` them all, `protect` at least `count`, or `deliver` that many to their place.
    """

    goal: Literal["sweep", "survive", "destroy", "protect", "deliver"]
    text: str
    group: str = ""
    count: Annotated[int, Range(1)] = 1


@dataclass
class MissionPlan:
    title: str
    briefing: str
    seconds: Positive
    start: Vec3
    force: list[Wing]  # what the player has when it is flown by itself, or is the first
    aims: list[Aim]
    sky: SkyName
    rocks: list[RockField] = field(default_factory=list)
    squads: list[PlannedSquad] = field(default_factory=list)
    vessels: list[PlannedVessel] = field(default_factory=list)
    recruits: KindName = ""  # a new squad joins the survivors: of this kind, unless the player picks another
    replacements: Annotated[int, Range(0)] = 0  # new pilots for the gaps among the survivors
    spare_ships: Annotated[int, Range(0)] = 0  # for the player, on top of the difficulty's

    def __post_init__(self) -> None:
        if not self.force or all(aim.goal == "protect" for aim in self.aims):
            raise ValueError("a mission needs a force, and an aim other than protect")
        groups = [vessel.group for vessel in self.vessels]
        for aim in self.aims:
            if aim.goal not in ("sweep", "survive") and groups.count(aim.group) < aim.count:
                raise ValueError(f"the aim {aim.text!r} needs {aim.count} or more vessels of the group {aim.group!r}")
        for squad in self.squads:
            if squad.attacks and squad.attacks not in groups:
                raise ValueError(f"a squad attacks the group {squad.attacks!r}, which no vessel is in")
        self.squads.sort(key=lambda squad: squad.after)
