"""`python -m tools.machine_code` compiles the kernels, and the systems of the engine and the games, into the packages.

It does nothing for the systems if that has been done with this compiler. A wheel asks for `--every-processor`.
"""

import argparse
import hashlib
import importlib
import inspect
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from engine import Game, Playtest, Plugin, System, World
from engine.kernel import build, machine, store
from engine.runner import Runner

ROOT = Path(__file__).parents[1]
ENGINE = "engine"
_TICKS = 600  # for which a bot plays each mode, so that the systems learn what they will meet
_PLUGINS = ("ai", "animation", "collision", "navigation", "physics", "scene", "kits.combat", "kits.flight")


class Modes(NamedTuple):
    options: list[dict[str, Any]]
    counter: str = ""  # the field of the campaign's progress that counts its stages, if they have systems of their own
    stages: int = 0
    matches: Sequence[dict[str, Any]] = ()  # the options of each kind of network match


GAMES = {
    "krk": Modes([{}], "bout", stages=10, matches=[{"together": False}, {"together": True}]),
    "squad": Modes([{}, {"ships": 400}], "stage", stages=6, matches=[{}]),
    "spacecombat": Modes([{}, {"cockpit": True}], "mission", stages=7),
    "rally": Modes([{"mode": mode} for mode in ("arcade", "trial", "versus", "tag")], matches=[{}]),
    "crawl": Modes([{}, {"campaign": "generated"}, {"map": "lightless"}]),
}


def compile_engine() -> None:
    """The systems of the plugins that need no settings. The games have the others."""
    for name in _PLUGINS:
        package = importlib.import_module(f"engine.{name}")
        for cls in (getattr(package, exported) for exported in package.__all__):
            if isinstance(cls, type) and issubclass(cls, Plugin) and _needs_no_settings(cls):
                world = World()
                world.add_plugins(cls())
                for system in world.systems:
                    if isinstance(system, System):
                        system.prepare()


def _needs_no_settings(cls: type[Plugin]) -> bool:
    required = (one for one in inspect.signature(cls).parameters.values() if one.default is one.empty)
    return not any(required) and all(_needs_no_settings(other) for other in cls.requires if isinstance(other, type))


def compile_game(name: str) -> None:
    exported = vars(importlib.import_module(f"games.{name}")).values()
    cls = next(one for one in exported if isinstance(one, type) and issubclass(one, Game))
    modes = GAMES[name]
    first: Any = Playtest(cls()).app.game.new_campaign() if modes.stages else None
    stages = [{"progress": replace(first, **{modes.counter: n})} for n in range(modes.stages)]
    for options in modes.matches:
        _play_a_match(cls(), options)
    for options in (*stages, *modes.options):  # the largest last, since a system keeps what it has learnt
        play = Playtest(cls(), **options)
        play.app.prepare()
        play.app.runner.autoplay = True
        play.step(_TICKS)


def _play_a_match(game: Game, options: dict[str, Any]) -> None:
    """Some systems are only in a round for several players."""
    runner = Runner(game, options=options)
    runner.begin(replace(runner.next_round(), players=["A", "B"]))
    runner.players = {number: game.bot_for(number) for number in (1, 2)}
    for system in runner.world.systems:
        if isinstance(system, System):
            system.prepare()
    for _ in range(_TICKS):
        runner.step()


def _stamp(variant: str) -> Path:
    sources = sorted((ROOT / "engine" / "ecs").rglob("*.py"))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    return ROOT / "engine" / store.SHIPPED / "systems" / machine.key_of(digest, variant=variant)


def _in_a_process(part: str, variant: str) -> None:
    environment = os.environ | {"CENTARI_CACHE": os.devnull, machine.VARIANT: variant}  # so that all is in the packages
    subprocess.run([sys.executable, "-m", __spec__.name, "--only", part], cwd=ROOT, env=environment, check=True)
    print(f"Compiled the systems of {part}", file=sys.stderr, flush=True)


def compile_all(variants: list[str]) -> None:
    for earlier in ROOT.glob(f"*/{store.SHIPPED}/systems"):
        shutil.rmtree(earlier)

    def in_turn(variant: str) -> None:  # since games that share a system add to one list of its plans
        for part in (*GAMES, ENGINE):
            _in_a_process(part, variant)
        _stamp(variant).touch()

    with ThreadPoolExecutor() as pool:
        list(pool.map(in_turn, variants))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every-processor", action="store_true", help="compile anew, for all processors of this kind")
    parser.add_argument("--only", choices=[*GAMES, ENGINE], help=argparse.SUPPRESS)
    flags = parser.parse_args()
    if flags.only == ENGINE:
        compile_engine()
    elif flags.only:
        compile_game(flags.only)
    else:
        build.build()
        if flags.every_processor:
            compile_all(list(machine.variants()))
        elif not _stamp(machine.own_variant()).exists():
            compile_all([machine.own_variant()])
