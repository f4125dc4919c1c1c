"""Writes a new project from the files in template/, with those of a kind in starts/ laid over them."""

import re
import shlex
from pathlib import Path

from engine.content.files import write_atomically
from engine.errors import EngineError

_TEMPLATE = Path(__file__).parent / "template"
_STARTS = Path(__file__).parent / "starts"
KINDS = {  # the folders that each lays over the template
    "top-down": (),
    "third-person": ("walking", "third_person"),
    "first-person": ("walking", "first_person"),
    "side-view": ("walking", "side_view"),
    "training": ("training",),
}


def _files_of(kind: str) -> dict[str, Path]:
    """By their places in the project."""
    files = {}
    for folder in (_TEMPLATE, *(_STARTS / layer for layer in KINDS[kind])):
        for source in sorted(folder.rglob("*.*")):
            if source.is_file() and "__pycache__" not in source.parts:
                files[source.relative_to(folder).as_posix()] = source
    if "walking" in KINDS[kind]:
        del files["assets/new_game/rules.toml"]
    return files


def new_project(folder: Path, kind: str = "top-down") -> None:
    words = re.findall(r"[^\W_]+", folder.resolve().name)
    name, title = "_".join(words).lower(), " ".join(word[0].upper() + word[1:] for word in words)
    if not words or len(name) > 60:
        raise EngineError(f"{folder}: a game's name needs from 1 to 60 letters or digits")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise EngineError(f"{folder}: it exists already; choose another name, or an empty folder")
    for place, source in _files_of(kind).items():
        data = source.read_bytes()
        if source.suffix in (".py", ".toml", ".md"):
            data = data.replace(b"new_game", name.encode()).replace(b"New Game", title.encode())
        write_atomically(folder / place.replace("new_game", name), data)
    print(f"Wrote {title}. Next:\n\n    cd {shlex.quote(str(folder))}\n    python game.py\n    python -m pytest")
