"""The steps of a build, and the check of what they made."""

import importlib.util
import itertools
import json
import os
import shlex
import shutil
import stat
import sys
import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path

from engine.commands.shipping.freezing import INSIDE, freeze
from engine.commands.shipping.icons import icon_of
from engine.commands.shipping.licences import write_licences
from engine.commands.shipping.project import ENGINE, Project, find_project
from engine.commands.shipping.running import run
from engine.content.files import check_writable
from engine.errors import EngineError
from engine.kernel import machine
from engine.kernel.store import REHEARSAL

_BOT = ["--headless", "--autoplay"]
_REHEARSED_TICKS, _CHECKED_TICKS = 1200, 300
_SYSTEM = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
_KEPT = ("SYSTEMROOT", "TEMP", "TMP", "TMPDIR", "WINE", "MESA_", "GALLIUM_", "LIBGL_", "__EGL_")  # as they begin


def build(target: str, out: Path, icon: Path | None = None, rehearsals: Sequence[str] = ()) -> Path:
    """Make the folder `out/NAME` and a zip of it, and return the program."""
    project = find_project(target)
    name, out = project.game.name, out.resolve()
    folder, archive = out / name, out / f"{name}-{_SYSTEM}-{machine.processor().replace('amd64', 'x86_64')}.zip"
    picture, extra_flags = icon_of(project.game, icon), [_split(flags) for flags in rehearsals]
    if folder.exists() and not (folder / INSIDE / "game.json").exists() and (folder.is_file() or any(folder.iterdir())):
        raise EngineError(f"{folder}: it exists already, and is not an earlier build; choose another --out")
    if not importlib.util.find_spec("PyInstaller"):
        raise EngineError("building needs PyInstaller: pip install pyinstaller")
    check_writable(archive)
    with tempfile.TemporaryDirectory(prefix=".building-", dir=out, ignore_cleanup_errors=True) as temporary:
        work = Path(temporary)
        run([sys.executable, "-m", "engine.kernel.build"], os.environ, ENGINE.parent, "the kernels cannot be compiled")
        _say("Gathering Python and the libraries")
        picture.save(work / "icon.ico")
        made, libraries = freeze(project, work / "icon.ico", work)
        _add_data(project, made / INSIDE, out)
        picture.save(made / INSIDE / "icon.png")
        write_licences(project, libraries, made / "licences")
        _say("Playing it, to compile its own systems")
        for flags, variant in itertools.product([[], *extra_flags], machine.variants()):
            words = [_program(made, name), *_BOT, "--ticks", str(_REHEARSED_TICKS), *flags]
            environment = os.environ | {REHEARSAL: "1", machine.VARIANT: variant}
            run(words, environment, Path.cwd() if flags else work, "the game failed in its rehearsal")
        _say("Checking it")
        made = made.rename(work / "moved à côté")
        _check(project, _program(made, name), work)
        _say("Zipping it")
        _zip(made, name, work / "zip")
        if folder.exists():
            folder.rename(work / "earlier")
        made.rename(folder)
        (work / "zip").replace(archive)
    print(f"Built {_program(folder, name)}\nand {archive}, of {archive.stat().st_size / 1e6:.1f} MB")
    return _program(folder, name)


def _say(step: str) -> None:
    print(f"{step}...", flush=True)


def _split(flags: str) -> list[str]:
    try:
        return shlex.split(flags.replace("\\", "/") if os.name == "nt" else flags)
    except ValueError as error:
        raise EngineError(f"--rehearse {flags}: {error}") from None


def _program(folder: Path, name: str) -> Path:
    return folder / (f"{name}.exe" if os.name == "nt" else name)


def _add_data(project: Project, inside: Path, out: Path) -> None:
    for place, source in project.data(out).items():
        (inside / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, inside / place)
    for folder in project.asset_folders:  # even an empty one must be there, and a zip has no empty folders
        (inside / folder.relative_to(project.root)).mkdir(parents=True, exist_ok=True)
        (inside / folder.relative_to(project.root) / ".assets").touch()
    about = {"name": project.game.name, "title": project.game.title, "module": project.module}
    (inside / "game.json").write_text(json.dumps(about))


def _check(project: Project, program: Path, work: Path) -> None:
    """Start it as a player would, with no Python and no cache, and hold it to the source."""
    (home := work / "home").mkdir()
    bare = {name: value for name, value in os.environ.items() if name.upper().startswith(_KEPT)}
    bare |= {"HOME": str(home), "CENTARI_CACHE": str(home / "cache")}
    flags = [*_BOT, "--ticks", _CHECKED_TICKS, "--size", "320x180", "--report"]
    failure = "the game failed once built"
    try:
        run([program, *flags, work / "built.json", "--screenshot", work / "built.png"], bare, home, failure)
    except EngineError as error:
        if "OpenGL 3.3 is not available" not in str(error):
            raise
        print("This machine has no OpenGL 3.3, so the game is checked without drawing.")
        run([program, *flags, work / "built.json"], bare, home, failure)
    if compiled := list((home / "cache").glob("*/*")):
        print(f"It still compiled {len(compiled)} functions at its start, as it will once on each player's machine.")
    paths = os.pathsep.join(filter(None, [str(project.root), str(ENGINE.parent), os.environ.get("PYTHONPATH")]))
    source = [sys.executable, "-m", project.module, *flags, work / "source.json"]
    run(source, os.environ | {"PYTHONPATH": paths}, project.root, "the game failed from its source")
    built, wanted = (json.loads((work / f"{one}.json").read_text())["state_hash"] for one in ("built", "source"))
    if built != wanted:
        raise EngineError(
            f"{project.module}: after {_CHECKED_TICKS} ticks, the built game's hash is not the source's; "
            "python -m engine check and --sync-test find most causes"
        )


def _zip(folder: Path, name: str, archive: Path) -> None:
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as packed:
        for path in sorted(folder.rglob("*")):
            place = f"{name}/{path.relative_to(folder).as_posix()}"
            if path.is_symlink():  # macOS needs these, and its own unzipper keeps them
                link = zipfile.ZipInfo(place)
                link.create_system, link.external_attr = 3, (stat.S_IFLNK | 0o777) << 16
                packed.writestr(link, str(path.readlink()))
            elif path.is_file():
                # Linux's libraries are the largest, and its unzippers know bzip2, which packs them a tenth smaller.
                is_large = sys.platform == "linux" and path.stat().st_size > 1 << 20
                packed.write(path, place, zipfile.ZIP_BZIP2 if is_large else None)
