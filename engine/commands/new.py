"""Writes a new project from the files in template/."""

import re
import shlex
from pathlib import Path

from engine.content.files import write_atomically
from engine.errors import EngineError

_TEMPLATE = Path(__file__).parent / "template"


def new_project(folder: Path) -> None:
    words = re.findall(r"[^\W_]+", folder.resolve().name)
    name, title = "_".join(words).lower(), " ".join(word[0].upper() + word[1:] for word in words)
    if not words or len(name) > 60:
        raise EngineError(f"{folder}: a game's name needs from 1 to 60 letters or digits")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise EngineError(f"{folder}: it exists already; choose another name, or an empty folder")
    for source in sorted(_TEMPLATE.rglob("*.*")):
        if source.is_file() and "__pycache__" not in source.parts:
            data = source.read_bytes()
            if source.suffix in (".py", ".toml", ".md"):
                data = data.replace(b"new_game", name.encode()).replace(b"New Game", title.encode())
            write_atomically(folder / source.relative_to(_TEMPLATE).as_posix().replace("new_game", name), data)
    print(f"Wrote {title}. Next:\n\n    cd {shlex.quote(str(folder))}\n    python game.py\n    python -m pytest")
