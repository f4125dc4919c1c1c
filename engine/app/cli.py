"""The command line that every game shares."""

import argparse
import gc
import json
import math
import re
import secrets
import signal
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, NoReturn

from engine.app.crashes import report_crash
from engine.app.first_start import begin_first_start
from engine.app.game_app import GameApp
from engine.app.hooks import GameHooks
from engine.app.profile import Profile
from engine.content import Assets
from engine.content.files import check_writable, naming, real, write_atomically
from engine.errors import EngineError
from engine.render.quality import QUALITIES
from engine.runner.campaign import DIFFICULTIES, has_campaign, has_difficulties
from engine.runner.envelope import read_file, write_file
from engine.runner.options import are_alike, options_today
from engine.runner.replays import Replay
from engine.runner.storage import save_picture, user_folder
from engine.runner.traces import Trace

_EFFECT_TICKS = 600  # a headless run starts its effects only this long before its screenshot


class Parser(argparse.ArgumentParser):
    """A parser of flags that tells of a mistake in one line."""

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
    except OSError as error:
        if error.filename is None:
            raise
        sys.exit(f"{program}: {error.filename}: {error.strerror}")
    except KeyboardInterrupt:
        sys.exit(130)


@contextmanager
def _on_ctrl_c(first: Callable[[], object] | None) -> Iterator[None]:
    """Ctrl-C, SIGTERM or SIGHUP calls `first`; a second one, or one with no `first`, ends the program at once.

    A KeyboardInterrupt would cut a tick in half, or be printed and dropped by the compiler's callbacks.
    """

    def handle(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        if first:
            first()

    others = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
    heeded = [signal.SIGINT, *(number for number in others if signal.getsignal(number) != signal.SIG_IGN)]  # by nohup
    before = {number: signal.signal(number, handle if first else signal.SIG_DFL) for number in heeded}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def _not_collecting() -> Iterator[None]:
    """Loading makes a great many objects and little garbage, so looking for it only delays the start."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def window_size(text: str) -> tuple[int, int]:
    """Text such as "1280x720" as a width and a height, for a flag's `type`."""
    if not (match := re.fullmatch(r"\s*(\d{1,9})\s*[x×]\s*(\d{1,9})\s*", text, re.IGNORECASE)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 1280x720")
    return int(match[1]), int(match[2])


def whole_number(text: str) -> int:
    if not re.fullmatch(r"\s*\d{1,18}\s*", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 up, of at most 18 digits")
    return int(text)


def _parser(game: GameHooks) -> Parser:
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
    add("--watch", action="store_true", help="reload code, data, models, pictures and shaders when they change")
    game.arguments(parser)

    def add_later(flag: str, default: object = None, **details: Any) -> None:
        """A game may have had a flag or an option of this name before the engine did, and keeps it."""
        dest = "engine_" + flag.removeprefix("--").replace("-", "_")
        with suppress(argparse.ArgumentError):
            add(flag, dest=dest, **details)
        parser.set_defaults(**{dest: default})

    if has_difficulties(game):
        with suppress(argparse.ArgumentError):
            add("--difficulty", type=str.lower, choices=DIFFICULTIES, help="by default as last chosen, or normal")
    parser.set_defaults(engine_campaign=False)
    if has_campaign(game):
        add_later("--campaign", False, action="store_true", help="go on with the campaign, or start it")
    add_later("--seek", type=whole_number, metavar="TICK", help="start the replay at this tick")
    add_later("--trace", type=Path, metavar="FILE", help="save every tick, for python -m engine diff")
    add_later("--profile", type=Path, metavar="FILE.json", help="save where the time went, for Perfetto")
    add_later("--sync-test", False, action="store_true", help="run each tick twice, to find state outside the world")
    add_later("--host", metavar="[ADDRESS:]PORT", help="host a match on one UDP port")
    add_later("--players", type=whole_number, metavar="N", help="how many the match is for (default 2)")
    add_later("--join", metavar="ADDRESS:PORT", help="join a match; the host's seed and options hold")
    add_later("--spectate", False, action="store_true", help="join only to watch")
    add_later("--password", "", metavar="TEXT", help="the host admits only those who give it")
    add_later("--name", "", metavar="TEXT", help="yours, in a match")
    add_later("--input-delay", 0, type=whole_number, metavar="TICKS", help="for fewer corrections in a match")
    return parser


def _check_outputs(flags: argparse.Namespace) -> None:
    """Refuse now what could not be written after a long run."""
    outputs = [
        path
        for path in (flags.screenshot, flags.report, flags.record, flags.engine_trace, flags.engine_profile)
        if path
    ]
    for path in outputs:
        if [real(other) for other in (*outputs, flags.replay) if other].count(real(path)) > 1:
            raise EngineError(f"{path}: it is given for two purposes")
        check_writable(path)


def _check_network_flags(flags: argparse.Namespace) -> None:
    hosting, joining = flags.engine_host is not None, flags.engine_join is not None
    others = {"--host": hosting and joining, "--replay": flags.replay, "--watch": flags.watch}
    others["--campaign"] = flags.engine_campaign
    for flag in (flag for flag, given in others.items() if given and (hosting or joining)):
        raise EngineError(f"{flag} cannot be given with {'--join' if joining else '--host'}")
    if flags.engine_players is not None and not hosting:
        raise EngineError("--players needs --host")
    if flags.engine_seek is not None and not flags.replay:
        raise EngineError("--seek needs --replay")
    if flags.engine_spectate and not joining:
        raise EngineError("--spectate needs --join")
    if (flags.engine_password or flags.engine_name or flags.engine_input_delay) and not (hosting or joining):
        raise EngineError("--password, --name and --input-delay need --host or --join")


def _connect(app: GameApp, flags: argparse.Namespace) -> None:
    network, name = app.network, flags.engine_name or app.settings.name
    settings = {"name": name, "password": flags.engine_password, "delay": flags.engine_input_delay}
    if not flags.headless:
        app.screens.push(app.game.title_screen())
    if flags.engine_host is None:
        network.join(flags.engine_join, spectate=flags.engine_spectate, **settings)
    else:
        network.host(flags.engine_host, players=2 if flags.engine_players is None else flags.engine_players, **settings)
    network.from_flags, network.automatic = True, math.inf if app.restarts else flags.play
    app.show_lobby()


def _recorded_options(game: GameHooks, flags: argparse.Namespace, given: dict[str, Any]) -> dict[str, Any]:
    """Those of the replay's first round, since they may name data that the game must read."""
    replay = read_file(flags.replay, game.name, Replay)
    with naming(flags.replay):
        recorded = options_today(game.options, replay.rounds[0].options, replay.options_version)
    own = recorded | {"seed": replay.rounds[0].seed}
    for name, value in (given | {"seed": flags.seed}).items():
        if value is not None and not are_alike(value, own[name]):
            warnings.warn(f"{flags.replay}: it has its own {name}, so the one given is passed over", stacklevel=1)
    return recorded


def _open(game: GameHooks, flags: argparse.Namespace, is_program: bool) -> GameApp:
    options = {name: value for name, value in vars(flags).items() if value is not None and name in vars(game.options)}
    app = GameApp(
        game,
        folder=None if flags.headless or flags.replay else user_folder(game.name),
        options=_recorded_options(game, flags, options) if flags.replay else options,
        seed=flags.seed if flags.seed is not None else 0 if flags.headless else secrets.randbits(32),
        **{name: getattr(flags, name) for name in ("size", "headless", "quality", "fullscreen", "mute", "watch")},
    )
    app.autoplay, app.restarts = flags.autoplay, flags.autoplay or flags.headless
    app.recording, app.runner.sync_test = [] if flags.record else None, flags.engine_sync_test
    with app.showing_progress(), app.assets:
        if flags.screenshot or not flags.headless:
            app.display  # noqa: B018 - so that a missing display or GL is reported before the run
        if flags.replay:
            app.play_back(replay := read_file(flags.replay, game.name, Replay, app.runner.catalogues), flags.replay)
            app.runner.seek(flags.engine_seek or 0)
            left = max(sum(played.ticks for played in replay.rounds) - (flags.engine_seek or 0), 0)
            flags.ticks = left if flags.ticks is None and flags.headless else flags.ticks
        elif flags.engine_host is not None or flags.engine_join is not None:
            _connect(app, flags)
        elif flags.engine_campaign:
            if with_menus := not (flags.play or app.restarts):
                app.screens.push(game.title_screen())
            app.campaign.resume(brief=with_menus)
        elif flags.play or app.restarts:
            app.begin()
        else:
            if is_program and not flags.screenshot:
                app.first_start = begin_first_start(game.name)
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
    if net := dict(app.network.report):
        report |= {"ticks": net.pop("ticks"), "net": net}
    return json.dumps(report, indent=2).encode() + b"\n"


def _run(app: GameApp, flags: argparse.Namespace) -> None:
    if flags.headless:
        app.observe_from = (flags.ticks or 0) - _EFFECT_TICKS if flags.screenshot else sys.maxsize
    if trace := flags.engine_trace and Trace(flags.engine_trace):
        app.runner.on_tick = trace.add
    try:
        app.run(flags.ticks)
    except Exception as error:
        if not flags.replay and (replay := app.replay()):
            report_crash(app.game.name, error, replay)
        raise
    finally:
        if trace:
            trace.close()
        if flags.record and (replay := app.replay()):
            write_file(flags.record, app.game.name, replay, app.runner.catalogues)
    if flags.report:
        write_atomically(flags.report, _report(app))
    if flags.screenshot:
        app.render()
        save_picture(app.screenshot(), flags.screenshot)
    if app.network.problem:
        raise EngineError(app.network.problem)


def main(game: GameHooks, arguments: Sequence[str] | None = None) -> None:
    with plain_errors(game.name), _on_ctrl_c(None):
        flags = _parser(game).parse_args(arguments)
        with Assets(game.asset_folders) as configured:
            game.configure(flags)
        game.asset_folders = configured.folders
        _check_outputs(flags)
        _check_network_flags(flags)
        with _not_collecting():
            app = _open(game, flags, is_program=arguments is None)
        app.profile = flags.engine_profile and Profile()
        with _on_ctrl_c(app.quit), app.profile.written_to(flags.engine_profile) if app.profile else nullcontext():
            _run(app, flags)
