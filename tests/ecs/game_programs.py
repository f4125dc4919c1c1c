"""Writes systems at random that spawn, emit, and use enums, text and containers. Each runs on plain dataclasses too.

`python -m tests.ecs.game_programs MINUTES [FIRST_SEED]` goes on for that long, with the other two writers in turn.
"""

import collections
import dataclasses
import enum
import functools
import itertools
import operator
import os
import runpy
import sys
import tempfile
import time
import types
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple
from unittest import mock

import numpy as np

from engine import Array, EngineError, World, system
from engine.ecs import Name
from engine.ecs.compiler import regions
from engine.kernel import kernel
from tests.ecs import object_programs, programs

TICKS = 4
ROW_MASK = (1 << 24) - 1


class Mood(enum.Enum):
    CALM, ANGRY, TIRED = "calm", "angry", "tired"


class Rank(enum.IntEnum):
    LOW, HIGH = 1, 2


class Perk(enum.IntFlag):
    FAST, TALL = 1, 2


@dataclass
class Stats:
    power: float = 2.0
    level: int = 1

    @property
    def worth(self):
        return self.power * self.level

    def train(self, by):
        self.power += by
        return self.power


@dataclass
class Veteran(Stats):
    def train(self, by):
        return -by


class Spot(NamedTuple):
    x: float
    y: float = 1.5


class Counter:
    def __init__(self, start):
        self.count = start


@dataclass
class Actor:
    x: float = 0.0
    n: int = 0
    mood: Mood = Mood.CALM
    rank: Rank = Rank.LOW
    perks: Perk = Perk.FAST
    name: str = "ann"
    side: Literal["red", "blue"] = "red"
    label: Name = "axe"
    limit: float | None = None
    stats: Stats = field(default_factory=Stats)
    marks: list[float] = field(default_factory=lambda: [1.0, -2.5, 4])
    path: list = field(default_factory=lambda: [(0, 1.5), (2, -1.0)])
    tags: set[int] = field(default_factory=lambda: {1, 2})
    bag: dict[str, int] = field(default_factory=lambda: {"axe": 2, "rope": 1})
    recent: collections.deque = field(default_factory=lambda: collections.deque([1.0], maxlen=3))


@dataclass
class Wound:
    depth: float = 1.0
    cause: str = "fall"


@dataclass
class Seed:
    age: int = 0
    notes: list = field(default_factory=list)


@dataclass
class Shout:
    who: int
    loud: float
    words: str = "hey"


@dataclass
class Realm:
    gold: float = 0
    word: str = "axe"
    boss: Stats = field(default_factory=Veteran)
    grid: list = field(default_factory=lambda: [[(x * y) % 5 for x in range(70)] for y in range(3)])
    log: list = field(default_factory=list)
    counts: collections.defaultdict = field(default_factory=lambda: collections.defaultdict(int))
    speeds: dict = field(default_factory=lambda: {Mood.CALM: 1, Mood.ANGRY: 2.5, Mood.TIRED: 0.0})
    small: np.ndarray = field(default_factory=lambda: np.arange(6, dtype=np.int16))
    singles: np.ndarray = field(default_factory=lambda: np.linspace(0, 1, 6, dtype=np.float32))
    wide: np.ndarray = field(default_factory=lambda: np.linspace(-1, 1, 6))
    halves: np.ndarray = field(default_factory=lambda: np.linspace(0, 1, 6, dtype=np.float16))


@kernel
def mean_of(numbers: Array, gain: float) -> float:
    return numbers.sum() * gain / len(numbers)


@kernel
def stamp(numbers: Array, place: int, value: float) -> None:
    numbers[place % len(numbers)] = value


HEAD = """
import functools, heapq, math
from dataclasses import replace
import numpy as np
from engine import Entity, World
from engine.ecs import Events
from tests.ecs.game_programs import *

SEEN, MASK = 0, 2**64 - 1

def clamp(value, low=-9, *, high=9):
    return max(low, min(high, value))

@functools.cache
def squared(number) -> int:
    return number * number

def sow(world, seed):
    return world.spawn(seed)

def generated(t: Actor, entity: Entity, world: World, realm: Realm, shouts: Events[Shout], rng):
    global SEEN
    a, i, s, found, own, pair = t.x, t.n, t.name, None, [0.5, 2], Stats(t.x)
    def scaled(value, by=2):
        return value * by + a
    def count_up(by):
        nonlocal i
        i = (i + by) % 11
"""
TAIL = """
    t.x, t.name = clamp(a + len(own) + pair.power), s[:9]
    realm.log[:] = realm.log[-5:]
"""
GRAMMAR = {
    "N": """t.x | a | 0.5 | -2 | {I} | realm.gold | {ST}.power | {ST}.worth | {ST}.train(0.5) | {L}[0] | {L}[-1]
        | t.path[{I} % 2][1] | (t.limit or 3) | realm.speeds[{M}] | ({N} + {N}) | ({N} * 0.5) | clamp({N})
        | scaled({N}) | clamp({N}, high={N}) | round({N}, 1) | min(float("inf"), 1.25) | sum({L})
        | min({L}, default=0) | max({L}, key=abs) | max((m * 2 for m in {L} if m > 0), default=-1)
        | sum(m for m in {L} if {B}) | min(t.path, key=lambda p: abs(p[1] - a))[1] | sorted({L})[0]
        | sorted({L}, key=lambda m: -m)[-1] | next((m for m in {L} if m > a), 0) | Spot({N}).y | Spot({N}, {N})[0]
        | Counter({N}).count | t.recent[-1] | sum(one.loud for one in shouts) | (shouts[0].loud if shouts else 0)
        | float(realm.halves[{I} % 6]) | float(realm.singles[{I} % 6]) | mean_of(realm.wide, 2.0)
        | float(realm.wide.max()) | SEEN | ({N} if {B} else {N}) | max(other.x for _, other in world.each(Actor))
        | float(rng.exponential()) | float(rng.choice([0.5, 1.5])) | float(rng.choice({L}))
        | (found.power if found else 0) | float(realm.wide[1:4].sum())""",
    "I": """t.n | i | 3 | -1 | len({L}) | len({T}) | t.bag["axe"] | t.bag.get({T}, 0) | {ST}.level | t.rank
        | t.rank.value | int(t.perks) | realm.grid[{I} % 3][{I} % 70] | realm.counts[{T}] | len(shouts)
        | ({I} + {I}) | ({I} % 5) | (({I} * 0x9E3779B97F4A7C15 + 7) & MASK) % 1000
        | (({I} & 0xFFFFFFFF) * 0x85EBCA6B >> 40) | (1 << 62) // (1 << 60) | ({I} * 2**40 ^ 5) % 9
        | sum(t.bag.values()) | sum(1 for _ in world.query(Wound)) | int(realm.small[{I} % 6])
        | int(rng.integers(5)) | int(rng.poisson(2)) | int(rng.permutation(4)[0]) | {L}.count(2)
        | ord({T}[:1] or "a") | sum(k * int(m) for k, m in enumerate({L})) | len([m for m in {L} if m > 1])
        | len({{m for m in {L}}}) | len(world.entities(Seed)) | sum(n for _, n in zip(t.bag, t.tags))
        | len({{k: 1 for k in t.bag}}) | squared(int({I}) % 5) | len((*t.bag, *{L}))
        | len([*(m for m in {L} if m), *own])""",
    "B": """True | ({N} < {N}) | ({M} == {M}) | ({M} is Mood.CALM) | ({M} in (Mood.ANGRY, Mood.TIRED))
        | (t.side == "red") | ({T} == {T}) | ({T} != "axe") | ({T} < {T}) | ({T} in t.bag) | ({I} in t.tags)
        | ({N} in {L}) | (t.limit is None) | bool(t.perks & Perk.TALL) | (t.rank is Rank.HIGH) | (t.rank > 1)
        | isinstance({ST}, Veteran) | (found is None) | any(m > 2 for m in {L})
        | all(one.who != entity for one in shouts) | world.has(entity, Wound) | bool({L}) | {T}.startswith("a")
        | (not {B}) | ({B} and {B}) | (({I}, {N}) < (2, 1.0)) | ({ST} is {ST}) | ({L} == {L}) | (t.limit == 3)
        | (t.path[0] == (0, 1.5)) | isinstance({N}, float) | (world.find_resource(Seed) is None)""",
    "M": "t.mood | Mood.CALM | Mood.ANGRY | (Mood.TIRED if {B} else t.mood) | Mood('angry')",
    "T": """t.name | s | t.side | t.label | realm.word | 'axe' | 'rope' | t.mood.value | t.mood.name | str({I})
        | ({T} + 'x') | f'{{a:.1f}}-{{t.side}}' | {T}.upper() | ({T} if {B} else {T}) | '+'.join(sorted(t.bag))""",
    "ST": "t.stats | t.stats | realm.boss | pair | (t.stats if {B} else realm.boss)",
    "L": """t.marks | t.marks | own | [{N}, {N}] | realm.grid[0][:3] | [m + 1 for m in t.marks] | list(t.recent)
        | [*t.marks, {N}, *own]""",
    "S": """a = {N} | i = {I} | s = {T} | t.n = {I} % 50 | t.mood = {M} | t.name = {T}[:6] | t.label = {T}[:4]
        | t.side = "blue" if {B} else "red" | t.limit = {N} | t.limit = None | t.rank = Rank.HIGH
        | t.perks ¦= Perk.TALL | t.perks ^= Perk.FAST | {ST}.power = clamp({N}) | {ST}.level += 1
        | t.stats = Stats({N}) | t.stats = realm.boss | found = {ST}
        | pair = replace(t.stats, level=3)
        | pair = Stats({N}, 2) | pair.power += {N}
        | t.marks[0] = clamp({N}) | t.marks.append(clamp({N})) | t.marks = t.marks[-3:] | t.marks.sort()
        | t.marks.sort(key=lambda m: abs(m - 1), reverse=True) | t.marks.reverse() | own.append({N}) | own[0] += 1
        | own = t.marks | own = [{N}, {N}, 1] | own += [{N}] | t.marks = own[:4] | t.path.append(t.path.pop(0))
        | t.path[0] = ({I} % 9, 0.5) | i, a = t.path[-1] | t.tags.add({I} % 4) | t.tags.discard({I})
        | t.bag[{T}[:3]] = {I} % 9 | t.bag["axe"] += 1 | t.bag.pop("rope", None) | t.recent.append({N})
        | t.bag.setdefault("hat", 4) | realm.gold += clamp({N}) | realm.word = {T}[:5]
        | realm.log.append(({T}, {I})) | realm.counts[{T}[:2]] += 1 | realm.grid[{I} % 3][{I} % 70] = {I} % 9
        | realm.small[{I} % 6] = {I} % 99 | realm.singles[{I} % 6] = clamp({N}) | realm.wide *= 0.5
        | realm.wide[:2] = clamp({N}) | SEEN = (SEEN + 1) % 7 | stamp(realm.wide, i % 6, 0.25)
        | heapq.heappush(own, {N}) | rng.shuffle(t.marks) | world.emit(Shout(entity, {N}))
        | world.emit(Shout(i, 1.0, words={T})) | world.add(entity, Wound({N}, {T})) | world.remove(entity, Wound)
        | world.spawn(Seed({I} % 9)) | i = world.spawn(Seed(notes=[a]), Wound()) % 7 | world.stats[t.side] += 1
        | for e, seed in world.each(Seed): world.despawn(e) | for e, (w,) in world.query(Wound): w.depth += 1
        | for e, w in world.each(Wound): world.remove(e, Wound); a += w.depth | for k in list(t.bag): t.bag[k] += 1
        | for k, n in t.bag.items(): s = k if n > 1 else s | for m in reversed({L}): a = a * 0.5 + m
        | for one in (t.stats, realm.boss): found = one if found is None or one.power > found.power else found
        | for _, other in world.each(Actor): found = other.stats if other.x > a else found
        | count_up({I}) | sow(world, Seed({I} % 9)) | a, i = (n + {I} for n in (1, 2))
        | if found := world.find_resource(Seed): found.age += 1; i = found.age; found = None
        | e = world.spawn(Seed()); world.get(e, Seed).age = 4
        | w = Wound(); w.depth = {N}; world.add(entity, w); a = w.depth
        | if world.has(entity, Wound): w = world.get(entity, Wound); world.add(entity, Wound(5.0)); a = w.depth""",
    "RARE": """return | a = 1 / (t.n - t.n) | del t.bag["rope"] | t.marks.clear() | t.name = 3 if {B} else "bo"
        | world.remove(entity, Actor) | world.despawn(entity) | t.marks.append("odd") | a = len(repr(print))
        | t.stats = Veteran(1.5) | i = 2**70 % 9 + i * 2**70 // 2**69""",
}
FORMS = programs.forms_of(GRAMMAR)
BETWEEN_TICKS = [
    "realm.gold = 2.5", "realm.word = 'rope'", "realm.boss = Stats(4.0)", "realm.grid[1] = [7] * 70",
    "realm.speeds[Mood.CALM] = 9", "realm.wide = realm.wide[::-1].copy()",
    "realm.small = realm.small.astype(np.uint8)", "realm.speeds = dict(reversed(realm.speeds.items()))", "pass", "pass",
    "world.set_resource(Seed(2))",
]  # fmt: skip


class Writer(programs.Writer):
    def block(self, indent, in_loop=False):
        lines, chance = super().block(indent, in_loop), self.random.random()
        if chance < 0.15:
            caught = ["    except (ArithmeticError, LookupError):", f"        {self['S']}"]
            return ["    try:", *(f"    {line}" for line in lines), *caught]
        if chance < 0.25:
            cases = [f"case Mood.ANGRY if {self['B']}:", "case Mood.CALM | Mood.TIRED:"]
            bodies = [line for case in cases for line in (f"        {case}", f"            {self['S']}")]
            return [*lines, "    match t.mood:", *bodies]
        return lines


class PlainWorld:
    """Dicts of plain dataclasses. Only the rules for ids, order, and when a despawn or an event shows are a world's."""

    def __init__(self):
        self.things, self.last_ids, self.free, self.doomed = {}, [], [], set()
        self.stats, self.rng, self.shouts, self.realm = collections.Counter(), np.random.default_rng(3), [], Realm()

    def spawn(self, *components):
        if not self.free:
            self.free.append(len(self.last_ids))
            self.last_ids.append(len(self.last_ids))
        row = self.free.pop()
        entity = self.last_ids[row] = self.last_ids[row] + ROW_MASK + 1
        self.things[entity] = {}
        self.add(entity, *components)
        return entity

    def add(self, entity, *components):
        for one in components:
            vars(one).update({name: KEPT_AS[name](value) for name, value in vars(one).items() if name in KEPT_AS})
            self.things[entity][type(one).__name__] = one

    def remove(self, entity, cls):
        self.things[entity].pop(cls.__name__, None)

    def despawn(self, entity):
        self.doomed.add(entity)

    def has(self, entity, cls):
        return cls.__name__ in self.things.get(entity, ())

    def get(self, entity, cls):
        return self.things[entity][cls.__name__]

    def entities(self, cls):
        return sorted((entity for entity in self.things if self.has(entity, cls)), key=lambda one: one & ROW_MASK)

    def each(self, cls):
        return [(entity, self.get(entity, cls)) for entity in self.entities(cls)]

    def query(self, cls):
        return [(entity, (one,)) for entity, one in self.each(cls)]

    def resource(self, cls):
        return self.realm

    def set_resource(self, seed):
        self.seed = seed

    def find_resource(self, cls):
        return getattr(self, "seed", None)

    def emit(self, event):
        self.shouts.append(event)

    def events(self, cls):
        return self.shouts

    def step(self, function):
        heard, self.shouts = self.shouts, []
        for entity in self.entities(Actor):
            if self.has(entity, Actor):
                function(self.get(entity, Actor), entity, self, self.realm, heard, self.rng)
        for entity in sorted(self.doomed, key=lambda one: -(one & ROW_MASK)):
            del self.things[entity]
            self.free.append(entity & ROW_MASK)
        self.doomed.clear()


KEPT_AS = {"x": float, "depth": float, "n": lambda n: int(operator.index(n)), "age": lambda n: int(operator.index(n))}


def filled(world):
    for n in range(4):
        actor = Actor(n * 1.25 - 2, n - 1, list(Mood)[n % 3], side=["red", "blue"][n % 2], limit=[None, 3][n % 2])
        world.spawn(actor, *([Wound(0.5)] if n == 2 else []))
    return world


def described(world):
    """With every type, but that a field of numbers keeps its declared one."""

    def exact(value, name=""):
        if dataclasses.is_dataclass(value):
            own = {one.name: exact(getattr(value, one.name), one.name) for one in dataclasses.fields(value)}
            return type(value).__name__, own
        value = KEPT_AS.get(name, lambda one: one)(value)
        return repr(value.tolist() if isinstance(value, np.ndarray) else sorted(value) if name == "tags" else value)

    things = [[(entity, exact(one)) for entity, one in world.each(cls)] for cls in (Actor, Wound, Seed)]
    shouts = list(map(exact, world.events(Shout)))
    return things, shouts, exact(world.resource(Realm)), dict(world.stats), world.rng.bit_generator.state


def history(world, step, changes):
    """The state after each tick, until one raises an error."""
    found = []
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        for change in changes:
            exec(change, globals(), {"realm": world.resource(Realm), "world": world})
            try:
                step()
            except Exception as error:
                return [*found, "refused" if isinstance(error, EngineError) else type(error).__name__]
            found.append(described(world))
    return found


def on_plain_dataclasses(function, changes):
    def keeping_types(self, name, value):
        is_inside = any(self is one for own in world.things.values() for one in own.values())
        object.__setattr__(self, name, KEPT_AS.get(name, lambda one: one)(value) if is_inside else value)

    world = filled(PlainWorld())
    scope = function.__globals__ | {"SEEN": 0, "sum": lambda items: functools.reduce(operator.add, items, 0)}
    own = types.FunctionType(function.__code__, scope)
    with mock.patch.object(Actor, "__setattr__", keeping_types), mock.patch.object(Wound, "__setattr__", keeping_types):
        return history(world, lambda: world.step(own), changes)


def in_a_world(function, changes, uncompiled):
    world = filled(World(seed=3, max_entities=1 << 15))
    world.set_resource(Realm())
    world.add_system(system(function))
    function.__globals__["SEEN"] = 0
    with mock.patch.dict(os.environ, CENTARI_UNCOMPILED=str(int(uncompiled))):
        found = history(world, world.step, changes)
    programs.no_fault_in_the_compiler(world)
    return found, world.systems[0].usage


def compare(seed, folder):
    """Raises if the three ways differ. Returns the compiled run's usage."""
    writer = Writer(seed, FORMS)
    (path := folder / f"game_{seed}.py").write_text(HEAD + "\n".join(writer.block(1)) + TAIL)
    function, changes = runpy.run_path(str(path))["generated"], writer.random.choices(BETWEEN_TICKS, k=TICKS)
    plain = on_plain_dataclasses(function, changes)
    with mock.patch.object(regions, "_WORTH_A_GUARD", [1, 6][seed % 2]):
        (ours, usage), (theirs, _) = (in_a_world(function, changes, uncompiled) for uncompiled in (False, True))
    assert ours == theirs, f"{path}: compiled and uncompiled differ"
    if theirs[-1] == "refused":  # a field was given what it cannot hold, at which plain Python fails or goes on
        theirs, plain = theirs[:-1], plain[: len(theirs) - 1]
    assert theirs == plain, f"{path}: the world and plain dataclasses differ"
    return usage


if __name__ == "__main__":
    from tests.ecs import game_programs

    end, count = time.process_time() + 60 * float(sys.argv[1]), 0
    scratch = Path(tempfile.mkdtemp())
    os.environ["CENTARI_CACHE"] = os.devnull
    for seed in itertools.count(int([*sys.argv, 1000][2])):
        game_programs.compare(seed, scratch)
        object_programs.compare(seed, scratch)
        program = programs.generated(seed, scratch)
        assert programs.outcome(program, False)[0] == programs.outcome(program, True)[0], f"{scratch}, seed {seed}"
        count += 3
        if time.process_time() > end:
            break
    print(f"{count} programs, and no difference")
