"""Nothing from a peer, a save or a replay reaches a file outside the game's folders, or changes what a player keeps."""

from dataclasses import dataclass

import pytest

from engine import EngineError, Game, Model, Outcome, Playtest, Transform
from engine.content import read_data
from engine.net import Host
from engine.runner import Runner
from engine.runner.envelope import write_file
from tests.net.test_shell import together

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"


@dataclass
class Options:
    level: str = "first"
    progress: int | None = None


@dataclass
class Totals:
    rounds: int = 0


@pytest.fixture
def toy(tmp_path, monkeypatch):
    for name, text in {
        "assets/toy/controls.toml": 'go = { inputs = ["space"] }',
        "assets/toy/first.toml": "",
        "assets/toy/own.obj": TRIANGLE,
        "private/own.obj": TRIANGLE,
        "private/diary.toml": "secret = 1",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)

    class Toy(Game):
        name, asset_folders, max_players = "toy", [tmp_path / "assets"], 2
        options, remembered = Options(), ("level",)

        def setup(self, world):
            world.stats.update(read_data(f"toy/{self.options.level}.toml", dict[str, int]))

        def new_campaign(self):
            return 9

        def after_stage(self, world):
            return self.options.progress + 1

        def finished(self, world):
            self.storage.write("totals.json", Totals(world.tick))

    return Toy


OUTSIDE = ["{}/private/own.obj", "private/own.obj", "../private/own.obj", "toy/../../private//own.obj"]


@pytest.mark.parametrize("name", [*OUTSIDE, "toy/own.obj", "{}/assets/toy/own.obj"])
def test_a_hosts_state_names_only_what_is_in_the_asset_folders(table, toy, tmp_path, name):
    match = table(game=toy, options={})
    match.host.start()
    match.host.runner.world.spawn(Transform(), Model(name.format(tmp_path)))
    match.step(70)
    guest = match.join()
    match.until(lambda: guest.problem or guest.ticks)
    assert ("outside the game's asset folders" in guest.problem) == (name in OUTSIDE)


def test_a_hosts_options_name_no_file_outside_them(table, toy):
    match = table(game=toy, options={"level": "../../private/diary"})
    guest = match.join()
    match.start()
    match.until(lambda: guest.problem)
    assert "diary.toml, which is outside the game's asset folders" in guest.problem


def test_a_replay_names_none_either(toy, tmp_path):
    runner = Runner(toy(), options={"level": "../../private/diary"})
    runner.begin()
    runner.step()
    write_file(tmp_path / "a.replay", "toy", runner.replay())
    with pytest.raises(SystemExit, match="outside the game's asset folders"):
        toy().main(["--headless", "--replay", "a.replay"])
    with pytest.raises(EngineError, match="outside"):
        Runner(toy()).play_back(runner.replay(), "it")


def test_a_save_that_needs_a_file_outside_them_opens_only_if_the_player_says_so(toy, tmp_path):
    play = Playtest(toy(), folder=tmp_path / "player")
    play.world.spawn(Transform(), Model(str(tmp_path / "private/own.obj")))
    play.app.save()
    (tmp_path / "friend").mkdir()
    (tmp_path / "friend/quick.save").write_bytes((tmp_path / "player/quick.save").read_bytes())
    for folder, is_asked in (("player", False), ("friend", True), ("friend", False)):
        play = Playtest(toy(), folder=tmp_path / folder)
        play.app.load()
        play.press("f2")  # which waits for the fade
        if is_asked:
            assert play.screen == "Load game" and not len(play.world)
            play.choose("Let it open them")
        assert play.screen == "" and len(play.world) == 1


def test_a_match_changes_none_of_a_guests_files_but_leaves_a_replay_if_the_host_goes(toy, tmp_path):
    def stored():
        return {file.name: file.read_bytes() for file in (tmp_path / "guest").glob("*.json")}

    (tmp_path / "assets/toy/second.toml").touch()
    play = Playtest(toy(), menus=True, folder=tmp_path / "guest")
    play.choose("New campaign")
    play.app.to_title()
    play.step(40)
    play.app.save_settings()
    before = stored()

    class Hosting:
        screen = ""

        def step(self):
            host.poll(0.001)
            host.start_when_ready()
            host.advance(lambda world: {})

    with Host(Runner(toy(), options={"progress": 1, "level": "second"}), "127.0.0.1:0") as host:
        play.app.network.join(f"127.0.0.1:{host.port}").automatic = 1
        together([play, Hosting()], lambda: host.ticks > 30)
        host.runner.world.set_resource(Outcome("Won", won=True, score=5, delay=100))
        together([play, Hosting()], lambda: play.outcome)  # by way of a correction
        play.app.save_settings()
    together([play], lambda: play.screen == "Game")
    play.app.save_settings()
    assert stored() == before
    (kept,) = (tmp_path / "guest").glob("match-*.replay")
    toy().main(["--headless", "--replay", str(kept)])
