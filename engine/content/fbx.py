"""FBX files, each converted to glTF once and kept in the cache by its contents."""

import hashlib
import subprocess
import sys
from pathlib import Path

from engine.content.assets import ASSETS
from engine.content.files import read_bytes, write_atomically
from engine.kernel.store import cache_folder

CONVERTED = "converted"  # a folder in the cache, and among a built game's assets
_VERSION = b"2"  # raise it when the conversion changes
_SECONDS = 300


def converted(path: Path) -> Path:
    """The GLB file that has the same contents. ufbx can crash, so it runs in a process of its own."""
    data = read_bytes(path)
    name = f"{hashlib.sha256(_VERSION + data).hexdigest()[:32]}.glb"
    if (shipped := ASSETS / CONVERTED / name).is_file():
        return shipped
    if not (cached := cache_folder() / CONVERTED / name).is_file():
        if getattr(sys, "frozen", False):
            raise ValueError("a built game reads only the FBX files that it was built with; use glTF")
        command = [sys.executable, "-m", "engine.content.fbx_conversion"]
        try:
            done = subprocess.run(command, input=data, capture_output=True, cwd=ASSETS.parent, timeout=_SECONDS)
        except subprocess.TimeoutExpired:
            raise ValueError(f"it was not converted within {_SECONDS} seconds") from None
        if done.returncode:
            raise ValueError(done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "it is damaged")
        write_atomically(cached, done.stdout)
    return cached
