"""What a start loads, when the kernels have been compiled as `./dev` and a wheel compile them."""

import subprocess
import sys
from pathlib import Path

import pytest

from engine import World
from engine.collision import Slider
from engine.kernel import build, machine
from engine.physics import Joint
from engine.scene import OrbitCamera
from tests.soak import GAMES

ROOT = Path(__file__).parents[2]
CUBE = """
from engine import App, Body, Camera, Model, Transform
app = App(size=(64, 48), headless=True)
app.world.spawn(Transform((0, 0, 10)), Camera())
app.world.spawn(Transform(), Body(spin=(0, 1, 0)), Model("cube", tint="coral"))
app.frame(0.1)
"""
GAME = """
import runpy
sys.argv[1:] = ["--headless", "--autoplay", "--ticks", "600", "--size", "160x90", "--screenshot", sys.argv[1]]
runpy.run_module("games.{}", run_name="__main__")
"""


@pytest.fixture(scope="module", autouse=True)
def compiled():
    if not all(build._path(kernel, form, machine.own_variant()).is_file() for kernel, form in build.forms()):
        pytest.skip("run python -m engine.kernel.build first, as ./dev test does")


def imported_by(program, folder, monkeypatch):
    monkeypatch.setenv("CENTARI_CACHE", str(folder / "empty"))
    words = [sys.executable, "-c", f"import sys\n{program}\nprint(*sys.modules)", folder / "picture.png"]
    return set(subprocess.check_output(words, cwd=ROOT, text=True).split())


@pytest.mark.parametrize("game", GAMES)
def test_a_game_does_not_import_numba_even_at_its_first_start(game, tmp_path, monkeypatch):
    assert "numba" not in imported_by(GAME.format(game), tmp_path, monkeypatch), "run ./dev declare"


def test_a_cube_imports_only_what_it_uses(tmp_path, monkeypatch):
    unused = {"numba", "rapier3d", "DracoPy", "uharfbuzz", "nacl", "engine.net", "engine.kits", "engine.app.shell"}
    unused |= {"engine.collision.sweeps", "engine.physics.plugin", "engine.scene.prefabs", "engine.ui.menus"}
    assert imported_by(CUBE, tmp_path, monkeypatch) & unused == set()


def test_the_name_of_code_holds_nothing_of_one_machine(monkeypatch):
    before = machine.key_of("code")
    monkeypatch.setattr("llvmlite.binding.get_process_triple", lambda: "arm64-apple-darwin24.6.0")
    monkeypatch.setattr("llvmlite.binding.get_host_cpu_name", lambda: "apple-m3")
    assert machine.key_of("code") == before


def test_on_windows_it_does_not_rest_on_the_environment(monkeypatch):
    monkeypatch.setattr("sys.platform", "win32")
    monkeypatch.setattr("sysconfig.get_platform", lambda: "win-amd64")
    monkeypatch.setattr("platform.machine", lambda: "")  # as without PROCESSOR_ARCHITECTURE
    assert list(machine.variants()) == ["plain", "wide"] and machine.processor() == "amd64"


def test_a_snapshot_opens_in_a_program_that_has_not_imported_its_components(tmp_path):
    world = World()
    world.spawn(Slider(), Joint(), OrbitCamera())
    (path := tmp_path / "snapshot").write_bytes(world.snapshot())
    program = f"import engine; w = engine.World(); w.restore(open({str(path)!r}, 'rb').read()); print(w.state_hash())"
    assert subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True).strip() == world.state_hash()


def test_a_package_lists_the_names_that_it_has_yet_to_import():
    program = "import engine.collision as package; print(set(package.__all__) <= set(dir(package)))"
    assert subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True).strip() == "True"


@pytest.mark.parametrize(("package", "name"), [("physics", "RigidBody"), ("physics", "Joint"), ("collision", "Solid")])
def test_a_component_warns_of_a_plugin_that_has_yet_to_be_imported(package, name):
    program = f"import engine; world = engine.World(); world.spawn(engine.{package}.{name}()); world.step()"
    ran = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True, check=True)
    assert f"<string>:1: UserWarning: entities have a {name}, but no system serves it" in ran.stderr
