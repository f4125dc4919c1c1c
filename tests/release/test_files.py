"""The second promise: what players stored with a release opens whole. Each file is also read here by hand."""

import json
import shutil
import zlib
from pathlib import Path

import msgspec
import numpy as np
import pytest

from engine import Playtest, Transform, World
from engine.app import check_old_files
from engine.collision import Collider, sizes_of
from engine.ecs import code, row_of
from engine.ecs.snapshot_1 import name_today
from engine.ecs.stored import find_type
from engine.ecs.values import pack, unpack
from engine.kits.racing import GhostLap
from engine.navigation import NavMesh
from engine.runner.traces import first_difference
from games.crawl.saves import Adventure
from games.rally.championship import Garage
from tests.games.crawl_tools import Mouse
from tests.release.yard import new_yard
from tests.soak import GAMES, new_game

FOLDERS = sorted(Path(__file__).parent.glob("*/files/*"))
# Copies of rules that are gone, which a migration drops.
RETIRED = {("Squad", "beats"), ("Squad", "edge"), ("Squad", "guns")}
CAMPAIGNS = sorted(Path(__file__).parent.glob("*/campaigns/*"))
OWN_FILES = {"*.ghost": GhostLap, "garage.json": Garage, "adventure-*.json": Adventure}


def each_of(paths):
    return pytest.mark.parametrize("stored", paths, ids=lambda path: "/".join(path.parts[-3:]))


each_game = each_of(FOLDERS)


def unpacked(path):
    return msgspec.msgpack.decode(zlib.decompress(path.read_bytes()[len(b"Centari\n") :]))["data"]


def array(_, data):
    dtype, shape, raw = msgspec.msgpack.decode(data)
    return np.frombuffer(raw, dtype).reshape(shape)


def plain(saved):
    """A value of snapshot format 2, as format 1 would have it."""
    if not isinstance(saved, list):
        return saved
    tag, *parts = saved
    if tag in ("record", "named"):
        return {name: plain(part) for name, part in parts[2].items()}
    if tag in ("dict", "Counter"):
        return {
            tuple(key[1:]) if isinstance(key, list) else key: plain(item) for key, item in zip(parts[::2], parts[1::2])
        }
    return {"tuple": list(map(plain, parts)), "list": list(map(plain, parts)), "scalar": [*parts, 0][0]}.get(tag, ...)


def contents(snapshot):
    saved = msgspec.msgpack.decode(snapshot, ext_hook=array)
    if saved["version"] > 1:
        for table in saved["tables"]:
            columns = table["fields"].items()
            table["fields"] = {name: list(map(plain, one)) if isinstance(one, list) else one for name, one in columns}
        saved["tables"] += [{"rows": None, "fields": plain(resource)} for resource in saved["resources"]]
        saved["stats"] = plain(saved["stats"])
    return saved


def same(saved, value):
    """Whether a live value holds all that was stored of it. `...` stands for what is not read by hand."""
    if isinstance(saved, dict):
        get = value.__getitem__ if isinstance(value, dict) else value.__getattribute__
        return all(same(part, get(name)) for name, part in saved.items())
    if isinstance(saved, list):
        return len(saved) == len(value) and all(map(same, saved, value))
    return saved is ... or np.array_equal(saved, value)


def opened(stored, tmp_path, **options):
    shutil.copytree(stored, tmp_path / "player")
    return Playtest(new_game(stored.name), folder=tmp_path / "player", size=(160, 90), **options)


@each_of(sorted(Path(__file__).parent.glob("*/*/*/*.save")))
def test_a_save_opens_with_every_value_and_plays_on(stored, tmp_path, capsys):
    play = opened(stored.parent, tmp_path, menus=True)
    play.app.load(stored.stem)
    assert play.until(lambda: not play.screen, 2)
    play.app.restore(snapshot := unpacked(stored)["snapshot"])  # since the fade let a tick run
    saved, world = contents(snapshot), play.world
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
    if cls is Collider and table["name"] == "Collider":  # whose numbers were in metres, unless it was scaled
        own, (radii, boxes) = table["fields"], sizes_of(world, rows)
        gains = np.where(np.reshape(own.get("scaled", False), (-1, 1)), world.columns(Transform).scale[rows], 1)
        return np.allclose(radii, own["radius"] * gains.max(axis=1)) and np.allclose(boxes, own["box"] * gains)
    fields = {name: values for name, values in table["fields"].items() if (cls.__name__, name) not in RETIRED}
    return all(hasattr(columns, name) and same(values, getattr(columns, name)[rows]) for name, values in fields.items())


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


@each_of(sorted(Path(__file__).parent.glob("*/*/*/*.replay")))
@pytest.mark.filterwarnings("ignore:.*plays differently")
def test_a_replay_plays_to_its_end(stored, tmp_path):
    report = tmp_path / "report.json"
    new_game(stored.parent.name).main(["--headless", "--replay", str(stored), "--report", str(report)])
    assert json.loads(report.read_text())["ticks"] == unpacked(stored)["rounds"][0]["tape"].count(b"\n") >= 300


@each_of([path for path in CAMPAIGNS if path.name != "crawl"])
def test_a_campaign_goes_on_where_it_was(stored, tmp_path):
    game = (play := opened(stored, tmp_path, menus=True)).app.game
    play.app.campaign.resume(brief=False)
    assert same(json.loads((stored / "progress.json").read_text())["data"]["stage"], game.options.progress)
    assert game.progress_label() == (stored / "label.txt").read_text("utf-8")
    assert stored.name != "rally" or len(game.locked_cars()) < len(game.data.championship.prizes)


@each_of(CAMPAIGNS)
@pytest.mark.filterwarnings("ignore:.*plays differently")
def test_every_file_of_a_campaign_passes_the_makers_check(stored):
    tried = check_old_files(new_game(stored.name), stored, OWN_FILES, seconds=0.5)
    assert tried == sorted(file.name for file in stored.iterdir() if file.name != "label.txt")


@each_of(sorted(Path(__file__).parent.glob("*/world")))
def test_bodies_joints_characters_agents_animators_and_tweens_go_on(stored):
    (world := new_yard()).restore(snapshot := (stored / "yard.snapshot").read_bytes())
    tables = [table for table in contents(snapshot)["tables"] if table["rows"] is not None]
    by_name = {cls.__name__: cls for cls in world.component_types()}
    assert {"RigidBody", "Joint", "Character", "NavAgent", "Animator", "Tween", "Sequence"} <= by_name.keys()
    assert all(holds(world, by_name[table["name"]], table) for table in tables)
    for _ in range(90):
        world.step()
    assert np.abs(world.columns(Transform).position[: len(world)] - np.load(stored / "places.npy")).max() < 0.05
    path = NavMesh.load(stored / "yard.navmesh").find_path((-4, 0, 0), (6, 0, 0))
    assert np.array_equal(path, world.resource(NavMesh).find_path((-4, 0, 0), (6, 0, 0))) and len(path) > 2
    assert first_difference(stored / "squad.trace", stored / "squad.trace") == (5, [])


@each_of(sorted(Path(__file__).parent.glob("*/editor")))
def test_the_editors_unsaved_work_comes_back(stored, tmp_path):
    shutil.copytree(stored, tmp_path / "own")
    (mouse := Mouse(tmp_path / "own/campaign.toml")).test.app.step()
    assert mouse.draft.map.properties["title"] == "Never saved"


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
    flags = ["--headless", "--autoplay", "--mode", "trial", "--ticks", "1800", "--report", str(report)]
    new_game("rally").main([*flags, "--track", str(track)])
    assert json.loads(report.read_text())["stats"]["checkpoints"] >= 1


def test_every_type_that_format_1_could_name_is_still_found():
    for game in GAMES:
        new_game(game)
    for line in (Path(__file__).parent / "0.1.0/types.txt").read_text().splitlines():
        module, name = line.split()
        found = find_type(name_today(module, name), ())
        assert found.__name__ == {"Cloak": "Stealth", "Hum": "AudioSource"}.get(name, name)


def test_a_collider_from_before_it_followed_the_scale_keeps_its_size():
    world = World(max_entities=4)
    plain, scaled = (world.spawn(Transform(scale=(2, 4, -8)), Collider(1, (1, 1, 1))) for _ in range(2))
    saved = unpack(world.snapshot())
    table = next(table for table in saved["tables"] if table["name"] == "Collider")
    table["version"], table["fields"]["scaled"] = 1, np.array([False, True])
    world.restore(pack(saved))
    radii, boxes = sizes_of(world, row_of(np.array([plain, scaled])))
    assert (radii.tolist(), boxes.tolist()) == ([1, 8], [[1, 1, 1], [2, 4, 8]])
