"""Plays a built game unseen, so that all that it will need is compiled before a player has it.

It draws on a stand-in for OpenGL, which is quicker, and works on a build server that has none.
"""

import copy
import dataclasses
import functools
import typing
from collections.abc import Iterator
from typing import Any, Self

from engine.app.loop.app import App
from engine.app.shell.game_app import GameApp
from engine.audio.stream import Stream
from engine.ecs.state import TICK
from engine.errors import EngineError
from engine.platform import display
from engine.render.gpu import Gpu
from engine.render.quality import QUALITIES
from engine.runner import Outcome
from engine.runner.campaign import has_campaign, start_campaign

_BRIEFLY = 600  # ticks
_EACH_FRAME = 5  # ticks
_MOST_STAGES = 40


class NoGl(int):
    """Stands for a moderngl context and for all that it makes. As a number it is 1, and as a picture it is black."""

    info = {"GL_RENDERER": "none", "GL_MAX_TEXTURE_SIZE": 16384}
    _size = (1, 1)

    def __new__(cls) -> Self:
        return super().__new__(cls, 1)

    def __hash__(self) -> int:
        return id(self)

    def __getattr__(self, name: str) -> "NoGl":
        if name.startswith("__"):
            raise AttributeError(name)
        return vars(self).setdefault(name, NoGl())

    def __call__(self, first: Any = None, /, *_: object, **__: object) -> "NoGl":
        made = NoGl()
        if isinstance(first, NoGl) or (isinstance(first, tuple) and len(first) == 2):
            made._size = first._size if isinstance(first, NoGl) else first
        elif isinstance(first, bytes):
            vars(made)["size"] = len(first)
        return made

    def __getitem__(self, _: object) -> "NoGl":
        return NoGl()

    def __setitem__(self, *_: object) -> None:
        pass

    def __iter__(self) -> Iterator[Any]:
        return iter(())

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        pass

    def read(self, *_: object, components: int = 3, dtype: str = "f1", **__: object) -> bytes:
        return bytes(self._size[0] * self._size[1] * components * int(dtype[1]))


def take_over(thorough: bool) -> None:
    """From now on, `App.run` is a rehearsal."""
    vars(display)["offscreen_gpu"] = functools.cache(lambda: Gpu(NoGl()))
    setattr(App, "run", lambda app, ticks=None: rehearse(app, ticks or 0, thorough))  # noqa: B010


def _variations(options: Any) -> Iterator[dict[str, Any]]:
    """The options, with each other value of each switch and choice in turn."""
    hints = typing.get_type_hints(type(options))
    choices = {name: typing.get_args(hint) for name, hint in hints.items() if typing.get_origin(hint) is typing.Literal}
    choices |= {name: (False, True) for name, hint in hints.items() if hint is bool}
    usual = {name: value for name, value in vars(options).items() if name in choices}
    for name in usual:
        yield from (usual | {name: value} for value in choices[name] if value != usual[name])
    yield usual


def _play(app: GameApp, ticks: int) -> None:
    app.display.rehearse(app.world, app.effects)
    app.prepare()
    for _ in range(ticks // _EACH_FRAME):
        app.frame((_EACH_FRAME + 0.001) * TICK)
    app.world.restore(app.world.checkpoint())  # as a network match does
    app.world.restore(app.world.snapshot())
    app.world.state_hash()


def _each_stage(app: GameApp) -> None:
    """The start of each, which is then declared won."""
    game, app.rounds.restarts = app.game, False
    start_campaign(game)
    for _ in range(_MOST_STAGES):
        game.bot_briefing()
        app.runner.begin()
        world, stage = app.world, copy.deepcopy(game.options.progress)
        _play(app, _BRIEFLY)
        world.set_resource(Outcome("Rehearsed", won=True))
        game.options.progress = stage
        try:
            game.options.progress = game.after_stage(world)
        except Exception:  # it may count on a round that was really won
            break
        if game.options.progress in (None, stage):
            break
    game.options.progress, app.rounds.restarts = None, True


def rehearse(app: GameApp, ticks: int, thorough: bool) -> None:
    """The bot plays. If `thorough`, it also tries each quality, mode and stage, a match and the first screen."""
    with app.world.assets:
        app.stage.observe_from = 0
        app.canvas.dots((0, 0))
        Stream()  # which compiles the mixing of sound
        _play(app, ticks)
        if not thorough:
            return
        for quality in QUALITIES:
            app.display.choose(quality)
            _play(app, _BRIEFLY // 10)
        for options in list(_variations(app.game.options)):
            try:
                app.runner.set_options(options)
                app.runner.begin()
            except EngineError:  # not every choice goes with the others
                continue
            _play(app, _BRIEFLY)
        if has_campaign(app.game):
            _each_stage(app)
        if app.game.max_players > 1:
            app.runner.begin(dataclasses.replace(app.runner.next_round(), players=["One", "Two"]))
            app.runner.autoplay, app.runner.players = False, {number: app.game.bot_for(number) for number in (1, 2)}
            app.rounds.restarts = False
            _play(app, _BRIEFLY)
        app.screens.push(app.game.first_screen())
        _play(app, _BRIEFLY // 5)
