"""`python -m engine build`. The slow tests make real builds, and play them as a player would."""

import json
import os
import platform
import shutil
import socket
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from PIL import Image

from engine.commands.new import new_project
from engine.commands.shipping import launcher
from engine.commands.shipping.icons import icon_of
from tests.app.sample import Sample
from tests.desktop import PATIENCE, ROOT

BOT = ["--headless", "--autoplay"]
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="these play a build as Linux does")


def python(*words, cwd=ROOT, start=(sys.executable,)):
    env = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.run([*start, *map(str, words)], cwd=cwd, env=env, capture_output=True, text=True)


REFUSALS = """
import sys
from pathlib import Path
from engine import EngineError
from engine.commands.shipping.build import build
for target in sys.argv[1:]:
    try:
        build(target, Path("."))
    except EngineError as error:
        print(error)
"""
GAME = "from engine import Game\nclass Mine(Game):\n    name, asset_folders = {!r}, {!r}\nMine().main()"


def test_what_cannot_be_built_is_refused_before_anything_is_written(tmp_path):
    (tmp_path / "plain.py").write_text("from engine import App\nApp().run()")
    (tmp_path / "relative.py").write_text(GAME.format("mine", ["art"]))
    (tmp_path / "outside.py").write_text(GAME.format("mine", [str(ROOT / "docs")]))
    (tmp_path / "slash.py").write_text(GAME.format("../up", []))
    (tmp_path / "moon").mkdir()
    (tmp_path / "moon" / "game.py").write_text(GAME.format("moon", []))
    expected = {
        "games.krkk": "no such module", "gone.py": "no such module", "engine.ecs": "that python -m can run",
        "plain.py": "calls a Game's main()", "relative": "Path(__file__).parent", "outside.py": "must be inside",
        "slash.py": "cannot be that of a program", "moon": "is not an earlier build",
    }  # fmt: skip
    lines = python("-B", "-c", REFUSALS, *expected, cwd=tmp_path).stdout.splitlines()
    assert [words in line for words, line in zip(expected.values(), lines, strict=True)] == [True] * len(expected)
    assert sorted(path.name for path in tmp_path.rglob("*") if path.suffix != ".py") == ["moon"]


def test_an_icon_is_square_whatever_was_given(tmp_path):
    Image.new("RGB", (90, 30), "red").save(tmp_path / "wide.png")
    icon = icon_of(Sample(), tmp_path / "wide.png")
    assert (icon.size, icon.getpixel((128, 128)), icon.getpixel((128, 5))[3]) == ((256, 256), (255, 0, 0, 255), 0)
    assert len(icon_of(Sample(), None).getcolors(1 << 16)) > 3


@needs_linux
def test_a_player_with_no_terminal_is_told_in_a_dialog(tmp_path, monkeypatch):
    (tmp_path / "zenity").write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/said\n')
    (tmp_path / "zenity").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(
        subprocess, "Popen", lambda *given, start=subprocess.Popen, **more: start(*given, **more).wait()
    )
    launcher.show_message("Moon", "It {crashed}")
    assert (tmp_path / "said").read_text().endswith("--title Moon --text It {crashed}\n")


class Download:
    """A build, unzipped into a read-only folder with an awkward name."""

    def __init__(self, target, name, folder, cwd):
        pytest.importorskip("PyInstaller")
        built = python("-m", "engine", "build", target, "--out", folder / "out", cwd=cwd)
        assert built.returncode == 0 and "still compiled" not in built.stdout, built.stdout + built.stderr
        (self.zip,), self.place = (folder / "out").glob("*.zip"), folder / "Mes jeux préférés"
        assert sorted(path.name for path in (folder / "out").iterdir()) == [name, self.zip.name]
        with zipfile.ZipFile(self.zip) as packed:
            self.names = packed.namelist()
            for entry in packed.infolist():
                Path(packed.extract(entry, self.place)).chmod(entry.external_attr >> 16 & 0o555)
        shutil.rmtree(folder / "out" / name)
        self.program = self.place / name / name

    def start(self, home, *flags, before=(), **env):
        """With no path, so no Python. The home folder is given only so that the real one is left alone."""
        words = [*before, self.program, *map(str, flags)]
        return subprocess.Popen(words, env={"HOME": str(home), **env}, cwd=home, stderr=subprocess.PIPE, text=True)

    def play(self, home, *flags, **more):
        game = self.start(home, *BOT, "--report", "built.json", *flags, **more)
        assert game.communicate()[1] == ""
        assert game.returncode == 0 and not (home / ".cache" / "centari").exists(), "it compiled something"
        assert sum(path.is_file() for path in self.place.rglob("*")) == len(self.names)
        return json.loads((home / "built.json").read_text())["state_hash"]


def hash_from_source(tmp_path, *words, cwd=ROOT):
    assert python(*words, *BOT, "--report", tmp_path / "source.json", cwd=cwd).returncode == 0
    return json.loads((tmp_path / "source.json").read_text())["state_hash"]


@pytest.fixture(scope="module")
def krk(tmp_path_factory):
    return Download("games.krk", "krk", tmp_path_factory.mktemp("krk"), ROOT)


@pytest.mark.slow
@needs_linux
class TestKrk:
    def test_the_zip_is_small_and_holds_its_licences_and_no_other_game(self, krk):
        assert krk.zip.stat().st_size <= 100e6
        for part in ("Centari", "Python", "numpy", "llvmlite", "pyglet", "font-source-sans-pro", "pyinstaller"):
            assert any(name.startswith(f"krk/licences/{part}/") for name in krk.names)
        assert [name for name in krk.names if "rally" in name or "gymnasium" in name] == []
        of_gym = {name.rpartition("/")[2].partition(".")[0] for name in krk.names if "engine/gym/" in name}
        assert of_gym == {"__init__", "policies", "senses", "task"}

    def test_it_gives_the_sources_hash_and_compiles_nothing(self, krk, tmp_path):
        flags = ["--ticks", 2400, "--seed", 7]
        built = krk.play(tmp_path, *flags, "--screenshot", "s.png", "--size", "320x180")
        assert built == hash_from_source(tmp_path, "-m", "games.krk", *flags)
        assert len(Image.open(tmp_path / "s.png").getcolors(1 << 20)) > 1000

    def test_it_runs_on_a_processor_without_avx(self, krk, tmp_path):
        if not (qemu := shutil.which("qemu-x86_64-static")) or platform.machine() != "x86_64":
            pytest.skip("needs QEMU, on x86")
        inside = krk.program.parent / "_internal"
        # Unless it seems to have been done, the program starts itself again to set its path, and so leaves QEMU.
        env = {"LD_LIBRARY_PATH": str(inside), "_PYI_ARCHIVE_FILE": str(krk.program), "_PYI_PARENT_PROCESS_LEVEL": "-1"}
        built = krk.play(tmp_path, "--ticks", 300, before=[qemu, "-cpu", "Nehalem"], **env)
        assert built == hash_from_source(tmp_path, "-m", "games.krk", "--ticks", 300)

    def test_it_joins_a_match_that_the_source_hosts(self, krk, tmp_path):
        with socket.socket(type=socket.SOCK_DGRAM) as probe:
            probe.bind(("127.0.0.1", 0))
            address = f"127.0.0.1:{probe.getsockname()[1]}"
        guest = krk.start(tmp_path, *BOT, "--ticks", 300, "--join", address, "--report", "built.json")
        try:
            hosted = hash_from_source(tmp_path, "-m", "games.krk", "--ticks", 300, "--host", address)
            errors = guest.communicate(timeout=PATIENCE)[1]
        finally:
            guest.kill()
        assert guest.returncode == 0, errors
        report = json.loads((tmp_path / "built.json").read_text())
        assert (report["state_hash"], report["net"]["resyncs"]) == (hosted, 0)
        assert not (tmp_path / ".cache" / "centari").exists(), "it compiled something"

    def test_it_plays_in_a_window_with_sound(self, krk, desktop, tmp_path):
        flags = ["--play", "--size", "480x270", "--report", "report.json"]
        desktop.game = krk.start(tmp_path, *flags, DISPLAY=desktop.env["DISPLAY"], ALSOFT_DRIVERS="null")
        play_in_the_window(desktop)
        assert len(desktop.picture().getcolors(1 << 22)) > 1000
        desktop.report = tmp_path / "report.json"
        assert desktop.finish()["ticks"] > 0 and not (tmp_path / ".cache" / "centari").exists()


def play_in_the_window(desktop):
    desktop.window = desktop.wait(lambda: desktop.xdo("search", "--onlyvisible", "--name", "Kill").split(), "it")[-1]
    desktop.xdo("windowfocus", desktop.window)
    desktop.sync()
    if desktop.screen == "Paused":  # for want of the focus
        desktop.keys("Escape")
    desktop.hold("w", "space")
    desktop.keys("Escape")
    desktop.expect("Paused")


@pytest.mark.slow
@needs_linux
def test_a_new_project_plays_once_built_and_a_crash_leaves_a_log_and_a_replay(tmp_path):
    new_project(project := tmp_path / "Moon Café")
    unlucky = "    if world.tick == 20 and __import__('os').getenv('LUCK'):\n        raise KeyError('unlucky')\n"
    code, place = (project / "game.py").read_text(), "    if world.find_resource("
    (project / "game.py").write_text(code.replace(place, unlucky + place))
    (home := tmp_path / "home").mkdir()
    download = Download(project, "moon_café", tmp_path, tmp_path)
    wanted = hash_from_source(home, project, "--ticks", 500)
    assert wanted == hash_from_source(home, "game.py", "--ticks", 500, cwd=project)
    shutil.rmtree(project)
    assert download.play(home, "--ticks", 500, "--screenshot", "s.png", "--size", "160x90") == wanted

    said = (crashed := download.start(home, *BOT, LUCK="bad")).communicate()[1]
    log, replay = sorted(home.rglob("crash-*"))
    assert crashed.returncode == 1 and str(log) in said and str(replay) in said
    assert "raise KeyError('unlucky')" in log.read_text()
    assert "unlucky" in download.start(home, "--headless", "--replay", replay, LUCK="bad").communicate()[1]


WITH_NO_PATH = """
import os, subprocess, sys
kept = {name: value for name, value in os.environ.items() if name in ("SYSTEMROOT", "TEMP", "CENTARI_CACHE")}
sys.exit(subprocess.call(sys.argv[1:], env=kept))
"""


@pytest.mark.slow
@pytest.mark.skipif("CENTARI_ELSEWHERE" not in os.environ, reason="docs/contributing.md says what this needs")
def test_krk_is_built_on_windows_and_plays_there_in_a_window(desktop, tmp_path, monkeypatch):
    monkeypatch.setenv("DISPLAY", desktop.env["DISPLAY"])
    windows = (os.environ["CENTARI_ELSEWHERE"], "windows")
    built = python("-m", "engine", "build", "games.krk", "--out", tmp_path / "Mes jeux", start=windows)
    assert built.returncode == 0 and "still compiled" not in built.stdout, built.stdout
    assert next(tmp_path.glob("*/*.zip")).stat().st_size <= 100e6
    monkeypatch.setenv("CENTARI_CACHE", f"Z:{tmp_path}/cache")
    flags = ["--play", "--size", "480x270", "--record", f"Z:{tmp_path}/played.replay"]
    flags += ["--screenshot", f"Z:{tmp_path}/last.png"]  # Wine 8 puts no pyglet program's picture on Xvfb's screen
    words = [*windows, "-c", WITH_NO_PATH, f"Z:{tmp_path}/Mes jeux/krk/krk.exe", *flags]
    desktop.game = subprocess.Popen(words, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    play_in_the_window(desktop)
    desktop.keys("Up", "Return")  # the last line is Quit
    desktop.expect("Leave?")
    desktop.keys("Down", "Return")
    said = desktop.game.communicate(timeout=PATIENCE)[0]
    assert desktop.game.returncode == 0 and "Traceback" not in said and not (tmp_path / "cache").exists(), said
    assert len(Image.open(tmp_path / "last.png").getcolors(1 << 22)) > 1000
    assert python("-m", "games.krk", "--headless", "--replay", tmp_path / "played.replay").returncode == 0
