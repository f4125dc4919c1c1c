"""The shapes of the files in assets/krk/tournament, and how far a player has come."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Literal

from engine import Color, EngineError
from engine.content import Degrees, Positive, Range, Ref, Share, Unsigned, read_catalogue, read_data
from engine.errors import suggest
from engine.kits.combat import Wave, WeaponName, WeaponType
from engine.scene import EffectName, MaybeMesh, MeshName
from games.krk.data import Arena, Craft, Data

BEACON = "beacon"  # a member of a wave that is to be held, not shot
FighterName = Annotated[str, Ref("fighter")]


@dataclass
class Move:
    """One step of a routine."""

    steer: Literal["attack", "ram", "flank", "orbit", "flee", "scavenge", "parade", "hold"]
    seconds: Positive
    throttle: Annotated[float, Range(0, 3)] = 0.6  # of its top speed
    range: Positive = 60.0  # at which it attacks, flanks or orbits; or parades round the arena's centre
    weapon: WeaponName = ""  # with none, it holds its fire
    cone: Degrees = 0.07  # it fires when it is this near to its aim
    damage: Unsigned = 0.0  # to whom it rams; it takes twice that if it rams a rock
    cloak: bool = False
    guard: bool = False  # a shield stops shots from the front
    hop: bool = False
    blink: bool = False  # it starts by teleporting to `range` from its enemy
    launch: str = ""  # a fighter that it sends out
    warning: str = ""  # shown to the player as it winds up
    effect: EffectName = ""
    trick: Literal["", "shockwave", "barrage", "tether", "magnet", "sight"] = ""
    harm: Unsigned = 0.0  # of that trick; for a tether, each second
    exposed: bool = False  # shots do it double damage


@dataclass
class Fighter(Craft):
    """A craft of the tournament. With no `moves`, it fights as the aliens of the Challenge do."""

    moves: list[Move] = field(default_factory=list)  # made in turn, over and over
    wounded: list[Move] = field(default_factory=list)  # in their place, below half of its hull
    champion: bool = False  # its label and hull are shown at the top of the view
    entrance: Literal["dive", "rise", "charge", "appear"] = "dive"  # how a champion comes into the arena
    boast: str = ""  # what a champion says then
    tactic: str = ""  # how to beat one, in a line under the name
    animated: bool = False  # its model has the clips "cruise" and "attack"
    turret: WeaponName = ""
    turret_model: MaybeMesh = ""
    hive: bool = False  # it stands in a clearing, and always shows on the instruments
    warded: bool = False  # no shot reaches it while a hive stands

    def __post_init__(self) -> None:
        if self.wounded and not self.moves:
            raise ValueError("a fighter with `wounded` moves needs `moves` too")
        if bool(self.turret) != bool(self.turret_model):
            raise ValueError("give both `turret` and `turret_model`, or neither")


@dataclass
class Phase(Wave):
    """A wave of a bout. It ends when its members are gone; its escorts are replaced for as long as it lasts."""

    escorts: list[FighterName] = field(default_factory=list)
    every: Positive = 8.0  # seconds from one escort's arrival to the next
    practice: bool = False  # while it lasts, the clock stands still and the judge looks away


@dataclass
class Bout:
    title: str
    arena: Annotated[str, Ref("arena")]
    opponent: FighterName  # shown in the briefing
    story: str
    phases: list[Phase]
    prizes: list[Annotated[str, Ref("upgrade")]] = field(default_factory=list)  # one is chosen before it
    drops: list[Annotated[str, Ref("pickup")]] = field(default_factory=list)  # they fall in this order, over and over
    seconds: Positive = 300.0  # after which the judge ends it
    judge_start: Unsigned = 20.0
    ring: tuple[Positive, Positive, Positive] | None = None  # it closes from one radius to another, in these seconds
    free_for_all: bool = False  # the champions fight one another too
    envoy: FighterName = ""  # a friend who must survive

    def __post_init__(self) -> None:
        if not self.phases:
            raise ValueError("a bout needs at least one phase")


@dataclass
class PickupType:
    label: str
    model: MeshName
    color: Color
    repair: Unsigned = 0.0
    recharge: bool = False  # it fills the energy and the shield
    weapon: WeaponName = ""
    ammo: Annotated[int, Range(0, 999)] = 0
    laid: bool = False  # its shots are left behind the craft, and only an enemy sets them off
    range: Positive = 120.0  # within which the weapon is of use, for the bot


@dataclass
class Upgrade:
    """Each number is the share that it adds."""

    label: str
    about: str
    hull: Unsigned = 0.0
    shield: Unsigned = 0.0
    shield_recharge: Unsigned = 0.0
    speed: Unsigned = 0.0
    turning: Unsigned = 0.0
    damage: Unsigned = 0.0
    fire_rate: Unsigned = 0.0
    energy_recharge: Unsigned = 0.0
    cloak_time: Unsigned = 0.0
    ammo: Unsigned = 0.0
    repair: Unsigned = 0.0
    sight: Unsigned = 0.0
    loaded: Annotated[str, Ref("pickup")] = ""  # each bout starts with this pick-up taken


@dataclass
class Rules:
    """tournament.toml."""

    drop_every: Positive  # seconds
    drop_lasts: Positive
    drop_distance: Unsigned  # the least from the player
    beacon_radius: Positive
    beacon_seconds: Positive
    beacon_points: int
    ring_damage: Unsigned  # each second
    vent_damage: Unsigned
    vent_period: Positive
    vent_warning: Share  # the shares of that for which a vent glows, and then erupts
    vent_eruption: Share
    most_minions: Annotated[int, Range(0, 64)]
    ending: str
    bouts: list[Bout]

    def __post_init__(self) -> None:
        if not self.bouts:
            raise ValueError("there must be at least one bout")


@dataclass
class Progress:
    """What the campaign keeps."""

    bout: int = 0  # from 0
    prizes: dict[str, str] = field(default_factory=dict)  # the upgrade that was chosen before each bout, by its title
    score: int = 0


class Tournament:
    """All of its files, read and checked against one another."""

    def __init__(self, data: Data, known: Mapping[str, Collection[str]]) -> None:
        folder, names = "krk/tournament", dict(known)
        names["weapon"] = self.weapons = read_catalogue(
            ["krk/weapons.toml", f"{folder}/weapons.toml"], WeaponType, names
        )
        names["fighter"] = self.fighters = read_catalogue(
            ["krk/craft.toml", f"{folder}/opponents.toml"], Fighter, names
        )
        names["pickup"] = self.pickups = read_catalogue(f"{folder}/pickups.toml", PickupType, names)
        names["upgrade"] = self.upgrades = read_catalogue(f"{folder}/upgrades.toml", Upgrade, names)
        names["arena"] = self.arenas = {"flats": data.arena} | read_catalogue(f"{folder}/arenas.toml", Arena)
        self.rules = read_data(f"{folder}/tournament.toml", Rules, names | {"member": [*self.fighters, BEACON]})
        for name, fighter in self.fighters.items():
            for move in fighter.moves + fighter.wounded:
                if move.launch and move.launch not in self.fighters:
                    problem = f"launches the unknown fighter {move.launch!r}: {suggest(move.launch, self.fighters)}"
                    raise EngineError(f"{folder}/opponents.toml: {name} {problem}")

    def bout(self, progress: Progress) -> Bout:
        """The last, if the list has grown shorter since the progress was stored."""
        return self.rules.bouts[min(max(progress.bout, 0), len(self.rules.bouts) - 1)]

    def fitted(self, progress: Progress) -> list[Upgrade]:
        """Those of the player's upgrades that are still in the catalogue."""
        return [self.upgrades[name] for _, name in sorted(progress.prizes.items()) if name in self.upgrades]


def gain(upgrades: list[Upgrade], figure: str) -> float:
    """The factor by which the upgrades together raise one figure."""
    return 1.0 + math.fsum(float(getattr(upgrade, figure)) for upgrade in upgrades)
