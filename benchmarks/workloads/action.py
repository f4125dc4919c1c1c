"""Shooters, platformers, racing and sport."""

import enum
import math
import random
from collections import deque
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from benchmarks.workloads.table import Clock, Life, Motion, beside, each, resource, somewhere, workload
from engine import Entity, Model, Transform, World
from engine.ecs import Events
from engine.scene import Cue


def moving(chance: random.Random) -> tuple[object, ...]:
    return (Motion(chance.uniform(-3, 3), chance.uniform(0, 9), chance.uniform(-3, 3)),)


@workload(each(moving))
def bouncing_balls(pose: Transform, motion: Motion, dt: float) -> None:
    motion.y -= 9.81 * dt
    pose.position[0] += motion.x * dt
    pose.position[1] += motion.y * dt
    pose.position[2] += motion.z * dt
    if pose.position[1] < 0:
        pose.position[1] = 0.0
        motion.y = abs(motion.y) * 0.9


@dataclass
class Hero:
    lives: int = 3


def a_hero(world: Any, count: int, chance: random.Random) -> None:
    world.spawn(Transform([0.0, 0.0, 0.0]), Hero())


@dataclass
class Missile:
    heading: float = 0.0
    turn: float = 2.0


@workload(beside(each(lambda chance: (Missile(chance.uniform(-3, 3)),)), a_hero))
def homing_missiles(pose: Transform, missile: Missile, world: World, dt: float) -> None:
    goal = world.get(world.first(Hero), Transform).position
    wanted = math.atan2(goal[0] - pose.position[0], goal[2] - pose.position[2])
    gap = (wanted - missile.heading + math.pi) % math.tau - math.pi
    missile.heading += max(-missile.turn * dt, min(missile.turn * dt, gap))
    pose.position[0] += math.sin(missile.heading) * 20 * dt
    pose.position[2] += math.cos(missile.heading) * 20 * dt


@dataclass
class Sprayer:
    turn: float = 0.0


def spraying(sprayer: Sprayer, pose: Transform, world: World) -> None:
    sprayer.turn += 0.37
    for arm in range(4):
        angle = sprayer.turn + arm * math.pi / 2
        place = Transform([pose.position[0], 1.0, pose.position[2]])
        world.spawn(place, Model("sphere", glow=2.0), Motion(math.cos(angle), 0.0, math.sin(angle)), Clock(0.5))


def sprayers(world: Any, count: int, chance: random.Random) -> None:
    for _ in range(max(count // 120, 1)):
        world.spawn(somewhere(chance, count), Sprayer())


@workload(sprayers, spraying, settling=35)
def bullet_patterns(pose: Transform, motion: Motion, clock: Clock, entity: Entity, world: World, dt: float) -> None:
    pose.position[0] += motion.x * dt
    pose.position[2] += motion.z * dt
    clock.left -= dt
    if clock.left < 0:
        world.despawn(entity)


class Stance(enum.Enum):
    STANDING = enum.auto()
    JUMPING = enum.auto()
    FALLING = enum.auto()


@dataclass
class Jumper:
    stance: Stance = Stance.STANDING
    coyote: float | None = None


@workload(each(lambda chance: (Jumper(), *moving(chance))))
def platformer_states(pose: Transform, jumper: Jumper, motion: Motion, dt: float) -> None:
    match jumper.stance:
        case Stance.STANDING:
            jumper.stance, jumper.coyote, motion.y = Stance.JUMPING, None, 4 + abs(motion.x)
        case Stance.JUMPING if motion.y <= 0:
            jumper.stance, jumper.coyote = Stance.FALLING, 0.1
        case Stance.FALLING if pose.position[1] <= 0:
            jumper.stance = Stance.STANDING
    if jumper.coyote is not None:
        jumper.coyote -= dt
    motion.y -= 20 * dt
    pose.position[1] += motion.y * dt


LEVEL = ["".join("#" if (x * 7 + y * 3) % 11 == 0 else "." for x in range(64)) for y in range(64)]


@workload(each(moving))
def level_of_text(pose: Transform, motion: Motion, dt: float) -> None:
    ahead = pose.position[0] + motion.x * dt
    if LEVEL[int(pose.position[2]) % 64][int(ahead) % 64] == "#":
        motion.x = -motion.x
    else:
        pose.position[0] = ahead


@dataclass
class Gun:
    mode: Literal["ready", "firing", "reloading"] = "ready"
    rounds: int = 30
    wait: float = 0.0


@workload(each(lambda chance: (Gun(rounds=chance.randrange(1, 30)),), placed=False))
def weapon_modes(gun: Gun, dt: float) -> None:
    gun.wait -= dt
    if gun.wait > 0:
        return
    if gun.mode == "reloading":
        gun.mode, gun.rounds = "ready", 30
    elif gun.rounds == 0:
        gun.mode, gun.wait = "reloading", 1.5
    else:
        gun.mode, gun.wait = "firing", 0.1
        gun.rounds -= 1


@dataclass
class Blow:
    target: Entity
    damage: float
    kind: str = "plain"


def timed(chance: random.Random) -> tuple[object, ...]:
    return Clock(chance.random()), Life()


def striking(clock: Clock, entity: Entity, world: World, dt: float) -> None:
    clock.left -= dt
    if clock.left < 0:
        clock.left += 1.0
        world.emit(Blow(entity, 3.0, "fire" if entity % 2 else "plain"))


RESISTANCE = {"plain": 1.0, "fire": 0.5}


@workload(each(timed, placed=False), striking)
def damage_events(blows: Events[Blow], world: World) -> None:
    for blow in blows:
        if world.alive(blow.target):
            life = world.get(blow.target, Life)
            life.hp = max(life.hp - blow.damage * RESISTANCE[blow.kind], 1.0)


@workload(each(timed))
def footstep_cues(pose: Transform, clock: Clock, world: World, dt: float) -> None:
    clock.left -= dt
    if clock.left < 0:
        clock.left += 1.0
        world.emit(Cue("step", pose.position, scale=0.5))


@dataclass
class Dazed:
    left: float = 0.3


def dazing(clock: Clock, entity: Entity, world: World, dt: float) -> None:
    clock.left -= dt
    if clock.left < 0:
        clock.left += 1.0
        world.add(entity, Dazed())


@workload(each(timed, placed=False), dazing, settling=25)
def status_components(dazed: Dazed, entity: Entity, world: World, dt: float) -> None:
    dazed.left -= dt
    if dazed.left <= 0:
        world.remove(entity, Dazed)


@dataclass
class Car:
    speed: float = 0.0
    heading: float = 0.0
    gate: int = 0
    gear: int = 0


GATES = [(90 * math.cos(n * math.tau / 200), 60 * math.sin(n * math.tau / 200)) for n in range(200)]
GEARS = (3.2, 2.1, 1.5, 1.1, 0.9)


@workload(each(lambda chance: (Car(gate=chance.randrange(200)),)))
def racing_line(pose: Transform, car: Car, dt: float) -> None:
    x, z = GATES[car.gate]
    dx, dz = x - pose.position[0], z - pose.position[2]
    if dx * dx + dz * dz < 25:
        car.gate = (car.gate + 1) % len(GATES)
    car.heading = math.atan2(dx, dz)
    car.gear = min(int(car.speed / 12), len(GEARS) - 1)
    car.speed += (GEARS[car.gear] * 4 - 0.002 * car.speed**2) * dt
    pose.position[0] += math.sin(car.heading) * car.speed * dt
    pose.position[2] += math.cos(car.heading) * car.speed * dt


@dataclass
class Wake:
    points: deque[tuple[float, float]] = field(default_factory=lambda: deque(maxlen=8))


@workload(each(lambda chance: (Wake(), *moving(chance))), settling=10)
def trails(pose: Transform, wake: Wake, motion: Motion, dt: float) -> None:
    pose.position[0] += motion.x * dt
    wake.points.append((float(pose.position[0]), float(pose.position[2])))


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def meets(self, other: "Box") -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )


HAZARDS = [Box(n * 9.0 - 60, n * 5.0 - 30, n * 9.0 - 52, n * 5.0) for n in range(12)]


@workload(each(lambda chance: (Life(),)))
def hitboxes(pose: Transform, life: Life, dt: float) -> None:
    x, _, z = pose.position
    own = Box(x - 0.5, z - 0.5, x + 0.5, z + 0.5)
    if any(own.meets(hazard) for hazard in HAZARDS):
        life.hp -= dt


@dataclass
class Score:
    points: int = 0
    best: float = 0.0


@workload(beside(each(timed, placed=False), resource(Score)))
def shared_score(clock: Clock, score: Score, world: World, dt: float) -> None:
    clock.left -= dt
    score.best = max(score.best, clock.left)
    if clock.left < 0:
        clock.left += 1.0
        score.points += 10
        world.stats["coins"] += 1


@workload(each(moving))
def sparks(pose: Transform, motion: Motion, dt: float) -> None:
    motion.x += random.gauss(0, 1) * dt
    motion.z += random.uniform(-1, 1) * dt
    if random.random() < 0.01:
        motion.y = random.choice([1.0, 2.0, 5.0])
    pose.position[1] += motion.y * dt


@dataclass
class Bar:
    text: str = ""


@workload(each(lambda chance: (Life(chance.uniform(1, 99)), Bar()), placed=False))
def health_labels(life: Life, bar: Bar) -> None:
    bar.text = f"{life.hp:.0f}/{life.most:.0f}"
