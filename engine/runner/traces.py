"""A run's whole state at every tick, to be compared with another run's.

A trace is gzip. It holds `MAGIC`, and for each tick a length and the MessagePack of the pieces that changed.
"""

import gzip
import itertools
import zlib
from collections.abc import Iterator
from pathlib import Path

import msgspec

from engine.ecs import World
from engine.ecs.differences import Pieces, compare, pieces_of
from engine.ecs.limits import check_packed
from engine.errors import EngineError

MAGIC = b"Centari trace 1\n"
_MAX_TICK_BYTES = 512 << 20


class Trace:
    def __init__(self, path: Path) -> None:
        self._file, self._last = gzip.GzipFile(path, "wb", compresslevel=1), Pieces()
        self._file.write(MAGIC)

    def add(self, world: World) -> None:
        now = pieces_of(world)
        changed = {key: now.get(key) for key in now | self._last if now.get(key) != self._last.get(key)}
        data, self._last = msgspec.msgpack.encode(changed), now
        self._file.write(len(data).to_bytes(4, "little") + data)

    def close(self) -> None:
        self._file.close()


def _ticks_of(path: Path) -> Iterator[Pieces]:
    pieces = Pieces()
    try:
        with gzip.open(path) as file:
            if file.read(len(MAGIC)) != MAGIC:
                raise gzip.BadGzipFile
            while length := file.read(4):
                if (size := int.from_bytes(length, "little")) > _MAX_TICK_BYTES:
                    raise EngineError(f"{path}: one tick in it takes over {_MAX_TICK_BYTES >> 20} MB")
                check_packed(data := file.read(size))
                changed = msgspec.msgpack.decode(data, type=dict[str, bytes | None])
                pieces = {key: piece for key, piece in (pieces | changed).items() if piece is not None}
                yield pieces
    except EngineError:
        raise
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError):
        raise EngineError(f"{path}: it is not a whole trace, as a game's --trace writes") from None


def first_difference(first: Path, second: Path) -> tuple[int, list[str]]:
    """The first tick after which the runs differ, and how; or how many ticks both hold, and nothing."""
    tick = 0
    for tick, (a, b) in zip(itertools.count(1), zip(_ticks_of(first), _ticks_of(second))):
        if a != b:
            return tick, compare(a, b)
    return tick, []
