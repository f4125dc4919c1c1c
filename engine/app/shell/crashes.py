"""What a game leaves behind when it crashes."""

import itertools
import platform
import sys
import time
import traceback
from contextlib import suppress

from engine.content.files import write_atomically
from engine.errors import EngineError
from engine.runner.envelope import write_file
from engine.runner.replays import Replay
from engine.runner.storage import user_folder
from engine.version import VERSION

_TOLD = "_crash_report"  # on an error that has been reported


def report_crash(game: str, error: BaseException, replay: Replay | None = None) -> str:
    """Write a log and the replay among the player's files, and say where, once for each error. Returns those words."""
    if _TOLD in vars(error):
        return vars(error)[_TOLD]
    lines, name = [f"{game} crashed."], f"crash-{time.strftime('%Y-%m-%d-%H%M%S')}"
    try:
        write_atomically(log := user_folder(game) / f"{name}.log", _log(error).encode(errors="replace"))
        lines.append(f"What went wrong is in {log}")
    except EngineError as refusal:
        lines += [f"{type(error).__name__}: {error}", f"No log was kept: {refusal}"]
    if replay:
        with suppress(EngineError):
            write_file(path := user_folder(game) / f"{name}.replay", game, replay)
            lines.append(f"To see it happen again, run it with --replay {path}")
    vars(error)[_TOLD] = words = "\n".join(lines)
    print(words, file=sys.stderr)
    return words


def _log(error: BaseException) -> str:
    flags = " ".join(_without_secrets(before, word) for before, word in itertools.pairwise(sys.argv))
    machine = f"{platform.system()} {platform.release()} {platform.machine()}"
    heading = f"Centari {VERSION}, Python {platform.python_version()}, {machine}\nFlags: {flags}\n\n"
    return heading + "".join(traceback.format_exception(error))


def _without_secrets(before: str, word: str) -> str:
    """A word of the command line."""
    flag, equals, _ = word.partition("=")
    if _takes_a_secret(before):
        return "..."
    return f"{flag}=..." if equals and _takes_a_secret(flag) else word


def _takes_a_secret(flag: str) -> bool:
    """argparse takes any start of a flag for the whole, such as --pass."""
    return len(flag) > len("--") and any(whole.startswith(flag) for whole in ("--password", "--ice-server", "--join"))
