import functools
import json
import multiprocessing

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test

from engine import Body, EngineError, Model, Transform, math3d
from engine.collision import Collider, CollisionMesh
from engine.gym import GameEnv, ParallelGameEnv, clearances, motion, nearest
from engine.kits.combat import Hit
from games.crawl.spawning import Hero
from games.krk.craft import Pilot
from games.spacecombat.spawning import Player
from games.squad.fleet import player_of
from tests.gym.walking import Walk
from tests.soak import GAMES, new_game


def started(task=Walk, seed=1, **settings):
    env = GameEnv(task, **settings)
    env.reset(seed=seed)
    return env


def play(env, steps):
    env.action_space.seed(0)
    return [(seen.tolist(), *rest) for seen, *rest in (env.step(env.action_space.sample()) for _ in range(steps))]


def test_an_action_is_held_for_the_frame_skip_and_rewarded_by_the_change_in_score():
    env = started(frame_skip=3)
    assert [env.step(action)[1] for action in ([2, 0], [1, 1], [0, 1])] == pytest.approx([3, 0, -6])
    env = started(continuous=True)
    assert [env.step(action)[1] for action in ([0.5, -1], [-9, 0.1])] == pytest.approx([2, -8])


def test_an_episode_stops_in_the_tick_that_ends_it():
    assert started(frame_skip=50).step([2, 0])[2:] == (True, False, {"tick": 22})
    assert started(frame_skip=50, seconds=0.5).step([1, 0])[2:] == (False, True, {"tick": 30})


def test_a_seed_fixes_its_episode_and_those_after_it():
    def starts(seed):
        env = GameEnv(Walk)
        return [env.reset(seed=given)[0][1] for given in (seed, None, None)]

    assert starts(3) == starts(3) and len({*starts(3), *starts(4)}) == 6
    assert starts(3)[0] == np.float32(np.random.default_rng(3).random())


def test_a_checkpoint_goes_on_alike_here_and_in_another_environment():
    env, other = started(), started(seed=2)
    env.step([0, 0])
    here, there = multiprocessing.Pipe()
    here.send(moment := env.episodes.checkpoint())
    expected = play(env, 5)
    for twin, given in ((env, moment), (other, there.recv()), (env, moment)):
        twin.episodes.restore(given)
        assert play(twin, 5) == expected and twin.episodes.round.ticks == 24


@pytest.mark.parametrize("kind", [gymnasium.vector.SyncVectorEnv, gymnasium.vector.AsyncVectorEnv])
def test_gymnasiums_own_vector_environments_play_as_single_ones_do(kind):
    envs, actions = kind([functools.partial(GameEnv, Walk)] * 2), np.array([[2, 0], [0, 1]])
    envs.reset(seed=[5, 6])
    seen = envs.step(actions)[0]
    envs.close()
    assert seen.tolist() == [started(seed=seed).step(action)[0].tolist() for seed, action in zip((5, 6), actions)]


def test_each_agent_of_a_parallel_environment_moves_its_own_player():
    env = ParallelGameEnv(Walk)
    env.reset(seed=1)
    assert env.step({"player_1": [0, 0], "player_2": [2, 1]})[1] == pytest.approx({"player_1": -4, "player_2": 8})
    with pytest.raises(EngineError, match="give an action for each"):
        env.step({"player_1": [0, 0]})


def test_mistakes_are_named(tmp_path):
    def changed(**members):
        return started(type("Odd", (Walk,), members))

    def meddle():
        env = started()
        env.episodes.world.spawn(Transform())
        env.episodes.save_replay(tmp_path / "a.replay")

    for words, mistake in {
        r"\[3.0, 0.0\] is not in MultiDiscrete": lambda: started().step([3, 0]),
        r"\[nan, 0.0\] is not in Box": lambda: started(continuous=True).step([np.nan, 0]),
        "Odd: unknown action 'rnu'; did you mean 'run'": lambda: changed(buttons=["rnu"]),
        "Odd.observe gave NaN at index 1": lambda: changed(observe=lambda *_: [0, np.nan]),
        "gave 5 numbers, where it first gave 1": lambda: changed(
            observe=lambda _, world, player: [np.zeros(world.tick + 1)]
        ).step([1, 0]),
        "Odd.score gave inf": lambda: changed(score=lambda *_: np.inf).step([1, 0]),
        "did you mean 'pixels'": lambda: started(observation="pixel"),
        "frame_skip": lambda: started(frame_skip=0),
        "render_mode='rgb_array'": lambda: started().render(),
        "more than its actions changed the world": meddle,
    }.items():
        with pytest.raises(EngineError, match=words):
            mistake()


def test_the_senses_are_in_the_entitys_own_frame(world):
    facing_west = math3d.axis_angle((0, 1, 0), np.pi / 2)
    own = world.spawn(Transform((1, 0, 0), facing_west), Body((-5, 0, 0)), Collider(1))
    far, near = world.spawn(Transform((1, 0, -20))), world.spawn(Transform((-9, 0, 0)), Body((0, 4, 0)), Collider(2))
    assert motion(world, own, 10) == pytest.approx([0, 0, -0.5, 0, 0, 0])
    expected = [[1, 0, 0, -1, 0.5, 0, 2, 0], [1, 1, 0, 0, 1, 0, 0, 0], [0] * 8]
    assert nearest(world, own, np.array([far, near]), 3, 20, 2) == pytest.approx(np.array(expected))
    assert nearest(world, own, np.array([far, own, near]), 3, 20, 2) == pytest.approx(np.array(expected))
    assert clearances(world, own, [(0, 0, -16), (0, 0, 16)]) == pytest.approx([0.5, 1])
    world.add(near, Model("cube"), CollisionMesh())  # whose face is 1.5 m further off than its sphere
    assert clearances(world, own, [(0, 0, -16), (0, 0, 16)]) == pytest.approx([9.5 / 16, 1])
    with pytest.raises(EngineError, match="three numbers each"):
        clearances(world, own, [(0, 1)])


def made(name, **settings):
    return gymnasium.make(f"games.envs:Centari/{name}-v0", **settings).unwrapped


def in_the_long_run(*quick):
    return [pytest.param(name, marks=() if name in quick else pytest.mark.slow) for name in GAMES]


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("name", in_the_long_run("rally"))
def test_each_game_passes_gymnasiums_checker(name):
    check_env(env := made(name), skip_render_check=True, skip_close_check=True)
    env.reset(seed=1)
    assert [info["tick"] for *_, info in play(env, 3)] == [4, 8, 12]


@pytest.mark.parametrize("name", in_the_long_run("rally"))
def test_a_cloned_episode_is_a_replay_that_the_game_checks(name, tmp_path):
    env, twin = made(name), made(name)
    env.reset(seed=7)
    play(env, 5)
    twin.episodes.restore(env.episodes.checkpoint())
    assert play(twin, 5) == play(env, 5)
    twin.episodes.save_replay(tmp_path / "a.replay")
    new_game(name).main(["--headless", "--replay", str(tmp_path / "a.replay"), "--report", str(tmp_path / "report")])
    assert json.loads((tmp_path / "report").read_text())["state_hash"] == env.episodes.world.state_hash()


@pytest.mark.parametrize("name", in_the_long_run("squad"))
def test_pixels_repeat_with_the_seed_and_leave_the_game_as_it_is(name):
    env, unseen, runs = made(name, observation="pixels", render_mode="rgb_array", size=(64, 48)), made(name), []
    for one in (env, env, unseen):
        one.reset(seed=2)
        runs.append(play(one, 3))
    assert runs[0] == runs[1] and env.episodes.world.state_hash() == unseen.episodes.world.state_hash()
    picture = env.render()
    assert picture in env.observation_space and picture.tolist() == runs[1][-1][0] and picture.std() > 5
    env.close()


@pytest.mark.filterwarnings("ignore:reset's options")
def test_rally_for_two_passes_pettingzoos_checkers():
    def make():
        return ParallelGameEnv("games.rally.environment:Versus", seconds=0.2)

    parallel_api_test(env := make(), 10)
    parallel_seed_test(make)
    assert env.possible_agents == ["player_1", "player_2"]


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(set(GAMES) - {"rally"}))
def test_an_episode_ends_with_a_whole_observation_when_the_player_dies(name):
    env = made(name)
    env.reset(seed=0)
    play(env, 3)
    world = env.episodes.world
    player = {"krk": world.first(Pilot), "spacecombat": world.first(Player), "crawl": world.first(Hero)}.get(name)
    world.emit(Hit(player or player_of(world), 1e6))
    seen, _, terminated, truncated, _ = play(env, 100)[-1]
    assert terminated and not truncated and np.array(seen, np.float32) in env.observation_space
