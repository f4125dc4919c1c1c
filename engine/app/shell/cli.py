"""Runs a game as its command line asks."""

import argparse
import json
import math
import secrets
import signal
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext

from engine.app.shell.crashes import report_crash
from engine.app.shell.flags import parse_flags, wants_campaign
from engine.app.shell.game_app import GameApp
from engine.app.shell.hooks import GameHooks
from engine.content import Assets
from engine.content.files import naming, write_atomically
from engine.content.images import decoding_behind
from engine.errors import EngineError
from engine.lazy import not_collecting
from engine.runner.envelope import read_file, write_file
from engine.runner.options import are_alike, options_today
from engine.runner.replays import Replay
from engine.runner.storage import save_picture, user_folder
from engine.runner.traces import Trace

_EFFECT_TICKS = 600  # a headless run starts its effects only this long before its screenshot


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


def _connect(app: GameApp, flags: argparse.Namespace) -> None:
    name = flags.name or app.preferences.settings.name
    if not flags.headless:
        app.screens.push(app.game.title_screen())
    if flags.host is None:
        match = app.network.join(
            flags.join, name=name, password=flags.password, spectate=flags.spectate, delay=flags.input_delay
        )
    else:
        match = app.network.host(
            flags.host,
            players=2 if flags.players is None else flags.players,
            name=name,
            password=flags.password,
            open=flags.open,
            ice_server=flags.ice_server,
            delay=flags.input_delay,
        )
    if flags.ticks is not None:
        match.peer.limit, flags.ticks = flags.ticks, None  # all stop at one confirmed tick, however long each waits
    match.automatic = math.inf if app.rounds.restarts else int(flags.play)
    match.use_the_terminal()
    match.show_lobby()


def _warn_of_ignored_flags(app: GameApp, flags: argparse.Namespace, given: dict[str, object], replay: Replay) -> None:
    own = vars(app.game.options) | {"seed": replay.rounds[0].seed}
    for name, value in (given | {"seed": flags.seed}).items():
        if value is not None and not are_alike(value, own[name]):
            warnings.warn(f"{flags.replay}: it has its own {name}, so the one given is ignored", stacklevel=1)


def _seed(flags: argparse.Namespace) -> int:
    if flags.seed is not None:
        return flags.seed
    return 0 if flags.headless else secrets.randbits(32)


def _open(game: GameHooks, flags: argparse.Namespace, options: dict[str, object]) -> GameApp:
    replay = read_file(flags.replay, game.name, Replay) if flags.replay else None
    if replay:
        with naming(flags.replay):
            options_today(game.options, replay.rounds[0].options, replay.options_version)  # to name the file at fault
    app = GameApp(
        game,
        folder=None if flags.headless or flags.replay else user_folder(game.name),
        options=options,
        replay=replay,
        seed=_seed(flags),
        size=flags.size,
        headless=flags.headless,
        quality=flags.quality,
        fullscreen=flags.fullscreen,
        mute=flags.mute,
        watch=flags.watch,
    )
    if flags.screenshot or not flags.headless:
        app.display  # noqa: B018 - so that a missing display or GL is reported before the run
    runner = app.runner
    runner.autoplay = flags.autoplay
    runner.recording = [] if flags.record else None
    runner.sync_test = flags.sync_test
    app.rounds.restarts = flags.autoplay or flags.headless
    with app.staying_responsive():
        if replay:
            _warn_of_ignored_flags(app, flags, options, replay)
            replay = read_file(flags.replay, game.name, Replay, runner.catalogues)  # which are known by now
            runner.play_back(replay, flags.replay, strict=flags.headless)
            runner.seek(flags.seek or 0)
            left = max(sum(played.ticks for played in replay.rounds) - (flags.seek or 0), 0)
            flags.ticks = left if flags.ticks is None and flags.headless else flags.ticks
        elif flags.host is not None or flags.join is not None:
            _connect(app, flags)
        elif wants_campaign(game, flags):
            if with_menus := not (flags.play or app.rounds.restarts):
                app.screens.push(game.title_screen())
            app.campaign.resume(brief=with_menus)
        elif flags.play or app.rounds.restarts:
            runner.begin()
        else:
            app.screens.push(game.first_screen())
    return app


def _report(app: GameApp) -> bytes:
    report = {
        "ticks": app.ticks,
        "state_hash": app.world.state_hash(),
        "entities": len(app.world),
        "systems": app.profiler.systems.mean_ms(),
        "stats": app.runner.stats,
        "mean_ms": app.profiler.frames.mean_ms(),
    }
    if match := app.network.match:
        report |= {"ticks": match.peer.ticks, "net": match.peer.report()}
    return json.dumps(report, indent=2).encode() + b"\n"


def _run(app: GameApp, flags: argparse.Namespace) -> None:
    if flags.headless:
        app.stage.observe_from = (flags.ticks or 0) - _EFFECT_TICKS if flags.screenshot else sys.maxsize
    if trace := flags.trace and Trace(flags.trace):
        app.runner.on_tick = trace.add
    try:
        app.run(flags.ticks)
    except Exception as error:
        if not flags.replay and (replay := app.runner.replay()):
            report_crash(app.game.name, error, replay)
        raise
    finally:
        if trace:
            trace.close()
        if flags.record and (replay := app.runner.replay()):
            write_file(flags.record, app.game.name, replay, app.runner.catalogues)
    if flags.report:
        write_atomically(flags.report, _report(app))
    if flags.screenshot:
        save_picture(app.screenshot(), flags.screenshot)
    if (match := app.network.match) and match.problem:
        raise EngineError(match.problem)


def main(game: GameHooks, arguments: Sequence[str] | None = None) -> None:
    with plain_errors(game.name), _on_ctrl_c(None):
        with Assets(game.asset_folders) as configured:
            flags, options = parse_flags(game, arguments)
        game.asset_folders = configured.folders
        with not_collecting(), decoding_behind():
            app = _open(game, flags, options)
        with _on_ctrl_c(app.quit), app.profiler.written_to(flags.profile) if flags.profile else nullcontext():
            _run(app, flags)
