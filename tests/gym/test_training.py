"""The examples that train. `CENTARI_TRAINING_PYTHON` names a Python that has the extras `training` and `ray`."""

import os
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from engine.kits.racing import Racer
from tests.net import namespaces
from tests.soak import new_game

ROOT = Path(__file__).parents[2]
PYTHON = os.environ.get("CENTARI_TRAINING_PYTHON", sys.executable)
pytestmark = pytest.mark.slow


def need(package):
    if subprocess.run([PYTHON, "-c", f"import {package}"], capture_output=True).returncode:
        pytest.skip(f"{package} is not installed")


def test_ppo_learns_to_lap_and_can_be_raced_against(tmp_path):
    need("stable_baselines3")
    words = [PYTHON, "-m", "examples.agents.train_rally", "--laps", "1", "--into", tmp_path]
    assert "a lap in" in subprocess.check_output(words, cwd=ROOT, text=True)
    assert (tmp_path / "progress.png").stat().st_size
    new_game("rally").main(["--headless", "--replay", str(tmp_path / "lap.replay")])
    game = new_game("rally")
    game.main(["--headless", "--play", "--ticks", "4000", "--rival", str(tmp_path / "driver.policy")])
    assert [len(racer.lap_times) for _, racer in game.app.world.each(Racer) if racer.name == "Rival"] == [1]


@pytest.mark.skipif(not namespaces.can_be_made(), reason="network namespaces cannot be made here")
def test_ray_trains_on_two_machines_that_reach_nothing_else(request):
    need("ray")
    folder = Path(tempfile.mkdtemp())  # pytest's own has too long a name for Ray's sockets
    request.addfinalizer(lambda: shutil.rmtree(folder))
    networks = namespaces.Networks()
    settings = ["env", "RAY_USAGE_STATS_ENABLED=0", f"HOME={folder}", f"RAY_TMPDIR={folder}"]
    settings += ["RAY_AUTH_MODE=token", f"RAY_AUTH_TOKEN={secrets.token_hex(32)}"]
    start = [
        *settings,
        PYTHON,
        "-m",
        "ray.scripts.scripts",
        "start",
        "--block",
        "--num-cpus=1",
        "--disable-usage-stats",
    ]
    start += ["--object-store-memory=100000000", f"--plasma-directory={folder}"]
    try:
        for number in (1, 2):
            networks.plug(f"pc{number}", "lan", f"192.168.7.{number}/24")
        roles = ["--head", "--port=6379", "--include-dashboard=false"], ["--address=192.168.7.1:6379"]
        for number, role in enumerate(roles, 1):
            own = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc"]  # so that all of Ray ends with it
            node = networks.start(f"pc{number}", *own, *start, *role, f"--node-ip-address=192.168.7.{number}")
            assert any("Ray runtime started" in line for line in node.stdout)
        flags = ["--address=192.168.7.1:6379", "--generations=3", "--seconds=12", f"--into={folder}/a.policy"]
        said = networks.start("pc1", *settings, PYTHON, "-m", "examples.agents.on_ray", *flags).stdout.read()
    finally:
        networks.close()
    assert "Driving on 192.168.7.1 192.168.7.2" in said
    first, *_, last = map(int, re.findall(r"on average (-?\d+) m", said))
    assert last > first and (folder / "a.policy").exists()
