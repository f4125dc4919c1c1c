"""The command line that every game shares."""

import argparse
import json
import re
import secrets
import sys
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

from engine.app.game import Game
from engine.app.game_app import GameApp
from engine.app.records import Replay
from engine.app.storage import read_file, save_picture, user_folder, write_file
from engine.content.files import write_atomically
from engine.errors import EngineError
from engine.render.quality import QUALITIES

_EFFECT_TICKS = 600  # a headless run starts its effects only this long before its screenshot


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


@contextmanager
def plain_errors(program: str) -> Iterator[None]:
    """End the program with one line for a user's mistake, and quietly for Ctrl-C."""
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: print(f"{program}: {message}", file=sys.stderr)
            yield
    except EngineError as error:
        sys.exit(f"{program}: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def window_size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"\s*(\d{1,9})\s*[x×]\s*(\d{1,9})\s*", text, re.IGNORECASE)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 1280x720")
    return int(match[1]), int(match[2])


def whole_number(text: str) -> int:
    if not re.fullmatch(r"\s*\d{1,18}\s*", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 up, of at most 18 digits")
    return int(text)


def _parser(game: Game) -> Parser:
    parser = Parser(prog=game.name, description=game.title)
    add = parser.add_argument
    add("--size", type=window_size, default=(1280, 720), metavar="WxH", help="of the window (default 1280x720)")
    add("--fullscreen", action="store_true", help="fill the screen")
    add("--quality", type=str.lower, choices=QUALITIES, help="by default low on a software renderer, else high")
    add("--mute", action="store_true", help="play no sound")
    add("--seed", type=whole_number, metavar="N", help="the same seed gives the same game")
    add("--play", action="store_true", help="skip the menus")
    add("--autoplay", action="store_true", help="a bot plays, and starts again when a round ends")
    add("--headless", action="store_true", help="no window or sound, as fast as it can, until --ticks or Ctrl-C")
    add("--ticks", type=whole_number, metavar="N", help="stop after N ticks; there are 60 in a second")
    add("--screenshot", type=Path, metavar="FILE.png", help="save the last frame")
    add("--report", type=Path, metavar="FILE.json", help="save the state hash, timings and counters")
    add("--record", type=Path, metavar="FILE", help="save a replay")
    add("--replay", type=Path, metavar="FILE", help="play a replay, and check it tick by tick")
    add("--watch", action="store_true", help="reload data, models, pictures and shaders when they change")
    game.arguments(parser)
    return parser


def _check_outputs(flags: argparse.Namespace) -> None:
    """Refuse now what could not be written after a long run."""
    outputs = [path for path in (flags.screenshot, flags.report, flags.record) if path]
    for path in outputs:
        if path.is_dir():
            raise EngineError(f"{path}: it is a folder; give a file's name")
        if [other.resolve() for other in (*outputs, flags.replay) if other].count(path.resolve()) > 1:
            raise EngineError(f"{path}: it is given for two purposes")
        probe = path.with_name(f".{path.name}.probe")
        try:
            write_atomically(probe, b"")
        except EngineError as error:
            raise EngineError(str(error).replace(str(probe), str(path))) from None
        probe.unlink()


def _open(game: Game, flags: argparse.Namespace) -> GameApp:
    options = {name: value for name, value in vars(flags).items() if value is not None and name in vars(game.options)}
    replay = read_file(flags.replay, game.name, Replay) if flags.replay else None
    app = GameApp(
        game,
        folder=None if flags.headless or replay else user_folder(game.name),
        options=replay.rounds[0].options if replay else options,
        seed=flags.seed if flags.seed is not None else 0 if flags.headless else secrets.randbits(32),
        **{name: getattr(flags, name) for name in ("size", "headless", "quality", "fullscreen", "mute", "watch")},
    )
    app.autoplay, app.restarts = flags.autoplay, flags.autoplay or flags.headless
    app.recording = [] if flags.record else None
    with app.showing_progress():
        if flags.screenshot or not flags.headless:
            app.display  # noqa: B018 - so that a missing display or GL is reported before the run
        if replay:
            app.play_back(replay, flags.replay)
            length = sum(played.tape.count(b"\n") for played in replay.rounds)
            flags.ticks = length if flags.ticks is None and flags.headless else flags.ticks
        elif flags.play or app.restarts:
            app.begin()
        else:
            app.screens.push(game.first_screen())
    return app


def _report(app: GameApp) -> bytes:
    report = {
        "ticks": app.ticks,
        "state_hash": app.world.state_hash(),
        "entities": len(app.world),
        "systems": app.system_times.mean_ms(),
        "stats": app.stats,
        "mean_ms": app.frame_times.mean_ms(),
    }
    return json.dumps(report, indent=2).encode() + b"\n"


def _leave_crash_replay(app: GameApp) -> None:
    if replay := app.replay():
        path = user_folder(app.game.name) / f"crash-{time.strftime('%Y-%m-%d-%H%M%S')}.replay"
        with suppress(EngineError):
            write_file(path, app.game.name, replay)
            print(f"{app.game.name} crashed. To see it happen again, run it with --replay {path}", file=sys.stderr)


def main(game: Game, arguments: Sequence[str] | None = None) -> None:
    with plain_errors(game.name):
        flags = _parser(game).parse_args(arguments)
        game.configure(flags)
        _check_outputs(flags)
        app = _open(game, flags)
        if flags.headless:
            app.observe_from = (flags.ticks or 0) - _EFFECT_TICKS if flags.screenshot else sys.maxsize
        try:
            app.run(flags.ticks)
        except Exception:
            if not flags.replay:
                _leave_crash_replay(app)
            raise
        finally:
            if flags.record and (replay := app.replay()):
                write_file(flags.record, game.name, replay)
        if flags.report:
            write_atomically(flags.report, _report(app))
        if flags.screenshot:
            app.render()
            save_picture(app.screenshot(), flags.screenshot)
