import json
import signal
import warnings
from dataclasses import make_dataclass

import pytest
from PIL import Image

from engine import System
from engine.app.shell import crashes
from engine.runner.envelope import read_file, write_file
from engine.runner.replays import Replay, Round
from tests.app.sample import Sample


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(flags, game=None):
        (game or Sample()).main(["--headless", "--report", "r.json", *flags.split()])
        return json.loads((tmp_path / "r.json").read_text())

    return run


def test_a_replay_of_several_rounds_ends_by_itself_with_the_same_report(run):
    first = run("--autoplay --ticks 300 --seed 7 --goal 2 --record a --screenshot s.png --size 320X200")
    second = run("--replay a")
    assert first["stats"]["wins"] == 4 and first["ticks"] == 300 and set(first["systems"]) == {"Walking", "move_bodies"}
    assert all(first[key] == second[key] for key in ("ticks", "state_hash", "entities", "stats"))
    with Image.open("s.png") as picture:
        assert picture.size == (320, 200)
    assert run("--autoplay --ticks 300 --seed 8 --goal 2")["state_hash"] != first["state_hash"]


def test_counters_are_listed_at_zero(run):
    report = run("--ticks 0")
    assert report["stats"] == {"shots": 0, "wins": 0} and report["ticks"] == 0


def test_a_replay_reports_the_first_tick_that_diverges(run, tmp_path):
    run("--ticks 60 --record a")
    replay = read_file(tmp_path / "a", "sample", Replay)
    replay.rounds[0].tape[42:42] = b'{"left":1}'  # the first line is "{}", and the rest are empty
    write_file(tmp_path / "a", "sample", replay)
    with pytest.raises(SystemExit, match="diverges at tick 41"):
        run("--replay a")


def test_a_crash_leaves_a_replay_that_crashes_again(run, home, capsys):
    class Crashing(Sample):
        def bot(self):
            return lambda world: {"crash": world.tick == 17}

    with pytest.raises(RuntimeError):
        run("--autoplay", Crashing())
    (left,) = home.rglob("crash-*.replay")
    assert str(left) in capsys.readouterr().err
    with pytest.raises(RuntimeError, match="tick 17"):
        run(f"--replay {left}")


@pytest.mark.parametrize("flag", ["--password ", "--password=", "--pass ", "--pa="])
def test_a_crash_log_holds_no_password(monkeypatch, tmp_path, flag):
    monkeypatch.setattr("sys.argv", f"game --host 7000 {flag}sesame --seed=3".split())
    monkeypatch.setattr(crashes, "user_folder", lambda game: tmp_path)
    crashes.report_crash("sample", RuntimeError())
    (log,) = tmp_path.glob("crash-*.log")
    assert f"Flags: --host 7000 {flag}... --seed=3\n" in log.read_text()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--size 12", "not a size"),
        ("--size 99999x5", "from 1 to 8192"),
        ("--seed -1", "whole number"),
        ("--quality best", "invalid choice"),
        ("--replay gone", "gone: No such file"),
        ("--replay text", "text: this replay file is damaged"),
        ("--replay text --record text", "two purposes"),
        ("--screenshot text/s.png", "text/s.png: cannot write"),
        ("--record .", "it is a folder"),
        (f"--report {'x' * 300}", "name too long"),
    ],
)
def test_a_mistake_ends_with_one_line(run, tmp_path, capsys, flags, words):
    (tmp_path / "text").write_text("hello")
    with pytest.raises(SystemExit) as ended:
        run(flags)
    said = ended.value.code if isinstance(ended.value.code, str) else capsys.readouterr().err.strip()
    assert ended.value.code and words in said and "\n" not in said
    assert (tmp_path / "text").read_text() == "hello"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_ctrl_c_ends_between_ticks_so_that_the_replay_matches_the_report(run, number):
    class Interrupting(System):
        def process(self, dt):
            if self.world.tick == 9:
                signal.raise_signal(number)

    class Interrupted(Sample):
        def systems(self):
            return [Interrupting(), *super().systems()]

    if (before := signal.getsignal(number)) == signal.SIG_IGN and number != signal.SIGINT:
        pytest.skip("a signal that is ignored, as under nohup, stays so")
    first, second = run("--autoplay --record a", Interrupted()), run("--replay a --ticks 99")
    assert first["ticks"] == second["ticks"] == 10 and first["state_hash"] == second["state_hash"]
    assert signal.getsignal(number) == before


def test_a_replay_keeps_its_own_seed_and_options_and_says_so(run, capsys):
    first = run("--ticks 5 --record a")
    with warnings.catch_warnings(action="always"):
        assert run("--replay a --seed 0 --goal 9")["state_hash"] == first["state_hash"]
    assert capsys.readouterr().err == "sample: a: it has its own goal, so the one given is ignored\n"


@pytest.mark.parametrize(
    ("played", "words"),
    [
        (Round(0, {"gone": 1}), "a: its options cannot be used: Options has no field 'gone'"),
        (Round(0, {"goal": "far"}), "a: the option goal: "),
        (Round(0, {}, snapshot=b"?"), "a: the snapshot cannot be restored"),
    ],
)
def test_a_replay_that_the_game_has_outgrown_is_named(run, tmp_path, played, words):
    write_file(tmp_path / "a", "sample", Replay("0", [played]))
    with pytest.raises(SystemExit, match=words):
        run("--replay a")


def test_a_profile_has_each_system_within_its_tick_and_each_pass_within_its_drawing(run, tmp_path):
    run("--ticks 5 --profile p.json --screenshot s.png --size 64x64")
    events = json.loads((tmp_path / "p.json").read_text())["traceEvents"]

    def spans(name):
        return [(event["ts"], event["ts"] + event["dur"]) for event in events if event["name"] == name]

    assert len(spans("tick")) == len(spans("Walking")) == 5
    for outer, inner in [*zip(spans("tick"), spans("move_bodies")), *zip(spans("drawing"), spans("solids"))]:
        assert outer[0] <= inner[0] < inner[1] <= outer[1]


def test_a_switch_that_is_not_given_leaves_its_option_alone_and_a_clash_is_named():
    class Switched(Sample):
        options = make_dataclass("Options", [("goal", float, 4.0), ("hard", bool, True)])()
        flag = "--hard"

        def arguments(self, parser):
            parser.add_argument(self.flag, action="store_true")

    (game := Switched()).main(["--headless", "--ticks", "1"])
    assert game.options.hard is True
    game.flag = "--name"
    with pytest.raises(SystemExit, match="the engine has a flag --name"):
        game.main(["--headless", "--ticks", "1"])
