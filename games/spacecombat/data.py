"""What the files in assets/spacecombat hold, and how a player's own folder is laid over them."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import msgspec

from engine import Color, Vec3, load_mesh
from engine.ai import State
from engine.collision import CollisionMesh
from engine.content import Degrees, Positive, Range, Ref, Share, Unsigned, read_catalogue, read_data
from engine.kits.combat import Wave, WeaponType
from engine.scene import Effect, Environment, MaybeMesh, MeshName
from games.spacecombat.asteroids import Asteroids

ROCKS, FRIENDS, FOES, GATE = 1, 2, 4, 8  # collider layers
SHOTS, SCENERY, HULLS, WIRES = 1, 2, 4, 8  # camera layers
CATALOGUES = ("ships.toml", "weapons.toml", "waves.toml", "effects.toml")
OWN_FILES = "own:"  # starts a fingerprint; those of release 0.1.0 lack it, and were of the game's own data too

WeaponName = Annotated[str, Ref("weapon")]
Size = Annotated[float, Range(0.01, 1000)]
Speed = Annotated[float, Range(0, 2000)]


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
class Ship:
    model: MeshName
    label: str = "Raider"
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
    engines: list[Vec3] = field(default_factory=list)
    flame: Color = "#ff7038"
    flame_size: Size = 3.0
    notice: Unsigned = 700.0
    fire_range: Unsigned = 450.0
    break_off: Unsigned = 110.0
    regroup: Unsigned = 330.0
    reaction: Unsigned = 0.1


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
    environment: Environment
    rocks: list[Asteroids]
    briefing: list[tuple[str, str]]


class Data:
    def __init__(self, effects: Mapping[str, Effect], own: Mapping[str, Path]) -> None:
        def files(name: str) -> list[str | Path]:
            return [f"spacecombat/{name}", *([own[name]] if name in own else [])]

        self.weapons = read_catalogue(files("weapons.toml"), WeaponType, {"effect": effects})
        self.ships = read_catalogue(files("ships.toml"), Ship, {"weapon": self.weapons})
        self.waves = list(read_catalogue(files("waves.toml"), Wave, {"member": self.ships}).values())
        self.states = read_catalogue("spacecombat/behaviours.toml", State)
        self.mission = read_data("spacecombat/mission.toml", Mission, {"ship": self.ships})
        self.player = self.ships[self.mission.player]
        self._own = own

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
