"""Opens a project in the editor."""

import importlib.util
import runpy
from pathlib import Path
from unittest import mock

from engine.app import Game
from engine.app.shell import cli
from engine.commands.shipping.project import module_of
from engine.errors import EngineError
from engine.runner import Replay
from engine.runner.envelope import read_file


def edit(project: str, level: str | None, replay: Path | None, size: tuple[int, int], quality: str | None) -> None:
    """The project's program is run, with the editor in place of its game's `main`, so that its code can be reloaded."""
    if importlib.util.find_spec("imgui_bundle") is None:
        raise EngineError('the editor needs Dear ImGui: pip install "centari[editor]"')
    from engine.editor.editor import Editor
    from engine.platform.display import Display
    from engine.platform.window import Window

    def main(game: Game, _: object = None) -> None:
        window = Window(f"{game.title} - editor", size)
        source = module if type(game).__module__ == "__main__" else type(game).__module__
        played = read_file(replay, game.name, Replay) if replay else None
        editor = Editor(game, Display(size, quality, window), source, played)
        if replay:
            editor.play(read_file(replay, game.name, Replay, editor.app.runner.catalogues))
        if name := level or next(iter(editor.levels()), None):
            editor.open(name)

        def turn(seconds: float) -> None:
            window.show(
                f"{game.title} - editor",
                fullscreen=False,
                capture_mouse=game.captures_mouse,
                in_menu=not editor.is_live,
            )
            for event in window.poll():
                editor.take(event)
            editor.frame(seconds)
            window.flip()

        window.run(turn, lambda: editor.is_open)
        editor.close()
        raise SystemExit

    module = module_of(project)
    with mock.patch.object(cli, "main", main), mock.patch("sys.argv", [module]):
        runpy.run_module(module, run_name="__main__", alter_sys=True)
    raise EngineError(f"{project}: only a program that calls a Game's main() can be edited; see python -m engine new")
