"""No Mac runs these: see fake_mac.py."""

import subprocess
import sys
from pathlib import Path

import pytest

from engine.input.layout import PLACES
from engine.platform.keyboards import _MAC_PLACES

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it is Linux that is made to look like macOS")


def on_a_mac(*words):
    command = [sys.executable, "-m", "tests.app.fake_mac", *words]
    return subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)


@pytest.mark.parametrize("chip", [pytest.param("Apple M1", marks=pytest.mark.slow), "Apple M3"])  # pyglet has two loops
def test_keys_the_pointer_full_screen_and_cmd_q(chip):
    ran = on_a_mac(chip)
    assert (ran.returncode, ran.stdout) == (0, "It ended well\n"), ran.stderr


@pytest.mark.slow
@pytest.mark.parametrize("chip", ["Apple M1", "Apple M3"])
def test_an_error_inside_one_of_cocoas_callbacks_is_a_crash_like_any_other(chip):
    ran = on_a_mac(chip, "crash")
    assert ran.returncode == 1 and "ZeroDivisionError" in ran.stderr and "--replay" in ran.stderr


def test_each_place_has_the_code_that_pyglet_knows_it_by():
    import pyglet

    table = (Path(pyglet.__file__).parent / "libs" / "darwin" / "quartzkey.py").read_text()
    theirs = {"grave": "BACKQUOTE", "equal": "EQUALS", "apostrophe": "QUOTE"}
    theirs |= {"bracketleft": "LEFTBRACKET", "bracketright": "RIGHTBRACKET"}
    assert sorted(_MAC_PLACES.values()) == sorted(PLACES.values())
    for code, place in _MAC_PLACES.items():
        assert f"QZ_{theirs.get(place, place)}=0x{code:02X}".upper() in table.replace(" ", "").upper()
