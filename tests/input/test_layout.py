"""Keys go by their place, and are shown and stored by what is printed on them."""

import json
import shutil
import subprocess
import sys
import types
from pathlib import Path

import pytest

from engine.input import Binding
from engine.input.controls import Controls
from engine.input.layout import PLACES, Layout
from tests.desktop import ROOT

FRENCH = dict(zip(PLACES.values(), "1234567890)=" + "azertyuiop^$" + "qsdfghjklmù²" + "*wxcvbn,;:!"))
RUSSIAN = dict.fromkeys(PLACES.values(), "") | {"slash": "."}


@pytest.mark.parametrize("printed", [{}, FRENCH, RUSSIAN, dict.fromkeys(PLACES.values(), "a")])
def test_every_key_has_a_stored_name_of_its_own(printed):
    layout, places = Layout(printed), list(PLACES.values())
    assert sorted(map(layout.printed_name, places)) == sorted(places)
    assert [layout.place(layout.printed_name(place)) for place in places] == places


def test_defaults_go_by_place_and_a_players_own_keys_by_their_letter():
    controls = Controls({"walk": Binding(["w"]), "map": Binding(["tab"]), "use": Binding(["e"])})
    controls.layout, controls.changed = Layout(FRENCH), {"map": ["m"]}
    controls.rebind("use", "apostrophe")
    assert [controls.hint(action) for action in controls.bindings] == ["Z", "M", "Ù"]
    controls.rebind("use", "q")
    assert controls.changed == {"map": ["m"], "use": ["a"]}
    for place in ("w", "semicolon", "q"):
        controls.set(place, 1.0)
    assert controls.sample() == {"walk": 1, "map": 1, "use": 1}


def test_windows_is_asked_which_key_lies_at_each_place(monkeypatch):
    """With pyglet's own tables, and the system's answers made up for a French keyboard."""
    from engine.platform.keyboards import WindowsKeyboard
    from engine.platform.window import pyglet  # which has been told to open no window of its own

    virtual = {
        scan: ord(c.upper()) if c.isascii() and c.isalnum() else 0xC0 + scan for scan, c in zip(PLACES, FRENCH.values())
    }
    characters = dict(zip(virtual.values(), map(ord, FRENCH.values())))
    win32 = types.ModuleType("pyglet.libs.win32")
    win32.__path__ = [str(Path(pyglet.__file__).parent / "libs" / "win32")]
    win32._user32 = types.SimpleNamespace(MapVirtualKeyW=lambda code, kind: {1: virtual, 2: characters}[kind][code])
    monkeypatch.setitem(sys.modules, win32.__name__, win32)
    keyboard, key = WindowsKeyboard(), pyglet.window.key
    monkeypatch.setattr(sys, "getwindowsversion", lambda: (10, 0, 19045), raising=False)
    layout = keyboard.layout()
    assert [keyboard.names[symbol] for symbol in (key.Z, key.Q, key.M, key.COMMA)] == ["w", "a", "semicolon", "m"]
    assert set(PLACES.values()) <= set(keyboard.names.values())
    assert (layout.label("w"), layout.label("1"), layout.place("a")) == ("Z", "1", "q")


PRESSING = """
import json, subprocess, time
from engine import App
from engine.platform.window import Window
from engine.ui import Screen

def run(*words):
    subprocess.run(words, check=True, capture_output=True)

def press(*codes):
    app.fed = []
    run("xdotool", "keydown", *codes, "keyup", *codes)
    deadline = time.monotonic() + 60
    while len(app.fed) < 2 * len(codes) and time.monotonic() < deadline:
        app._take_events(window)
        time.sleep(0.01)
    return [name for name, _ in app.fed if name != "lctrl"]

run("xdotool", "key", "65")  # wakes the test keyboard, which would otherwise bring its own layout
app, seen = App("keys", (64, 48)), {}
app.bind(walk=["w"])
app.feed = lambda name, value: app.fed.append((name, value))
for layout in ("ru", "fr"):
    run("setxkbmap", layout)
    window = Window(app.title, app.size)
    run("xdotool", "windowfocus", "--sync", str(window._window._window))
    seen[layout] = [*press("25"), app.controls.hint("walk")]
    app.screens.all.append(Screen())
    seen[layout] += press("37", "25")
    app.screens.all.clear()
    window.close()
print(json.dumps(seen))
"""


@pytest.mark.skipif(not shutil.which("setxkbmap"), reason="needs setxkbmap")
def test_a_real_window_under_russian_and_french_layouts(desktop):
    ran = subprocess.run([sys.executable, "-c", PRESSING], env=desktop.env, cwd=ROOT, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    assert json.loads(ran.stdout) == {"ru": ["w", "w", "W", "w", "w"], "fr": ["w", "w", "Z", "z", "z"]}
