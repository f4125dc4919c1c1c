"""Strategy, tower defence, factories and cities."""

import enum
import heapq
import logging
import math
import random
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from benchmarks.workloads.table import Clock, Life, Motion, beside, each, resource, somewhere, workload
from engine import Entity, Transform, World


@dataclass
class Creep:
    progress: float = 0.0


@dataclass
class Tower:
    reach: float = 60.0
    target: Entity = 0


def creeps(world: Any, count: int, chance: random.Random) -> None:
    for _ in range(12):
        world.spawn(somewhere(chance, count), Creep(chance.random()), Life(chance.uniform(1, 99)))


towers = beside(each(lambda chance: (Tower(),)), creeps)


@workload(towers)
def nearest_by_key(pose: Transform, tower: Tower, world: World) -> None:
    found = min(
        world.query(Creep, Transform), key=lambda one: math.dist(one[1][1].position, pose.position), default=None
    )
    tower.target = found[0] if found else 0


@workload(towers)
def weakest_in_reach(pose: Transform, tower: Tower, world: World) -> None:
    weakest = None
    for entity, (_, there, life) in world.query(Creep, Transform, Life):
        near = abs(there.position[0] - pose.position[0]) < tower.reach
        if near and (weakest is None or life.hp < weakest.hp):
            weakest, tower.target = life, entity


@workload(towers)
def ranked_targets(pose: Transform, tower: Tower, world: World) -> None:
    seen = [
        (creep.progress, entity)
        for entity, (creep, there) in world.query(Creep, Transform)
        if abs(there.position[2] - pose.position[2]) < tower.reach
    ]
    seen.sort(reverse=True)
    tower.target = seen[0][1] if seen else 0


@dataclass
class Orders:
    queue: list[tuple[float, float]] = field(default_factory=list)


def ordered(chance: random.Random) -> tuple[object, ...]:
    return (Orders([(chance.uniform(-9, 9), chance.uniform(-9, 9)) for _ in range(4)]),)


@workload(each(ordered))
def order_queues(pose: Transform, orders: Orders, dt: float) -> None:
    if not orders.queue:
        return
    x, z = orders.queue[0]
    gap = math.hypot(x - pose.position[0], z - pose.position[2])
    if gap < 1:
        orders.queue.append(orders.queue.pop(0))
    else:
        pose.position[0] += (x - pose.position[0]) / gap * 30 * dt
        pose.position[2] += (z - pose.position[2]) / gap * 30 * dt


@dataclass
class Soldier:
    leader: Entity = 0
    place: int = 0


def squads(world: Any, count: int, chance: random.Random) -> None:
    for _ in range(max(count // 10, 1)):
        leader = world.spawn(somewhere(chance, count))
        for place in range(9):
            world.spawn(somewhere(chance, count), Soldier(leader, place))


@workload(squads)
def formations(pose: Transform, soldier: Soldier, world: World, dt: float) -> None:
    row, column = divmod(soldier.place, 3)
    ahead = world.get(soldier.leader, Transform).position
    pose.position[0] += (ahead[0] + (column - 1) * 2 - pose.position[0]) * dt
    pose.position[2] += (ahead[2] + row * 2 + 2 - pose.position[2]) * dt


@dataclass(frozen=True)
class Recipe:
    needs: dict[str, int]
    gives: str
    seconds: float


RECIPES = {"gear": Recipe({"plate": 2}, "gear", 0.5), "chip": Recipe({"plate": 1, "wire": 3}, "chip", 1.0)}


@dataclass
class Machine:
    recipe: str = "gear"
    stock: dict[str, int] = field(default_factory=lambda: {"plate": 10**6, "wire": 10**6})
    progress: float = 0.0


@workload(each(lambda chance: (Machine(chance.choice(list(RECIPES)), progress=chance.random()),), placed=False))
def crafting(machine: Machine, dt: float) -> None:
    recipe = RECIPES[machine.recipe]
    if all(machine.stock.get(name, 0) >= count for name, count in recipe.needs.items()):
        machine.progress += dt
        if machine.progress >= recipe.seconds:
            machine.progress = 0.0
            for name, count in recipe.needs.items():
                machine.stock[name] -= count
            machine.stock[recipe.gives] = machine.stock.get(recipe.gives, 0) + 1


@dataclass
class Pipe:
    into: Entity = 0
    level: float = 0.0


def pipes(world: Any, count: int, chance: random.Random) -> None:
    last = world.spawn(Pipe())
    for _ in range(count - 1):
        last = world.spawn(Pipe(last, chance.random()))


@workload(pipes)
def fluid_in_pipes(pipe: Pipe, world: World, dt: float) -> None:
    if world.alive(pipe.into):
        other = world.get(pipe.into, Pipe)
        flow = (pipe.level - other.level) * 4 * dt
        pipe.level -= flow
        other.level += flow


class Zone(enum.Enum):
    HOMES = "homes"
    SHOPS = "shops"
    WORKS = "works"


TAX = {Zone.HOMES: 0.09, Zone.SHOPS: 0.11, Zone.WORKS: 0.07}


@dataclass
class Lot:
    zone: Zone = Zone.HOMES
    worth: float = 100.0


@dataclass
class Treasury:
    money: float = 0.0
    lots: Counter[str] = field(default_factory=Counter)


lots = beside(each(lambda chance: (Lot(chance.choice(list(Zone))),), placed=False), resource(Treasury))


@workload(lots)
def taxes(lot: Lot, treasury: Treasury, dt: float) -> None:
    treasury.money += round(lot.worth * TAX[lot.zone] * dt, 2)


@workload(lots)
def census(lot: Lot, treasury: Treasury) -> None:
    treasury.lots[lot.zone.value] += 1


@dataclass
class Fog:
    seen: set[tuple[int, int]] = field(default_factory=set)


@workload(beside(each(lambda chance: (Motion(),)), resource(Fog)))
def fog_of_war(pose: Transform, motion: Motion, fog: Fog) -> None:
    cell = int(pose.position[0] // 4), int(pose.position[2] // 4)
    if cell not in fog.seen:
        fog.seen.add(cell)
        motion.y += 1


@dataclass
class Influence:
    cells: list[list[float]] = field(default_factory=list)


def influence(world: Any, count: int, chance: random.Random) -> None:
    side = int(math.sqrt(count))
    world.set_resource(Influence([[chance.random() for _ in range(side)] for _ in range(side)]))


@workload(influence)
def influence_map(influence: Influence) -> None:
    cells = influence.cells
    for y in range(1, len(cells) - 1):
        for x in range(1, len(cells[y]) - 1):
            round_it = cells[y - 1][x] + cells[y + 1][x] + cells[y][x - 1] + cells[y][x + 1]
            cells[y][x] = 0.6 * cells[y][x] + 0.1 * round_it


@dataclass
class Roads:
    costs: list[list[int]] = field(default_factory=list)
    furthest: int = 0


def roads(world: Any, count: int, chance: random.Random) -> None:
    side = int(math.sqrt(count))
    world.set_resource(Roads([[chance.randrange(1, 9) for _ in range(side)] for _ in range(side)]))


@workload(roads)
def dijkstra(roads: Roads) -> None:
    side = len(roads.costs)
    best, frontier = {(0, 0): 0}, [(0, 0, 0)]
    while frontier:
        cost, x, y = heapq.heappop(frontier)
        roads.furthest = cost
        for dx, dy in ((1, 0), (0, 1), (-1, 0), (0, -1)):
            if 0 <= x + dx < side and 0 <= y + dy < side:
                further = cost + roads.costs[y + dy][x + dx]
                if further < best.get((x + dx, y + dy), 10**9):
                    best[x + dx, y + dy] = further
                    heapq.heappush(frontier, (further, x + dx, y + dy))


@dataclass
class Citizen:
    hunger: float = 0.0
    tiredness: float = 0.0
    boredom: float = 0.0
    doing: str = "rest"


@workload(each(lambda chance: (Citizen(chance.random(), chance.random(), chance.random()),), placed=False))
def utility_choices(citizen: Citizen, dt: float) -> None:
    urges = [("eat", citizen.hunger**2), ("rest", citizen.tiredness), ("play", citizen.boredom * 0.7)]
    citizen.doing = max(urges, key=lambda urge: urge[1])[0]
    citizen.hunger += -dt if citizen.doing == "eat" else dt / 9
    citizen.tiredness += -dt if citizen.doing == "rest" else dt / 7


LOG = logging.getLogger(__name__)


@workload(each(lambda chance: (Clock(chance.random() * 10),), placed=False))
def rare_logging(clock: Clock, entity: Entity, dt: float) -> None:
    clock.left -= dt
    if clock.left < 0:
        clock.left += 10
        LOG.debug("%d has rung", entity)


@workload(each(lambda chance: (Clock(), Life()), placed=False))
def constant_logging(clock: Clock, life: Life, dt: float) -> None:
    """No entity's turn can stay in machine code."""
    clock.left += dt
    life.hp = min(life.most, life.hp + clock.left)
    LOG.debug("%f", life.hp)
