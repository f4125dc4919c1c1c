"""The real window, under Xvfb."""

import numpy as np

from engine.runner.replays import Replay
from engine.runner.storage import read_file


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
