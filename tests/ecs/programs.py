"""Writes systems at random, and runs each both compiled and uncompiled."""

import contextlib
import os
import random
import runpy
import warnings
from dataclasses import dataclass, field
from unittest import mock

import numpy as np

from engine import Entity, Quat, Vec3, World, math3d
from engine.ecs import Name
from engine.ecs.compiled.driver import COMPILER_FAULT
from engine.ecs.functions import FunctionSystem


@dataclass
class Thing:
    x: float = 0.0
    y: float = 0.0
    n: int = 0
    flag: bool = False
    v: Vec3 = (0.0, 0.0, 0.0)
    w: Vec3 = (0.0, 0.0, 0.0)
    q: Quat = (0.0, 0.0, 0.0, 1.0)
    mood: Name = "calm"
    friend: Entity = 0


@dataclass
class Tally:
    total: float = 0
    count: int = 0
    wind: Vec3 = (0.5, 0, -1.0)
    grid: np.ndarray = field(default_factory=lambda: np.arange(40.0).reshape(5, 8))


@dataclass
class Noted:
    entity: int
    value: float


HEAD = """
import math
import numpy as np
from engine import Entity, World, math3d, system
from tests.ecs.programs import Noted, Tally, Thing

LIMIT, STEPS, RATES = 2.5, (1, 0.5, -3), {"calm": 1, "angry": 2.5}

def bent(a, by=2):
    if a > 1:
        return math.sin(a) * by
    return 0 if a < -1 else a ** 3

def pushed(vector, amount):
    vector[1] += amount
    return vector

@system
def generated(t: Thing, entity: Entity, world: World, tally: Tally, rng, dt):
    a, b, i, u = t.x, 0, t.n, t.v.copy()
    p = t.w
"""
GRAMMAR = {
    "N": """t.x | t.y | a | b | dt | LIMIT | {I} | 0.5 | -1.25 | {V}[{K}] | ({N} + {N}) | ({N} - {N}) | ({N} * {N})
        | ({N} / {N}) | ({N} // {N}) | ({N} % {N}) | -{N} | abs({N}) | min({N}, {N}) | max({N}, {N}, {N}) | bent({N})
        | bent({N}, by={N}) | ({N} if {B} else {N}) | ({N} or {N}) | ({N} and {N}) | math.cos({N}) | np.tanh({N})
        | math.atan2({N}, {N}) | math.sqrt(abs({N})) | math.exp(-abs({N})) | math.log(1 + abs({N})) | (abs({N}) ** 0.7)
        | (({N}) ** 2) | math.hypot({N}, {N}) | math3d.length({V}) | math3d.dot({V}, {V}) | ({V} @ {V}) | sum({V})
        | math3d.bearing({V}) | math3d.heading({Q}) | math3d.wrap_angle({N}) | math3d.ease(0.3, dt) | {V}.sum()
        | math3d.approach({N}, {N}, 0.25) | math3d.angle_between({Q}, {Q}) | np.clip({N}, -1, 1.5) | rng.random()
        | rng.uniform(-1, 2) | rng.normal(0, 2) | STEPS[{K}] | RATES[t.mood] | RATES.get(t.mood, 7) | tally.total
        | tally.grid[{I} % 5, {K}] | world.get(t.friend, Thing).x | world.time | float({I}) | np.linalg.norm({V})
        | math.radians({N}) | np.sign({N}) | math.copysign({N}, {N}) | max(abs(c) for c in {V}) | {V}.max()""",
    "I": """t.n | i | 2 | -3 | 0 | ({I} + {I}) | ({I} * {I}) | ({I} % 7) | ({I} // -2) | int({N}) | round({N})
        | math.floor({N}) | ({B} + {B}) | ({I} & 5) | ({I} >> 1) | (({I}) ** 3) | rng.integers(6) | rng.integers(-2, 3)
        | tally.count | world.tick | (entity % 3) | len(STEPS) | -{I}""",
    "K": "0 | 1 | 2 | -1 | ({I} % 3)",
    "B": """t.flag | True | ({N} < {N}) | ({N} >= {N}) | ({I} == {I}) | (not {B}) | ({B} and {B}) | ({B} or {B})
        | (-1 < {N} <= 1) | (t.mood == "calm") | (t.mood in ("angry", "sad")) | world.has(t.friend, Thing)
        | bool(({V} > 0).any()) | ({I} in (1, 2))""",
    "V": """t.v | t.w | u | p | ({V} + {V}) | ({V} - tally.wind) | ({V} * {N}) | ({N} * {V}) | ({V} / 3) | (-{V})
        | ({V} * (1, 0, {N})) | {V}[::-1] | np.array([{N}, 0.0, {N}]) | math3d.normalize({V}) | math3d.cross({V}, {V})
        | math3d.rotate({Q}, {V}) | math3d.unrotate({Q}, (0, 1, 0)) | math3d.clamp_length({V}, 2) | math3d.forward({Q})
        | math3d.intercept({V}, {V}, 5.0) | math3d.to_rotation_vector({Q}) | pushed({V}, {N}) | np.sin({V}) | abs({V})
        | ({V} if {B} else {V}) | world.get(t.friend, Thing).v | rng.uniform(-1, 1, 3) | np.maximum({V}, 0.1)
        | np.cross({V}, {V}) | ({V} ** 2) | math3d.approach({V}, {V}, 0.5) | rng.normal(size=3)""",
    "Q": """t.q | math3d.euler({N}, {N}) | math3d.multiply({Q}, {Q}) | math3d.slerp({Q}, {Q}, 0.3)
        | math3d.look_rotation({V}) | math3d.axis_angle((0, 1, 1), {N}) | math3d.conjugate({Q})
        | math3d.from_rotation_vector({V})""",
    "S": """t.x = {N} | t.y += {N} | t.n = {I} % 100 | t.flag = {B} | a = {N} | b += {N} | i = {I} | a, b = b, {N}
        | t.v = {V} | t.w += {V} * dt | t.v[{K}] = {N} | t.w[::2] = {N}, {N} | u = {V} | u *= 0.5 | p = {V}
        | p[1] -= {N} | u, p = p, u | a, b, t.y = {V} | t.q = {Q} | t.q = {Q} * 2 | t.mood = "angry" if {B} else "calm"
        | tally.total += {N} | tally.count += 1 | tally.grid[{I} % 5][{K}] = {N} | world.stats["seen"] += {B}
        | world.get(t.friend, Thing).y = {N} | world.get(t.friend, Thing).w[0] += {N} | p = p + {V}""",
    "RARE": """return | world.emit(Noted(entity, {N})) | world.spawn(Thing(x={N}, friend=entity))
        | world.despawn(entity) if entity % 8 > 4 else None | t.v[{I}] = 1 | a = len(str({I}))""",
}


def forms_of(grammar):
    return {kind: [form.strip().replace("¦", "|") for form in text.split("|")] for kind, text in grammar.items()}


FORMS = forms_of(GRAMMAR)


class Writer:
    def __init__(self, seed, forms=FORMS):
        self.random, self.depth, self.forms = random.Random(seed), 0, forms

    def __getitem__(self, kind):
        deep = self.depth > 3 or (self.depth and self.random.random() < 0.35)
        self.depth += 1
        text = self.random.choice([form for form in self.forms[kind] if not (deep and "{" in form)]).format_map(self)
        self.depth -= 1
        return text

    def block(self, indent, in_loop=False):
        lines = []
        for _ in range(self.random.randint(1, 3) + 3 * (indent == 1)):
            chance = self.random.random() if indent < 3 else 1
            if chance < 0.15:
                lines += [
                    f"if {self['B']}:",
                    *self.block(indent + 1, in_loop),
                    "else:",
                    *self.block(indent + 1, in_loop),
                ]
            elif chance < 0.3:
                over = self.random.choice(["range(i % 6)", "range(2)", "range(5, 0, -2)", "range(6)", "(1, 2)"])
                lines += [f"for i in {over}:", *self.block(indent + 1, True)]
            elif chance < 0.34:
                lines += [
                    f"k{indent} = 0",
                    f"while k{indent} < 3:",
                    f"    k{indent} += 1",
                    *self.block(indent + 1, True),
                ]
            elif chance < 0.42:
                jump = self.random.choice(["break", "continue"]) if in_loop and chance < 0.39 else self["RARE"]
                lines += [f"if {self['B']}:", f"    {jump}"]
            else:
                lines.append(self["S"])
        return [f"    {line}" for line in lines]

    def program(self):
        return HEAD + "\n".join(self.block(1)) + "\n    t.x, t.w = a + b, u + p\n"


def populated():
    world, rng = World(seed=3, max_entities=4096), np.random.default_rng(0)
    (x, y), (v, w) = rng.uniform(-3, 3, (2, 8)), rng.uniform(-3, 3, (2, 8, 3))
    things = Thing(x, y, rng.integers(-4, 5, 8), x > y, v, w, math3d.euler(x, y), ["calm", "angry"] * 4)
    ids = world.spawn_batch(8, things)
    world.columns(Thing).friend[:8] = ids[[0, 0, 1, 4, 3, 2, 1, 2]]
    world.set_resource(Tally())
    world.stats["seen"] = 0
    return world


@contextlib.contextmanager
def counting_python():
    """A list that gains each row which Python runs."""
    rows, real = [], FunctionSystem.in_python

    def counted(self, query, some, dt):
        rows.extend(some.tolist())
        real(self, query, some, dt)

    with mock.patch.object(FunctionSystem, "in_python", counted):
        yield rows


def outcome(system, uncompiled, make_world=populated, ticks=3):
    """The hash after each tick, with any error; how many turns Python ran; and why."""
    world, found = make_world(), []
    world.add_system(system)
    switch = mock.patch.dict(os.environ, CENTARI_UNCOMPILED=str(int(uncompiled)))
    with switch, counting_python() as rows, warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        for _ in range(ticks):
            try:
                world.step()
            except Exception as error:
                found.append(repr(error))
            found.append(world.state_hash())
    return found, len(rows), [] if uncompiled else no_fault_in_the_compiler(world)


def no_fault_in_the_compiler(world):
    reasons = [words for one in world.systems for _, _, words in one.usage.in_python]
    assert not [words for words in reasons if words.startswith(COMPILER_FAULT)]
    return reasons


def generated(seed, folder):
    (path := folder / f"generated_{seed}.py").write_text(Writer(seed).program())
    return runpy.run_path(str(path))["generated"]
