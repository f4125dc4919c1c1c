"""Machine code on disk. A package ships with its own, a built game adds to that, and the rest is in a cache."""

import contextlib
import hashlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path

BUILT = Path(vars(sys)["_MEIPASS"]) if hasattr(sys, "_MEIPASS") else None  # a built game's own files
REHEARSAL = "CENTARI_REHEARSAL"  # set while a build runs its game, to gather the code that it will bring
SHIPPED = "machine_code"  # the folder, within a package
_MOST_CACHED = 2000  # of a kind; past this, the older half is deleted


def cache_folder() -> Path:
    import platformdirs

    return Path(os.environ.get("CENTARI_CACHE") or platformdirs.user_cache_path("centari", appauthor=False))


def load(kind: str, key: str, package: Path | None = None) -> bytes | None:
    """What `save` stored, if it is whole. `kind` is "systems" or "kernels"."""
    return next(load_each(kind, key, package), None)


def load_each(kind: str, key: str, package: Path | None = None) -> Iterator[bytes]:
    """The same from every place that has it, since a package that cannot be written to is added to elsewhere."""
    if package and (code := _read(package / SHIPPED / kind / key)) is not None:
        yield code
    if BUILT and (code := _read(BUILT / "compiled" / kind / key)) is not None:
        yield code
    if (code := _read(cache_folder() / kind / key)) is not None:
        _bring(kind, key, code)
        yield code


def save(kind: str, key: str, code: bytes, package: Path | None = None) -> None:
    """In the package, as Python keeps its bytecode, if it is given and can be written to."""
    _bring(kind, key, code)
    if package and not BUILT:
        with contextlib.suppress(OSError):
            _write(package / SHIPPED / kind / key, code)
            return
    with contextlib.suppress(OSError):  # without a cache, it is compiled again at the next start
        _write(path := cache_folder() / kind / key, code)
        if len(files := list(path.parent.iterdir())) > _MOST_CACHED:
            for old in sorted(files, key=lambda file: file.stat().st_mtime)[: _MOST_CACHED // 2]:
                old.unlink()


def _bring(kind: str, key: str, code: bytes) -> None:
    if BUILT and REHEARSAL in os.environ:
        _write(BUILT / "compiled" / kind / key, code)


def _read(path: Path) -> bytes | None:
    with contextlib.suppress(OSError):
        data = path.read_bytes()
        if hashlib.sha256(data[32:]).digest() == data[:32]:  # damaged machine code would crash the program
            return data[32:]
    return None


def _write(path: Path, code: bytes) -> None:
    """In one step, so that two processes may write the same at once."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{os.urandom(8).hex()}")
    scratch.write_bytes(hashlib.sha256(code).digest() + code)
    scratch.replace(path)
