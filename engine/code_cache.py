"""Machine code on disk. A built game brings its own, and what that lacks goes in the user's cache folder."""

import contextlib
import functools
import hashlib
import os
import pickle
import sys
import tempfile
from pathlib import Path
from typing import Any, Self

import numba
import platformdirs
from numba.core import caching, serialize

BUILT = Path(vars(sys)["_MEIPASS"]) if hasattr(sys, "_MEIPASS") else None  # a built game's own files
REHEARSAL = "CENTARI_REHEARSAL"  # set while a build runs its game, to gather the code that it will bring
_MOST_SYSTEMS = 2000  # past this, the older half is deleted


def cache_folder() -> Path:
    return Path(os.environ.get("CENTARI_CACHE") or platformdirs.user_cache_path("centari", appauthor=False))


def load(kind: str, key: str) -> bytes | None:
    """What `save` stored, if it is whole. `kind` is "systems" or "kernels"."""
    if BUILT and (code := _read(BUILT / "compiled" / kind / key)) is not None:
        return code
    if (code := _read(cache_folder() / kind / key)) is not None:
        _ship(kind, key, code)
    return code


def save(kind: str, key: str, code: bytes) -> None:
    _ship(kind, key, code)
    with contextlib.suppress(OSError):  # without a cache, it is compiled again at the next start
        _write(path := cache_folder() / kind / key, code)
        # Kernels stay, since a ufunc is two of them, and either one alone would crash the program.
        if kind == "systems" and len(files := list(path.parent.iterdir())) > _MOST_SYSTEMS:
            for old in sorted(files, key=lambda file: file.stat().st_mtime)[: _MOST_SYSTEMS // 2]:
                old.unlink()


def _ship(kind: str, key: str, code: bytes) -> None:
    if BUILT and REHEARSAL in os.environ:
        _write(path := BUILT / "compiled" / kind / key, code)
        path.chmod(0o644)  # the player may be another user than the one who unpacked it


def _read(path: Path) -> bytes | None:
    with contextlib.suppress(OSError):
        data = path.read_bytes()
        if hashlib.sha256(data[32:]).digest() == data[:32]:  # damaged machine code would crash the program
            return data[32:]
    return None


def _write(path: Path, code: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
        file.write(hashlib.sha256(code).digest() + code)
    Path(file.name).replace(path)


def take_over_numbas_cache() -> None:
    """numba's own is found by a source file's full path and time, and only in a folder that can be written."""
    caching.CacheImpl._locator_classes = [_Locator]
    caching.IndexDataCacheFile = _Entries


@functools.cache
def _stamp(file: str) -> bytes:
    return hashlib.sha256(Path(file).read_bytes()).digest() if Path(file).is_file() else b""


class _Locator:
    """Tells numba of a function by its module and its file's contents, which stay when the folder is moved."""

    def __init__(self, function: Any, file: str) -> None:
        self._function, self._py_file = function, file

    @classmethod
    def from_function(cls, function: Any, file: str) -> Self:
        return cls(function, file)

    def ensure_cache_path(self) -> None:
        pass

    def get_cache_path(self) -> str:
        return self._function.__module__

    def get_source_stamp(self) -> bytes:
        return _stamp(self._py_file)

    def get_disambiguator(self) -> str:
        return str(self._function.__code__.co_firstlineno)


class _Entries:
    """One function's compiled forms, a file for each."""

    def __init__(self, cache_path: str, filename_base: str, source_stamp: bytes) -> None:
        self._function = cache_path, filename_base, source_stamp, numba.__version__

    def _name(self, key: object) -> str:
        return hashlib.sha256(repr((self._function, key)).encode()).hexdigest()[:40]

    def load(self, key: object) -> Any:
        stored = load("kernels", self._name(key))
        its_key, data = pickle.loads(stored) if stored else (None, None)
        return data if its_key == key else None  # two types may be written alike

    def save(self, key: object, data: Any) -> None:
        save("kernels", self._name(key), serialize.dumps((key, data)))

    def flush(self) -> None:
        pass
