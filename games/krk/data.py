"""The shapes of the files in assets/krk."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated

from engine import Color, EngineError
from engine.ai import State
from engine.content import Degrees, Positive, Range, Share, Unsigned, read_catalogue, read_data
from engine.kits.combat import Supply, Wave, WeaponName, WeaponType
from engine.physics import Terrain
from engine.scene import EffectName, Environment, ImageName, MaybeImage, MaybeMesh, MeshName
from games.krk.judge import Judge
from games.krk.land import Land, floor_of
from games.krk.scenery import Scenery
from games.krk.skirmish import Skirmisher, check_tactics

SCENERY, FENCE, PLAYER, ALIENS, GUARDS = 1, 2, 4, 8, 16  # collider layers


@dataclass
class Craft:
    model: MeshName
    weapon: WeaponName
    top_speed: Annotated[float, Range(1, 300)]
    turn_rate: Annotated[Degrees, Range(0.01)]
    hull: Positive
    shield: Unsigned
    radius: Annotated[float, Range(1, 20)]
    exhaust: Color = "#5df0ff"
    points: int = 0
    label: str = ""
    about: str = ""
    nose: MaybeMesh = ""  # what its pilot sees of it
    plan: MaybeImage = ""  # for the hull display
    wreck: MaybeMesh = ""  # its nodes "body", "left" and "right" tumble away when it is destroyed


@dataclass
class Carousel:
    """Cover that circles the arena's centre."""

    model: MeshName
    count: Annotated[int, Range(1, 32)]
    distance: Positive
    turn_rate: Degrees
    radius: Positive
    height: Positive


@dataclass
class Arena:
    reach: Annotated[float, Range(200, 800)]
    towers: Unsigned  # 0 for none
    telepods: Positive
    scenery: list[Scenery]
    environment: Environment
    land: Land
    label: str = "The Flats"
    about: str = "Open ground, rocks for cover, and a station that repairs you."
    outline: Color = "#ff3020"  # round each enemy: whatever stands out from this ground
    air: EffectName = "wind"  # what drifts past the cockpit
    rim: MeshName = "krk/mesa.glb"  # stands round the outside
    rim_scale: Positive = 1.0
    station: bool = True
    grip: Positive = 3.5  # how fast a craft's sideways drift dies, each second
    sight: Positive = math.inf  # the instruments show no craft or shot beyond this
    vents: list[tuple[float, float, Positive]] = field(default_factory=list)  # x, z and radius
    carousel: Carousel | None = None

    def __post_init__(self) -> None:
        if max(self.towers, self.telepods) > self.reach - 30:
            raise ValueError("towers and telepods must stand at least 30 metres inside the reach")

    @cached_property
    def floor(self) -> Terrain:
        """Its ground, which is level under whatever has been built on it."""
        pads = [(0.0, 0.0, 36.0)] if self.station else []
        for x, z in ((-1, -1), (1, -1), (1, 1), (-1, 1)):
            pads.append((x * self.telepods, z * self.telepods, 18.0))
        return floor_of(self.land, self.reach, tuple(pads), tuple(self.vents))


@dataclass
class Match:
    start: tuple[Annotated[float, Range(-190, 190)], Annotated[float, Range(-190, 190)]]
    energy_recharge: Unsigned
    shield_recharge: Unsigned
    cloak_cost: Unsigned
    hop_cost: Unsigned
    slide: Share  # of its top speed, at which a craft moves sideways
    mouse_turn: Degrees
    station: Supply
    judge: Judge
    hull_bonus: Unsigned
    grace: Unsigned
    endless_growth: Unsigned
    plasma: ImageName  # washes the view after a hit
    tactics: Skirmisher
    gunnery: tuple[Degrees, Positive]  # the cone and range within which an alien fires
    waves: list[Wave]


@dataclass
class Handicap:
    """What a difficulty means. Each number multiplies something of the enemy's."""

    damage: Positive = 1.0
    hull: Positive = 1.0
    reload: Positive = 1.0  # the time between shots
    drops: Positive = 1.0  # the time between pick-ups
    suffix: str = ""  # for the names of its tables of scores

    def armed(self, weapons: Mapping[str, WeaponType], own: Collection[str]) -> dict[str, WeaponType]:
        """The catalogue, with all but the player's `own` weapons changed."""
        return {
            name: kind
            if name in own
            else replace(kind, damage=kind.damage * self.damage, interval=kind.interval * self.reload)
            for name, kind in weapons.items()
        }

    def table(self, mode: str) -> str:
        return f"{mode} {self.suffix}".strip()


@dataclass
class Difficulties:
    easy: Handicap
    normal: Handicap
    hard: Handicap


@dataclass
class Words:
    opening: list[str]
    rules: list[tuple[str, str]]
    credits: list[tuple[str, str]]

    def __post_init__(self) -> None:
        if not self.rules:
            raise ValueError("rules needs at least one page")


class Data:
    """All of the files, read and checked against one another."""

    def __init__(self, known: Mapping[str, Collection[str]]) -> None:
        self.weapons = read_catalogue("krk/weapons.toml", WeaponType, known)
        self.craft = read_catalogue("krk/craft.toml", Craft, {"weapon": self.weapons})
        self.states = read_catalogue("krk/aliens.toml", State)
        self.match = read_data("krk/match.toml", Match, {"member": self.craft})
        self.arena = read_data("krk/arena.toml", Arena)
        self.words = read_data("krk/words.toml", Words)
        self.difficulties = read_data("krk/difficulties.toml", Difficulties)
        self.mechs = {name: craft for name, craft in self.craft.items() if craft.nose and craft.plan}
        try:
            check_tactics(self.states)
        except EngineError as error:
            raise EngineError(f"krk/aliens.toml: {error}") from None
        if not self.mechs:
            raise EngineError("krk/craft.toml: give at least one craft a nose and a plan, for the player to fly")
