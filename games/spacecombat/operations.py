"""What campaign.toml holds: each mission's field, its objectives and who arrives when."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from engine import Vec3
from engine.content import Positive, Range, Ref, Unsigned
from games.spacecombat.asteroids import Asteroids

ShipName = Annotated[str, Ref("ship")]


@dataclass
class Group:
    """Ships that arrive together. Those for which `at` has no place of their own are scattered round the last."""

    members: list[ShipName]
    at: list[Vec3]
    near: Literal["field", "player", "wards"] = "field"  # from what `at` is measured
    after: Unsigned = 0.0  # seconds into the objective
    prey: Literal["nearest", "player", "wards"] = "nearest"
    route: list[Vec3] = field(default_factory=list)  # of the first; large members keep station on it, and others guard
    warp: bool = True  # they come in a flash; otherwise they were there already
    radio: str = ""

    def __post_init__(self) -> None:
        if not (self.members and self.at):
            raise ValueError("a group needs at least one member, and one place in `at`")


@dataclass
class Objective:
    text: str
    aim: Literal["destroy", "fly", "escort", "hold", "hide"] = "destroy"
    targets: list[Annotated[str, Ref("target")]] = field(default_factory=list)  # ships or weak points to mark
    places: list[Vec3] = field(default_factory=list)  # the rings to fly through, or the place in which to hide
    radius: Positive = 60.0  # of each of those
    seconds: Unsigned = 0.0  # how long to hold; for other aims a time limit, if above 0
    bonus: Unsigned = 0.0  # seconds that each ring adds to the limit
    optional: bool = False  # when its time is up the mission goes on
    refit: bool = False  # the player is rearmed and partly repaired as it begins
    groups: list[Group] = field(default_factory=list)
    radio: str = ""

    def __post_init__(self) -> None:
        if self.aim in ("fly", "hide") and not self.places:
            raise ValueError(f"the aim {self.aim!r} needs `places`")
        if self.aim == "hide" and not (self.targets and self.groups):
            raise ValueError("the aim 'hide' needs `groups` and `targets` to wait for")
        if self.aim == "hold" and not self.seconds:
            raise ValueError("the aim 'hold' needs `seconds`")
        if [group.after for group in self.groups] != sorted(group.after for group in self.groups):
            raise ValueError("groups must be listed in the order of their `after`")


@dataclass
class Operation:
    """One mission of the campaign."""

    title: str
    briefing: str
    start: Vec3
    toward: Vec3
    objectives: list[Objective]
    sky: Annotated[str, Ref("sky")] = "verdigris"
    grants: list[Annotated[str, Ref("grant")]] = field(default_factory=list)  # ships and weapons, from here on
    wingmen: list[ShipName] = field(default_factory=list)
    wards: list[Group] = field(default_factory=list)  # friends to protect
    may_lose: Annotated[int, Range(0)] = 0  # of those
    escaped: str = "They got away"  # the result when a large raider reaches the end of its route
    rocks: list[Asteroids] = field(default_factory=list)  # over the whole field
    course_rocks: list[Asteroids] = field(default_factory=list)  # along the way between the rings
    derelicts: list[tuple[ShipName, Vec3]] = field(default_factory=list)

    def __post_init__(self) -> None:
        if not self.objectives:
            raise ValueError("a mission needs at least one objective")
        if any(group.near != "field" for group in self.wards):
            raise ValueError("`wards` are placed in the field, and take no `near`")
        if any(step.aim == "escort" for step in self.objectives) and not any(group.route for group in self.wards):
            raise ValueError("the aim 'escort' needs `wards` with a `route`")
        if self.course_rocks and not any(step.aim == "fly" for step in self.objectives):
            raise ValueError("`course_rocks` need an objective with the aim 'fly'")
