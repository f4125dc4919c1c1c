import subprocess
import sys
import time

import pytest

from engine import Body, Transform
from engine.editor.timeline import Field
from engine.levels import Levels, find_in_level
from engine.platform import events
from tests.desktop import ROOT, Desktop


def played(desk, ticks=90):
    """To the right for half of the time. It is then paused, with the player selected."""
    desk.keys("f5")
    playing = desk.editor.playing
    for tick in range(ticks):
        playing.step({"right": 1.0} if tick < ticks // 2 else {})
    playing.is_paused = True
    playing.select(playing.world.first(sys.modules["game"].Player))
    desk.frames()
    return playing


def edit_source(desk, project, old, new):
    desk.editor.app.watcher.check(desk.editor.app.world)
    (project / "game.py").write_text((project / "game.py").read_text().replace(old, new))
    desk.editor.app.watcher.check(desk.editor.app.world)


def test_it_plays_the_unsaved_level_from_the_keys_and_stopping_brings_that_back(desk):
    desk.level.set(["crate"], ["Transform", "position"], [7, 0, 0])
    desk.keys("f5")
    desk.send(events.InputChanged("d", 1))
    desk.frames(10)
    world = desk.editor.playing.world
    assert world.get(world.first(sys.modules["game"].Player), Body).velocity[0] > 2
    assert world.get(find_in_level(world, "crate"), Transform).position[0] == 7
    desk.editor.stop()
    desk.frames()
    assert desk.level.shown.pose("crate").position[0] == 7 and not desk.editor.message


def test_a_new_level_is_played_with_what_the_game_spawns(desk):
    desk.editor.new_level("cave")
    desk.editor.level.paste('[entities]\nrock = { Model.mesh = "cube" }')
    world = played(desk, 2).world
    assert world.first(sys.modules["game"].Player) and list(world.resource(Levels).present) == ["isle/cave.toml"]
    assert find_in_level(world, "rock")


def test_every_tick_is_found_again_as_it_was(desk):
    playing, hashes = played(desk, 0), {}
    for tick in range(100):
        hashes[playing.timeline.tick] = playing.world.state_hash()
        playing.step({"up": tick % 7 / 7})
    for tick in (99, 3, 31, 30, 29, 60, 95):
        playing.seek(tick)
        assert playing.world.state_hash() == hashes[tick]


def test_it_names_the_systems_that_changed_a_field(desk):
    playing = played(desk)
    playing.seek(20)
    before, playing.plotted = playing.world.state_hash(), Field(playing.entity, "Body", "velocity")
    desk.frames(2)
    assert [name for name, _ in playing.writers] == ["rolling", "move_bodies"]
    assert playing.world.state_hash() == before and not desk.editor.message
    assert playing.plot[20] == playing.world.get(playing.entity, Body).velocity.tolist()


def test_an_edit_changes_the_path_from_there_on(desk):
    playing = played(desk)
    playing.seek(30)
    desk.frames()
    playing.edit(Field(playing.entity, "Body", "drag"), 0.0)
    desk.frames()
    assert playing.path[:31] == playing.old_path[:31] and playing.path[-1][0] > playing.old_path[-1][0] + 1
    playing.seek(0)
    playing.seek(len(playing.timeline.tape))
    assert playing.world.get(playing.entity, Transform).position.tolist() == playing.path[-1]


def test_saved_source_is_simulated_from_the_present_with_the_same_inputs(desk, project):
    playing = played(desk)
    playing.seek(35)
    desk.frames()
    edit_source(desk, project, "+= push", "-= 3 * push")
    desk.frames()
    assert playing.path[0] == playing.old_path[35] and playing.path[-1][0] < playing.old_path[-1][0] - 1


def test_an_error_shows_its_line_and_pauses(desk, project):
    playing = played(desk, 5)
    edit_source(desk, project, "    if not world.first(Gem):", "    if 1 // (world.tick < 12) == 0:")
    desk.keys("f5")
    desk.frames(15)
    line = (project / "game.py").read_text().partition("1 // ")[0].count("\n") + 1
    assert f"game.py:{line}" in desk.editor.message and playing.is_paused and playing.world.tick == 12


def test_the_run_becomes_a_test_that_passes_until_the_game_changes(desk, project):
    played(desk)
    desk.editor.write_test()
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "test_run_1.py"]
    assert subprocess.run(command, cwd=project, capture_output=True).returncode == 0
    rules = project / "assets/isle/rules.toml"
    rules.write_text(rules.read_text().replace("thrust = 30", "thrust = 20"))
    assert subprocess.run(command, cwd=project, capture_output=True).returncode == 1


@pytest.mark.skipif(sys.platform != "linux", reason="it needs Xvfb")
def test_in_a_real_window_a_line_is_chosen_duplicated_and_saved(project):
    desktop, file = Desktop(project), project / "assets/isle/island.toml"
    command = [sys.executable, "-m", "engine", "edit", str(project), "--size", "1100x600", "--quality", "low"]
    desktop.game = subprocess.Popen(command, env=desktop.env, cwd=ROOT, stderr=subprocess.PIPE, text=True)
    try:
        desktop.window = desktop.wait(lambda: desktop.xdo("search", "--name", "editor").split(), "a window")[-1]
        desktop.wait(lambda: len(desktop.picture().getcolors(1 << 20)) > 200, "the first frame")
        desktop.xdo("windowfocus", desktop.window)
        time.sleep(0.3)
        inspector = 780, 40, 1100, 100
        unselected = desktop.picture().crop(inspector)
        desktop.wait(lambda: desktop.click(60, 102) or desktop.picture().crop(inspector) != unselected, "a selection")
        time.sleep(0.3)
        desktop.keys("ctrl+d", "ctrl+s")
        desktop.wait(lambda: "crate_2" in file.read_text(), "the level to be saved")
        assert "# It glows." in file.read_text()
    finally:
        for process in (desktop.game, desktop.server):
            process.kill()
            process.communicate()
