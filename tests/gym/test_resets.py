"""The quick ways in which an episode starts give what a new world would be."""

import esper
import numpy as np
import pytest

from engine import Transform
from engine.gym import VectorGameEnv
from engine.gym.seeding import reseed
from engine.input import advance
from engine.runner import Round, Runner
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
