"""A start with nothing in the cache."""

import sys
import types

import pytest

from engine.app.loop.first_start import begin_first_start, stamp_of

PROGRAM = """
from engine.kernel import kernel
def once(x):
    return x
once.__module__ = "engine.pretend"
kernel(once)(1)
"""


def test_the_program_is_run_again_to_compile_and_only_the_first_time(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(PROGRAM)
    monkeypatch.setitem(sys.modules, "__main__", main := types.ModuleType("__main__"))
    assert begin_first_start("mine") is None  # as at Python's prompt
    main.__file__ = str(tmp_path / "mine.py")
    first = begin_first_start("mine")
    assert first.wait(120) and first.kernels == ["once"]
    assert stamp_of("mine").exists() and begin_first_start("mine") is None


@pytest.mark.slow
@pytest.mark.parametrize("flags", [(), ("--play",)], ids=["menus", "straight into play"])
def test_a_game_starts_in_a_window_and_its_menus_work_while_it_compiles(desktop, tmp_path, flags):
    desktop.env |= {"NUMBA_CACHE_DIR": str(tmp_path / "kernels"), "CENTARI_CACHE": str(tmp_path / "cache")}
    desktop.start("games.crawl", *flags)
    if not flags:
        assert desktop.screen == "Crawl" and not any((tmp_path / "cache" / "started").iterdir())
        desktop.keys("Return")
        desktop.expect("")
        desktop.sync()
    assert len(desktop.picture().getcolors(1 << 22)) > 1000 and desktop.finish()["ticks"] > 0
