"""Finds the game that is to be built, and the files that belong to it."""

import importlib.util
import re
import runpy
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn
from unittest import mock

from engine.app import App
from engine.app.shell import cli
from engine.app.shell.hooks import GameHooks
from engine.content import Assets
from engine.content.assets import ASSETS, places
from engine.content.fbx import CONVERTED, converted
from engine.content.files import reading
from engine.ecs.compiled.portable import is_makers_file
from engine.errors import EngineError
from engine.kernel.declarations import FILE as DECLARATIONS
from engine.kernel.declarations import package_folder
from engine.kernel.store import SHIPPED

ENGINE = Path(__file__).resolve().parents[2]


@dataclass
class Project:
    game: GameHooks
    module: str  # run as `__main__`, just as from source
    root: Path  # the folder from which it is imported
    sources: dict[str, Path]  # its own modules, by name
    asset_folders: list[Path]  # its own, the first to be searched first

    def data(self, out: Path) -> dict[str, Path]:
        """Every file other than code, by its place in the build."""
        found = {f"engine/{path.relative_to(ENGINE).as_posix()}": path for path in ENGINE.rglob("*.glsl")}
        found["engine/kernel/runtime.ll"] = ENGINE / "kernel" / "runtime.ll"
        for top in filter(None, map(package_folder, ("engine", self.module))):
            for path in (top / DECLARATIONS, *(top / SHIPPED).glob("*/*")):
                found[path.relative_to(top.parent).as_posix()] = path
        own = self.own_data(out)
        for folder in self._shared_folders([*self.sources.values(), *own.values()]):
            found |= {f"assets/{path.relative_to(ASSETS).as_posix()}": path for path in _files_in(folder, out)}
        for path in own.values():
            if path.suffix.lower() == ".fbx":
                with reading(path, "a model"):
                    found[f"assets/{CONVERTED}/{converted(path).name}"] = converted(path)
        return found | own

    def own_data(self, out: Path) -> dict[str, Path]:
        """Those that are the game's own."""
        package = self.root.joinpath(*self.module.split("."))
        folders = [package, *self.asset_folders] if f"{self.module}.__main__" in self.sources else self.asset_folders
        return {path.relative_to(self.root).as_posix(): path for folder in folders for path in _files_in(folder, out)}

    def _shared_folders(self, own: list[Path]) -> list[Path]:
        """Those of Centari's asset folders that the game is named for, or that its code or data names."""
        names = {"common", *(vars(cls).get("name") for cls in type(self.game).__mro__)}
        text = b" ".join(path.read_bytes() for path in own if path.suffix in (".py", ".toml", ".json"))
        names |= {name.decode() for name in re.findall(rb"""["'](\w+)/""", text)}
        return [folder for folder in ASSETS.iterdir() if folder.name in names]


def _files_in(folder: Path, out: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name == "__pycache__" or path == out or path.suffix == ".py":
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not (path / "pyvenv.cfg").exists():
            yield from _files_in(path, out)


def module_of(target: str) -> str:
    """For a script, its folder is put on the path, as Python would put it."""
    path = Path(target)
    if (path / "game.py").is_file() and not (path / "__init__.py").exists():
        path /= "game.py"
    if path.suffix == ".py" and path.is_file():
        sys.path.insert(0, str(path.resolve().parent))
        return path.stem
    if path.suffix == ".py" or not (
        path.parts and all(part.isidentifier() for part in ".".join(path.parts).split("."))
    ):
        raise EngineError(f"{target}: there is no such module, script or folder with a game.py")
    return ".".join(path.parts)


def _start_of(module: str) -> Path:
    """The file that `python -m` would run."""
    try:
        spec = importlib.util.find_spec(module)
        if spec and spec.submodule_search_locations is not None:
            spec = importlib.util.find_spec(f"{module}.__main__")
    except ModuleNotFoundError as error:
        if not f"{module}.".startswith(f"{error.name}."):
            raise
        spec = None
    if spec is None or not (spec.origin or "").endswith(".py"):
        raise EngineError(f"{module}: there is no such module here that python -m can run")
    return Path(str(spec.origin)).resolve()


class _Started(BaseException):
    """Stops a program where it would begin to play."""


def started_by(module: str) -> object:
    """The `Game` or the `App` that a program would play, or None. It runs the program that far."""

    def stop(started: object, *_: object, **__: object) -> NoReturn:
        raise _Started(started)

    with mock.patch.object(cli, "main", stop), mock.patch.object(App, "run", stop), mock.patch("sys.argv", [module]):
        try:
            runpy.run_module(module, run_name="__main__", alter_sys=True)
        except _Started as started:
            return started.args[0]
    return None


def _game_of(module: str) -> GameHooks:
    if not isinstance(game := started_by(module), GameHooks):
        raise EngineError(f"{module}: only a program that calls a Game's main() can be built; see python -m engine new")
    return game


def _own_modules(module: str, start: Path) -> dict[str, Path]:
    """Those that it has imported, and all of its package, which it may import later."""
    files = {name: getattr(loaded, "__dict__", {}).get("__file__") or "" for name, loaded in list(sys.modules.items())}
    found = {
        name: Path(file).resolve()
        for name, file in files.items()
        if file.endswith(".py")
        and not name.startswith("__")
        and (is_makers_file(name, file) or name.partition(".")[0] == module.partition(".")[0])
    }
    if start.name != "__main__.py":
        return found | {module: start}
    return found | {
        name: path for name, path in modules_in(start.parent, module) if not path.name.startswith(("test_", "conftest"))
    }


def modules_in(folder: Path, package: str) -> Iterator[tuple[str, Path]]:
    for path in sorted(folder.rglob("*.py")):
        parts = path.relative_to(folder).with_suffix("").parts
        if all(part.isidentifier() for part in parts):
            yield ".".join([package, *parts]).removesuffix(".__init__"), path


def find_project(target: str) -> Project:
    """`target` is a module's name, a script, or a folder that has a game.py."""
    module = module_of(target)
    start = _start_of(module)
    root, game = start.parents[module.count(".") + (start.name == "__main__.py")], _game_of(module)
    if not re.fullmatch(r"\w[\w .-]*", game.name) or game.name == "_internal":
        raise EngineError(f"{start}: the game's name, {game.name!r}, cannot be that of a program")
    if relative := [folder for folder in game.asset_folders if not Path(folder).is_absolute()]:
        folder = relative[0]
        advice = f'give it as Path(__file__).parent / "{folder}"'
        raise EngineError(f"{start}: the asset folder {folder} depends on where the game is started; {advice}")
    with Assets(game.asset_folders):
        folders = [folder for folder in places() if folder.is_absolute() and folder != ASSETS]
    if outside := [folder for folder in folders if not folder.is_relative_to(root)]:
        raise EngineError(f"{start}: the asset folder {outside[0]} must be inside {root} to be built")
    return Project(game, module, root, _own_modules(module, start), folders)
