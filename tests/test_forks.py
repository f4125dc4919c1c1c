"""A forked process goes on with what it can, and refuses the rest. It never hangs."""

import subprocess
import sys
from pathlib import Path

import pytest

PROGRAM = """
import os, signal
from engine import App, Camera, EngineError, Transform
from engine.collision import Collider
from engine.physics import Physics, RigidBody

app = App(size=(16, 16), headless=True, quality="low")
app.add(Physics())
app.world.spawn(Transform(), Camera())
app.world.spawn(Transform(), Collider(radius=1), RigidBody())
app.step(3)
app.screenshot()
if child := os.fork():
    os.waitpid(child, 0)
signal.alarm(20)
app.step(3)
print(app.world.state_hash(), flush=True)
if not child:
    try:
        App(headless=True).screenshot()
    except EngineError as error:
        print(error, flush=True)
    os._exit(0)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only there is forking the usual way")
def test_physics_goes_on_and_drawing_is_refused():
    printed = subprocess.check_output([sys.executable, "-c", PROGRAM], cwd=Path(__file__).parents[1], text=True)
    childs, refusal, parents = printed.splitlines()
    assert childs == parents and '"spawn"' in refusal
