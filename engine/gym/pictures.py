"""Draws any number of worlds of one game with one renderer, and fetches all their pictures at once."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from gymnasium import spaces

from engine.app.loop.stage import Hud, Stage
from engine.app.shell.game_app import GameApp
from engine.app.shell.hooks import GameHooks
from engine.ecs import World
from engine.kernel import Array
from engine.render.sketch import Shot, Sketcher, Sketches
from engine.runner import Runner
from engine.runner.session import Session


class Scene:
    """What is kept of one episode only to draw it."""

    def __init__(self, app: GameApp, runner: Runner) -> None:
        self.game = cast(GameHooks, runner.game)
        self.session = Session(runner.world, app.controls)
        self.stage = Stage(app.screens, app.ui, app.inspector, app.effects, app.sound, app.profiler)
        with runner.assets:
            self.panels = self.game.panels()

    def after_tick(self) -> None:
        self.stage.observe(self.session)


class Studio:
    """`depth` and `entities` say what is observed besides colours. Unless it `sketches`, OpenGL draws."""

    def __init__(self, app: GameApp, *, sketches: bool, hud: bool, depth: bool, entities: bool) -> None:
        self.app = app
        self._sketcher = Sketcher(app.display.renderer, app.size, names_entities=entities) if sketches else None
        self._hud = hud
        self._extras = [name for name, wanted in (("depth", depth), ("entities", entities)) if wanted]

    def space(self) -> spaces.Space[Any]:
        width, height = self.app.size
        found: dict[str, spaces.Space[Any]] = {
            "pixels": spaces.Box(0, 255, (height, width, 3), np.uint8),
            "depth": spaces.Box(-np.inf, np.inf, (height, width), np.float32),
            "entities": spaces.Box(0, np.iinfo(np.int64).max, (height, width), np.int64),
        }
        return (
            spaces.Dict({name: found[name] for name in ("pixels", *self._extras)}) if self._extras else found["pixels"]
        )

    def observations(self, scenes: Sequence[Scene]) -> Array | dict[str, Array]:
        """With a row for each scene."""
        if self._sketcher:
            drawn = self._sketches(self._sketcher, scenes)
            return {name: getattr(drawn, name) for name in ("pixels", *self._extras)} if self._extras else drawn.pixels
        pixels = self.pictures(scenes)
        if not self._extras:
            return pixels
        surveys = [self.app.display.survey(scene.stage.render_state(scene.session)) for scene in scenes]
        return {"pixels": pixels} | {name: np.stack([getattr(one, name) for one in surveys]) for name in self._extras}

    def pictures(self, scenes: Sequence[Scene]) -> Array:
        return self._sketches(self._sketcher, scenes).pixels if self._sketcher else self._frames(scenes)

    def _frames(self, scenes: Sequence[Scene]) -> Array:
        """The driver copies each into one buffer, so nothing waits for it until the last has been drawn."""
        display, (width, height) = self.app.display, self.app.size
        sheet = display.new_sheet(len(scenes))
        with self.app.runner.assets:
            for number, scene in enumerate(scenes):
                scene.stage.draw(display, scene.session, self._turn_to(scene), 1.0)
                display.copy_to(sheet, number)
        return np.frombuffer(sheet.read(), np.uint8).reshape(-1, height, width, 4)[:, ::-1, :, :3].copy()

    def _sketches(self, sketcher: Sketcher, scenes: Sequence[Scene]) -> Sketches:
        display = self.app.display
        display.target()
        with self.app.runner.assets:
            return sketcher.draw(
                Shot(*one.stage.compose(display, one.session, self._turn_to(one), 1.0)) for one in scenes
            )

    def _turn_to(self, scene: Scene) -> Hud:
        app = self.app
        app.runner.world = scene.session.world  # for a HUD that asks the app for it
        app.canvas.time = scene.session.world.time
        app.ui.panels = scene.panels if self._hud else []
        return scene.game.hud if self._hud else _no_hud


def _no_hud(canvas: object, world: World) -> None:
    pass
