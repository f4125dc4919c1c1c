"""The real window, under Xvfb."""

import shutil
import subprocess
import sys

import numpy as np
import pytest

from engine.runner.envelope import read_file
from engine.runner.replays import Replay
from tests.desktop import ROOT


def recorded(desktop):
    report = desktop.finish()
    replay = read_file(desktop.folder / "tape", "sample", Replay)
    return report, [actions for played in replay.rounds for actions in played.actions()]


def start(desktop):
    desktop.start("tests.app.sample", "--play", "--goal", 1e9, "--record", desktop.folder / "tape")


def wait_for_a_shot(desktop):
    """Until the HUD's count changes, which shows that the game has run on."""
    before = desktop.picture().crop((0, 0, 200, 50))
    desktop.wait(lambda: desktop.keys("space") or desktop.picture().crop((0, 0, 200, 50)) != before, "a shot")


def test_no_key_sticks_after_shift_or_a_loss_of_focus(desktop):
    start(desktop)
    desktop.xdo("keydown", "a", "keydown", 10, "keydown", "Shift_L", "keyup", 10, "keyup", "Shift_L")  # 10 is "1"
    wait_for_a_shot(desktop)
    root = desktop.xdo("search", "--maxdepth", 0, "--name", "").split()[0]
    desktop.xdo("mousemove", 1200, 700, "windowfocus", "--sync", root, "keyup", "a")
    desktop.xdo("windowfocus", "--sync", desktop.window)
    wait_for_a_shot(desktop)
    desktop.wait(lambda: not (np.asarray(desktop.picture())[:480, :640, 2] > 250)[60:].any(), "the sparks to fade")
    desktop.sync()
    _, actions = recorded(desktop)
    assert any("left" in held for held in actions) and actions[-1] == {}


def test_it_survives_shrinking_hiding_and_full_screen_and_fills_its_new_size(desktop):
    start(desktop)
    desktop.xdo("windowsize", desktop.window, 1, 1)
    desktop.sync()
    desktop.xdo("windowunmap", "--sync", desktop.window, "windowmap", "--sync", desktop.window)
    desktop.xdo("windowsize", desktop.window, 900, 300, "windowfocus", desktop.window)
    desktop.wait(lambda: any(desktop.picture().getpixel((890, 290))), "the picture to fill the window")
    desktop.keys("F11")
    desktop.wait(lambda: any(desktop.picture().getpixel((1270, 710))), "the picture to fill the screen")
    assert desktop.finish()["ticks"] > 0


STEP_BY_STEP = """
import subprocess, time
from engine import App
from engine.ui import Screen

def xdo(*words):
    return subprocess.check_output(["xdotool", *map(str, words)], text=True).split()

def until(condition):
    deadline = time.monotonic() + 60
    while app._take_events(window) or not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)

subprocess.check_call(["xprop", "-root", "-f", "RESOURCE_MANAGER", "8s", "-set", "RESOURCE_MANAGER", "Xft.dpi: 192"])
app = App("steps", (200, 100), mute=True, quality="low")
window, root = app.display.window, xdo("search", "--maxdepth", 0, "--name", "")[0]
own = lambda: window._window._window
app.render()
assert window.pixels == (400, 200)
xdo("windowfocus", "--sync", own(), "mousemove", "--window", own(), 100, 49)
until(lambda: app.screens.pointer == (app.canvas.window.w / 4, app.canvas.window.h / 4))

for comes_back in (False, True):  # the key repeats and the focus goes, all during one long frame
    xdo("keydown", "a")
    until(lambda: app.controls.held("a"))
    time.sleep(1)
    xdo("windowfocus", "--sync", root, "mousemove", 1200, 700, "keyup", "a")
    if comes_back:
        xdo("windowfocus", "--sync", own())
    until(lambda: not app.controls.held("a"))
    xdo("windowfocus", "--sync", own(), "mousemove", "--window", own(), 100, 49, "keydown", "b")
    until(lambda: app.controls.held("b"))
    assert not app.controls.held("a")
    xdo("keyup", "b")
    until(lambda: not app.controls.held("b"))

app.fullscreen = app.capture_mouse = True
until(lambda: window.pixels == (1280, 720))
xdo("windowfocus", "--sync", own())
until(lambda: window._window._applied_mouse_exclusive)
window.on_mouse_motion(0, 0, 5, 5)  # as Windows tells it
app._take_events(window)
assert app.screens.pointer == (app.canvas.window.w / 2, app.canvas.window.h / 2)
app.screens.all.append(Screen())
until(lambda: not window._captured and xdo("getmouselocation")[:2] == ["x:640", "y:360"])
app.screens.all.clear()
app.fullscreen = app.capture_mouse = False
until(lambda: window.pixels == (400, 200))

xdo("windowunmap", "--sync", own())
until(lambda: window.hidden)
turns, drawn = [], []
app._draw = drawn.append
window.run(lambda seconds: turns.append(app._turn(window, seconds)), lambda: len(turns) < 4)
assert (app.ticks, drawn) == (0, [])
app.run(6)  # a set number of ticks still comes to its end
assert (app.ticks, drawn) == (6, [])
xdo("windowmap", "--sync", own())
until(lambda: not window.hidden)
app.run(2)
assert drawn
"""


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("xprop"), reason="needs xprop")
def test_hidpi_auto_repeat_a_captured_mouse_and_minimising(desktop):
    ran = subprocess.run(
        [sys.executable, "-c", STEP_BY_STEP], env=desktop.env, cwd=ROOT, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stderr
