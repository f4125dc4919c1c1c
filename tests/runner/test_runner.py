import pytest

from engine import Actions, EngineError, Game, Model, Outcome, Playtest, System, World
from engine.content import add_asset_folder, assets, meshes
from engine.input import advance
from engine.runner import GameLogic, Runner

TRIANGLE = "v 0 0 0\nv {0} 0 0\nv 0 {0} 0\nf 1 2 3\n"


class Counting(System):
    def process(self, dt):
        world = self.world
        for player in range(1, 9):
            world.stats[f"player {player}"] += world.resource(Actions).player(player).pressed("jump")
        if world.tick == 9:
            world.set_resource(Outcome("Done", delay=0.05))


class Jumping(GameLogic):
    name = "jumping"

    def setup(self, world):
        pass

    def plugins(self):
        return [Counting()]


def folder_for(root, name, size=1):
    (root / name / name).mkdir(parents=True)
    (root / name / name / "controls.toml").write_text('[jump]\n["jump@2"]\nformerly = "hop"\n')
    (root / name / "ship.obj").write_text(TRIANGLE.format(size))
    (root / name / f"{name}.obj").write_text(TRIANGLE.format(size))
    return root / name


@pytest.fixture
def jumping(tmp_path):
    game = Jumping()
    game.asset_folders = [folder_for(tmp_path, "jumping")]
    return game


def test_each_player_has_separate_actions(world):
    advance(world, {"jump": 1, "jump@3": 0.4, "mail@home": 1})
    advance(world, {"jump@8": 1, "jump@3": 1})
    actions = world.resource(Actions)
    assert [n for n in range(1, 9) if actions.player(n).pressed("jump")] == [3, 8]
    assert actions.released("jump") and actions.released("mail@home") and actions.player(3).before == {"jump": 0.4}
    with pytest.raises(EngineError, match="from 1 to 8"):
        actions.player(9)


def test_the_order_in_which_actions_are_listed_changes_no_hash():
    worlds = [World(max_entities=1) for _ in range(2)]
    for world, order in zip(worlds, (1, -1)):
        advance(world, dict.fromkeys(["a", "b", "a@2", "a@5"][::order], 1))
    assert worlds[0].state_hash() == worlds[1].state_hash()


def test_keys_and_bots_supply_different_players_and_the_tape_plays_them_back(jumping):
    runner = Runner(jumping)
    runner.recording, runner.players[4] = [], lambda world: {"jump": world.tick % 2}
    runner.begin()
    while not runner.round_over:
        runner.step({"jump": 1, "hop": runner.world.tick % 4 == 0, "jump@4": 1})
    assert {name: n for name, n in runner.stats.items() if n} == {"player 1": 1, "player 2": 4, "player 4": 6}
    again = Runner(jumping)
    again.play_back(runner.replay(), "the tape")
    while not again.playback_over:
        again.step()
    assert again.world.state_hash() == runner.world.state_hash()


def test_a_changed_tape_is_caught_unless_another_version_recorded_it(jumping):
    runner = Runner(jumping)
    runner.recording = []
    runner.begin()
    runner.step({"jump": 1})
    (replay := runner.replay()).rounds[0].tape[:] = b"{}\n"
    (again := Runner(jumping)).play_back(replay, "the tape")
    with pytest.raises(EngineError, match="diverges at tick 1"):
        again.step()
    replay.engine = "0.0.1"
    again.play_back(replay, "the tape")
    with pytest.warns(UserWarning, match="Centari 0.0.1.*back on course"):
        again.step()
    assert again.world.state_hash() == runner.world.state_hash()
    assert again.playback_over


def test_a_list_from_systems_is_run_exactly(jumping):
    jumping.systems = lambda: [Counting(), Counting()]
    (runner := Runner(jumping)).begin()
    assert [type(system) for system in runner.world.systems] == [Counting, Counting]


@pytest.mark.parametrize("how", ["asset_folders", "load"])
def test_two_games_do_not_see_each_others_files(how, tmp_path, monkeypatch):
    monkeypatch.setattr(assets, "_shared", [assets.ASSETS])
    plays = {}
    for name, size in (("first", 1), ("second", 2)):
        folder, members = folder_for(tmp_path, name, size), {"name": name, "setup": lambda game, world: None}
        if how == "load":
            (own := tmp_path / f"{name}-data").mkdir()
            for model in folder.glob("*.obj"):
                model.rename(own / model.name)
            members["load"] = lambda game, own=own: add_asset_folder(own)
        members["asset_folders"] = [folder]
        plays[name] = type(name, (Game,), members)
    plays = {name: Playtest(cls()) for name, cls in plays.items()}
    for name, other, size in (("first", "second", 1), ("second", "first", 2)):
        plays[name].world.spawn(Model("ship.obj"))
        with plays[name].app.world.assets:
            assert meshes("ship.obj").triangles.max() == size
        with pytest.raises(EngineError, match="no such file"):
            plays[name].world.spawn(Model(f"{other}.obj"))
