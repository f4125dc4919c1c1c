"""Keys go by their place, and are shown and stored by what is printed on them."""

import json
import shutil
import subprocess
import sys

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


PRESSING = """
import json, subprocess, time
from engine import App
from engine.app.window import Window
from engine.ui import Screen

def run(*words):
    subprocess.run(words, check=True, capture_output=True)

def press(*codes):
    app.fed = []
    run("xdotool", "keydown", *codes, "keyup", *codes)
    deadline = time.monotonic() + 60
    while len(app.fed) < 2 * len(codes) and time.monotonic() < deadline:
        window.poll()
        time.sleep(0.01)
    return [name for name, _ in app.fed if name != "lctrl"]

run("xdotool", "key", "65")  # wakes the test keyboard, which would otherwise bring its own layout
app, seen = App("keys", (64, 48)), {}
app.bind(walk=["w"])
app.feed = lambda name, value: app.fed.append((name, value))
for layout in ("ru", "fr"):
    run("setxkbmap", layout)
    window = Window(app)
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
