import numpy as np
from train import Gather, play, train

from engine.gym import GameEnv


def test_training_beats_standing_still() -> None:
    env = GameEnv(Gather, continuous=True)
    assert play(env, train(env, generations=2), seed=100) >= play(env, np.zeros((2, 2)), seed=100) + 4
