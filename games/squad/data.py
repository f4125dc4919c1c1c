"""The game's options and data files."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Annotated

from engine import Color, EngineError, Vec3
from engine.ai import State
from engine.content import Degrees, Positive, Range, Ref, Share, Unsigned, read_catalogue, read_data
from engine.kits.combat import FormationShape, WeaponName, WeaponType
from engine.runner import Difficulty
from engine.scene import Environment, MaybeMesh, MeshName
from games.squad.mission_data import SQUAD_SIZE, FormationName, KindName, MissionPlan, OrderName, Progress, SkyName

MAX_SHIPS, MAX_MINUTES = 10_000, 60
ShipName = Annotated[str, Ref("ship")]
Facings = tuple[Unsigned, Unsigned, Unsigned]  # the share of a hit that gets through from ahead, the sides and behind


@dataclass
class Options:
    ships: int = SQUAD_SIZE  # a side
    minutes: int = 3  # 0 for no end
    assist: bool = True
    mouse: bool = True
    difficulty: Difficulty = "normal"
    mission: str = ""  # one to fly by itself, outside the campaign
    progress: Progress | None = None

    def __post_init__(self) -> None:
        if not 1 <= self.ships <= MAX_SHIPS:
            raise ValueError(f"--ships must be from 1 to {MAX_SHIPS:,} a side, not {self.ships:,}")
        if not 0 <= self.minutes <= MAX_MINUTES:
            raise ValueError(f"--minutes must be from 0 (no end) to {MAX_MINUTES}, not {self.minutes:,}")


@dataclass
class GunType(WeaponType):
    """A weapon, and the ranges at which its shots do all their damage."""

    best: tuple[Unsigned, Unsigned] = (0.0, 1e9)
    fade: Positive = 100.0  # the metres outside those over which a shot falls to its weakest


@dataclass
class ShipType:
    model: MeshName
    trail: Color
    weapon: WeaponName
    range: Positive
    thrust: tuple[Positive, Positive, Positive]
    turn_rate: tuple[Degrees, Degrees, Degrees]
    top_speed: Positive
    radius: Positive
    hull: Positive
    shield: Unsigned
    recharge: Unsigned
    recharge_delay: Unsigned


@dataclass
class Kind:
    """What a squad flies. Each pair has a ship for each side."""

    label: str
    ships: tuple[ShipName, ShipName]
    leaders: tuple[ShipName, ShipName]
    counters: str
    siege: Unsigned
    stand_off: Positive
    sign: list[tuple[float, float]]


@dataclass
class VesselType:
    label: str
    models: tuple[MeshName, MeshName]
    box: tuple[Positive, Positive, Positive]
    radius: Positive
    hull: Positive
    points: Annotated[int, Range(0)]
    armour: Facings = (1.0, 1.0, 1.0)
    speed: Unsigned = 0.0
    bay: Vec3 = (0.0, 0.0, 0.0)
    weapons: tuple[WeaponName, WeaponName] | None = None
    turret: MaybeMesh = ""
    range: Positive = 300.0
    guns: list[Vec3] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.guns and not (self.weapons and self.turret):
            raise ValueError("guns need weapons and a turret")


@dataclass
class Shape(FormationShape):
    """A formation, and what it does for the ships that keep their places in it."""

    screen: Facings = (1.0, 1.0, 1.0)
    reach: Positive = 1.0
    focus: bool = False


@dataclass
class Order:
    label: str
    break_range: list[Unsigned]  # for each pair in turn: it leaves the formation for an enemy this near
    approach: list[Vec3]  # likewise: the side of its target on which it lines up
    leash: list[Positive] = field(default_factory=lambda: [1e9])  # likewise: how far it goes from its leader
    advance: bool = False  # the fleet's other leaders leave their stations for the battle line

    def __post_init__(self) -> None:
        if not (self.break_range and self.approach and self.leash):
            raise ValueError("break_range and approach each need at least one value, and so does a leash")


@dataclass
class Advantage:
    """How many times better the player's gun is."""

    radius: Positive
    damage: Positive
    rate: Positive


@dataclass
class Side:
    order: OrderName
    formation: FormationName


@dataclass
class Level:
    """An entry of difficulties.toml."""

    guns: Positive
    thinks: tuple[Positive, Positive]
    flanks: bool
    spare_ships: Annotated[int, Range(0)]
    hulls: Positive = 1.0


@dataclass
class Charge:
    """How a squad's charge comes and goes."""

    lasts: Positive  # seconds, with every pair out of formation
    refills: Positive  # seconds, once every pair is back
    recovers_at: Share
    spent_guns: Share  # of their damage
    spent_shields: Unsigned  # the least share of a hit that gets through, from any side


@dataclass
class DugIn:
    """What holding a place does to a squad."""

    ahead: Share  # multiplies what gets through from there
    wheels: Degrees  # each second


@dataclass
class Battle:
    player: ShipName
    advantage: Advantage
    sides: tuple[Side, Side]
    sky: SkyName
    points: Annotated[int, Range(0)]
    gap: Positive
    berths: list[Vec3]
    squad_spacing: Positive
    slot_spacing: Positive
    cruise: Unsigned
    gun_cone: Degrees
    aggression: tuple[Share, Share]
    relief_delay: Unsigned
    camera_lag: Positive
    facing: Facings
    weakest_shot: Share
    charge: Charge
    dug_in: DugIn
    flank_distance: Positive
    rank: Unsigned
    mix: list[KindName]
    carrier: Annotated[str, Ref("vessel")]
    briefing: list[tuple[str, str]]

    def __post_init__(self) -> None:
        if not (self.mix and self.berths):
            raise ValueError("mix and berths each need at least one value")


class Data:
    """All the files of assets/squad, checked against one another."""

    def __init__(self, effects: Collection[str]) -> None:
        known: dict[str, Collection[str]] = {"effect": effects}
        known["weapon"] = self.weapons = read_catalogue("squad/weapons.toml", GunType, known)
        known["ship"] = self.ships = read_catalogue("squad/ships.toml", ShipType, known)
        known["kind"] = self.kinds = read_catalogue("squad/kinds.toml", Kind, known)
        known["vessel"] = self.vessels = read_catalogue("squad/vessels.toml", VesselType, known)
        known["formation"] = self.formations = read_catalogue("squad/formations.toml", Shape)
        known["order"] = self.orders = read_catalogue("squad/orders.toml", Order, known)
        known["sky"] = self.skies = read_catalogue("squad/skies.toml", Environment)
        self.states = read_catalogue("squad/states.toml", State)
        self.levels = read_catalogue("squad/difficulties.toml", Level)
        self.battle = read_data("squad/battle.toml", Battle, known)
        self.missions = read_catalogue("squad/missions.toml", MissionPlan, known)
        for name, kind in self.kinds.items():
            require(kind.counters, self.kinds, f"squad/kinds.toml: {name}.counters")
        for name in ("easy", "normal", "hard"):
            require(name, self.levels, "squad/difficulties.toml")
        for name in ("tight", "escort", "attack", "envelop"):  # the enemy commander gives these
            require(name, self.orders, "squad/orders.toml")
        for name in ("broad", "delta", "x", "claw"):
            require(name, self.formations, "squad/formations.toml")
        name, times = self.ships[self.battle.player].weapon, self.battle.advantage
        gun = self.weapons[name]
        self.weapons[name] = replace(
            gun, radius=gun.radius * times.radius, damage=gun.damage * times.damage, interval=gun.interval / times.rate
        )


def require(name: str, known: Collection[str], place: str) -> None:
    if name not in known:
        raise EngineError(f"{place}: {name!r} is not among {', '.join(known)}")
