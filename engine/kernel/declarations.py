"""The declared types of a package's kernels. Its `kernels.txt` has a line for each way in which Python calls one."""

import functools
import os
import sys
from collections import defaultdict
from pathlib import Path
from types import FunctionType

from engine.kernel.signatures import TupleType, accepts, joined, parsed

FILE = "kernels.txt"
NOTE_CALLS = "CENTARI_NOTE_CALLS"  # names a file, to which each process adds the calls that are not declared
_HEADING = "# The types with which Python calls each kernel. `./dev declare` adds to it.\n"


def name_of(function: FunctionType) -> str:
    return f"{function.__module__}:{function.__qualname__}"


@functools.cache
def package_folder(module: str) -> Path | None:
    """That of the module's top package, if it has declarations."""
    folders = vars(sys.modules.get(module.partition(".")[0], sys)).get("__path__", ())
    return next((Path(folder) for folder in folders if Path(folder, FILE).is_file()), None)


def read(path: Path) -> dict[str, list[str]]:
    found = defaultdict(list)
    for line in path.read_text("utf-8").splitlines():
        name, bracket, rest = line.partition("(")
        if bracket:
            found[name].append(bracket + rest)
    return found


_read_once = functools.cache(read)


def declared_for(function: FunctionType) -> list[TupleType]:
    folder = package_folder(function.__module__ or "")
    return list(map(parsed, _read_once(folder / FILE).get(name_of(function), ()))) if folder else []


def note_call(function: FunctionType, given: TupleType) -> None:
    if (path := os.environ.get(NOTE_CALLS)) and package_folder(function.__module__ or ""):
        with Path(path).open("a", encoding="utf-8") as file:
            file.write(f"{name_of(function)}{given}\n")


def write(path: Path, calls: dict[str, list[str]]) -> None:
    """With as few lines as accept all of the calls, those for contiguous arrays first."""
    lines = []
    for name, texts in sorted(calls.items()):
        kept: list[TupleType] = []
        for given in map(parsed, sorted(set(texts))):
            same = next((one for one in kept if joined(one, given)), None)
            both = joined(same, given) if same else given
            assert isinstance(both, TupleType) and accepts(both, given)
            kept = [one for one in kept if one is not same] + [both]
        lines += [f"{name}{one}\n" for one in sorted(kept, key=lambda one: (-str(one).count("::1"), str(one)))]
    path.write_text(_HEADING + "".join(lines), "utf-8")
