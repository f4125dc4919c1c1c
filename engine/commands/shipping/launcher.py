"""The first thing that a built game runs."""

import contextlib
import ctypes
import json
import multiprocessing
import os
import runpy
import shutil
import subprocess
import sys
import traceback
from pathlib import Path

_DIALOGS = {
    "osascript": ["-e", "on run argv\ndisplay alert (item 1 of argv) message (item 2 of argv)\nend run", "{0}", "{1}"],
    "zenity": ["--error", "--no-markup", "--title", "{0}", "--text", "{1}"],
    "kdialog": ["--title", "{0}", "--error", "{1}"],
    "xmessage": ["-center", "-title", "{0}", "{1}"],
}  # fmt: skip


def _find_a_reader() -> bool:
    """Whether anyone will see what is printed. A Windows program with a window starts with no console."""
    if sys.platform == "win32":
        if sys.stderr is not None and sys.stdout is not None:
            return True
        attached = bool(ctypes.windll.kernel32.AttachConsole(-1))  # to that of the program which started it
        place = Path("CONOUT$" if attached else os.devnull).open("w", 1, "utf-8")  # noqa: SIM115
        seen = attached or sys.stderr is not None
        sys.stdout, sys.stderr = sys.stdout or place, sys.stderr or place
        return seen
    return sys.stderr is not None and sys.stderr.isatty()


def show_message(title: str, words: str) -> None:
    """In one of the system's own dialogs, since the game's window may be what failed."""
    if sys.platform == "win32":
        ctypes.windll.user32.MessageBoxW(None, words, title, 0x10)
        return
    for name, arguments in _DIALOGS.items():
        if program := shutil.which(name):
            command = [program, *(argument.format(title, words) for argument in arguments)]
            own = {name: value for name, value in os.environ.items() if name != "LD_LIBRARY_PATH"}  # not the game's
            with contextlib.suppress(OSError):
                subprocess.Popen(command, env=own, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
                return


def _play(game: dict[str, str]) -> str:
    """Returns what the player must be told, if it failed."""
    from engine.app.shell.crashes import report_crash

    try:
        runpy.run_module(game["module"], run_name="__main__", alter_sys=True)
    except SystemExit as end:
        if not isinstance(end.code, str):
            raise
        print(end.code, file=sys.stderr)
        return end.code
    except Exception as error:
        traceback.print_exc()
        return report_crash(game["name"], error)
    return ""


def main() -> None:
    os.environ.setdefault("PATH", "")  # on Windows, pyglet finds no sound without one
    multiprocessing.freeze_support()
    is_read = _find_a_reader() or "--headless" in sys.argv
    game = json.loads(Path(vars(sys)["_MEIPASS"], "game.json").read_text("utf-8"))
    try:
        problem = _play(game)
    except Exception:  # the engine itself cannot be loaded, as when a virus scanner has taken one of its files
        print(problem := traceback.format_exc(), file=sys.stderr)
    if problem:
        if not is_read:
            show_message(game["title"], problem)
        sys.exit(1)


if __name__ == "__main__":
    main()
