"""A system stays in machine code when it comes to a class that it was not compiled for."""

import os
import subprocess
import sys

GAME = """
from dataclasses import dataclass
from typing import Any
from engine import World, system

@dataclass
class Pet:
    kind: Any
    heard: float = 0.0

@system
def listening(pet: Pet):
    pet.heard += pet.kind.call() + pet.kind.size

def listen(*kinds):
    world = World()
    world.add_system(listening)
    for kind in kinds:
        world.spawn(pet := Pet(kind()))
        world.step()
        print(pet.heard, end=" ")
    print(world.systems[0].usage.in_python.total())
"""
KIND = """
@game.dataclass
class Kind{0}:
    def call(self):
        return {0}.0

    @property
    def size(self):
        return {0} / 10
"""


def test_classes_are_learnt_one_after_another_and_from_one_program_to_the_next(tmp_path):
    def run(*numbers):
        kinds = ", ".join(f"Kind{n}" for n in numbers)
        (tmp_path / "main.py").write_text(
            "import game\n" + "".join(map(KIND.format, numbers)) + f"game.listen({kinds})"
        )
        env = os.environ | {"CENTARI_CACHE": str(tmp_path)}
        return subprocess.check_output([sys.executable, "-B", "main.py"], cwd=tmp_path, env=env, text=True)

    (tmp_path / "game.py").write_text(GAME)
    assert run(1, 2, 3) == "1.1 2.2 3.3 0\n"
    assert run(4, 5) == "4.4 5.5 0\n"
    assert run(2, 5, 1) == "2.2 5.5 1.1 0\n"
