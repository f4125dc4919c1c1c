"""Where the time goes: as means for F3 and reports, and as a file that Perfetto and Chrome's tracing open."""

import gc
import json
import time
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from engine.app.devtools.timings import Timings
from engine.content.files import write_atomically

KEPT = 1_000_000  # spans, which is about five minutes of play; the earliest are dropped


class Profiler:
    def __init__(self) -> None:
        self.frames = Timings()  # of each part of a frame
        self.systems = Timings()
        self.voices = 0  # the sounds that are playing
        self._spans: deque[tuple[str, float, float]] = deque(maxlen=KEPT)
        self._recording = False
        self._collection_began = 0.0

    def took(self, name: str, started: float, parts: Mapping[str, float] | None = None) -> None:
        """A part of a frame has run from `started` until now."""
        self.frames.add({name: time.perf_counter() - started})
        self.add_span(name, started, parts)

    def add_span(self, name: str, started: float, parts: Mapping[str, float] | None = None) -> None:
        """For the file alone. Its `parts`, each so many seconds long, are laid one after another."""
        if not self._recording:
            return
        self._spans.append((name, started, time.perf_counter() - started))
        for part, seconds in (parts or {}).items():
            self._spans.append((part, started, seconds))
            started += seconds

    @contextmanager
    def written_to(self, path: Path) -> Iterator[None]:
        """Keep each span during the block, with Python's collections of garbage, and write the file after it."""
        self._recording = True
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
                    "tid": 2 if name == "garbage" else 1,
                }
                for name, start, took in self._spans
            ]
            write_atomically(path, json.dumps({"traceEvents": events}).encode())

    def _note_collection(self, phase: str, _: object) -> None:
        if phase == "start":
            self._collection_began = time.perf_counter()
        else:
            self.add_span("garbage", self._collection_began)
