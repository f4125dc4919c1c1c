"""Rally's track files, ghosts, replays and menus."""

import json
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pytest

from engine import Model, Playtest, Transform
from engine.kits.racing import Ghost, GhostLap, Race
from engine.kits.racing.cameras import Director
from engine.runner.envelope import read_file, write_file
from engine.runner.replays import Replay
from games.rally import Rally
from games.rally.rules import Player

SAMPLES = Path(__file__).parents[1] / "samples"
TRACK, GHOST = SAMPLES / "rally-track.toml", SAMPLES / "rally-paperclip.ghost"


def paperclip(changes=(), **options):
    table = tomllib.loads(TRACK.read_text()) | dict(changes)
    return Playtest(Rally(), **{"size": (320, 240), "track": "own", "own_tracks": {"own": table}, "laps": 1} | options)


def report(folder, *flags):
    Rally().main(["--headless", "--report", str(folder / "report.json"), *map(str, flags)])
    return json.loads((folder / "report.json").read_text())


def test_a_users_track_plays_and_its_replay_needs_no_track_file(tmp_path):
    track, tape = Path(shutil.copy(TRACK, tmp_path)), tmp_path / "race.replay"
    played = report(tmp_path, "--track", track, "--autoplay", "--mode", "trial", "--ticks", 420, "--record", tape)
    track.unlink()
    assert played["stats"]["checkpoints"] == 1
    assert report(tmp_path, "--replay", tape)["state_hash"] == played["state_hash"]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("22222 1", "22422 1", "piece 3 (line 1, column 3 of the string) is '4'"),
        ("22222 1", "2222222 1", "it ends 20.0 m from the start"),
        ("england", "englnd", "country: unknown country 'englnd'; did you mean 'england'?"),
        ("windmill", "../../secret.glb", "scenery[1].prop: unknown prop"),
        ("width = 12", "width = 1e9", "width: 1e+09 is out of range"),
    ],
)
def test_a_mistake_in_a_track_file_gets_one_line(tmp_path, old, new, words):
    (track := tmp_path / "mine.toml").write_text(TRACK.read_text().replace(old, new, 1))
    with pytest.raises(SystemExit) as stopped:
        report(tmp_path, "--track", track, "--ticks", 1)
    assert str(track) in str(stopped.value) and words in str(stopped.value) and "\n" not in str(stopped.value)


@pytest.mark.parametrize(("flag", "wrong", "right"), [("--car", "Fynch", "finch"), ("--track", "Canda", "canada")])
def test_a_misspelt_name_gets_a_suggestion(tmp_path, flag, wrong, right):
    with pytest.raises(SystemExit, match=f"did you mean '{right}'"):
        report(tmp_path, flag, wrong, "--ticks", 1)


def test_nothing_jitters_100_km_from_the_origin():
    paths, pictures = [], []
    for origin in (0, 100_000):
        game = paperclip({"origin": [origin, -origin]}, mode="trial")
        game.world.resource(Race).start, path = 0.0, []
        game.hold("accelerate", left=0.05)
        for _ in range(200):
            game.step()
            path.append(game.world.get(game.world.first(Player), Transform).position - (origin, 0, -origin))
        paths.append(path)
        pictures.append(np.asarray(game.screenshot(), float)[110:])  # below the horizon, which has parallax
    assert np.abs(np.subtract(*paths)).max() < 1e-6
    assert (np.abs(np.subtract(*pictures)).max(axis=2) > 24).mean() < 0.005


def test_a_time_trial_keeps_its_time_and_ghost_and_can_be_watched_again(tmp_path):
    game = paperclip(mode="trial", folder=tmp_path)
    game.app.runner.players[1] = game.app.game.bot()  # in the player's seat, since autoplay enters no score
    assert game.until(lambda: game.screen == "Time Trial", 64)
    outcome = game.outcome
    assert game.app.best(outcome.table) == outcome.score

    ended = game.world.get(game.world.first(Player), Transform).position
    game.choose("Action replay")
    replay = game.app.screens.top
    game.press("right")
    assert replay.world.get(replay.world.first(Director), Director).title.upper() in game.texts()
    assert game.until(lambda: game.screen == "Time Trial", 40)
    assert np.array_equal(replay.world.get(replay.world.first(Player), Transform).position, ended)

    game.choose("Play again")
    for again in (game, paperclip(mode="trial", folder=tmp_path)):
        assert again.world.get(again.world.first(Ghost), Ghost).best.seconds == outcome.score
    assert paperclip(mode="trial", folder=tmp_path, weather="rain").app.game.options.ghost is None


def test_a_bots_lap_is_not_kept_as_the_players_ghost(tmp_path):
    game = paperclip(mode="trial", folder=tmp_path)
    assert game.autoplay(64).won
    game.choose("Play again")
    assert game.world.get(game.world.first(Ghost), Ghost).best is None and not list(tmp_path.glob("*.ghost"))


@pytest.mark.slow
def test_a_users_road_from_point_to_point_is_one_run_whatever_the_laps():
    game = paperclip(
        {"loop": False, "pieces": "2" * 9 + "1111 222 3333" + "2" * 8, "jumps": [], "lakes": [], "scenery": []},
        mode="trial",
        laps=3,
    )
    assert "TO GO" in game.texts()
    assert [label for label, _ in game.autoplay(30).lines][:2] == ["Lap 1", "Medal"]


def test_starting_again_races_the_lap_just_driven():
    game, lap = paperclip(mode="trial"), read_file(GHOST, "rally", GhostLap)
    game.world.get(game.world.first(Ghost), Ghost).best = lap
    game.app.runner.begin()
    assert game.world.get(game.world.first(Ghost), Ghost).best == lap


def test_a_race_against_a_stored_ghost_replays_without_it(tmp_path):
    rally = paperclip().app.game
    shutil.copy(GHOST, tmp_path / f"{rally.data.venue(rally.options)}.ghost")
    game = paperclip(mode="trial", folder=tmp_path)
    game.step(260)
    assert game.world.get(game.world.first(Ghost), Transform).position[2] < 0
    write_file(tmp_path / "race.replay", "rally", Replay("test", [game.app.runner.round]))
    assert report(tmp_path, "--replay", tmp_path / "race.replay")["state_hash"] == game.world.state_hash()


def test_the_ground_of_an_old_save_lies_where_todays_does(tmp_path):
    def chunks(world):
        models = world.query(Model, Transform)
        return {
            model.mesh: pose.position.round(3).tolist()
            for _, (model, pose) in models
            if model.mesh.startswith("ground")
        }

    shutil.copy(SAMPLES.parent / "release/0.1.0/files/rally/quick.save", tmp_path)
    game = Playtest(Rally(), folder=tmp_path)
    today = chunks(game.world)
    game.app.load()
    assert game.until(lambda: game.app.runner.round.snapshot, 2) and chunks(game.world) == today


def test_a_damaged_ghost_is_set_aside(tmp_path, capsys):
    rally = paperclip().app.game
    (tmp_path / f"{rally.data.venue(rally.options)}.ghost").write_bytes(GHOST.read_bytes()[:900])
    assert paperclip(mode="trial", folder=tmp_path).app.game.options.ghost is None
    assert "set aside" in capsys.readouterr().err and list(tmp_path.glob("*.damaged-1"))


def test_a_gamepad_goes_through_every_menu_to_a_two_player_race():
    game, screens = Playtest(Rally(), menus=True, size=(320, 240)), []
    for downs in (1, 2, 1, 1, 0, 2):
        screens.append(game.screen)
        game.press(*["pad:down"] * downs, "pad:a")
    options = game.app.game.options
    assert screens == ["Centari Rally", "Mode", "Player 1", "Player 2", "Track", "Weather"] and game.screen == ""
    assert (options.mode, options.cars, options.weather) == ("versus", ["finch", "bison"], "fog")


def test_keys_drive_the_car_in_a_real_window(desktop):
    desktop.start(
        "games.rally", "--track", TRACK, "--mode", "trial", "--record", tape := desktop.folder / "tape", size="320x240"
    )
    desktop.keys("Down")
    for screen in ("Mode", "Car", "Track", "Weather", ""):
        desktop.keys("Return")
        desktop.expect(screen)
    desktop.hold("w", seconds=0.5)
    desktop.sync()
    desktop.keys("Escape")
    desktop.expect("Paused")
    desktop.finish()
    assert {"accelerate": 1.0} in read_file(tape, "rally", Replay).rounds[0].actions()
