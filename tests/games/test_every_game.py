"""What all five games promise alike."""

import copy
import itertools
import json
import os
import pickle
import random
import subprocess
import sys

import pytest

from engine import Playtest
from engine.app import GameApp
from engine.input import advance
from engine.runner import Runner
from engine.ui import Menu
from tests.soak import GAMES, assert_level, new_game, open_game, random_player, soak, usage

pytestmark = [pytest.mark.parametrize("name", GAMES), pytest.mark.filterwarnings("error::UserWarning")]
TICKS = 600

RESUME = """
import sys
from pathlib import Path
from engine.app import GameApp
from engine.runner.replays import Replay
from engine.runner.replays import Round
from engine.runner.envelope import read_file
from engine.input import advance
from tests.soak import new_game
name, folder = sys.argv[1], Path(sys.argv[2])
played = read_file(folder / "tape", name, Replay).rounds[0]
runner = GameApp(new_game(name), headless=True).runner
world = runner.build(Round(played.seed, played.options, (folder / "half").read_bytes()))
for actions in list(played.actions())[world.tick :]:
    advance(world, actions)
print(world.state_hash())
"""


def python(*words, hash_seed):
    env = os.environ | {"PYTHONHASHSEED": str(hash_seed), "DISPLAY": ""}
    ran = subprocess.run([sys.executable, *map(str, words)], env=env, capture_output=True, text=True)
    assert ran.returncode == 0 and not ran.stderr, ran.stderr
    return ran.stdout.strip()


def bot_playing(name):
    app = GameApp(new_game(name), headless=True, seed=5, size=(96, 54), quality="low")
    app.runner.autoplay = True
    app.runner.begin()
    return app


@pytest.mark.slow  # the tests after it make much the same comparison within one process
def test_one_hash_in_any_process_from_a_replay_and_from_a_snapshot(name, tmp_path):
    tape, report = tmp_path / "tape", tmp_path / "report.json"
    flags = "--headless", "--autoplay", "--seed", 5, "--ticks", TICKS, "--record", tape, "--report", report
    python("-m", f"games.{name}", *flags, "--screenshot", tmp_path / "s.png", "--size", "160x90", hash_seed=1)
    expected = json.loads(report.read_text())["state_hash"]
    new_game(name).main(["--headless", "--replay", str(tape), "--report", str(report)])
    assert json.loads(report.read_text())["state_hash"] == expected
    app = bot_playing(name)
    app.step(TICKS // 2)
    (tmp_path / "half").write_bytes(app.world.snapshot())
    app.step(TICKS // 2)
    assert app.world.state_hash() == expected == python("-c", RESUME, name, tmp_path, hash_seed=2)


def test_one_hash_unseen_and_at_30_and_144_frames_a_second(name):
    hashes = set()
    for rate in (0, 30, 144):
        app = bot_playing(name)
        app.step(300)
        while rate and app.ticks < 328:
            app.frame(1 / rate)
        app.step(340 - app.ticks)
        hashes.add(app.world.state_hash())
    assert len(hashes) == 1


def running(game, ticks):
    runner = Runner(game, seed=5)
    runner.autoplay = True
    runner.begin()
    for _ in range(ticks):
        runner.step()
    return runner


def test_shuffling_the_plugins_changes_neither_the_order_nor_the_hash(name):
    worlds = []
    for seed in range(3):
        game = new_game(name)
        game.plugins = lambda listed=game.plugins, seed=seed: random.Random(seed).sample(listed(), len(listed()))
        worlds.append(running(game, 200).world)
    assert len({(str(world.schedule), world.state_hash()) for world in worlds}) == 1


def test_a_checkpoint_a_copy_and_a_pickle_all_go_on_as_the_game_does(name):
    runner = running(new_game(name), 250)
    world, checkpoint = runner.world, runner.world.checkpoint()
    twins = [copy.deepcopy(world), pickle.loads(pickle.dumps(world))]
    for _ in range(100):
        runner.step()
    expected = world.state_hash()
    world.restore(checkpoint)
    for twin in [world, *twins]:
        for actions in list(runner.round.actions())[250:]:
            advance(twin, actions)
        assert twin.state_hash() == expected


@pytest.mark.parametrize("bot", [pytest.param(True, marks=pytest.mark.slow), False], ids=["bot", "random"])
def test_a_short_soak(name, bot):
    app, first, second = soak(name, 1500, 1, bot, samples=2)
    assert app.ticks == 1500 and second["megabytes"] <= first["megabytes"] + 60


@pytest.mark.parametrize("matches", [6, pytest.param(200, marks=pytest.mark.slow)])
def test_entering_and_leaving_a_match_leaves_nothing_behind(name, matches):
    app, used = open_game(name, 1), []
    for match in range(matches):
        for change in (app.to_title, app.play):
            change()
            app.step(30)
            app.render()
        if match in (matches // 3, matches - 1):
            used.append(usage(app))
    assert_level(*used)
    assert used[1]["GL objects"] <= used[0]["GL objects"] + 10


def test_mashing_keys_through_the_menus_breaks_nothing(name, tmp_path):
    play, seen = Playtest(new_game(name), menus=True, size=(160, 120), folder=tmp_path), set()
    keys = ["down", "down", "up", "left", "right", "enter", "pad:a", "escape", "space", "f1", "f3", "f7", "mouse:left"]
    for held in itertools.islice(random_player(keys, 1), 0, 1500, 15):
        play.press(*held)
        play.app.render()
        seen.add(play.screen)
    assert len(seen) > 2


@pytest.mark.parametrize("size", [(1280, 720), (800, 600), (2560, 1080)])
def test_no_text_overlaps_or_leaves_the_window_in_the_shared_menus(name, size):
    play = Playtest(new_game(name), size=(64, 64))
    screens, canvas = play.app.screens, play.app.canvas
    opened = [play.app.game.title_screen()]
    for key in ("f1", "escape"):
        play.press(key)
        opened.append(screens.all.pop())
    play.app.settings_items()[1].action()
    for screen in [*opened, screens.all.pop()]:
        screens.push(screen)
        canvas.begin(size)
        screens.draw(canvas)
        texts = [(text, box) for text, box in canvas.texts if text]
        assert len(texts) > len(screen.items if isinstance(screen, Menu) else "")
        for text, box in texts:
            assert canvas.window.contains(box.at("top left")) and canvas.window.contains(box.at("bottom right")), text
            assert not text.endswith("…"), text
        for (one, a), (other, b) in itertools.combinations(texts, 2):
            assert min(a.x + a.w - b.x, b.x + b.w - a.x, a.y + a.h - b.y, b.y + b.h - a.y) <= 1, (one, other)
