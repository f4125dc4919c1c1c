"""What the files in assets/spacecombat hold, and how a player's own folder is laid over them."""

import copy
import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

import msgspec

from engine import Color, Vec3, load_mesh
from engine.ai import State
from engine.collision import CollisionMesh
from engine.content import (
    Degrees,
    Positive,
    Range,
    Ref,
    Share,
    Unsigned,
    meshes,
    read_catalogue,
    read_data,
    register_mesh,
)
from engine.kits.combat import Wave, WeaponType
from engine.scene import Effect, Environment, MaybeMesh, MeshName
from games.spacecombat.asteroids import Asteroids, register_rocks
from games.spacecombat.fracture import register_pieces
from games.spacecombat.operations import Operation

ROCKS, FRIENDS, FOES, GATE, LARGE = 1, 2, 4, 8, 16  # collider layers; a large ship is on its side's too
SHOTS, SCENERY, HULLS, WIRES, OWN_HULL = 1, 2, 4, 8, 16  # camera layers; the last is not seen from the cockpit
CAPITAL = 150.0  # metres: the least radius of a capital ship
_MOST_PIECES = 16
GATE_MODEL = "spacecombat/gate.glb"
CATALOGUES = ("ships.toml", "weapons.toml", "waves.toml", "campaign.toml", "effects.toml")
OWN_FILES = "own:"  # starts a fingerprint; those of release 0.1.0 lack it, and were of the game's own data too

WeaponName = Annotated[str, Ref("weapon")]
Size = Annotated[float, Range(0.01, 1000)]
Speed = Annotated[float, Range(0, 2000)]


def matte(model: str) -> str:
    """The name of a large model's copy that does not shine on "low", where filling the view with it would be slow."""
    return f"matte {model}"


@dataclass
class Mount:
    weapon: WeaponName
    at: Vec3
    facing: tuple[Degrees, Degrees] = (0.0, 0.0)  # yaw and pitch
    arc: Degrees = 1.2
    range: Positive = 400.0
    model: MaybeMesh = ""
    scale: Size = 1.0
    hull: Unsigned = 0.0  # above 0, it can be shot off
    wait: Unsigned = 0.0  # seconds after its ship's arrival before it first fires


@dataclass
class WeakPoint:
    """A part that can be shot off once an objective names it. Its effects come when the last of its name has gone."""

    name: str
    label: str
    at: Vec3
    model: MeshName
    tilt: tuple[Degrees, Degrees, Degrees] = (0.0, 0.0, 0.0)  # yaw, pitch and roll; its top faces out from the hull
    scale: Size = 10.0
    clip: str = ""
    hull: Positive = 500.0
    points: Annotated[int, Range(0, 1_000_000)] = 400
    silences: WeaponName = ""  # the ship's turrets with this weapon
    halts: bool = False
    vital: bool = False  # the ship goes with it


@dataclass
class Ship:
    model: MeshName
    label: str = "Raider"
    about: str = ""  # for the choice before a mission
    friendly: bool = False  # the difficulty leaves it and its weapons as they are
    clip: str = ""  # of its model, to play all the time
    flaps: bool = False  # its model has the clips "Slow" and "Fast", which its speed mixes
    scale: Size = 1.0
    tint: Color = "white"
    large: bool = False  # it keeps to the gate, and other ships meet its collision mesh
    points: Annotated[int, Range(0, 1_000_000)] = 100
    hull: Positive = 100.0
    shield: Unsigned = 0.0
    recharge: Unsigned = 10.0
    energy: Positive = 100.0
    power: Unsigned = 30.0  # energy each second
    top_speed: Speed = 100.0
    acceleration: Positive = 60.0
    turn_rate: Annotated[Annotated[float, Range(0, 720)], "degrees"] = 1.0
    guns: list[WeaponName] = field(default_factory=list)
    missiles: list[tuple[WeaponName, Annotated[int, Range(0, 999)]]] = field(default_factory=list)
    muzzle: Vec3 = (0.0, 0.0, 0.0)
    cockpit: Vec3 = (0.0, 2.0, -4.0)  # the pilot's eye
    turrets: list[Mount] = field(default_factory=list)
    weak_points: list[WeakPoint] = field(default_factory=list)  # with any, its hull cannot be hurt
    pieces: list[Vec3] = field(default_factory=list)  # it breaks into what is nearest to each of these places
    engines: list[Vec3] = field(default_factory=list)
    flame: Color = "#ff7038"
    flame_size: Size = 3.0
    notice: Unsigned = 700.0
    fire_range: Unsigned = 450.0
    break_off: Unsigned = 110.0
    regroup: Unsigned = 330.0
    reaction: Unsigned = 0.1

    def __post_init__(self) -> None:
        if len(self.pieces) > _MOST_PIECES or len(set(map(tuple, self.pieces))) < len(self.pieces):
            raise ValueError(f"`pieces` takes up to {_MOST_PIECES} places, which must all differ")

    @property
    def armament(self) -> set[str]:
        return {*self.guns, *dict(self.missiles), *(mount.weapon for mount in self.turrets)}


@dataclass
class Level:
    """What a difficulty multiplies."""

    damage: Positive = 1.0  # of the raiders' weapons
    toughness: Positive = 1.0  # their hulls and shields
    clock: Positive = 1.0  # time limits
    repair: Unsigned = 1.0  # the hull that a refit mends


@dataclass
class Mission:
    player: Annotated[str, Ref("ship")]
    start: Vec3
    gate: Vec3
    clearing: Unsigned
    reach: Positive
    cover: tuple[Positive, Positive, Positive]
    arrival: Positive
    patience: Unsigned
    lull: Positive
    hunters: list[Annotated[str, Ref("ship")]]
    repair: Share
    aim_help: Degrees
    crash_damage: Unsigned
    sky: Annotated[str, Ref("sky")]
    rocks: list[Asteroids]
    briefing: list[tuple[str, str]]
    ending_title: str
    ending: list[str]


def _toughened(ship: Ship, by: float) -> Ship:
    points = [replace(point, hull=point.hull * by) for point in ship.weak_points]
    return replace(ship, hull=ship.hull * by, shield=ship.shield * by, weak_points=points)


class Data:
    def __init__(self, effects: Mapping[str, Effect], own: Mapping[str, Path]) -> None:
        def files(name: str) -> list[str | Path]:
            return [f"spacecombat/{name}", *([own[name]] if name in own else [])]

        self.weapons = read_catalogue(files("weapons.toml"), WeaponType, {"effect": effects})
        self.ships = read_catalogue(files("ships.toml"), Ship, {"weapon": self.weapons})
        self.waves = list(read_catalogue(files("waves.toml"), Wave, {"member": self.ships}).values())
        self.states = read_catalogue("spacecombat/behaviours.toml", State)
        self.skies = read_catalogue("spacecombat/skies.toml", Environment)
        self.levels = read_catalogue("spacecombat/difficulties.toml", Level)
        parts = [point.name for ship in self.ships.values() for point in ship.weak_points]
        known: dict[str, Collection[str]] = {"ship": self.ships, "sky": self.skies}
        known |= {"target": [*self.ships, *parts], "grant": [*self.ships, *self.weapons]}
        self.mission = read_data("spacecombat/mission.toml", Mission, known)
        self.campaign = list(read_catalogue(files("campaign.toml"), Operation, known).values())
        self.player = self.ships[self.mission.player]
        register_rocks([*self.mission.rocks, *(kind for one in self.campaign for kind in one.rocks + one.course_rocks)])
        for model in dict.fromkeys([GATE_MODEL, *(ship.model for ship in self.ships.values() if ship.large)]):
            register_mesh(matte(model), meshes(model).with_material(on_low="matte"))
        self.pieces: dict[str, dict[str, Vec3]] = {}  # by model; cut for the first round, since the title needs none
        self.difficulty = "normal"
        self.level = Level()
        self._own = own

    def tuned(self, difficulty: str, player: Ship) -> "Data":
        """A copy for one round: with this ship for the player, and with the raiders as that difficulty has them."""
        if not self.pieces:
            breakable = {ship.model: ship.pieces for ship in self.ships.values() if ship.pieces}
            for model, centres in breakable.items():
                self.pieces[model] = self.pieces[matte(model)] = register_pieces(model, centres)
        data, level = copy.copy(self), self.levels[difficulty]
        data.player = player
        data.difficulty = difficulty
        data.level = level
        if level != Level():
            ours = player.armament.union(*(ship.armament for ship in self.ships.values() if ship.friendly))
            data.weapons = {
                name: kind if name in ours else replace(kind, damage=kind.damage * level.damage)
                for name, kind in self.weapons.items()
            }
            data.ships = {
                name: ship if ship.friendly else _toughened(ship, level.toughness) for name, ship in self.ships.items()
            }
        return data

    @property
    def in_the_waves(self) -> list[Ship]:
        names = [*self.mission.hunters, *(name for wave in self.waves for name in wave.members)]
        return [self.player, *(self.ships[name] for name in names)]

    def table(self, name: str = "") -> str:
        """The table of best scores for a mission of the campaign, or with no name for the waves."""
        return name if self.difficulty == "normal" else f"{name} {self.difficulty}".strip()

    def fingerprint(self) -> str:
        """Changes with the figures and shapes in the player's own folder, but not with how its files are written.

        The game's own are left out, so that saves and replays still open when a later release has tuned them.
        """
        tables = {name: read_data(path, dict[str, Any]) for name, path in self._own.items() if name != "effects.toml"}
        digest = hashlib.sha256(msgspec.json.encode(tables))
        for ship in self.ships.values():
            shape = CollisionMesh.beside(ship.model).mesh
            if any((path.parent / shape).is_file() for path in self._own.values()):
                digest.update(load_mesh(shape).triangles.tobytes())
        return OWN_FILES + digest.hexdigest()[:16]
