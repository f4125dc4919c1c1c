"""Where the time went, tick by tick and frame by frame, as a file that Perfetto and Chrome's tracing open."""

import gc
import json
import time
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from engine.content.files import write_atomically

KEPT = 1_000_000  # spans, which is about five minutes of play; the earliest are dropped


class Profile:
    def __init__(self) -> None:
        self._spans: deque[tuple[str, float, float]] = deque(maxlen=KEPT)
        self._collection_began = 0.0

    def add(self, name: str, started: float, parts: Mapping[str, float] | None = None) -> None:
        """A span from `started` until now. Its `parts`, each so many seconds long, are laid one after another."""
        self._spans.append((name, started, time.perf_counter() - started))
        for part, seconds in (parts or {}).items():
            self._spans.append((part, started, seconds))
            started += seconds

    @contextmanager
    def written_to(self, path: Path) -> Iterator[None]:
        """Note Python's collections of garbage during the block, and write the file after it."""
        gc.callbacks.append(self._note_collection)
        try:
            yield
        finally:
            gc.callbacks.remove(self._note_collection)
            events = [
                {
                    "name": name,
                    "ph": "X",
                    "ts": start * 1e6,
                    "dur": took * 1e6,
                    "pid": 1,
                    "tid": 1 + (name == "garbage"),
                }
                for name, start, took in self._spans
            ]
            write_atomically(path, json.dumps({"traceEvents": events}).encode())

    def _note_collection(self, phase: str, _: Any) -> None:
        if phase == "start":
            self._collection_began = time.perf_counter()
        else:
            self.add("garbage", self._collection_began)
