"""Steps a group of worlds in one call of machine code, which writes the results into arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.ecs.runtime import settling
from engine.ecs.runtime.room import room
from engine.ecs.stored import stored_name
from engine.gym import stepping
from engine.gym.controls import Controls
from engine.gym.readings import Readings
from engine.input import Actions
from engine.input.declared import declared
from engine.kernel import Array
from engine.kernel.words import Words
from engine.runner import Runner


class Numbers(NamedTuple):
    """Each has a row for each world. The next step writes over them."""

    observations: Array  # for each player, and not yet held to the task's limit
    rewards: Array  # of each player
    ends: Array  # 1 if it is terminated, and 1 if it is truncated
    infos: Array  # the tick, and then the game's counters


class Stepper:
    """`players` is how many of each world's are agents, and `observed` how many numbers each is to be given."""

    def __init__(
        self,
        worlds: Sequence[Readings],
        runner: Runner,
        controls: Controls,
        *,
        players: int,
        frame_skip: int,
        observed: int,
    ) -> None:
        self._worlds = worlds
        self._runner = runner
        count, counters, named = len(worlds), tuple(runner.game.counters), controls.named(players)
        self._names = [control.name for control in named]  # whose addresses machine code has
        self._is_playing = np.zeros(count, np.bool_)
        self._strengths = np.zeros((count, players, controls.width))
        self._numbers = Numbers(
            observations=np.zeros((count, players, observed)),
            rewards=np.zeros((count, players)),
            ends=np.zeros((count, 2), np.int64),
            infos=np.zeros((count, 1 + len(counters))),
        )
        self._words = Words(stepping.GROUP_WIDTH)
        self._words.hold({stepping.COUNTERS: counters, stepping.ACTIONS: stored_name(Actions), **stepping.NAMES})
        arrays = {
            stepping.WORLDS: np.array([world.address for world in worlds], np.int64),
            stepping.CONTROLS: np.array([(id(name), *rest) for name, *rest in named], np.int64),
            stepping.IS_PLAYING: self._is_playing,
            stepping.STRENGTHS: self._strengths,
            stepping.OBSERVATIONS: self._numbers.observations,
            stepping.REWARDS: self._numbers.rewards,
            stepping.ENDS: self._numbers.ends,
            stepping.INFOS: self._numbers.infos,
        }
        self._words.point(arrays)
        numbers = self._words.numbers
        numbers[stepping.WORLD_COUNT] = count
        numbers[stepping.PLAYERS] = players
        numbers[stepping.FRAME_SKIP] = frame_skip
        numbers[stepping.CONTROL_COUNT] = len(named)
        numbers[stepping.ACTION_WIDTH] = players * controls.width
        numbers[stepping.IS_ONE_PLAYER] = "@" not in "".join(self._names)
        numbers[stepping.OBSERVED] = observed

    def step(self, strengths: Array, is_playing: Array | bool = True) -> Numbers:
        """They have an axis for the worlds, one for the players, and one for the parts of an action."""
        self._strengths[:], self._is_playing[:] = strengths, is_playing
        settling.begin_epoch()
        token = declared.set(self._runner.bindings)
        try:
            with self._runner.assets:
                stepping.EXPORTS["step_all"].for_python(self._words.address, room.address)
        except BaseException as error:
            self._worlds[self._words.numbers[stepping.CURRENT]].world._ticks.give_up(error)
            raise
        finally:
            declared.reset(token)
        return self._numbers

    def as_they_stand(self) -> Numbers:
        """The results as they were last read, with rewards of 0."""
        return self.step(self._strengths, is_playing=False)
