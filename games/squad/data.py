"""The game's options and data files."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Annotated

from engine import Color, Vec3
from engine.ai import State
from engine.content import Degrees, Positive, Range, Ref, Share, Unsigned, read_catalogue, read_data
from engine.kits.combat import FormationShape, WeaponType
from engine.scene import Environment, MeshName

SQUAD_SIZE = 9  # a leader and four pairs
MAX_SHIPS, MAX_MINUTES = 2000, 60


@dataclass
class Options:
    ships: int = SQUAD_SIZE  # a side
    minutes: int = 3  # 0 for no end
    assist: bool = True
    mouse: bool = False

    def __post_init__(self) -> None:
        if not 1 <= self.ships <= MAX_SHIPS:
            raise ValueError(f"--ships must be from 1 to {MAX_SHIPS:,} a side, not {self.ships:,}")
        if not 0 <= self.minutes <= MAX_MINUTES:
            raise ValueError(f"--minutes must be from 0 (no end) to {MAX_MINUTES}, not {self.minutes:,}")


class _Filled:
    def __post_init__(self) -> None:
        for key in (key for key, value in vars(self).items() if value == ""):
            raise ValueError(f"{key} cannot be empty")


@dataclass
class ShipType(_Filled):
    model: MeshName
    trail: Color
    weapon: Annotated[str, Ref("weapon")]
    thrust: tuple[Positive, Positive, Positive]
    turn_rate: tuple[Degrees, Degrees, Degrees]
    top_speed: Positive
    radius: Positive
    hull: Positive
    shield: Unsigned
    recharge: Unsigned
    recharge_delay: Unsigned


@dataclass
class Order:
    label: str
    break_range: list[Unsigned]  # for each pair in turn: it leaves the formation for an enemy this near
    approach: list[Vec3]  # likewise: the side of its target on which it lines up
    advance: bool = False  # the fleet's other leaders leave their stations for the battle line

    def __post_init__(self) -> None:
        if not (self.break_range and self.approach):
            raise ValueError("break_range and approach each need at least one value")


@dataclass
class Advantage:
    """How many times better the player's gun is."""

    radius: Positive
    damage: Positive
    rate: Positive


@dataclass
class Side(_Filled):
    leader: Annotated[str, Ref("ship")]
    fighter: Annotated[str, Ref("ship")]
    carrier: MeshName
    order: Annotated[str, Ref("order")]
    formation: Annotated[str, Ref("formation")]


@dataclass
class Battle(_Filled):
    player: Annotated[str, Ref("ship")]
    advantage: Advantage
    sides: tuple[Side, Side]
    environment: Environment
    points: Annotated[int, Range(0)]
    gap: Positive
    berths: list[Vec3]
    squad_spacing: Positive
    slot_spacing: Positive
    cruise: Unsigned
    gun_range: Positive
    gun_cone: Degrees
    aggression: tuple[Share, Share]
    relief_delay: Unsigned
    camera_lag: Positive
    briefing: list[tuple[str, str]]


class Data:
    """All the files of assets/squad, checked against one another."""

    def __init__(self, effects: Collection[str]) -> None:
        self.weapons = read_catalogue("squad/weapons.toml", WeaponType, {"effect": effects})
        self.ships = read_catalogue("squad/ships.toml", ShipType, {"weapon": self.weapons})
        self.formations = read_catalogue("squad/formations.toml", FormationShape)
        self.orders = read_catalogue("squad/orders.toml", Order)
        self.states = read_catalogue("squad/states.toml", State)
        known: dict[str, Collection[str]] = {"ship": self.ships, "order": self.orders, "formation": self.formations}
        self.battle = read_data("squad/battle.toml", Battle, known)
        name, times = self.ships[self.battle.player].weapon, self.battle.advantage
        gun = self.weapons[name]
        self.weapons[name] = replace(
            gun, radius=gun.radius * times.radius, damage=gun.damage * times.damage, interval=gun.interval / times.rate
        )
