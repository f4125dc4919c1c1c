"""Levels, characters, widgets, scripts, stored files and the editor's brushes, at a usual size and ten times that."""

import math
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from benchmarks import editor, scripts
from benchmarks.running import measure, print_row
from benchmarks.trial import Trial
from engine import App, Camera, Model, Transform, World, math3d
from engine.animation import Animator, LookAt, PlantFeet, Reach
from engine.collision import CollisionMesh
from engine.content import fitted
from engine.levels import LevelPlugin, change_level
from engine.physics import Character, PlantFeetPlugin, Ragdoll, RagdollPlugin
from engine.runner import Storage
from engine.ui import Button, Grid, Panel, RichText, Scroll, ScrollList, Slot, Widget

Step = Callable[[], object]
Setup = Callable[[int, Path], Step]  # from a count and an empty folder


def _app(folder: Path) -> App:
    """Its draw calls are prepared but not made."""
    app = App(size=(960, 540), headless=True, quality="low", asset_folders=[folder])
    app.world.spawn(Transform((0, 14, 24), math3d.euler(pitch=-0.5)), Camera())
    vars(app.display.gpu)["draw"] = lambda *_, **__: None
    return app


def _two_levels(count: int, folder: Path) -> World:
    places = [[2 * (n % 70), 0, 2 * (n // 70)] for n in range(count)]
    lines = [f'box_{n} = {{ like = "crate", Transform.position = {at} }}' for n, at in enumerate(places)]
    (folder / "prefabs.toml").write_text('crate = { Model.mesh = "cube", Collider = true }')
    (folder / "yard.toml").write_text("\n".join(['prefabs = ["prefabs.toml"]', "[entities]", *lines]))
    (folder / "shed.toml").write_text("[entities]")
    world = _app(folder).world
    world.add_plugins(LevelPlugin())
    change_level(world, "yard.toml")
    return world


def _there_and_back(*, remember: bool) -> Setup:
    def setup(count: int, folder: Path) -> Step:
        world = _two_levels(count, folder)

        def there_and_back() -> None:
            change_level(world, "shed.toml", remember=remember)
            change_level(world, "yard.toml", remember=remember)

        return there_and_back

    return setup


def _checkpoint_with_a_level_away(count: int, folder: Path) -> Step:
    world = _two_levels(count, folder)
    change_level(world, "shed.toml")
    return lambda: world.restore(world.checkpoint())


def _characters(parts: Callable[[], list[object]], clip: str = "Run") -> Setup:
    def setup(count: int, folder: Path) -> Step:
        app, knight = _app(folder), fitted("examples/knight.glb", turn=math.pi)
        app.add(PlantFeetPlugin(), RagdollPlugin())
        app.world.spawn(Transform((0, -0.5, 0), scale=(200, 1, 200)), Model("cube"), CollisionMesh())
        for n in range(count):
            app.world.spawn(Transform((n % 10 * 2 - 9, 0, n // 10 * 2 - 9)), Model(knight), Animator(clip), *parts())
        return lambda: app.frame(1 / 60)

    return setup


def _panel(make: Callable[[int], Widget]) -> Setup:
    def setup(count: int, folder: Path) -> Step:
        app = _app(folder)
        app.ui.panels.append(Panel(make(count), width=600))
        return lambda: app.frame(1 / 60)

    return setup


def _scripts(step: Callable[[World], object]) -> Setup:
    def setup(count: int, folder: Path) -> Step:
        world = World()
        for number in range(count):
            world.start(scripts.for_the_next_tick, number)
        return lambda: step(world)

    return setup


@dataclass
class _Entry:
    name: str
    count: int


@dataclass
class _Ledger:
    entries: list[_Entry] = field(default_factory=list)


def _stored(count: int, folder: Path) -> Step:
    storage, ledger = Storage("ledger", folder, print), _Ledger([_Entry(f"item {n}", n) for n in range(count)])
    return lambda: (storage.write("ledger.json", ledger), storage.read("ledger.json", _Ledger))


def _brush(kind: str) -> Setup:
    def setup(count: int, folder: Path) -> Step:
        from engine.editor.brushes import GroundBrush
        from engine.editor.landscape import Surface, add_terrain
        from engine.editor.pictures import as_png

        opened = editor.editor_of(editor.project_in(str(folder)))
        vars(opened.host.gpu)["draw"] = lambda *_, **__: None
        opened.open("isle/island.toml")
        level, side = opened.level, round(count**0.5)
        assert level
        with opened.app.runner.assets:
            add_terrain(level)
            (heights,) = folder.rglob("*-heights.png")
            heights.write_bytes(as_png(np.full((side, side), 20_000, np.uint16)))
            level.document.save()
        opened.open("isle/island.toml")

        def dab() -> None:
            assert opened.level
            with opened.app.runner.assets:
                Surface(opened.level, GroundBrush(kind)).dab(np.array([30.0, 0, 30]), 1 / 60)
            opened.frame(1 / 60)

        return dab

    return setup


FEATURES: dict[str, tuple[int, Setup]] = {
    "entities of a level that is entered anew": (300, _there_and_back(remember=False)),
    "entities of a level that is left and found again": (300, _there_and_back(remember=True)),
    "the same, away, in a checkpoint and back": (300, _checkpoint_with_a_level_away),
    "animated characters": (10, _characters(list)),
    "the same, with a borrowed clip": (10, _characters(list, "examples/robot.glb#Walk")),
    "the same, who look and reach": (10, _characters(lambda: [LookAt("Head", (0, 3, 9)), Reach("Hand.R")])),
    "the same, who walk and plant their feet": (10, _characters(lambda: [Character(move=(0, 0, -1)), PlantFeet()])),
    "ragdolls": (10, _characters(lambda: [Ragdoll(velocity=(0, 3, 2))])),
    "lines of a list": (200, _panel(lambda count: ScrollList([f"line {n}" for n in range(count)]))),
    "buttons that scroll": (
        30,
        _panel(lambda count: Scroll(*(Button(f"no. {n}", print) for n in range(count)), height=300)),
    ),
    "slots of a grid": (40, _panel(lambda count: Grid(*(Slot(f"{n}", count=n) for n in range(count)), columns=8))),
    "words of rich text": (100, _panel(lambda count: RichText("a [b]bold[/b] " * (count // 2)))),
    "scripts that go on in each tick": (100, _scripts(World.step)),
    "the same, in a checkpoint and back": (100, _scripts(lambda world: world.restore(world.checkpoint()))),
    "records of a file, written and read": (1000, _stored),
    "corners of ground under the editor's brush": (129 * 129, _brush("Raise")),
}


def feature(name: str, count: int) -> Trial:
    scratch = tempfile.TemporaryDirectory()
    return Trial(FEATURES[name][1](count, Path(scratch.name)), scratch.cleanup, steps=9)


def report() -> None:
    print_row("Things", "Count", "ms", "Ten times as many, ms", header=True)
    for name, (count, _) in FEATURES.items():
        usual, more = (measure("features:feature", name, one)["ms"] for one in (count, 10 * count))
        print_row(name, f"{count:,}", f"{usual:.3g}", f"{more:.3g}")
