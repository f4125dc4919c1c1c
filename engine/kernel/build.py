"""`python -m engine.kernel.build` compiles the declared kernels of the engine and the games, as a wheel ships them.

With `--declare FILE`, it first adds the calls that a run with CENTARI_NOTE_CALLS=FILE has noted.
"""

import argparse
import importlib
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path

from engine.kernel import declarations, machine, store
from engine.kernel.kernels import Export, Kernel
from engine.kernel.objects import Form, object_named
from engine.kernel.signatures import parsed

PACKAGES = ("engine", "games")
_EXPORTING = (  # by name, since they are above this package
    "engine.math3d.ufuncs", "engine.ecs.runtime.journal", "engine.ecs.runtime.helpers", "engine.ecs.runtime.loading",
    "engine.ecs.compiled.stand_ins", "engine.ecs.cells", "engine.ecs.runtime.ticks", "engine.ecs.runtime.stores",
    "engine.ecs.emptying", "engine.gym.stepping", "engine.gym.restarting",
)  # fmt: skip


def _folder(package: str) -> Path:
    return Path(next(iter(importlib.import_module(package).__path__)))


def _is_a_kernel(name: str) -> bool:
    try:
        return isinstance(object_named(name), Kernel)
    except (ImportError, AttributeError):
        return False


def declare(noted: Path) -> None:
    """Lines for kernels that have gone, or that now take other arguments, are dropped."""
    for package in PACKAGES:
        path = _folder(package) / declarations.FILE
        calls, new = declarations.read(path), declarations.read(noted)
        for name in (name for name in new if name.startswith(f"{package}.")):
            calls[name] += new[name]
        kept = {
            name: [one for one in texts if len(parsed(one).items) == object_named(name).py_func.__code__.co_argcount]
            for name, texts in calls.items()
            if _is_a_kernel(name)
        }
        declarations.write(path, kept)


def forms() -> list[tuple[Kernel, Form]]:
    """All that ship."""
    exports: list[Export] = [one for module in _EXPORTING for one in object_named(f"{module}:EXPORTS").values()]
    found = [(export.kernel, export.form) for export in exports]
    for package in PACKAGES:
        for name, texts in declarations.read(_folder(package) / declarations.FILE).items():
            found += [(object_named(name), object_named(name).form(parsed(text))) for text in texts]
    return found


def _compile(numbers: list[int]) -> int:
    every = forms()
    for kernel, form in (every[number] for number in numbers):
        for variant in machine.variants():
            kernel.object_for(form, ships=True, variant=variant)
    return len(numbers)


def _path(kernel: Kernel, form: Form, variant: str) -> Path:
    return _folder(kernel.py_func.__module__.partition(".")[0]) / store.SHIPPED / "kernels" / form.key(variant)


def build() -> None:
    """It compiles only what is missing, and deletes what is out of date."""
    every, wanted = forms(), set[Path]()
    missing: dict[str, list[int]] = {}  # by module, whose kernels share much of what they call
    for number, (kernel, form) in enumerate(every):
        paths = [_path(kernel, form, variant) for variant in machine.variants()]
        wanted.update(paths)
        if not all(path.is_file() for path in paths):
            missing.setdefault(kernel.py_func.__module__, []).append(number)
    for package in PACKAGES:
        for stale in set((_folder(package) / store.SHIPPED / "kernels").glob("*")) - wanted:
            stale.unlink()
    if not missing:
        return
    done, count = 0, sum(map(len, missing.values()))
    os.environ["CENTARI_CACHE"] = os.devnull  # so that nothing is found outside the packages
    with ProcessPoolExecutor(min(os.cpu_count() or 1, len(missing), 8), multiprocessing.get_context("spawn")) as pool:
        for job in as_completed(pool.submit(_compile, numbers) for numbers in missing.values()):
            done += job.result()
            end = "\r" if sys.stderr.isatty() and done < count else "\n"
            print(f"Compiled {done} of {count} kernels", end=end, file=sys.stderr, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--declare", type=Path, metavar="FILE")
    if noted := parser.parse_args().declare:
        declare(noted)
    build()
