"""The second promise: what players stored with a release opens whole. Each file is also read here by hand."""

import json
import shutil
import zlib
from pathlib import Path

import msgspec
import numpy as np
import pytest

from engine import Playtest
from engine.ecs import code, row_of
from tests.soak import new_game

FOLDERS = sorted(Path(__file__).parent.glob("*/files/*"))
each_game = pytest.mark.parametrize("stored", FOLDERS, ids=lambda path: f"{path.parts[-3]}/{path.name}")


def unpacked(path):
    return msgspec.msgpack.decode(zlib.decompress(path.read_bytes()[len(b"Centari\n") :]))["data"]


def array(_, data):
    dtype, shape, raw = msgspec.msgpack.decode(data)
    return np.frombuffer(raw, dtype).reshape(shape)


def same(saved, value):
    """Whether a live value holds all that format 1 stored of it."""
    if isinstance(saved, dict):
        get = value.__getitem__ if isinstance(value, dict) else value.__getattribute__
        return all(same(part, get(name)) for name, part in saved.items())
    if isinstance(saved, list):
        return len(saved) == len(value) and all(map(same, saved, value))
    return np.array_equal(saved, value)


def opened(stored, tmp_path, **options):
    shutil.copytree(stored, tmp_path / "player")
    return Playtest(new_game(stored.name), folder=tmp_path / "player", size=(160, 90), **options)


@each_game
def test_a_save_opens_with_every_value_and_plays_on(stored, tmp_path, capsys):
    play = opened(stored, tmp_path, menus=True)
    play.app.load()
    assert play.until(lambda: not play.screen, 2)
    saved = msgspec.msgpack.decode(snapshot := unpacked(stored / "quick.save")["snapshot"], ext_hook=array)
    play.app.restore(snapshot)  # since the fade let a tick run
    world = play.world
    assert (world.tick, world.stats) == (saved["tick"], saved["stats"])
    assert len(world) == len(saved["last_ids"]) - len(saved["free"])
    for table in saved["tables"]:
        if table["rows"] is None:
            assert any(has_fields(resource, table) and same(table["fields"], resource) for resource in resources(world))
            continue
        alike = [cls for cls in world.component_types() if np.array_equal(row_of(world.entities(cls)), table["rows"])]
        assert any(holds(world, cls, table) for cls in alike), table["name"]
    play.autoplay(3)
    assert world.tick == saved["tick"] + 180 and play.texts()
    assert capsys.readouterr().err == ""


def resources(world):
    return list(world._resources.values())


def has_fields(thing, table):
    return all(hasattr(thing, name) for name in table["fields"])


def holds(world, cls, table):
    columns, rows = world.columns(cls), table["rows"]
    return has_fields(columns, table) and all(
        same(values, getattr(columns, name)[rows]) for name, values in table["fields"].items()
    )


@each_game
def test_each_name_in_a_save_still_has_its_number(stored):
    saved = msgspec.msgpack.decode(unpacked(stored / "quick.save")["snapshot"], ext_hook=array)
    models = next(table for table in saved["tables"] if table["name"] in ("Model", "Sprite"))["fields"]
    assert set(models.get("mesh", models.get("image")).tolist()) <= set(map(code, saved["names"]))


@each_game
def test_settings_and_scores_open(stored, tmp_path, capsys):
    play, settings = opened(stored, tmp_path), json.loads((stored / "settings.json").read_text())["data"]
    assert play.app.volumes.music == 0.25
    for action, inputs in settings["bindings"].items():
        assert play.app.controls.inputs(action) == inputs and "num_7" in inputs
    tables = json.loads((stored / "scores.json").read_text())["data"]["tables"]
    assert tables and all(play.app.best(table) == entries[0]["value"] for table, entries in tables.items())
    assert capsys.readouterr().err == ""


@each_game
def test_a_replay_plays_to_its_end_and_says_that_its_hashes_are_not_checked(stored, tmp_path, capsys):
    report = tmp_path / "report.json"
    new_game(stored.name).main(["--headless", "--replay", str(stored / "bot.replay"), "--report", str(report)])
    assert json.loads(report.read_text())["ticks"] == 420
    assert "its hashes are not checked" in capsys.readouterr().err


@pytest.mark.parametrize("stored", [path for path in FOLDERS if path.name == "rally"], ids=lambda path: path.parts[-3])
def test_a_ghost_and_its_times_still_belong_to_their_track(stored, tmp_path):
    game = opened(stored, tmp_path, mode="trial").app.game
    (ghost,) = stored.glob("*.ghost")
    assert game.options.ghost.splits == unpacked(ghost)["splits"]
    assert game.options.ghost.poses == unpacked(ghost)["poses"]
    assert game.app.best(f"{game.data.venue(game.options)} lap") == pytest.approx(game.options.ghost.seconds)


@pytest.mark.parametrize("track", sorted(Path(__file__).parent.glob("*/files/rally/*.toml")), ids=lambda p: p.stem)
def test_a_track_file_is_driven(track, tmp_path):
    report = tmp_path / "report.json"
    flags = ["--headless", "--autoplay", "--mode", "trial", "--ticks", "900", "--report", str(report)]
    new_game("rally").main([*flags, "--track", str(track)])
    assert json.loads(report.read_text())["stats"]["checkpoints"] >= 1
