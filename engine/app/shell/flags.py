"""The flags that every game shares."""

import argparse
import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, NoReturn

from engine.app.shell.hooks import GameHooks
from engine.content.files import check_writable, real
from engine.errors import EngineError
from engine.render.quality import QUALITIES
from engine.runner.campaign import DIFFICULTIES, has_campaign, has_difficulties


class Parser(argparse.ArgumentParser):
    """A parser of flags that tells of a mistake in one line."""

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def window_size(text: str) -> tuple[int, int]:
    """Text such as "1280x720" as a width and a height, for a flag's `type`."""
    if not (match := re.fullmatch(r"\s*(\d{1,9})\s*[x×]\s*(\d{1,9})\s*", text, re.IGNORECASE)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 1280x720")
    return int(match[1]), int(match[2])


def whole_number(text: str) -> int:
    if not re.fullmatch(r"\s*\d{1,18}\s*", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 up, of at most 18 digits")
    return int(text)


class _GameParser(Parser):
    taken: Collection[str] = ()  # the `dest` of each of the engine's flags
    options: Collection[str] = ()  # the fields of the game's

    def add_argument(self, *names: str, **details: Any) -> argparse.Action:
        action = super().add_argument(*names, **details)
        if action.dest in self.options and "default" not in details:
            action.default = None  # or a switch that is not given would still set its option
        if action.dest in self.taken:
            raise EngineError(f"the engine has a flag whose dest is {action.dest!r}: give {names[0]} another")
        return action


def _shared_parser(game: GameHooks) -> _GameParser:
    parser = _GameParser(prog=game.name, description=game.title)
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
    add("--seek", type=whole_number, metavar="TICK", help="start the replay at this tick")
    add("--trace", type=Path, metavar="FILE", help="save every tick, for python -m engine diff")
    add("--profile", type=Path, metavar="FILE.json", help="save where the time went, for Perfetto")
    add("--sync-test", action="store_true", help="run each tick twice, to find state outside the world")
    add("--host", metavar="[ADDRESS:]PORT", help="host a match on one UDP port")
    add("--join", metavar="ADDRESS:PORT", help="join a match, or give an invitation; the host's seed and options hold")
    if game.max_players:
        add("--players", type=whole_number, metavar="N", help="how many the match is for (default 2)")
        add("--spectate", action="store_true", help="join only to watch")
        add("--password", default="", metavar="TEXT", help="the match's; a host that gives none is made one")
        add("--open", action="store_true", help="host with no password")
        add(
            "--ice-server", default="", metavar="URL", help="invite friends on other networks, by a STUN or TURN server"
        )
        add("--name", default="", metavar="TEXT", help="yours, in a match")
        add("--input-delay", default=0, type=whole_number, metavar="TICKS", help="for fewer corrections in a match")
    if has_difficulties(game):
        add("--difficulty", type=str.lower, choices=DIFFICULTIES, help="by default as last chosen, or normal")
    if has_campaign(game):
        add("--campaign", action="store_true", help="go on with the campaign, or start it")
    return parser


def parse_flags(game: GameHooks, arguments: Sequence[str] | None) -> tuple[argparse.Namespace, dict[str, object]]:
    """The flags, and the options that they set. The game may change them before they are checked."""
    parser = _shared_parser(game)
    parser.taken = vars(parser.parse_args([])).keys() - {"difficulty", "seed"}  # which two may be options as well
    parser.options = vars(game.options).keys()
    try:
        game.arguments(parser)
    except argparse.ArgumentError as error:
        raise EngineError(f"the engine has a flag {error.argument_name}: give yours another name") from None
    flags = parser.parse_args(arguments)
    game.configure(flags)
    _check_outputs(flags)
    _check_together(game, flags)
    options = {name: getattr(flags, name, None) for name in vars(game.options) if name not in parser.taken}
    return flags, {name: value for name, value in options.items() if value is not None}


def wants_campaign(game: GameHooks, flags: argparse.Namespace) -> bool:
    return has_campaign(game) and bool(flags.campaign)


def _check_outputs(flags: argparse.Namespace) -> None:
    """Refuse now what could not be written after a long run."""
    outputs = [path for path in (flags.screenshot, flags.report, flags.record, flags.trace, flags.profile) if path]
    named = [real(path) for path in (*outputs, flags.replay) if path]
    for path in outputs:
        if named.count(real(path)) > 1:
            raise EngineError(f"{path}: it is given for two purposes")
        check_writable(path)


def _check_together(game: GameHooks, flags: argparse.Namespace) -> None:
    hosting, joining = flags.host is not None, flags.join is not None
    others = {
        "--host": hosting and joining,
        "--replay": flags.replay,
        "--watch": flags.watch,
        "--campaign": wants_campaign(game, flags),
    }
    clashing = [flag for flag, given in others.items() if given]
    if clashing and (hosting or joining):
        raise EngineError(f"{clashing[0]} cannot be given with {'--join' if joining else '--host'}")
    if flags.seek is not None and not flags.replay:
        raise EngineError("--seek needs --replay")
    if not game.max_players:
        if hosting or joining:
            raise EngineError(f"{game.name} cannot be played over a network")
        return
    if flags.players is not None and not hosting:
        raise EngineError("--players needs --host")
    if (flags.open or flags.ice_server) and not hosting:
        raise EngineError("--open and --ice-server need --host")
    if flags.spectate and not joining:
        raise EngineError("--spectate needs --join")
    if (flags.password or flags.name or flags.input_delay) and not (hosting or joining):
        raise EngineError("--password, --name and --input-delay need --host or --join")
