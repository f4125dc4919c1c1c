"""How long whole processes take, each beside what it is to be compared with, in turn."""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.play import GAMES
from benchmarks.running import ROOT, print_row, release_folder, span

BARE = """
import moderngl, pyglet
pyglet.options.shadow_window = False
window = pyglet.window.Window(1280, 720)
context = moderngl.create_context()
program = context.program(
    vertex_shader="#version 330\\nin vec2 at; void main() { gl_Position = vec4(at, 0, 1); }",
    fragment_shader="#version 330\\nout vec4 color; void main() { color = vec4(1); }",
)
import struct
triangle = context.vertex_array(program, context.buffer(struct.pack("6f", 0, 0, 1, 0, 0, 1)), "at")
for _ in range(2):
    window.dispatch_events()
    context.clear()
    triangle.render()
    window.flip()
"""
PEERS = {
    "panda3d": """
from panda3d.core import loadPrcFileData
loadPrcFileData("", "win-size 1280 720\\naudio-library-name null")
from direct.showbase.ShowBase import ShowBase
base = ShowBase()
base.loader.loadModel("models/box").reparentTo(base.render)
for _ in range(2):
    base.taskMgr.step()
""",
    "ursina": """
from ursina import Entity, Ursina
app = Ursina(size=(1280, 720), development_mode=False)
Entity(model="cube")
for _ in range(2):
    app.step()
""",
}
SCRIPT = """
from dataclasses import dataclass
from engine import World, system

@dataclass
class Rise:
    height: float = 0.0

@system
def rising(rise: Rise, dt: float):
    rise.height += dt

world = World()
world.add_plugins(rising)
world.spawn(Rise())
world.step()
"""


class Starter:
    """Each source has a home folder of its own, which is empty at first."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._files = 0

    def program(self, text: str, python: str = sys.executable) -> list[str]:
        self._files += 1
        (path := self._scratch / f"program{self._files}.py").write_text(text)
        return [python, str(path)]

    def seconds(self, words: list[str], source: Path = ROOT, home: str = "warm") -> float:
        place = self._scratch / f"{source.name}-{home}"
        own = {name: str(place / name) for name in ("XDG_DATA_HOME", "XDG_CACHE_HOME", "CENTARI_CACHE")}
        environment = os.environ | own | {"PYTHONPATH": str(source)}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed game has its bytecode
        started = time.perf_counter()
        subprocess.run(words, cwd=source, env=environment, check=True, capture_output=True)
        return time.perf_counter() - started

    def compare(
        self, label: str, words: list[str], other: str, others: list[str], source: Path = ROOT, rounds: int = 3
    ) -> None:
        runs = np.array([[self.seconds(words), self.seconds(others, source)] for _ in range(rounds + 1)])[1:]
        ours, theirs = np.median(runs, axis=0)
        first = self.seconds(words, home=f"{label} {other}")
        ratios = f"**{ours / theirs:.2f}**", span(runs[:, 0] / runs[:, 1])
        print_row(label, f"{ours:.2f}", other, f"{theirs:.2f}", *ratios, f"{first / ours:.1f}")


def _has(python: str, package: str) -> bool:
    return not subprocess.run([python, "-c", f"import {package}"], capture_output=True).returncode


def report(peer_python: str, rounds: int = 5) -> None:
    """A first start has an empty home folder, and so no cache of Centari's and none of the graphics driver's."""
    columns = "Seconds", "Beside", "Its seconds", "Ratio", "Spread", "A first start ÷ a warm one"
    print_row("Process", *columns, header=True)
    with tempfile.TemporaryDirectory() as scratch:
        starter = Starter(Path(scratch))
        readme = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)[0]
        cube = starter.program(readme.replace("app.run()", "app.run(2)"))
        others = {"bare pyglet and moderngl": starter.program(BARE)}
        others |= {name: starter.program(text, peer_python) for name, text in PEERS.items() if _has(peer_python, name)}
        for name, words in others.items():
            starter.compare("the README's program", cube, name, words, ROOT, rounds)
        script = starter.program(SCRIPT)
        starter.compare("a `World` and one system", script, "0.2", script, release_folder(), rounds)
        for game in GAMES:
            for label, flags in (("to its title", []), ("into a round", ["--play"])):
                words = [sys.executable, "-m", f"games.{game}", "--mute", "--ticks", "2", *flags]
                starter.compare(f"{game}, {label}", words, "0.2", words, release_folder(), rounds=3)
