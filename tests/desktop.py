"""Drives a real window under Xvfb with real key presses and mouse moves."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from PIL import ImageGrab

ROOT = Path(__file__).parents[1]
PATIENCE = 180  # seconds; a first start compiles kernels, perhaps on a busy machine


class Desktop:
    """One X server, with one game on it at a time."""

    def __init__(self, folder, screen="1280x720"):
        self.folder, self.game = Path(folder), None
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{screen}x24", "-noreset", "-nolisten", "tcp"]
        self.server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.env = os.environ | {"DISPLAY": f":{int(self.server.stdout.readline())}"}

    def start(self, module, *flags, size="640x480"):
        """Run `python -m module`, and wait until its window takes input."""
        self.report = self.folder / "report.json"
        shared = ["--size", size, "--quality", "low", "--mute", "--report", self.report]
        command = [sys.executable, "-m", module, *map(str, [*shared, *flags])]
        self.game = subprocess.Popen(command, env=self.env, cwd=ROOT, stderr=subprocess.PIPE, text=True)
        self.window = self.wait(lambda: self.xdo("search", "--onlyvisible", "--name", ".").split(), "a window")[-1]
        self.xdo("windowfocus", self.window)
        self.sync()

    def xdo(self, *words):
        return subprocess.run(["xdotool", *map(str, words)], env=self.env, capture_output=True, text=True).stdout

    def wait(self, condition, what):
        deadline = time.monotonic() + PATIENCE
        while not (found := condition()):
            assert self.game.poll() is None, f"the game ended while waiting for {what}: {self.game.stderr.read()}"
            assert time.monotonic() < deadline, f"gave up waiting for {what}; the screen is {self.screen!r}"
            time.sleep(0.05)
        return found

    @property
    def screen(self):
        """The name of the screen on top, or "" during play."""
        return self.xdo("getwindowname", self.window).strip().partition(" - ")[2]

    def expect(self, screen):
        self.wait(lambda: self.screen == screen, f"the screen {screen!r}")

    def sync(self):
        """Return once the game has taken all the input so far and drawn it. It opens and shuts the controls screen."""
        self.keys("F1")
        self.expect("Controls")
        self.keys("F1")
        self.wait(lambda: self.screen != "Controls", "the controls to close")

    def keys(self, *names):
        """Tap keys, by X11's names: "Return", "space", "w"."""
        self.xdo("key", "--delay", 60, *names)

    def hold(self, *names, seconds=1.0):
        self.xdo("keydown", *names)
        time.sleep(seconds)
        self.xdo("keyup", *names)

    def move(self, x, y):
        self.xdo("mousemove", "--window", self.window, round(x), round(y))

    def click(self, x, y, button=1):
        self.move(x, y)
        self.xdo("click", button)

    def picture(self):
        return ImageGrab.grab(xdisplay=self.env["DISPLAY"])

    def finish(self, interrupt=True):
        """End the game as Ctrl-C does, or wait for it to end by itself. Returns its report."""
        if interrupt:
            self.game.send_signal(signal.SIGINT)
        errors = self.game.communicate(timeout=PATIENCE)[1]
        assert self.game.returncode == 0 and "Traceback" not in errors, errors
        return json.loads(self.report.read_text())

    def close(self):
        if self.game:
            self.game.kill()
            self.game.communicate()
        self.server.terminate()
        self.server.communicate()


@pytest.fixture
def desktop(tmp_path, home):
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    opened = Desktop(tmp_path)
    yield opened
    opened.close()
