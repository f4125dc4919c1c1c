"""Runs the other programs of a build."""

import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from engine.errors import EngineError


def run(words: Sequence[object], environment: Mapping[str, str], folder: Path, failure: str) -> None:
    """Show nothing of it unless it fails, and then raise `failure` with the end of what it said."""
    with tempfile.TemporaryFile() as output:  # a pipe would be held open by any helper that outlives it, as Wine's do
        status = subprocess.call(
            list(map(str, words)), env=environment, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
        output.seek(0)
        said = output.read().decode(errors="replace").strip()[-4000:] or f"it ended with status {status}"
    if status:
        raise EngineError(f"{failure}:" + ("\n" if "\n" in said else " ") + said)
