"""Gathers the licences of all that a build holds."""

import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from engine.commands.shipping.project import ENGINE, Project
from engine.version import VERSION

_IS_LICENCE = re.compile(r"(licen[cs]e|copying|notice|copyright|ofl)(?!.*\.py[ci]?$)", re.IGNORECASE)
_DEBIAN = Path("/usr/share")


def _in(*folders: Path) -> list[Path]:
    return [path for folder in folders for path in sorted(folder.glob("*")) if _IS_LICENCE.match(path.name)]


def _files_of(package: metadata.Distribution) -> list[Path]:
    return [Path(os.path.normpath(str(file.locate()))) for file in package.files or ()]


def _terms(package: metadata.Distribution) -> str:
    classes = [line.rpartition(":: ")[2] for line in package.metadata.get_all("Classifier", []) if "License ::" in line]
    stated = [*package.metadata.get_all("License-Expression", []), *package.metadata.get_all("License", []), *classes]
    return next((words for words in stated if 0 < len(words) < 100 and words != "UNKNOWN"), "see its files")


def _of_the_system(library: Path) -> list[Path]:
    """Debian and Ubuntu say which package a library came from."""
    if not shutil.which("dpkg-query"):
        return []
    owners = subprocess.run(["dpkg-query", "-S", f"*/{library.name}"], capture_output=True, text=True).stdout
    return _in(_DEBIAN / "doc" / owners.partition(":")[0]) if owners else []


def write_licences(project: Project, libraries: Iterable[Path], folder: Path) -> None:
    """A folder for each part with its own licence files, and an index. `libraries` are the files that were taken."""
    taken = {Path(os.path.normpath(path)) for path in libraries}
    python = _in(Path(sys.base_prefix), Path(sysconfig.get_path("stdlib")))
    parts = {"Python": (platform.python_version(), "PSF-2.0", python)}
    ours = [path for package in metadata.distributions(name="centari") for path in _files_of(package)]
    parts["Centari"] = VERSION, "MIT", [path for path in ours if _IS_LICENCE.match(path.name)] or _in(ENGINE.parent)
    if project.root != ENGINE.parent and (own := _in(project.root)):
        parts[project.game.name] = "", "see its files", own
    for package in metadata.distributions():
        files = _files_of(package)
        if package.name.lower() == "pyinstaller" or not taken.isdisjoint(files):  # the program itself is PyInstaller's
            texts = [path for path in files if _IS_LICENCE.match(path.name) or "licenses" in path.parts[-3:]]
            parts[package.name] = package.version, _terms(package), texts
            taken -= set(files)
    taken = {path for path in taken if path.parent.suffix not in (".libs", ".dylibs")}  # a wheel's, under its licence
    for library in sorted(
        path for path in taken if re.fullmatch(r"(?i)lib(?!python).*\.(so.*|dylib)|.*\.dll", path.name)
    ):
        texts = _of_the_system(library)
        parts[library.name] = "", "see its files" if texts else "it came with Python or the system", texts
    if "pyinstaller" in parts:
        version, _, texts = parts["pyinstaller"]
        parts["pyinstaller"] = (
            version,
            "GPL-2.0, with an exception that leaves the programs it builds free of it",
            texts,
        )
    for name, (_, terms, texts) in parts.items():
        if not texts and "Apache" in terms:  # whose text is the same for all, and which some wheels leave out
            texts = [path for _, _, others in parts.values() for path in others if _is_apache(path)][:1]
        for number, text in enumerate(path for path in texts if path.is_file()):
            (folder / name).mkdir(parents=True, exist_ok=True)
            target = folder / name / text.name
            shutil.copyfile(text, target.with_name(f"{number}-{text.name}") if target.exists() else target)
    lines = [f"{f'{name} {version}':44} {terms}" for name, (version, terms, _) in parts.items()]
    heading = f"{project.game.title} holds these parts. The folders beside this file have their licences.\n"
    (folder / "README.txt").write_text("\n".join([heading, *sorted(lines, key=str.lower), ""]), "utf-8")


def _is_apache(path: Path) -> bool:
    return path.is_file() and path.read_bytes().split()[:4] == [b"Apache", b"License", b"Version", b"2.0,"]
