"""The quick ways in which an episode starts give what a new world would be."""

import gc
import itertools
import sys
from dataclasses import dataclass

import esper
import numpy as np
import pytest

from engine import EngineError, Outcome, Plugin, Transform, World, script, system
from engine.ecs import Events
from engine.gym import GameEnv, VectorGameEnv
from engine.gym.seeding import reseed
from engine.input import advance
from engine.runner import Round, Runner
from engine.scripts import wait
from examples.cartpole.cartpole import Balance, CartPole
from tests.gym.walking import Corridor, Walk


def test_a_generator_is_seeded_as_numpy_seeds_it():
    edges = [0, 1, (1 << 32) - 1, 1 << 32, (1 << 63) - 1, 1 << 63, 1 << 70]
    rng = np.random.default_rng(0)
    for seed in (*edges, *np.random.default_rng(1).integers(1 << 62, size=200).tolist()):
        rng.integers(5)  # which leaves half a draw spare
        reseed(rng, seed)
        assert rng.bit_generator.state == np.random.PCG64(seed).state


def hash_of_a_new_world(game, played):
    world = Runner(game()).build(Round(played.seed, {}))
    for actions in played.actions():
        advance(world, actions)
    return world.state_hash()


def test_after_many_episodes_with_a_compiled_setup_each_world_is_still_the_real_game():
    envs = VectorGameEnv(Balance, 32, workers=1, frame_skip=1)
    envs.reset(seed=0)
    envs.action_space.seed(0)
    for _ in range(500):
        envs.step(envs.action_space.sample())
    for number, slot in enumerate(envs._own._slots):
        assert envs.state_hash(number) == hash_of_a_new_world(CartPole, slot.episodes.round)
    usage = slot.episodes._starter._set_up.system.usage
    assert usage.turns and not usage.in_python


class Thinning(Corridor):
    def setup(self, world):
        world.despawn(world.spawn(Transform()))
        super().setup(world)


class WithEsper(Corridor):
    def setup(self, world):
        esper.create_entity(Transform())
        super().setup(world)


class Counting(Corridor):
    def setup(self, world):
        super().setup(world)
        world.stats["begun"] += 1
        world.emit(Transform())


@pytest.mark.parametrize("game", [Thinning, WithEsper, Counting])
def test_so_it_is_whatever_setup_does(game):
    envs = VectorGameEnv(type("Trial", (Walk,), {"game_type": game, "is_fixed": True}), 4, workers=1)
    for seed in range(0, 400, 4):
        envs.reset(seed=seed)
        envs.step(np.tile([2, 0], (4, 1)))
    for number, slot in enumerate(envs._own._slots):
        assert envs.state_hash(number) == hash_of_a_new_world(game, slot.episodes.round)


def task_of(game, **members):
    return type("Trial", (Walk,), {"game_type": game, **members})


@dataclass
class Purse:
    coins: int = 0


@script
async def paying(world):
    await wait(0.02)
    world.stats["paid"] += 1


@system
def ending_soon(pose: Transform, world: World):
    world.stats["turns"] += 1
    world.emit(Purse(world.tick))
    if world.rng.random() < 0.1:
        world.set_resource(Outcome("Done"))


@system(phase="input")
def counting_purses(purses: Events[Purse], world: World):
    world.stats["purses"] += len(purses)


@system
def now_and_then_in_python(world: World):
    if world.rng.random() < 0.02:
        world.add_system(count_ticks)
    if world.rng.random() < 0.02:
        world.start(paying)


@system
def watching(world: World):
    world.stats["added"] += len(world.added(Transform))


@system
def spending(purse: Purse, world: World):
    world.stats["spent"] += purse.coins


@system
def finding_a_purse(world: World):
    if world.tick == 2:
        world.set_resource(Purse(3))


class Banking(Plugin):
    def resources(self):
        return [Purse(5)]


class Brief(Corridor):
    max_entities, more = 16, ()

    def plugins(self):
        return [*super().plugins(), ending_soon, counting_purses, *self.more]


class SometimesScripted(Brief):
    def setup(self, world):
        Corridor.setup(self, world)
        if world.rng.random() < 0.1:
            world.start(paying)


def brief_with(*more):
    return type("Brief", (Brief,), {"more": more})


@pytest.mark.parametrize(
    "game",
    [
        Brief,
        SometimesScripted,
        brief_with(now_and_then_in_python),
        brief_with(watching),
        brief_with(finding_a_purse, spending),
        brief_with(Banking(), spending),
    ],
)
def test_episodes_that_start_by_themselves_are_those_of_new_worlds(game):
    envs = VectorGameEnv(task_of(game, is_fixed=True), 8, workers=1, frame_skip=2)
    envs.reset(seed=0)
    envs.action_space.seed(0)
    ended = 0
    for step in range(320):
        ended += envs.step(envs.action_space.sample())[2].sum()
        if step > 280:  # by when `setup` has been compiled
            for number, slot in enumerate(envs._own._slots):
                assert envs.state_hash(number) == hash_of_a_new_world(game, slot.episodes.round)
    by_python = envs._own._first._starts.count
    assert by_python > 256 and (game is not Brief or by_python < ended - 200)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_episodes_that_machine_code_starts_have_the_seeds_and_tapes_of_a_single_environment(mode):
    envs = VectorGameEnv(Balance, 16, workers=1, frame_skip=8, autoreset_mode=mode)
    single = GameEnv(Balance, frame_skip=8)
    envs.reset(seed=5)
    single.reset(seed=5)
    envs.action_space.seed(0)
    last, episodes, is_resting = None, 0, False
    for _ in range(1200):
        actions = envs.action_space.sample()
        seen = envs.step(actions)[0]
        has_ended = is_resting or any(single.step(actions[0])[2:4])
        if is_resting or (has_ended and mode == "SameStep"):
            last, episodes, has_ended = single.episodes.round, episodes + 1, False
            single.reset()
        is_resting = has_ended
        assert seen[0].tolist() == single.episodes.last_observation(1).tolist()
    tapes = envs._own._slots[0].episodes.tapes
    assert (tapes.round(), tapes.round(last=True)) == (single.episodes.round, last)
    assert episodes > 256 and envs._own._first._starts.count < 400  # so Python has started few of all the worlds'


@system
def count_ticks(world: World):
    world.stats["ticks"] += 1


class Adding(Corridor):
    def setup(self, world):
        super().setup(world)
        world.add_system(count_ticks)


def test_a_system_that_setup_adds_is_warned_of_and_runs_in_no_episode():
    with pytest.warns(UserWarning, match="Adding.setup adds a system"):
        env = GameEnv(task_of(Adding))
        for _ in range(4):
            env.reset(seed=0)
            env.step([1, 0])
            assert env.episodes.world.stats["ticks"] == 0


def test_a_setup_that_the_seed_does_not_decide_is_warned_of():
    places = itertools.count()

    class Wandering(Corridor):
        def setup(self, world):
            super().setup(world)
            world.spawn(Transform((next(places), 0, 0)))

    with pytest.warns(UserWarning, match="Wandering.setup gives different worlds for one seed"):
        GameEnv(task_of(Wandering))


class Remembering(Corridor):
    def setup(self, world):
        super().setup(world)
        self.markers = [world.spawn(Transform())]


@system
def count_luck(world: World, luck: str):
    world.stats[luck] += 1


class Lucky(Corridor):
    """The two seeds that are tried first give the same luck."""

    def setup(self, world):
        super().setup(world)
        self.luck = "rare" if world.rng.random() > 0.97 else "usual"

    def plugins(self):
        return [*super().plugins(), count_luck.given(luck=self.luck)]


@pytest.mark.parametrize("is_fixed", [False, True])
def test_a_world_is_kept_only_while_setup_leaves_the_same_object_in_the_game(is_fixed):
    env, worlds, lucks = GameEnv(task_of(Lucky, is_fixed=is_fixed)), [], set()
    for seed in range(90):
        env.reset(seed=seed)
        env.step([2, 0])
        assert env.episodes.world.state_hash() == hash_of_a_new_world(Lucky, env.episodes.round)
        worlds.append(env.episodes.world)
        lucks |= {"rare", "usual"} & set(env.episodes.world.stats)
    assert len(lucks) == 2 and len(set(map(id, worlds))) < 15


def test_resets_that_build_new_worlds_leave_nothing_behind():
    env, blocks = GameEnv(task_of(Remembering)), []
    for _ in range(3):
        for seed in range(60):
            env.reset(seed=seed)
            env.step([1, 0])
        gc.collect()
        blocks.append(sys.getallocatedblocks())
    assert blocks[2] - blocks[1] < 60


@pytest.mark.parametrize("observed", [1.0, {"x": 1.0}, [None, 1.0], [(1.0, np.zeros(3))]])
def test_an_observation_that_is_no_list_of_numbers_is_refused_by_name(observed):
    with pytest.raises(EngineError, match=r"Trial\.observe gave .* a list of numbers and arrays"):
        GameEnv(task_of(Corridor, observe=lambda *_: observed))
