import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from engine import EngineError
from engine.commands.new import new_project
from engine.commands.view import view
from tools.glb import save_model
from tools.modelling import box


def python(*words, cwd=None):
    env = os.environ | {"DISPLAY": ""}
    return subprocess.run([sys.executable, *words], cwd=cwd, env=env, capture_output=True, text=True)


def test_a_new_project_plays_and_passes_its_own_tests(tmp_path):
    assert python("-m", "engine", "new", "Moon Café", cwd=tmp_path).returncode == 0
    project = tmp_path / "Moon Café"
    assert "engine build game.py" in (project / ".github" / "workflows" / "build.yml").read_text()
    assert "3 passed" in python("-m", "pytest", cwd=project).stdout
    played = python(project / "game.py", "--headless", "--ticks", "9", "--screenshot", "s.png", cwd=tmp_path)
    assert played.returncode == 0 and len(Image.open(tmp_path / "s.png").getcolors(1 << 20)) > 100


@pytest.mark.parametrize("kind", ["third-person", "first-person", "side-view", "training"])
def test_each_other_kind_of_project_passes_its_own_tests(tmp_path, kind):
    new_project(tmp_path / "isle", kind)
    ran = python("-m", "pytest", "-q", "-W", "error::UserWarning", cwd=tmp_path / "isle")
    assert ran.returncode == 0, ran.stdout


def test_a_replay_from_a_program_that_imports_the_game_plays_when_the_game_is_run(tmp_path):
    new_project(project := tmp_path / "isle")
    flags = ["--headless", "--autoplay", "--ticks", "30", "--record", "a.replay"]
    assert python("-c", f"import game; game.Gems().main({flags})", cwd=project).returncode == 0
    for start in (["game.py"], ["-m", "game"], ["."]):
        ran = python(*start, "--headless", "--replay", "a.replay", cwd=project)
        assert (ran.returncode, ran.stderr) == (0, "")


def test_a_new_project_overwrites_nothing(tmp_path):
    (tmp_path / "game.py").write_text("mine")
    with pytest.raises(EngineError, match="exists already"):
        new_project(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_the_viewer_shows_each_level_and_then_the_collision_shape(tmp_path):
    save_model(tmp_path / "ship.glb", box(900, "red"), box(900, "blue"))
    save_model(tmp_path / "ship.collision.glb", box(400, "white"))
    view(str(tmp_path / "ship.glb"), (600, 400), tmp_path / "s.png")
    thirds = np.split(np.asarray(Image.open(tmp_path / "s.png"))[120:280], 3, axis=1)
    assert [third[80, 100].argmax() for third in thirds[:2]] == [0, 2]
    assert 50 < np.ptp(np.nonzero(thirds[2][..., 1] > 150)[1]) < 80


def test_viewing_a_missing_file_ends_with_one_line():
    ran = python("-m", "engine", "view", "gone.glb")
    assert (ran.returncode, ran.stderr) == (1, "engine: gone.glb: no such file\n")


def test_the_doctor_reports_on_each_need():
    ran = python("-m", "engine", "doctor")
    assert [line.split()[0] for line in ran.stdout.splitlines()] == ["Python", "OpenGL", "Window", "Sound", "Gamepads"]
    assert ran.returncode == 0 and ran.stdout.splitlines()[1].split()[1] == "ok"
