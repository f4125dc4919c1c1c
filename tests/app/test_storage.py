import json
import subprocess
import sys
import zlib
from dataclasses import make_dataclass
from pathlib import Path

import numpy as np
import pytest

from engine import EngineError, Playtest, Transform
from engine.app.shell.records import Save, Scores, Settings
from engine.runner.envelope import MAGIC, read_file, write_file
from engine.runner.replays import Replay
from engine.runner.storage import Storage
from tests.app.sample import Sample, Walker

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture
def told():
    return []


@pytest.fixture
def storage(tmp_path, told):
    return Storage("sample", tmp_path, told.append)


@pytest.mark.skipif(sys.platform == "win32", reason="a link takes a privilege there")
def test_a_broken_link_does_not_stop_the_list_of_names(storage, tmp_path):
    storage.write("a.json", Scores())
    (tmp_path / "b.json").symlink_to(tmp_path / "gone")
    assert storage.names("*.json") == ["a.json", "b.json"]


def test_names_in_memory_start_with_the_last_written():
    storage = Storage("sample", None, print)
    for name in "aba":
        storage.write(name, Scores())
    assert storage.names("*") == ["a", "b"]


def test_settings_saved_on_windows_read_the_same(storage, tmp_path):
    storage.write("settings.json", settings := Settings("high", bindings={"fire": ["q"]}))
    path = tmp_path / "settings.json"
    path.write_text(path.read_text().replace("high", "High").replace('"q"', '"Q"'), "utf-8-sig", newline="\r\n")
    assert storage.read("settings.json", Settings) == settings


@pytest.mark.parametrize(("old", "new"), [("}\n", ""), ("24.0", "-1"), ('"auto"', "7"), ('"q"', '"nokey"')])
def test_a_damaged_file_is_set_aside_and_never_overwritten(storage, tmp_path, told, old, new):
    path = tmp_path / "settings.json"
    for _ in range(2):
        storage.write(path.name, Settings(bindings={"fire": ["q"]}))
        path.write_text(broken := path.read_text().replace(old, new))
        assert storage.read(path.name, Settings) is None
    assert [aside.read_text() for aside in tmp_path.iterdir()] == [broken] * 2
    assert "is damaged" in told[1] and "settings.json.damaged-2" in told[1]


@pytest.mark.parametrize(
    ("change", "words"),
    [({"version": 2}, "newer version"), ({"game": "chess"}, "the game 'chess'"), ({"format": "save"}, "a 'save' file")],
)
def test_a_newer_or_foreign_file_is_left_alone(storage, tmp_path, told, change, words):
    storage.write("scores.json", Scores())
    path = tmp_path / "scores.json"
    path.write_text(text := json.dumps(json.loads(path.read_text()) | change))
    assert storage.read(path.name, Scores) is None and not storage.write(path.name, Scores())
    assert path.read_text() == text and all(words in message for message in told)


def test_a_folder_that_cannot_be_written_is_a_message(tmp_path, told):
    (tmp_path / "file").touch()
    assert not Storage("sample", tmp_path / "file" / "inside", told.append).write("a.save", Save(1, {}, b""))
    assert told[0].startswith("Not saved")


def test_a_kill_in_the_middle_of_a_save_loses_nothing(storage, tmp_path):
    storage.write("a.save", Save(1, {}, b"old"))
    code = f"""
import os, pathlib
from engine.app.shell.records import Save
from engine.runner.envelope import write_file
os.fsync = lambda _: os._exit(9)
write_file(pathlib.Path({str(tmp_path / "a.save")!r}), "sample", Save(2, {{}}, b"new"))
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 9
    assert storage.read("a.save", Save).snapshot == b"old" and len(list(tmp_path.glob(".*.tmp"))) == 1
    storage.write("scores.json", Scores())
    assert list(tmp_path.glob(".*.tmp")) == []


def test_no_damage_to_a_binary_file_goes_unnoticed(tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "a.save"
    write_file(path, "sample", saved := Save(1, {"goal": 2.0}, rng.bytes(200)))
    data = path.read_bytes()
    for place in range(len(data)):
        for broken in (data[:place], data[:place] + bytes([data[place] ^ 16]) + data[place + 1 :]):
            path.write_bytes(broken)
            try:
                assert read_file(path, "sample", Save) == saved
            except EngineError as error:
                assert "a.save: this save file is damaged" in str(error)


def test_a_file_that_unpacks_to_an_absurd_size_is_refused(tmp_path):
    (tmp_path / "bomb").write_bytes(MAGIC + zlib.compress(bytes(130 << 20), 1))
    with pytest.raises(EngineError, match="over 128 MB"):
        read_file(tmp_path / "bomb", "sample", Replay)


def test_scores_keep_the_best_five_in_order():
    scores = Scores()
    assert [scores.add("", value, True) for value in (5, 3, 9, 3, 1, 99, 2)] == [0, 0, 2, 1, 0, None, 1]
    assert [entry.value for entry in scores.tables[""]] == [1, 2, 3, 3, 5]


def test_the_kept_sample_of_each_format_still_opens():
    play = Playtest(Sample(), folder=SAMPLES / "version-1", menus=True)
    app = play.app
    assert (app.preferences.settings.volumes.music, app.controls.inputs("fire")[0], app.game.options.goal) == (
        0.3,
        "q",
        6.0,
    )
    assert app.best() == 1.5
    saved = app.storage.read("quick.save", Save)
    play.world.restore(saved.snapshot)
    assert play.world.get(play.world.first(Walker), Transform).position[0] == pytest.approx(2)
    replay = read_file(SAMPLES / "version-1" / "walk.replay", "sample", Replay)
    assert list(replay.rounds[0].actions()) == [{"right": 1.0}] * 30


def test_a_save_that_the_game_has_outgrown_is_named_and_changes_nothing(storage, tmp_path, capsys):
    storage.write("quick.save", saved := Save(1, {"goal": 9.0}, b"?"))
    play = Playtest(Sample(), folder=tmp_path)
    world = play.world
    play.app.load()
    play.step(40)
    assert "quick.save: the snapshot cannot be restored" in capsys.readouterr().err
    assert play.world is world and play.app.game.options.goal == 4 and storage.read("quick.save", Save) == saved


def test_one_bad_remembered_option_leaves_the_others(storage, tmp_path, capsys):
    class Twofold(Sample):
        options = make_dataclass("Options", [("goal", float, 4.0), ("laps", int, 3)])()
        remembered = ("laps", "goal")

    storage.write("settings.json", Settings(options={"laps": "many", "goal": 7.0, "gone": 1}))
    assert vars(Playtest(Twofold(), folder=tmp_path).app.game.options) == {"goal": 7.0, "laps": 3}
    assert "settings.json: the option laps" in capsys.readouterr().err


def test_what_could_not_be_read_back_is_not_written_over_what_can(storage, told, monkeypatch):
    monkeypatch.setattr("engine.runner.envelope.MAX_BYTES", 1 << 20)
    storage.write("a.save", good := Save(1, {}, b"good"))
    storage.update("scores.json", Scores, lambda scores: scores.add("", 3, False))
    assert not storage.write("a.save", Save(1, {}, bytes(2 << 20))) and "the most is 1 MB" in told[0]
    assert not storage.update("scores.json", Scores, lambda scores: scores.add("", float("nan"), False))
    assert storage.read("a.save", Save) == good and storage.read("scores.json", Scores).tables[""][0].value == 3


def test_the_save_before_takes_the_place_of_a_damaged_one(storage, tmp_path, told):
    for seed in (1, 2, 3):
        storage.write("a.save", Save(seed, {}, b""))
    (tmp_path / "a.save").write_bytes(b"")
    assert storage.read("a.save", Save).seed == 2 and "the one before is used" in told[0]


def test_two_processes_keep_all_their_scores(storage, tmp_path):
    code = f"""
import pathlib, sys
from engine.app.shell.records import Scores
from engine.runner import Storage
storage = Storage("sample", pathlib.Path({str(tmp_path)!r}), print)
print(flush=True), input()
for n in range(40):
    storage.update("scores.json", Scores, lambda scores: scores.add(f"{{sys.argv[1]}} {{n}}", n, False))
"""
    both = [
        subprocess.Popen([sys.executable, "-c", code, name], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        for name in "ab"
    ]
    for process in [process for process in both if process.stdout.readline()]:
        process.stdin.write(b"\n")
        process.stdin.flush()
    assert [process.communicate()[0] for process in both] == [b"", b""]
    assert len(storage.read("scores.json", Scores).tables) == 80


def test_two_copies_of_a_game_keep_each_others_settings(tmp_path):
    first, second = (Playtest(Sample(), folder=tmp_path, menus=True) for _ in range(2))
    first.press("f1", "down", "down", "enter", "q", "escape")
    second.press("f11")
    second.choose("Play")
    app = Playtest(Sample(), folder=tmp_path).app
    assert app.controls.inputs("fire")[0] == "q" and app.fullscreen


def test_wrong_and_unknown_settings_are_named_and_leave_the_rest(tmp_path, capsys):
    data = {
        "quality": "ultra", "vsync": True, "Margin": 48, "volumes": {"master": 1.5, "music": 0.2},
        "bindings": {"fire": ["q"], "left": ["nokey"], "grapple": ["g"]},
    }  # fmt: skip
    path = tmp_path / "settings.json"
    path.write_text(json.dumps({"format": "settings", "version": 1, "game": "sample", "data": data}))
    app, told = Playtest(Sample(), folder=tmp_path).app, capsys.readouterr().err
    assert all(word in told for word in ("ultra", "vsync", "master", "nokey")) and len(told.splitlines()) == 4
    assert (app.preferences.settings.margin, app.volumes.music, app.volumes.master, app.controls.changed) == (
        48,
        0.2,
        0.8,
        {"fire": ["q"]},
    )
    app.preferences.settings.margin = 8.0
    app.save_settings()
    del data["Margin"]
    assert json.loads(path.read_text())["data"] == data | {"margin": 8, "options": {"goal": 4}}


def test_quitting_under_the_options_keeps_them_but_not_those_of_flags(tmp_path):
    play = Playtest(Sample(), folder=tmp_path, menus=True, goal=9.0)
    play.choose("Options")
    play.press("down", "down", "down", "left")
    play.app.run(1)
    app = Playtest(Sample(), folder=tmp_path).app
    assert (app.volumes.master, app.game.options.goal) == (0.7, 4)


@pytest.mark.parametrize(("kept", "goal"), [((), 9), (("goal",), 6)])
def test_loading_a_save_changes_no_stored_option(tmp_path, kept, goal):
    Playtest(Sample(), folder=tmp_path, goal=9.0).app.save()
    play = Playtest(type("Keeping", (Sample,), {"kept_on_load": kept})(), folder=tmp_path, goal=6.0)
    play.app.save_settings()
    play.app.load()
    play.app.run(40)
    assert play.app.game.options.goal == goal and Playtest(Sample(), folder=tmp_path).app.game.options.goal == 6


def test_names_keep_their_folders_on_disk_as_in_memory(tmp_path):
    for folder in (None, tmp_path):
        storage = Storage("toy", folder, pytest.fail)
        storage.write("ghosts/a.json", Scores())
        assert storage.names("ghosts/*.json") == ["ghosts/a.json"]
