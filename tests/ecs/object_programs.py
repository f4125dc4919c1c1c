"""Writes systems at random about objects, aliases and containers, and runs each on plain dataclasses too."""

import collections
import copy
import dataclasses
import enum
import os
import runpy
import warnings
from dataclasses import dataclass, field
from unittest import mock

import numpy as np

from engine import EngineError, Entity, Vec3, World, system
from tests.ecs import programs

TICKS = 4


class Status(enum.IntFlag):
    WET = 1
    HOT = 2
    LIT = 4


class Mode(enum.Enum):
    WALK, RUN = "walk", "run"


@dataclass
class Unit:
    x: float = 0.0
    n: int = 0
    flag: bool = False
    v: Vec3 = (0.0, 0.0, 0.0)
    w: Vec3 = (0.0, 0.0, 0.0)
    friend: Entity = 0


@dataclass
class Purse:
    gold: float = 1.0
    keys: int = 0

    def __bool__(self):
        return self.keys % 2 == 1

    def pay(self, amount):
        self.gold -= amount
        return self.gold


@dataclass
class Crew:
    size: int = 1

    def __len__(self):
        return abs(self.size) % 4


@dataclass
class Town:
    home: tuple = (0.0, 0.0, 0.0)
    rally: tuple = (0.0, 0.0, 0.0)
    mine: Purse = field(default_factory=Purse)
    yours: Purse = field(default_factory=Purse)
    crew: Crew = field(default_factory=Crew)
    seats: list = field(default_factory=lambda: [None, 1, 2])
    queue: list = field(default_factory=lambda: [0.5, 2, -1.0])
    spare: list = field(default_factory=lambda: [0.5, 2, -1.0])
    prices: dict = field(default_factory=lambda: {"axe": 2, "rope": 0.5})
    status: Status = Status.WET
    mode: Mode = Mode.WALK
    last: float = 0.0
    seen: bool = False
    wind: np.ndarray = field(default_factory=lambda: np.array([0.5, 0.0, -1.0]))
    gust: np.ndarray = field(default_factory=lambda: np.array([0.5, 0.0, -1.0]))
    heights: np.ndarray = field(default_factory=lambda: np.linspace(-1, 2, 8, dtype=np.float32))
    shades: np.ndarray = field(default_factory=lambda: np.array([0, 3, 100, 200, 255, 7, 8, 9], np.uint8))
    walls: np.ndarray = field(default_factory=lambda: np.arange(8) % 3 == 0)


HEAD = """
import math
import numpy as np
from engine import Entity, World
from tests.ecs.object_programs import Mode, Status, Town, Unit

def turned(unit):
    unit.v, unit.w = unit.w, unit.v
    return unit.x

def reset(unit, vector):
    unit.v = (1.0, 2.0, 3.0)
    return vector[0]

def generated(t: Unit, entity: Entity, world: World, town: Town, rng):
    a, b, i, u, p, purse = t.x, 0, t.n, t.v.copy(), t.w, town.mine
"""
GRAMMAR = {
    "N": """t.x | a | b | 0.5 | -1.25 | {I} | {V}[{K}] | {P}.gold | {L}[{K}] | town.prices["rope"] | town.last
        | town.home[{K}] | town.rally[{K}] | town.heights[{I} % 8] | town.heights[1].item() | ({N} + {N}) | ({N} - {N})
        | ({N} * 0.5) | ({N} / 4) | -{N} | abs({N}) | min({N}, {N}) | max({N}, {N}) | ({N} if {B} else {N}) | float({N})
        | {P}.pay({N}) | turned({U}) | reset({U}, {V}) | max({L}) | max(c * 2 for c in {V}) | {U}.x | rng.random()
        | {V}.tolist()[1] | np.minimum({N}, 2.0) | math.fabs({N}) | town.prices.get("hat", {N}) | {V}.sum()""",
    "I": """t.n | i | 2 | -3 | 0 | {P}.keys | town.crew.size | len(town.crew) | len({L}) | town.shades[{K}]
        | town.shades[3] | ({I} + {I}) | ({I} - {I}) | ({I} % 7) | ({I} * 2) | int({N}) | int({B}) | ({B} + {B})
        | ({B} - {B}) | ~{I} | -{I} | ({I} & 5) | (town.status & Status.HOT) | ~Status.WET | (i & ~Status.HOT)
        | ~town.status | town.prices["axe"] | world.stats["seen"] | rng.integers(4) | world.rng.integers(3)
        | round({N})""",
    "K": "0 | 1 | 2 | -1 | ({I} % 3)",
    "B": """t.flag | True | town.seen | town.walls[{K}] | ({N} < {N}) | ({N} >= {N}) | ({I} == {I}) | (not {B})
        | ({B} and {B}) | ({B} or {B}) | ({B} & {B}) | ~({V}[0] > 0) | ~{V}.any() | ({V} > 0).all() | any({V} > 1)
        | (None in town.seats) | (2 in {L}) | ({I} in {L}) | ("axe" in town.prices) | bool({P}) | (not town.crew)
        | ({P} == {P}) | ({P} is {P}) | ({L} == {L}) | ({L} is {L}) | (town.home == town.rally) | ({B} is True)
        | (town.mode is Mode.RUN) | (town.mode == Mode.WALK) | bool(town.status & Status.LIT) | ({U} is t)
        | (town.seats[{K}] is None) | (type(t) == Unit)""",
    "V": """t.v | t.w | u | p | {U}.v | {U}.w | town.wind | town.gust | ({V} + {V}) | ({V} * 0.5) | ({V} - town.home)
        | (-{V}) | {V}.copy() | np.array([{N}, 0.0, 1.5]) | ({V} if {B} else {V}) | abs({V}) | np.asarray({V})""",
    "U": "t | t | world.get(t.friend, Unit) | world.get(entity, Unit)",
    "P": "town.mine | town.yours | purse | world.resource(Town).mine | (town.mine if {B} else town.yours)",
    "L": "town.queue | town.spare",
    "S": """t.x = {N} | t.x += {N} | t.n = {I} % 50 | t.flag = {B} | a = {N} | b += {N} | i = {I} | purse = {P}
        | t.v = {V} | {U}.w = {V} | t.v, t.w = t.w, t.v | t.v, {U}.v = {U}.v, t.v | u = t.v = {V} | t.v = town.rally
        | t.w = town.home if {B} else town.rally | t.v += {V} | {V}[{K}] = {N} | p = {V} | p = t.v | u = {V}
        | p[1] -= {N} | u, p = p, u | p *= 0.5 | {P}.gold += {N} | {P}.keys += 1 | town.crew.size += {I} % 3
        | {L}[{K}] = {N} | {L}[{K}] = 2 | town.seats[{K}] = entity | town.seats[{K}] = None | town.prices["axe"] += 1
        | town.status ¦= Status.HOT | town.status ^= Status.LIT | town.last = {N} | town.seen = {B}
        | world.stats["seen"] += 1 | town.walls[{K}] = {B} | town.wind += {V} * 0.5 | a, b, t.x = {V}
        | for k, c in enumerate({V}): t.v[(k + 1) % 3] += c * 0.5 | for c, d in zip({L}, {V}): town.queue[2] = c + d
        | for c in reversed({V}): t.w[0] -= c * 0.5 | for c in {V}: t.v = (c, 1.0, -c)
        | for _, other in world.each(Unit): other.v, p = p, other.v""",
    "RARE": """return | town.mine = town.yours | town.mode = Mode.RUN | town.queue.append({N})
        | town.rally = ({N}, 0.0, 1.0) | t.n = len(zip(t.v, t.w)) | t.v = abs(town.home) | t.v = -(t.v > 0) * 1.0
        | town.heights[{K}] = {N}""",
}
FORMS = programs.forms_of(GRAMMAR)
BETWEEN_TICKS = [
    "town.rally = (9.0, 0.0, 9.0)", "town.home = town.rally", "town.yours = town.mine", "town.yours = Purse(5.0, 1)",
    "town.spare = town.queue", "town.spare = [3, 4.5, 2]", "town.queue.append(2)", "town.gust = town.wind",
    "town.gust = np.array([1.0, 2.0, 3.0])", "town.mode = Mode.RUN", "town.mine.gold = 3", "town.last = np.float64(2)",
    "town.seats[0] = None", "town.prices['hat'] = 7", "town.status = Status.HOT", "town.crew = Crew(4)", "pass",
]  # fmt: skip


@dataclass
class PlainUnit(Unit):
    """A field keeps its declared type, and takes its own copy of a vector."""

    def __setattr__(self, name, value):
        if name in ("v", "w"):
            value = value if value is vars(self).get(name) else np.array(value, np.float64)
        else:
            value = {"x": float, "flag": bool}.get(name, _whole)(value)
        object.__setattr__(self, name, value)


def _whole(value):
    return int(value.__index__())


class PlainWorld:
    """No more of a world than the programs use, made of dicts and lists."""

    def __init__(self, units, town):
        self.units, self.town = units, town
        self.stats, self.rng = collections.Counter(seen=0), np.random.default_rng(3)

    def get(self, entity, cls):
        return self.units[entity]

    def each(self, cls):
        return list(self.units.items())

    def resource(self, cls):
        return self.town


def populated():
    world, rng = World(seed=3, max_entities=64), np.random.default_rng(0)
    ids = [world.spawn(Unit(rng.uniform(-3, 3), n - 1, n % 2 == 0, *rng.uniform(-3, 3, (2, 3)))) for n in range(4)]
    for entity, friend in zip(ids, [0, 0, 3, 1]):
        world.get(entity, Unit).friend = ids[friend]
    world.set_resource(Town())
    world.stats["seen"] = 0
    return world


def described(world):
    """With every type, and the sign of each zero."""

    def exact(value):
        if dataclasses.is_dataclass(value):
            return {one.name: exact(getattr(value, one.name)) for one in dataclasses.fields(value)}
        return repr(value.tolist() if isinstance(value, np.ndarray) else value)

    units = [exact(unit) for _, unit in world.each(Unit)]
    return units, exact(world.resource(Town)), dict(world.stats), world.rng.bit_generator.state["state"]


def history(world, step, changes):
    """The state after each tick, until one raises an error."""
    found = []
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        for change in changes:
            exec(change, globals(), {"town": world.resource(Town)})
            try:
                step()
            except Exception as error:
                return [*found, "refused" if isinstance(error, EngineError) else type(error).__name__]
            found.append(described(world))
    return found


def on_plain_dataclasses(function, changes):
    real = populated()
    units = {entity: PlainUnit(**vars(copy.copy(unit))) for entity, unit in real.each(Unit)}
    world = PlainWorld(units, Town())

    def step():
        for entity, unit in units.items():
            function(unit, entity, world, world.town, world.rng)

    with mock.patch.dict(function.__globals__, Unit=PlainUnit):
        return history(world, step, changes)


def in_a_world(function, changes, uncompiled):
    world = populated()
    world.add_system(system(function))
    with mock.patch.dict(os.environ, CENTARI_UNCOMPILED=str(int(uncompiled))), programs.counting_python() as rows:
        found = history(world, world.step, changes)
    programs.no_fault_in_the_compiler(world)
    return found, len(rows)


def compare(seed, folder):
    """Raises if the three ways differ. Returns how many turns Python ran when compiled, and how many there were."""
    writer = programs.Writer(seed, FORMS)
    (path := folder / f"objects_{seed}.py").write_text(
        HEAD + "\n".join(writer.block(1)) + "\n    t.x, t.w = a + b, u + p\n"
    )
    function, changes = runpy.run_path(str(path))["generated"], writer.random.choices(BETWEEN_TICKS, k=TICKS)
    plain = on_plain_dataclasses(function, changes)
    (ours, some), (theirs, every) = (in_a_world(function, changes, uncompiled) for uncompiled in (False, True))
    assert ours == theirs, f"{path}: compiled and uncompiled differ"
    if theirs[-1] == "refused":  # a field was given what it cannot hold, at which plain Python fails or goes on
        theirs, plain = theirs[:-1], plain[: len(theirs) - 1]
    assert theirs == plain, f"{path}: the world and plain dataclasses differ"
    return some, every
