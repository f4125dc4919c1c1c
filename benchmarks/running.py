"""Starts each measurement in a fresh process, on a display if it can find or make one."""

import functools
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.trial import MISSING, Skipped

ROOT = Path(__file__).parents[1]
RELEASE_COMMIT = "e65c4f5"  # 0.2.0


@contextmanager
def a_display() -> Iterator[None]:
    if sys.platform != "linux" or os.environ.get("DISPLAY") or not shutil.which("Xvfb"):
        yield
        return
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-noreset", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        assert server.stdout
        os.environ["DISPLAY"] = f":{int(server.stdout.readline())}"
        try:
            yield
        finally:
            server.terminate()


@functools.cache
def _release() -> tempfile.TemporaryDirectory[str]:
    """The last release's engine, games and benchmarks, from git's history."""
    folder = tempfile.TemporaryDirectory()
    archive = Path(folder.name, "release.zip")
    words = ["git", "archive", "-o", str(archive), RELEASE_COMMIT, "engine", "games", "assets", "benchmarks"]
    if not shutil.which("git") or subprocess.run(words, cwd=ROOT, capture_output=True).returncode:
        raise Skipped("the release is not in this checkout's history")
    shutil.unpack_archive(archive, folder.name)
    return folder


def release_folder() -> Path:
    return Path(_release().name)


def measure(
    name: str, *arguments: Any, python: str = sys.executable, threads: int | None = None, source: Path = ROOT
) -> dict[str, Any]:
    """The median `ms` of a step of that Trial, and its `work`."""
    command = [python, "-m", "benchmarks.trial", name, *map(json.dumps, arguments)]
    env = os.environ | ({"CENTARI_THREADS": str(threads)} if threads else {})
    ran = subprocess.run(command, cwd=source, env=env, capture_output=True, text=True)
    if ran.returncode == MISSING:
        raise Skipped(ran.stdout.strip().splitlines()[-1])
    if ran.returncode:
        raise RuntimeError(f"{name} failed:\n{ran.stderr}")
    return json.loads(next(line for line in ran.stdout.splitlines()[::-1] if line.startswith('{"ms"')))


def print_row(*cells: object, header: bool = False) -> None:
    """A line of a Markdown table."""
    print("| " + " | ".join(map(str, cells)) + " |" + ("\n" + "|---" * len(cells) + "|") * header, flush=True)


def rounded(ratio: float) -> str:
    """To three figures, with no exponent."""
    return f"{float(f'{ratio:.3g}'):,g}"


def span(ratios: Iterable[float]) -> str:
    """The least and the greatest of several rounds' ratios."""
    ordered = sorted(ratios)
    return f"{rounded(ordered[0])} to {rounded(ordered[-1])}"
