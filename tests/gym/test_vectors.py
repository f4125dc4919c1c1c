"""Our vector environment, beside Gymnasium's own made of single ones."""

import functools
import json
import multiprocessing
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.classic_control import CartPoleEnv
from gymnasium.utils.env_checker import data_equivalence
from PIL import Image

from engine import Camera, EngineError, Transform, World, system
from engine.gym import GameEnv, ParallelGameEnv, Policy, VectorGameEnv
from engine.kits.racing import Racer
from engine.runner import Round, Runner
from examples.agents import sketches
from examples.cartpole.cartpole import Balance, Cart, CartPole
from tests.gym.walking import Corridor, Walk, walking
from tests.soak import GAMES, new_game

ROOT = Path(__file__).parents[2]


def run_alike(ours, theirs, steps):
    assert data_equivalence(ours.reset(seed=5), theirs.reset(seed=5), exact=True)
    ours.action_space.seed(0)
    ends = 0
    for _ in range(steps):
        actions = ours.action_space.sample()
        got, expected = ours.step(actions), theirs.step(actions)
        assert data_equivalence(got, expected, exact=True)
        ends += (ended := got[2] | got[3]).sum()
        if ended.any() and ours.metadata["autoreset_mode"].value == "Disabled":
            masks = ({"reset_mask": ended} for _ in range(2))
            assert ours.reset(options=next(masks))[0].tolist() == theirs.reset(options=next(masks))[0].tolist()
    ours.close()
    return ends


@pytest.mark.parametrize("mode", ["NextStep", "SameStep", "Disabled"])
def test_seeds_and_automatic_resets_go_by_gymnasiums_rules(mode):
    theirs = gymnasium.vector.SyncVectorEnv([functools.partial(GameEnv, Walk)] * 5, autoreset_mode=mode)
    assert run_alike(VectorGameEnv(Walk, 5, autoreset_mode=mode), theirs, 60) > 15


@pytest.mark.parametrize("context", multiprocessing.get_all_start_methods())
def test_workers_change_nothing_however_they_are_started(context):
    theirs = gymnasium.vector.SyncVectorEnv([functools.partial(GameEnv, Walk, continuous=True)] * 5)
    assert run_alike(VectorGameEnv(Walk, 5, workers=2, context=context, continuous=True), theirs, 20)


def test_every_player_can_be_an_agent():
    envs, singles = VectorGameEnv(Walk, 4, all_players=True), [ParallelGameEnv(Walk) for _ in range(2)]
    envs.reset(seed=3)
    actions = np.array([[2, 0], [0, 1], [1, 0], [2, 1]])
    seen, rewards, *_ = envs.step(actions)
    assert rewards.tolist() == pytest.approx([4, -8, 0, 8])
    for n, single in enumerate(singles):
        single.reset(seed=3 + n)
        own = single.step(dict(zip(single.agents, actions[2 * n :])))[0]
        assert seen[2 * n : 2 * n + 2].tolist() == [one.tolist() for one in own.values()]


class Still(Corridor):
    def setup(self, world):
        world.spawn(Transform())
        world.spawn(Transform())


class Remembering(Corridor):
    def setup(self, world):
        super().setup(world)
        self.gain = world.rng.random()

    def plugins(self):
        return [walking, drifting.given(gain=self.gain)]


@system
def drifting(pose: Transform, gain: float):
    pose.position[2] += gain


class Stepping(Corridor):
    def setup(self, world):
        super().setup(world)
        world.warn_of_unserved = False
        world.step()


@pytest.mark.parametrize(
    ("game", "way"), [(Still, "copy"), (Corridor, "set up"), (Remembering, "build"), (Stepping, "build")]
)
def test_an_episode_in_a_used_world_is_that_of_a_new_one(game, way):
    env = GameEnv(type("Other", (Walk,), {"game_type": game, "is_fixed": True}))
    assert env.episodes._starts.way == way
    for seed in (7, 8, 7):
        env.reset(seed=seed)
        env.step([2, 1])
        runner = Runner(game())
        runner.begin(Round(seed, {}))
        for _ in range(4):
            runner.step({"right": 1, "run": 1})
        assert env.episodes.world.state_hash() == runner.world.state_hash()


def test_what_the_program_changes_between_episodes_reaches_every_world():
    knobs = {"start": 1.0, "gain": 0.0}

    class Tuned(Corridor):
        def setup(self, world):
            world.spawn(Transform((knobs["start"], 0, 0)))

        def plugins(self):
            return [drifting.given(gain=knobs["gain"])]

    class Watching(Walk):
        game_type, players = Tuned, 1

        def observe(self, world, player):
            return [world.get(world.first(Transform), Transform).position]

    envs = VectorGameEnv(Watching, 16)
    for start, gain in ((1.0, 0.0), (2.0, 0.0), (2.0, 0.5)):
        knobs.update(start=start, gain=gain)
        envs.reset(seed=0)
        assert envs.step(np.tile([1, 0], (16, 1)))[0].tolist() == [[start, 0, 4 * gain]] * 16


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("name", [pytest.param(n, marks=() if n == "rally" else pytest.mark.slow) for n in GAMES])
def test_any_episode_of_a_game_is_a_replay_that_it_checks(name, tmp_path):
    envs = gymnasium.make_vec(f"games.envs:Centari/{name}-v0", 3, seconds=1.4, workers=2)
    assert isinstance(envs, VectorGameEnv)
    envs.reset(seed=4)
    envs.action_space.seed(0)
    hashes = {}
    for _ in range(36):
        if envs.step(envs.action_space.sample())[3][2]:
            hashes[True] = envs.state_hash(2)
    hashes[False] = envs.state_hash(2)
    for ended, expected in hashes.items():
        envs.save_replay(2, replay := tmp_path / "a.replay", ended=ended)
        new_game(name).main(["--headless", "--replay", str(replay), "--report", str(tmp_path / "report")])
        assert json.loads((tmp_path / "report").read_text())["state_hash"] == expected
    envs.close()
    assert len(set(hashes.values())) == 2


def test_a_checkpoint_goes_from_one_world_to_another():
    envs = VectorGameEnv(Walk, 4, workers=2)
    envs.reset(seed=1)
    seen = envs.step(np.array([[2, 0]] * 4))[0]
    assert envs.restore(3, envs.checkpoint(0))[0].tolist() == seen[0].tolist()
    seen = envs.step(np.array([[0, 1]] * 4))[0]
    assert seen[3].tolist() == seen[0].tolist() != seen[2].tolist()
    envs.close()


class Logging(Walk):
    def score(self, world, player):
        print(end="")
        return super().score(world, player)


class Failing(Walk):
    def score(self, world, player):
        return 1 / (world.tick - 8)


def test_a_task_that_does_not_compile_works_and_says_which_line():
    with pytest.warns(UserWarning, match="Logging runs partly as Python.*print") as caught:
        run_alike(VectorGameEnv(Logging, 2), VectorGameEnv(Walk, 2), 40)
    assert (caught[0].filename, caught[0].lineno) == (__file__, Logging.score.__code__.co_firstlineno + 1)


def test_mistakes_are_named_and_leave_the_workers_in_step():
    envs = VectorGameEnv(Failing, 2, workers=2)
    with pytest.raises(EngineError, match="call reset first"):
        envs.step(np.ones((2, 2)))
    first = envs.reset(seed=1)[0]
    for words, actions in {r"the shape \(2, 2\)": [1, 0], r"\[1.0, 2.0\] is not in": [[1, 0], [1, 2]]}.items():
        with pytest.raises(EngineError, match=words):
            envs.step(actions)
    envs.step(np.ones((2, 2)))
    with pytest.raises(ZeroDivisionError):
        envs.step(np.ones((2, 2)))
    assert envs.reset(seed=1)[0].tolist() == first.tolist()
    with pytest.raises(EngineError, match="there is no world 2"):
        envs.checkpoint(2)
    envs.close()


class Gauged(CartPole):
    def hud(self, canvas, world):
        lean = world.get(world.first(Cart), Cart).lean
        canvas.cached(world.tick, lambda: canvas.circle((500 + 3000 * lean, 100), 90))


class BalanceByGauge(Balance):
    game_type = Gauged


@pytest.mark.parametrize("sketch", [False, True])
def test_the_pictures_of_many_worlds_are_those_of_each_alone(sketch):
    settings = {"observation": "pixels", "size": (48, 32), "frame_skip": 2, "sketch": sketch}
    theirs = gymnasium.vector.SyncVectorEnv([functools.partial(GameEnv, BalanceByGauge, **settings)] * 3)
    assert run_alike(VectorGameEnv(BalanceByGauge, 3, **settings), theirs, 30)


@pytest.mark.parametrize("sketch", [False, True])
def test_a_picture_can_come_with_its_depth_and_its_entities(sketch):
    envs = VectorGameEnv(Balance, 2, observation="pixels", sketch=sketch, size=(160, 120), depth=True, entities=True)
    seen, _ = envs.reset(seed=1)
    assert seen in envs.observation_space
    env = GameEnv(Balance)
    _, cart, pole, track, _ = env.episodes.world.entities().tolist()
    entities, depth = seen["entities"][1], seen["depth"][1]
    assert set(entities.ravel().tolist()) == {0, cart, pole, track}
    assert np.median(depth[entities == cart]) == pytest.approx(4.5 - 0.15, abs=0.01)  # the camera, less half the cart
    assert depth[entities == 0] == pytest.approx(env.episodes.world.each(Camera)[0][1].far, rel=0.01)
    red, _, blue = seen["pixels"][1][entities == pole].mean(axis=0)
    assert red > 2 * blue


def test_rallys_sketches_are_close_to_its_frames_and_are_those_of_single_worlds():
    name = "games.envs:Centari/rally-v0"
    envs = gymnasium.make_vec(name, 2, observation="pixels", render_mode="rgb_array")
    env, framed = (gymnasium.make(name, observation="pixels", sketch=sketch) for sketch in (True, False))
    envs.reset(seed=3)
    env.reset(seed=4)
    framed.reset(seed=4)
    for _ in range(90):
        seen, alone = envs.step([[1, 0, 0], [1, 2, 0]])[0], env.step([1, 2, 0])[0]
        frame = framed.step([1, 2, 0])[0]
        assert np.array_equal(seen[1], alone)
        assert 0 < np.abs(alone.astype(int) - frame).mean() < 8 < frame.std() / 4
    assert not np.array_equal(*seen) and np.array_equal(seen, envs.render())


@pytest.mark.parametrize("options", [{"camera": "bonnet"}, {"mirror": "always"}])
def test_rally_with_a_mirror_is_drawn_by_opengl(options):
    env = gymnasium.make("games.envs:Centari/rally-v0", observation="pixels", options=options)
    env.reset(seed=1)
    assert env.unwrapped.episodes.studio.app.display.renderer.stats.drawn


@pytest.mark.parametrize("settings", [{"size": 96}, {"size": (9.5, 9)}, {"size": (0, 9)}, {"sketch": "no"}])
def test_a_bad_setting_for_pictures_is_named(settings):
    with pytest.raises(EngineError, match=f"{next(iter(settings))} is"):
        GameEnv(Balance, observation="pixels", **settings)


def test_only_a_checkpoint_can_be_restored():
    envs = VectorGameEnv(Balance, 2)
    envs.reset(seed=1)
    with pytest.raises(EngineError, match="not a bytes"):
        envs.restore(1, b"x")


class Sketched(Balance):
    sketch = True


@pytest.mark.parametrize(
    ("task", "settings", "is_a_sketch"),
    [
        (Sketched, {}, True),
        (Sketched, {"size": (256, 257)}, False),
        (Sketched, {"quality": "medium"}, False),
        (Sketched, {"sketch": False}, False),
        (Balance, {}, False),
        (Balance, {"size": (256, 257), "sketch": True}, True),
    ],
)
def test_a_picture_is_a_sketch_if_it_is_asked_for_or_is_small_and_its_task_allows(task, settings, is_a_sketch):
    env = GameEnv(task, observation="pixels", **settings)
    env.reset(seed=1)
    assert (env.episodes.studio.app.display.renderer.stats.drawn == 0) == is_a_sketch


def test_a_sketch_is_the_same_after_going_back():
    env = GameEnv(Sketched, observation="pixels")
    env.reset(seed=1)
    seen, moment = env.step([0])[0], env.episodes.checkpoint()
    assert not np.array_equal(seen, env.step([0])[0])
    env.episodes.restore(moment)
    assert np.array_equal(seen, env.episodes.observe(1))


def test_the_example_saves_a_sheet_of_sketches(tmp_path):
    sketches.main(tmp_path / "sheet.png")
    colors, depths, entities = np.asarray(Image.open(tmp_path / "sheet.png")).reshape(3, 96, 8, 96, 3)
    assert not np.array_equal(colors[:, 0], colors[:, 1])
    assert depths[-1].mean() > 3 * depths[0].mean() and entities[-1].any()


FORKING = """
import gymnasium
from engine.gym import GameEnv
from examples.cartpole.cartpole import Balance

if __name__ == "__main__":
    make = lambda: GameEnv(Balance, observation="pixels", size=(32, 24))
    here = make().reset(seed=1)[0]
    envs = gymnasium.vector.AsyncVectorEnv([make], context="fork")
    print(envs.reset(seed=1)[0][0].tolist() == here.tolist(), here.std() > 5)
    envs.close()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only there is forking the usual way")
def test_a_worker_that_is_forked_after_drawing_has_pictures(tmp_path):
    (tmp_path / "train.py").write_text(FORKING)
    words = [sys.executable, "-c", f"import runpy; runpy.run_path({str(tmp_path / 'train.py')!r}, run_name='__main__')"]
    assert subprocess.check_output(words, cwd=ROOT, text=True, timeout=120).split() == ["True", "True"]


def test_the_cart_and_pole_moves_as_gymnasiums_does():
    ours, theirs = GameEnv(Balance, frame_skip=1), CartPoleEnv()
    ours.reset(seed=1)
    theirs.reset()
    theirs.tau, theirs.state = 1 / 60, np.array(list(vars(ours.episodes.world.columns(Cart)).values()))[:, 0]
    ended, rng = False, np.random.default_rng(0)
    while not ended:
        push = int(rng.integers(2))
        (seen, reward, ended, *_), expected = ours.step([2 * push]), theirs.step(push)
        assert seen == pytest.approx(expected[0], abs=1e-6) and (reward, ended) == expected[1:3]
    runner = Runner(CartPole())
    runner.autoplay = True
    runner.begin()
    for _ in range(1200):
        runner.step()
    assert runner.outcome is None


def test_a_policy_acts_as_numpy_would_and_comes_back_from_its_file(tmp_path):
    rng = np.random.default_rng(0)
    (a, b), (c, d) = layers = [(rng.normal(0, 0.3, (n, m)), rng.normal(0, 0.3, n)) for n, m in ((5, 4), (2, 5))]
    Policy.of(*layers, frame_skip=2).save(tmp_path / "a.policy", "rally")
    policy, seen = Policy.load(tmp_path / "a.policy", "rally"), rng.normal(size=4)
    assert policy.act(seen) == pytest.approx((c @ np.tanh(a @ seen + b) + d).clip(-1, 1)) and policy.frame_skip == 2
    with pytest.raises(ValueError, match="layer 2 needs"):
        Policy.of(layers[0], layers[0])
    with pytest.raises(SystemExit, match="needs 23 inputs and 3 outputs, not 4 and 2"):
        new_game("rally").main(["--headless", "--rival", str(tmp_path / "a.policy")])


def test_a_policy_is_a_rival_in_rally_and_travels_with_the_replay(tmp_path):
    weights = np.zeros((3, 23))
    weights[0, [4, 9, 10]] = 0.3, 1.5, 1.0  # it steers for the middle, and the way that the road goes
    weights[1, 0] = -4.0  # and keeps to 20 m/s
    Policy.of((weights, (0, 2, -1))).save(rival := tmp_path / "a.policy", "rally")
    game, replay = new_game("rally"), str(tmp_path / "a.replay")
    game.main(["--headless", "--play", "--ticks", "700", "--rival", str(rival), "--record", replay])
    progress = {racer.name: racer.progress for _, racer in game.app.world.each(Racer)}
    assert progress["Rival"] > 80 > progress["You"] and len(progress) == 2
    rival.unlink()
    new_game("rally").main(["--headless", "--replay", replay])


class Crowded(Corridor):
    def plugins(self):
        @system
        def multiplying(world: World):
            world.spawn(Transform())

        return [*super().plugins(), multiplying]


def test_a_task_with_headroom_has_just_that_much_room():
    task = type("Cramped", (Walk,), {"game_type": Crowded, "headroom": 10})
    envs, single = VectorGameEnv(task, 2, workers=1), GameEnv(task)
    envs.reset(seed=1)
    single.reset(seed=1)
    for action in np.zeros((2, 2, *single.action_space.shape), int):
        envs.step(action)
        single.step(action[0])
    assert envs.state_hash(0) == single.episodes.world.state_hash()
    envs.restore(1, single.episodes.checkpoint())
    assert envs.state_hash(1) == envs.state_hash(0)
    single.reset(seed=2)
    for _ in range(3):
        single.step(action[0])
    with pytest.raises(EngineError, match=r"Cramped\.headroom"):
        envs.restore(1, single.episodes.checkpoint())
    assert envs.state_hash(1) == envs.state_hash(0)
    with pytest.raises(EngineError, match=r"Cramped\.headroom"):
        envs.step(action)


@pytest.mark.parametrize("headroom", [-1, 2.5, "10"])
def test_headroom_that_is_no_count_is_refused(headroom):
    with pytest.raises(EngineError, match="headroom is a whole number"):
        VectorGameEnv(type("Cramped", (Walk,), {"headroom": headroom}), 2, workers=1)
