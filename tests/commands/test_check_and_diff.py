import copy
import subprocess
import sys
from pathlib import Path

import pytest

from engine import Body, EngineError, Model, System, Transform
from engine.commands.check import unportable
from engine.ecs import differences
from engine.runner import Outcome
from engine.runner.traces import first_difference
from tests.app.sample import Sample, Walker

ROOT = Path(__file__).parents[2]
SOURCE = """\
import math, random, time
import numpy as xp
from math import atan2 as angle
from engine import math3d, system

def helper(x):
    return math.exp(x) ** 1.5

def shared(x):
    return math.cos(x)  # !

@system(phase="ai")
def moving(body, rng):
    body.drag = math.sin(helper(shared(1))) + rng.normal() + body.spin @ body.spin
    body.drag += random.random()
    xp.einsum("i,i", body.spin, body.spin)  # !

def setup(world, v):
    angle(1, shared(2))  # !
    xp.argsort(v)  # !
    v.argsort(kind="stable"), xp.linalg.norm(v, axis=1), math3d.sin(v), math.sqrt(2), 2**10, world.rng.random()
    xp.linalg.norm(v)  # !
    v @ v  # !
    v **= 2  # !
    world.rng.normal()  # !
    xp.random.default_rng()  # !
    time.time()  # !
    math.sin(1)  # portable: ignore

def hud(canvas, world):
    math.sin(world.time)
"""


@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_check_names_just_the_lines_that_can_differ(tmp_path, saved):
    (tmp_path / "game.py").write_bytes(saved(SOURCE))
    marked = [number for number, line in enumerate(SOURCE.splitlines(), 1) if line.endswith("# !")]
    assert [int(line.split(":")[1]) for line in unportable([tmp_path])] == marked


def test_our_own_simulation_passes_the_check():
    folders = ["ai", "collision", "navigation", "scene", "physics", "kits", "runner", "commands/template"]
    assert list(unportable([ROOT / "games", ROOT / "examples", *(ROOT / "engine" / name for name in folders)])) == []


def test_diff_names_the_first_tick_component_entity_and_field(tmp_path):
    class Nudging(System):
        def process(self, dt):
            if self.world.tick == 17:
                self.world.get(self.world.first(Walker), Body).drag = 1e-300

    class Nudged(Sample):
        def systems(self):
            return [*super().systems(), Nudging()]

    for name, game in (("a", Sample()), ("b", Nudged()), ("c", Sample())):
        game.main(["--headless", "--autoplay", "--ticks", "40", "--trace", str(tmp_path / name)])
    ran = subprocess.run(
        [sys.executable, "-m", "engine", "diff", "a", "b"], cwd=tmp_path, capture_output=True, text=True
    )
    walker = game.app.world.first(Walker)
    assert ran.stdout == f"They first differ after tick 18:\n  Body.drag of entity {walker}: 0.0 against 1e-300\n"
    assert ran.returncode == 1 and first_difference(tmp_path / "a", tmp_path / "c") == (40, [])
    (tmp_path / "c").write_bytes((tmp_path / "a").read_bytes()[:-200])
    with pytest.raises(EngineError, match="c: it is not a whole trace"):
        first_difference(tmp_path / "a", tmp_path / "c")


def test_differences_of_every_kind(world):
    first, second = (world.spawn(Transform(), Model()) for _ in range(2))
    world.set_resource(Outcome("Won"))
    twin = copy.deepcopy(world)
    assert differences(world, twin) == []
    twin.get(second, Model).mesh = "cone"
    twin.get(second, Transform).position[1] = -0.0
    twin.add(first, Body())
    twin.resource(Outcome).delay = 1
    twin.stats["shots"] += 1
    assert sorted(differences(world, twin)) == [
        f"Model.mesh of entity {second}: 'cube' against 'cone'",
        f"Transform.position of entity {second}: [0.0, 0.0, 0.0] against [0.0, -0.0, 0.0]",
        f"entity {first} has a Body in the second only",
        "the resource Outcome.delay: 2.5 against 1",
        "world.stats: ['Counter'] against ['Counter', 'shots', 1]",
    ]
