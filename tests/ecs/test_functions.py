"""`@system`: its parameters, its place in the schedule, and where it can be written."""

import copy
import linecache
import os
import pickle
import subprocess
import sys
from dataclasses import dataclass

import esper
import pytest

from engine import Actions, App, EngineError, Entity, Plugin, Transform, World, system
from engine.ecs import Events, Resource, Without
from engine.ecs.compiled import native
from tests.ecs.programs import counting_python


@dataclass
class Rise:
    speed: float = 1.0


@dataclass
class Frozen:
    pass


@dataclass
class Wind:
    strength: float = 0.0


@system
def rising(transform: Transform, rise: Rise, dt: float):
    transform.position[1] += rise.speed * dt
    if transform.position[1] > 10:
        rise.speed = -rise.speed


def heights(world):
    return [pose.position[1] for _, pose in world.each(Transform)]


def test_one_system_runs_in_any_number_of_worlds_and_their_copies():
    worlds = [World(max_entities=4), World(max_entities=9)]
    for speed, world in enumerate(worlds, 1):
        world.add_system(rising)
        world.spawn(Transform(), Rise(60 * speed))
        world.spawn(Transform())
    worlds += [copy.deepcopy(worlds[0]), pickle.loads(pickle.dumps(worlds[1]))]
    for world in worlds * 12:
        world.step()
    assert isinstance(rising, esper.Processor) and list(map(heights, worlds)) == [[10, 0], [0, 0]] * 2


def test_it_can_be_called_as_a_function():
    rising(pose := Transform([0, 0, 0]), Rise(3), 2)
    assert pose.position == [0, 6, 0]


def test_filters_resources_events_and_settings(world):
    @system
    def blowing(pose: Transform, entity: Entity, wind: Wind, _: Without[Frozen], gain: float = 1.0):
        pose.position[1] = gain * wind.strength + entity % 2

    @system(before=blowing)
    def gusting(gusts: Events[int], wind: Resource[Wind]):
        wind.strength += sum(gusts)

    world.spawn(Transform(), Frozen())
    world.spawn(Transform())
    world.add_plugins(blowing.given(gain=10), gusting)
    with pytest.raises(EngineError, match="no Wind"):
        world.step()
    world.set_resource(Wind())
    world.emit(2)
    world.step()
    assert heights(world) == [0, 21] and str(world.schedule).split() == ["update", "gusting", "blowing"]


def test_a_resource_may_be_missing_if_its_parameter_says_so(world):
    @system
    def measuring(wind: Resource[Wind] | None, world: World):
        world.stats["calm" if wind is None else "windy"] += 1

    world.add_system(measuring)
    for change in (lambda: None, lambda: world.set_resource(Wind()), lambda: world.remove_resource(Wind)):
        change()
        world.step()
        world.step()
    assert world.stats == {"calm": 4, "windy": 2}


def test_pacing_or_placing_a_system_leaves_the_original_as_it_was(world):
    class Slow(Plugin):
        def systems(self):
            return [rising]

    world.add_plugins(Slow().paced(3))
    (other := World(max_entities=1)).add_plugins(rising.placed("drive"))
    (third := World(max_entities=1)).add_plugins(rising)
    assert [str(each.schedule).split() for each in (world, other, third)] == [
        ["update", "rising", "(every", "3", "ticks),", "of", "Slow"],
        ["drive", "rising"],
        ["update", "rising"],
    ]


def test_types_may_be_named_in_text_and_be_local():
    @dataclass
    class Jumps:
        count: int = 0

    @system
    def jumping(jumps: "Jumps", actions: "Actions"):
        jumps.count += actions.pressed("jump")

    app = App(headless=True, max_entities=4)
    app.add(jumping)
    app.world.spawn(jumps := Jumps())
    for held in (1, 1, 0, 1):
        app.step(1, {"jump": held})
    assert jumps.count == 2


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda transform: 0, "does not say what its parameter 'transform' is"),
        (lambda entity: 0, "needs at least one component"),
        (lambda *parts: 0, r"cannot have the parameter \*parts"),
    ],
)
def test_a_parameter_that_means_nothing_is_refused(world, function, words):
    with pytest.raises(EngineError, match=f"test_functions.py:.*{words}"):
        world.add_system(system(function))


def test_other_mistakes_are_refused(world):
    with pytest.raises(EngineError, match="@system"):
        world.add_system(rising.function)
    with pytest.raises(EngineError, match="did you mean 'rise'"):
        rising.given(rize=1)


CELL = """
@dataclass
class Level:
    value: float = 0.0

@system
def filling(level: Level):
    level.value += {}
"""


def test_in_a_notebook_a_cell_can_be_run_again(world, monkeypatch):
    scope = {"dataclass": dataclass, "system": system, "__name__": "__main__"}
    for number, step in enumerate([1, 10]):
        name, text = f"<cell-{number}>", CELL.format(step)
        monkeypatch.setitem(linecache.cache, name, (len(text), None, text.splitlines(True), name))
        exec(compile(text, name, "exec"), scope)
        world.spawn(scope["Level"]())
        world.set_systems([scope["filling"]])
        with counting_python() as rows:
            world.step()
    assert [level.value for _, level in world.each(scope["Level"])] == [11, 10] and not rows


def test_without_its_source_it_runs_as_python_and_says_so(world):
    exec(compile(CELL.format(2), "<gone>", "exec"), scope := {"dataclass": dataclass, "system": system})
    world.spawn(level := scope["Level"]())
    world.add_system(scope["filling"])
    world.step()
    assert level.value == 2
    assert [words for _, _, words in world.systems[0].usage.in_python] == ["the source of filling cannot be found"]


def test_an_app_compiles_before_play(monkeypatch):
    @system
    def sinking(rise: Rise):
        rise.speed -= 0.125

    app = App(headless=True, max_entities=4)
    app.add(sinking)
    app.run(0)
    monkeypatch.setattr(native, "compiled", None)
    app.world.spawn(rise := Rise())
    app.step()
    assert rise.speed == 0.875


SCRIPT = (
    """
import sys
from dataclasses import dataclass
from engine import World, system
from engine.ecs.compiled import native
from helping import step

compiles, real = [], native._compile
native._compile = lambda *given: compiles.append(given) or real(*given)
"""
    + CELL.format("step()")
    + """
world = World()
world.add_system(filling)
world.spawn(level := Level())
world.step()
print(level.value, len(compiles), "engine.ecs.compiler" in sys.modules)
"""
)


def test_machine_code_is_kept_until_a_helper_changes_or_the_file_is_damaged(tmp_path):
    def run(helper, *how):
        (tmp_path / "helping.py").write_text(f"def step():\n    return {helper}\n")
        env = os.environ | {"CENTARI_CACHE": str(tmp_path)}
        return subprocess.check_output(
            [sys.executable, "-BWerror::UserWarning", *how], cwd=tmp_path, env=env, text=True
        )

    (tmp_path / "main.py").write_text(SCRIPT)
    said = [run(1, "main.py"), run(1, "main.py"), run(1, "-c", SCRIPT), run(2, "main.py")]
    # With -c its classes have other names, so it is translated again, to the same machine code.
    assert said == ["1.0 1 True\n", "1.0 0 False\n", "1.0 0 True\n", "2.0 1 True\n"]
    for path in (tmp_path / "systems").iterdir():
        path.write_bytes(path.read_bytes()[:-40])
    assert run(2, "main.py") == "2.0 1 True\n"


EDITED = """
import enum
from dataclasses import dataclass
from engine import World, system

class Gear(enum.IntEnum):
    LOW = 1

@dataclass
class Level:
    value: float = 0.0
    def gain(self, by=2):
        return by

@dataclass
class Spare:
    size: float = 3.0

STEP = 4

@system
def filling(level: Level):
    level.value += Gear.LOW + level.gain() + Spare().size + STEP + 0.5

world = World()
world.add_system(filling)
world.spawn(level := Level())
world.step()
print(level.value)
"""


@pytest.mark.parametrize(
    ("old", "new", "value"),
    [
        ("LOW = 1", "LOW = 2", 11.5), ("by=2", "by=3", 11.5), ("return by", "return -by", 6.5),
        ("= 3.0", "= 4.0", 11.5), ("STEP = 4", "STEP = 5", 11.5), ("+ 0.5", "+ 1.5", 11.5),
        ("value: float = 0.0", "value: bool = False", True),
    ],
)  # fmt: skip
def test_the_cache_gives_nothing_that_an_edit_has_outdated(old, new, value, tmp_path):
    def run(text):
        (tmp_path / "main.py").write_text(text)
        env = os.environ | {"CENTARI_CACHE": str(tmp_path)}
        return subprocess.check_output([sys.executable, "-B", "main.py"], cwd=tmp_path, env=env, text=True)

    assert (run(EDITED), run(EDITED.replace(old, new))) == ("10.5\n", f"{value}\n")


NAMING = """
from dataclasses import dataclass
from engine import World, system
from engine.ecs import Name

@dataclass
class Mind:
    state: Name = ""

@system
def waking(mind: Mind):
    mind.state = "awake"

world = World()
world.add_system(waking)
world.spawn(mind := Mind())
world.step()
print(mind.state)
"""


def test_a_name_that_only_machine_code_from_the_cache_spells_out_can_be_read(tmp_path):
    (tmp_path / "main.py").write_text(NAMING)
    words, env = [sys.executable, "-B", "main.py"], os.environ | {"CENTARI_CACHE": str(tmp_path)}
    assert [subprocess.check_output(words, cwd=tmp_path, env=env, text=True) for _ in range(2)] == ["awake\n"] * 2
