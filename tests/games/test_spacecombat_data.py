import json
from pathlib import Path

import pytest

from engine import Model, Playtest
from engine.collision import SolidMesh
from engine.content import assets
from engine.kits.combat import Hit
from games.spacecombat import SpaceCombat
from games.spacecombat.dogfight import Dogfighter

DART = "v 0 0 -9\nv -6 0 6\nv 6 0 6\nv 0 4 6\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
SHIPS = '[dart]\nmodel = "dart.obj"\nlabel = "Dart"\nguns = ["spit"]\n\n[kestrel]\ntop_speed = 20\n'


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(assets, "_shared", [assets.ASSETS])
    (own := tmp_path / "darts").mkdir()
    (own / "dart.obj").write_text(DART)
    (own / "ships.toml").write_text(SHIPS)
    (own / "weapons.toml").write_text('[spit]\nlike = "needle"\ndamage = 1\n')
    (own / "waves.toml").write_text('[scouts]\nmembers = ["dart", "dart"]\n')
    return own


def run(tmp_path, *flags):
    SpaceCombat().main(["--headless", "--report", str(tmp_path / "report.json"), *map(str, flags)])
    return json.loads((tmp_path / "report.json").read_text())


def test_a_ship_is_added_by_data_alone(folder):
    game = SpaceCombat()
    game.folder = folder
    play = Playtest(game)
    assert play.until(lambda: any(hit.weapon == "spit" for hit in play.world.events(Hit)), 20)
    assert [model.mesh for _, (_, model) in play.world.query(Dogfighter, Model)] == ["dart.obj"] * 2
    play.autoplay(12)
    assert play.world.stats["kills"]


def test_a_replay_repeats_with_the_same_data_however_saved_and_else_says_why_not(folder, tmp_path):
    tape = tmp_path / "run.replay"
    recorded = run(tmp_path, "--autoplay", "--ticks", 300, "--data", folder, "--record", tape)
    (folder / "ships.toml").write_bytes(b"\xef\xbb\xbf" + SHIPS.replace("\n", "\r\n").encode())
    assert run(tmp_path, "--replay", tape, "--data", folder)["state_hash"] == recorded["state_hash"]
    with pytest.raises(SystemExit, match=r"other ships.*--data darts.*this run has no --data"):
        run(tmp_path, "--replay", tape)
    (folder / "ships.toml").write_text(SHIPS + "hull = 9\n")
    with pytest.raises(SystemExit, match="the files have changed since"):
        run(tmp_path, "--replay", tape, "--data", folder)


def test_a_mission_is_added_by_data_alone(folder):
    manual = (Path(__file__).parents[2] / "docs/games/spacecombat.md").read_text(encoding="utf-8")
    (folder / "campaign.toml").write_text(manual.split("# my-ships/campaign.toml")[1].split("```")[0])
    game = SpaceCombat()
    game.folder = folder
    play = Playtest(game, progress={"mission": 7})
    play.step(10)
    play.world.emit(Hit(play.world.entities(Dogfighter, SolidMesh).item(), 1e4))
    assert play.until(lambda: play.outcome, 4) and play.outcome.won  # the Wasp has up to three seconds to run
    play.choose("Finish")
    assert play.screen == "The end"


def test_a_new_shape_changes_the_fingerprint_and_the_games_own_tuning_does_not(folder):
    game = SpaceCombat()
    game.folder = folder
    Playtest(game)
    game.data.ships["wasp"].hull += 1
    assert game.data.fingerprint() == game.loaded.fingerprint
    (folder / "long.obj").write_text(DART.replace("-9", "-19"))
    game.data.ships["dart"].model = "long.obj"
    with game.app.world.assets:
        assert game.data.fingerprint() != game.loaded.fingerprint


def test_a_replay_of_the_first_release_is_refused_with_a_folder_that_it_did_not_have(folder, tmp_path):
    tape = Path(__file__).parents[1] / "release/0.1.0/files/spacecombat/bot.replay"
    with pytest.raises(SystemExit, match=r"no --data.*this run has --data darts"):
        run(tmp_path, "--replay", tape, "--data", folder)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("ships.toml", "[wasp]\nhul = 3", "wasp: unknown key 'hul'; did you mean 'hull'"),
        ("ships.toml", "[wasp]\ntop_speed = -1", "wasp.top_speed: -1 is out of range"),
        ("ships.toml", '[wasp]\nguns = ["puls"]', "did you mean 'pulse'"),
        ("ships.toml", '[wasp]\nguns = [""]', "cannot be empty"),
        ("ships.toml", '[new]\nmodel = "drt.obj"', "did you mean 'dart.obj'"),
        ("waves.toml", '[scouts]\nmembers = [""]', "cannot be empty"),
        ("campaign.toml", '[watch]\nobjectives = [{ text = "Go", aim = "fly" }]', "needs `places`"),
        ("campaign.toml", '[watch]\nobjectives = [{ text = "Go", targets = ["sillo"] }]', "did you mean 'silo'"),
        ("weapons.toml", '[spit]\ndamage = "lots"', "spit.damage: expected a number"),
    ],
)
def test_a_mistake_is_named_with_its_file(folder, tmp_path, name, text, words):
    (folder / name).write_text(text)
    with pytest.raises(SystemExit, match=f"{name}: .*{words}"):
        run(tmp_path, "--ticks", 1, "--data", folder)


@pytest.mark.parametrize(
    ("words", "size", "fullscreen", "quality"),
    [
        ("800 600", (800, 600), False, None),
        ("1024 768 false false", (1024, 768), False, "low"),
        ("640 480 True TRUE", (640, 480), True, "high"),
    ],
)
def test_the_originals_arguments(words, size, fullscreen, quality):
    game = SpaceCombat()
    game.main([*words.split(), "--headless", "--ticks", "1"])
    assert (game.app.size, game.app.fullscreen, game.app.quality) == (size, fullscreen, quality)


@pytest.mark.parametrize("words", ["800", "800 tall", "800 600 maybe", "800 600 true true true"])
def test_wrong_arguments_are_answered_with_the_right_form(words):
    with pytest.raises(SystemExit, match="is not WIDTH HEIGHT"):
        SpaceCombat().main([*words.split(), "--headless", "--ticks", "1"])


@pytest.mark.slow
def test_the_bots_whole_mission_replays_to_the_same_hash(tmp_path):
    recorded = run(tmp_path, "--autoplay", "--seed", 4, "--ticks", 25_000, "--record", tmp_path / "run.replay")
    assert recorded["stats"]["wins"] >= 1
    assert run(tmp_path, "--replay", tmp_path / "run.replay")["state_hash"] == recorded["state_hash"]
