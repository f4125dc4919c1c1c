"""Role-playing games, roguelikes, puzzles and simulations."""

import enum
import math
import random
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from benchmarks.workloads.table import Clock, Life, Motion, beside, each, resource, workload
from engine import Array, Entity, Transform, Vec3, math3d
from engine.kernel import kernel


@dataclass
class Buff:
    left: float
    strength: float


@dataclass
class Buffs:
    active: list[Buff] = field(default_factory=list)
    power: float = 1.0


def buffed(chance: random.Random) -> tuple[object, ...]:
    return (Buffs([Buff(chance.uniform(1, 1000), chance.random()) for _ in range(3)]),)


@workload(each(buffed, placed=False))
def ticking_buffs(buffs: Buffs, dt: float) -> None:
    for buff in buffs.active:
        buff.left -= dt
    if any(buff.left <= 0 for buff in buffs.active):
        buffs.active = [buff for buff in buffs.active if buff.left > 0]
    buffs.power = 1 + sum(buff.strength for buff in buffs.active)


@dataclass
class Attributes:
    strength: int = 10
    vigour: int = 10

    @property
    def recovery(self) -> float:
        return 0.5 + self.vigour / 20


@dataclass
class Sheet:
    base: Attributes = field(default_factory=Attributes)


@workload(each(lambda chance: (Sheet(), Life(chance.uniform(1, 99))), placed=False))
def derived_stats(sheet: Sheet, life: Life, dt: float) -> None:
    life.most = 50 + 5 * sheet.base.strength
    life.hp = min(life.most, life.hp + sheet.base.recovery * dt)


class Ailment(enum.IntFlag):
    POISON = 1
    BURN = 2
    FROST = 4


@dataclass
class Health:
    ailments: Ailment = Ailment.POISON
    hp: float = 100.0


@workload(each(lambda chance: (Health(Ailment(chance.randrange(8))),), placed=False))
def ailment_flags(health: Health, dt: float) -> None:
    if health.ailments & Ailment.POISON:
        health.hp -= dt
    if health.ailments & Ailment.BURN and health.ailments & Ailment.FROST:
        health.ailments &= ~Ailment.BURN


@dataclass
class Tags:
    names: set[str] = field(default_factory=set)


@workload(each(lambda chance: (Tags(set(chance.sample(["undead", "flying", "boss", "wet"], 2))), Life()), placed=False))
def tag_sets(tags: Tags, life: Life, dt: float) -> None:
    if "undead" in tags.names and "boss" not in tags.names:
        life.hp -= 2 * dt


class Behaviour:
    def pace(self, seconds: float) -> float:
        return 0.0


@dataclass
class Patrol(Behaviour):
    period: float = 4.0

    def pace(self, seconds: float) -> float:
        return 1.0 if seconds % self.period < self.period / 2 else -1.0


@dataclass
class Charge(Behaviour):
    gain: float = 0.5

    def pace(self, seconds: float) -> float:
        return min(seconds * self.gain, 3.0)


@dataclass
class Actor:
    behaviour: Patrol | Charge = field(default_factory=Patrol)


@workload(each(lambda chance: (Actor(Patrol() if chance.random() < 0.5 else Charge()), Clock(chance.random()))))
def behaviour_objects(pose: Transform, actor: Actor, clock: Clock, dt: float) -> None:
    clock.left += dt
    pose.position[0] += actor.behaviour.pace(clock.left) * dt


def roll(count: int, sides: int) -> int:
    return sum(random.randint(1, sides) for _ in range(count))


@workload(each(lambda chance: (Life(),), placed=False))
def dice(life: Life) -> None:
    if roll(1, 20) + 4 >= 15:
        life.hp -= roll(2, 6) / 1000


def noise(x: int, y: int, seed: int) -> float:
    mixed = (x * 0x9E3779B97F4A7C15 + y * 0xC2B2AE3D27D4EB4F + seed) & 0xFFFFFFFFFFFFFFFF
    mixed = ((mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9) & 0xFFFFFFFFFFFFFFFF
    return (mixed >> 11) / 2**53


@workload(each(lambda chance: (Motion(),)))
def hashed_noise(pose: Transform, motion: Motion, entity: Entity) -> None:
    motion.y = noise(math.floor(pose.position[0]), math.floor(pose.position[2]), entity)


@dataclass
class Piece:
    board: int = 0
    moves: int = 0


@workload(each(lambda chance: (Piece(chance.getrandbits(62)),), placed=False))
def bitboards(piece: Piece) -> None:
    reach = (piece.board << 1 | piece.board >> 1 | piece.board >> 8) & ~piece.board & (1 << 62) - 1
    piece.moves = 0
    while reach:
        reach &= reach - 1
        piece.moves += 1


@dataclass
class Sand:
    cells: Any = None


def sand(world: Any, count: int, chance: random.Random) -> None:
    side = int(math.sqrt(count))
    world.set_resource(Sand(np.array([[chance.random() < 0.3 for _ in range(side)] for _ in range(side)], np.int16)))


@workload(sand)
def falling_sand(sand: Sand) -> None:
    cells = sand.cells
    height, width = cells.shape
    for y in range(height - 2, -1, -1):
        for x in range(width):
            if cells[y, x] == 1 and cells[y + 1, x] == 0:
                cells[y, x], cells[y + 1, x] = 0, 1


@dataclass
class Gems:
    rows: list[list[str]] = field(default_factory=list)
    matches: int = 0


def gems(world: Any, count: int, chance: random.Random) -> None:
    side = int(math.sqrt(count))
    world.set_resource(
        Gems([[chance.choice(["ruby", "jade", "opal", "onyx"]) for _ in range(side)] for _ in range(side)])
    )


@workload(gems)
def match_three(gems: Gems) -> None:
    found = []
    for y, row in enumerate(gems.rows):
        for x in range(len(row) - 2):
            if row[x] == row[x + 1] == row[x + 2]:
                found.append((x, y))
    gems.matches = len(found)


@dataclass
class Satellite:
    place: Vec3 = (0.0, 0.0, 0.0)
    velocity: Vec3 = (0.0, 0.0, 0.0)


def in_orbit(chance: random.Random) -> tuple[object, ...]:
    return (Satellite(np.array([chance.uniform(5, 9), 0.0, 0.0]), np.array([0.0, 0.5, 3.0])),)


@workload(each(in_orbit, placed=False))
def orbits_in_numpy(satellite: Satellite, dt: float) -> None:
    distance = np.linalg.norm(satellite.place)
    satellite.velocity -= satellite.place * (60 * dt / distance**3)
    satellite.place += satellite.velocity * dt


@workload(each(in_orbit))
def facing_with_math3d(pose: Transform, satellite: Satellite, dt: float) -> None:
    pose.rotation = math3d.slerp(pose.rotation, math3d.look_rotation(satellite.place), 4 * dt)


@dataclass
class Vector2:
    x: float
    y: float

    def __add__(self, other: "Vector2") -> "Vector2":
        return Vector2(self.x + other.x, self.y + other.y)

    def __mul__(self, factor: float) -> "Vector2":
        return Vector2(self.x * factor, self.y * factor)


@workload(each(lambda chance: (Motion(chance.random(), 0.0, chance.random()),)))
def own_vector_class(pose: Transform, motion: Motion, dt: float) -> None:
    moved = Vector2(pose.position[0], pose.position[2]) + Vector2(motion.x, motion.z) * dt
    pose.position[0], pose.position[2] = moved.x, moved.y


@kernel
def sampled(table: Array, share: float) -> float:
    place = share * (len(table) - 1)
    low = min(int(place), len(table) - 2)
    return table[low] + (table[low + 1] - table[low]) * (place - low)


CURVE = np.linspace(0, 1, 64) ** 2


@workload(each(lambda chance: (Clock(chance.random()), Motion()), placed=False))
def curve_by_kernel(clock: Clock, motion: Motion, dt: float) -> None:
    clock.left = (clock.left + dt) % 1
    motion.y = sampled(CURVE, clock.left)


@dataclass
class Crop:
    water: float = 1.0
    growth: float = 0.0
    stage: int = 0


@dataclass
class Weather:
    rain: float = 0.2
    season: str = "spring"


STAGES = (0.0, 1.0, 3.0, 7.0)
SEASONS = {"spring": 1.2, "summer": 1.0, "winter": 0.0}


@workload(beside(each(lambda chance: (Crop(chance.random()),), placed=False), resource(Weather)))
def farming(crop: Crop, weather: Weather, dt: float) -> None:
    crop.water = min(max(crop.water + (weather.rain - 0.1) * dt, 0.0), 1.0)
    try:
        crop.growth += SEASONS[weather.season] * crop.water * dt
    except KeyError:
        crop.growth += dt
    crop.stage = sum(crop.growth >= start for start in STAGES)
