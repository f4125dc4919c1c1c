"""esper's own functions, on a Centari world."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import esper
import pytest

from engine import App, Body, Camera, EngineError, Model, Transform


@dataclass
class Velocity:
    x: float = 0.0


class Plain:
    def __init__(self, words=""):
        self.words = words


class Pushing(esper.Processor):
    def process(self):
        for _, (velocity, transform) in esper.get_components(Velocity, Transform):
            transform.position[0] += velocity.x


@pytest.mark.parametrize("run", [lambda app: app.step(), lambda app: esper.process()], ids=["step", "process"])
def test_a_program_written_for_esper_runs_and_is_drawn(run):
    app = App(size=(64, 64), headless=True, quality="low", max_entities=8)
    esper.create_entity(Transform((0, 0, 3)), Camera())
    cube = esper.create_entity(Transform((-10, 0, 0)), Model("cube", "red"))
    esper.add_component(cube, Velocity(1.0))
    esper.add_processor(Pushing())
    for _ in range(10):
        run(app)
    red, green, _ = app.screenshot().getpixel((32, 32))
    assert app.world.tick == 10 and red > 2 * green


def test_components_come_and_go(world):
    entity = esper.create_entity(velocity := Velocity(2), plain := Plain("hello"))
    assert world.get(entity, Velocity) is velocity and esper.get_components(Plain, Velocity) == [
        (entity, (plain, velocity))
    ]
    assert esper.remove_component(entity, Velocity) is velocity and velocity.x == 2 and not world.has(entity, Velocity)
    assert esper.try_remove_component(entity, Velocity) is None
    with pytest.raises(KeyError):
        esper.remove_component(entity, Velocity)
    esper.delete_entity(entity, immediate=True)
    assert len(world) == 0 and not esper.entity_exists(entity)


def test_clearing_leaves_a_world_that_works(world):
    esper.create_entity(Velocity())
    esper.clear_database()
    assert world.entities().tolist() == []
    assert world.alive(esper.create_entity()) and len(world) == 1


@pytest.mark.parametrize(
    ("misuse", "words"),
    [
        (lambda: esper.create_entity(Velocity(), Transform((1, 2))), r"Transform\.position"),
        (lambda: esper.add_component(next(esper.get_entities()), Velocity(), type_alias=Body), "alias Body"),
    ],
)
def test_a_mistake_leaves_no_entity_behind(world, misuse, words):
    world.spawn()
    with pytest.raises(EngineError, match=words):
        misuse()
    assert len(world) == 1


def test_processors_run_by_priority_with_their_own_arguments(world):
    class Noting(esper.Processor):
        def process(self, notes):
            notes.append(self.priority)

    for priority in (0, 5, 2):
        esper.add_processor(Noting(), priority)
    esper.process(notes := [])
    esper.remove_processor(Noting)
    assert notes == [5, 2, 0] and len(world.systems) == 2


ACTIVE_WORLD = """
import pytest
from engine import World

@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call():
    World()
"""


@pytest.mark.slow
@pytest.mark.skipif("ESPER_SOURCE" not in os.environ, reason="set ESPER_SOURCE to esper's unpacked source package")
def test_the_manual_lists_exactly_those_of_espers_own_tests_that_fail(tmp_path):
    (tmp_path / "conftest.py").write_text(ACTIVE_WORLD)
    (tmp_path / "test_world.py").write_text(Path(os.environ["ESPER_SOURCE"], "tests", "test_world.py").read_text())
    ran = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--tb=no"], cwd=tmp_path, capture_output=True, text=True
    )
    listed = re.findall(r"`(test_\w+)`", (Path(__file__).parents[2] / "docs" / "esper.md").read_text("utf-8"))
    assert sorted(re.findall(r"FAILED \S+::(test_\w+)", ran.stdout)) == sorted(listed)
    assert f"{54 - len(listed)} passed" in ran.stdout
