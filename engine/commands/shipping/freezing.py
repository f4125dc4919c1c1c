"""Has PyInstaller gather Python, the libraries and the launcher into a folder.

The engine and the game go in as source files beside their bytecode, because `@system` reads a function's source.
"""

import json
import os
import pickle
import py_compile
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from engine.commands.shipping.project import ENGINE, Project, modules_in
from engine.commands.shipping.running import run
from engine.content.fonts import FACES, face_file
from engine.ecs.compiled.portable import is_makers_file
from engine.kernel.declarations import package_folder

INSIDE = "_internal"  # the folder beside the program that holds all the rest
_GYM_IN_PLAY = ("__init__", "policies", "senses", "task")  # a game may define a task, or have a trained player
_LEFT_OUT = [
    *(f"engine.gym.{path.stem}" for path in (ENGINE / "gym").glob("*.py") if path.stem not in _GYM_IN_PLAY),
    "engine.content.fbx_conversion", "ufbx", "engine.mypy_plugin", "engine.__main__", "gymnasium", "pettingzoo",
    "PyInstaller", "_distutils_hack", "mypy", "pytest", "setuptools", "pydoc_data", "PIL._avif", "PIL.ImageQt",
    "numpy.f2py", "numba.tests", "numba.np.ufunc.omppool", "numba.np.ufunc.tbbpool", "pyglet.font", "pyglet.text",
    "zstandard.backend_cffi", "zstandard._cffi", "imgui_bundle", "readline",  # the last is under the GPL
]  # fmt: skip
# Libraries import these if they are there, so each is left out unless the game's code has its word.
_OPTIONAL = ("IPython", "jinja2", "matplotlib", "pkg_resources", "pygments", "sqlite3", "tkinter", "yaml")
_ONLY_IF_NAMED = {"rapier3d": b"Physics"} | {package: package.encode() for package in _OPTIONAL}
_FOUND_AT_RUN_TIME = ["_cffi_backend", *(f"glcontext.{backend}" for backend in ("egl", "x11", "wgl", "darwin"))]
_PYGLET = ("app", "display", "event", "gl", "image", "input", "libs", "media", "window")  # which it imports lazily
# A graphics or sound driver on the player's machine needs that machine's own version of these.
_PLAYERS_OWN = re.compile(r"lib(stdc\+\+|gcc_s|X\w+|xcb|E?GL\w*|bsd|md|mvec|openal|pulse\w*|fontconfig|freetype)\.so.*")
_SPEC = "from engine.commands.shipping.freezing import assemble\nassemble(Analysis, PYZ, EXE, COLLECT, SPECPATH)\n"


def _engine_modules() -> dict[str, Path]:
    left_out = tuple(f"{name}." for name in ("engine.commands", "engine.editor", "engine.kernel.build", *_LEFT_OUT))
    return {name: path for name, path in modules_in(ENGINE, "engine") if not f"{name}.".startswith(left_out)}


def freeze(project: Project, icon: Path, work: Path) -> tuple[Path, list[Path]]:
    """Returns the new folder, which is inside `work`, and the libraries' files that went into it."""
    modules = _engine_modules() | project.sources
    code = b" ".join(path.read_bytes() for path in project.sources.values())
    unused = [package for package, word in _ONLY_IF_NAMED.items() if word not in code]
    if b"numba" not in code and (b"@kernel" not in code or package_folder(project.module)):
        unused.append("numba")  # all of its kernels are declared, and so come as machine code
    if b"Words" not in code and not any("/languages/" in name for name in project.own_data(work)):
        unused.append("babel")  # which knows each language's plurals
    plan = {
        "unused": unused,
        "name": project.game.name, "title": project.game.title, "icon": str(icon), "modules": list(modules),
        "paths": [str(project.root), str(ENGINE.parent)],
    }  # fmt: skip
    (work / "plan.json").write_text(json.dumps(plan))
    (work / "game.spec").write_text(_SPEC)
    words = ["--distpath", work / "frozen", "--workpath", work / "work", "--log-level", "WARN", work / "game.spec"]
    paths = os.pathsep.join(filter(None, [str(ENGINE.parent), os.environ.get("PYTHONPATH")]))
    conda = Path(sys.base_prefix, "Library", "bin")  # its libraries on Windows, which PyInstaller seeks on the path
    programs = os.pathsep.join([*([str(conda)] if conda.is_dir() else []), os.environ.get("PATH", os.defpath)])
    environment = os.environ | {"PYTHONPATH": paths, "PATH": programs}
    run([sys.executable, "-m", "PyInstaller", *words], environment, work, "PyInstaller failed")
    folder, found = work / "frozen" / project.game.name, json.loads((work / "found.json").read_text())
    for name, source in ({name: Path(file) for name, file in found["own"].items()} | modules).items():
        _add_source(folder / INSIDE, name, source)
    if "babel" not in unused and b"babel" not in code:
        _keep_only_plurals(folder / INSIDE / "babel" / "locale-data")
    if sys.platform == "linux":
        _slim(folder / INSIDE)
    runtime = folder / INSIDE / "ucrtbase.dll"
    if runtime.exists():  # Windows uses its own. Wine's is too little for numpy, and it looks only beside the program.
        runtime.rename(folder / runtime.name)
    return folder, [Path(file) for file in found["libraries"]]


def _add_source(inside: Path, module: str, source: Path) -> None:
    place = Path(*module.split("."), "__init__.py") if source.stem == "__init__" else Path(*module.split("."))
    target = inside / place.with_suffix(".py")
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
    bytecode = target.parent / "__pycache__" / f"{target.stem}.{sys.implementation.cache_tag}.pyc"
    checked_by_contents = py_compile.PycInvalidationMode.CHECKED_HASH  # since a zip does not keep a file's time
    py_compile.compile(str(target), str(bytecode), str(place), optimize=0, invalidation_mode=checked_by_contents)


def _keep_only_plurals(locales: Path) -> None:
    """Babel's dates and names for a thousand locales would add 10 MB to the zip."""
    for file in locales.glob("*.dat"):
        whole = pickle.loads(file.read_bytes())  # Babel's own file, as it reads it
        file.write_bytes(pickle.dumps({"plural_form": whole["plural_form"]} if "plural_form" in whole else {}))


def _slim(inside: Path) -> None:
    """Drop the links that many unzippers would break, and the symbols that only a debugger reads."""
    for link in [path for path in inside.iterdir() if path.is_symlink()]:
        if link.resolve().parent.name.endswith(".libs"):  # a wheel finds these by itself
            link.unlink()
    libraries = [path for path in inside.rglob("*.so*") if not path.is_symlink()]
    # `strip` can damage a library that a wheel's maker has pointed at others in the wheel.
    plain = [str(path) for path in libraries if not (path.parent.name.endswith(".libs") or _is_patched(path))]
    if strip := shutil.which("strip"):
        subprocess.run([strip, "--strip-unneeded", *plain], capture_output=True)


def _is_patched(library: Path) -> bool:
    return re.search(rb"\$ORIGIN/[\w./]*\.libs", library.read_bytes()) is not None


def assemble(analysis: Any, archive: Any, program: Any, collect: Any, folder: str) -> None:
    """The body of the spec file, which runs in PyInstaller's process."""
    from PyInstaller.archive.writers import ZlibArchiveWriter

    ZlibArchiveWriter._COMPRESSION_LEVEL = 0  # the zip packs them better all together, and the game starts sooner
    work = Path(folder)
    plan = json.loads((work / "plan.json").read_text())
    found = analysis(
        [str(Path(__file__).with_name("launcher.py"))],
        pathex=plan["paths"],
        hiddenimports=[*plan["modules"], *_FOUND_AT_RUN_TIME, "font_source_sans_pro", *_pyglet_modules()],
        datas=[(str(face_file(face)), "font_source_sans_pro/files") for face in FACES],
        excludes=[*_LEFT_OUT, *plan["unused"]],
        optimize=0,
    )
    sourced = [(name, file) for name, file, _ in found.pure if file and file.endswith(".py")]
    own = {name: file for name, file in sourced if name in plan["modules"] or is_makers_file(name, file)}
    pure = [entry for entry in found.pure if entry[0] not in own]
    binaries = [entry for entry in found.binaries if not _PLAYERS_OWN.fullmatch(entry[0])]
    data = [entry for entry in found.datas if Path(entry[0]).parts[:2] != ("uniseg", "docs")]
    libraries = [str(entry[1]) for entry in (*pure, *binaries, *data) if entry[2] != "SYMLINK"]
    (work / "found.json").write_text(json.dumps({"own": own, "libraries": libraries}))
    windows = {"icon": plan["icon"], "version": _description(plan), "console": False} if os.name == "nt" else {}
    started = program(
        archive(pure), found.scripts, exclude_binaries=True, name=plan["name"], contents_directory=INSIDE, **windows
    )
    collect(started, binaries, data, name=plan["name"])


def _pyglet_modules() -> list[str]:
    import pyglet

    wanted = tuple(f"pyglet.{part}" for part in _PYGLET)
    return [name for name, _ in modules_in(Path(pyglet.__file__).parent, "pyglet") if name.startswith(wanted)]


def _description(plan: dict[str, str]) -> Any:
    """What Windows calls the program in its task bar, its firewall and its list of tasks."""
    from PyInstaller.utils.win32 import versioninfo as info

    words = [info.StringStruct(field, plan["title"]) for field in ("FileDescription", "ProductName")]
    english = [info.StringFileInfo([info.StringTable("040904B0", words)])]
    english.append(info.VarFileInfo([info.VarStruct("Translation", [0x409, 0x4B0])]))
    return info.VSVersionInfo(ffi=info.FixedFileInfo(), kids=english)
