"""Steps a group of worlds in one call of machine code, which writes the results into arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.ecs.runtime import settling
from engine.ecs.runtime.room import room
from engine.gym import stepping
from engine.gym.controls import Controls
from engine.gym.readings import Readings
from engine.input.declared import declared
from engine.kernel import Array
from engine.kernel.words import Words
from engine.runner import Runner

_WORTH_WARMING = 16_384  # lines of memory in all worlds; fewer stay in the cache
_UNDER_WAY, _WARM_FOR = 32, 16_384  # steps


class Numbers(NamedTuple):
    """The next step writes over them."""

    observations: Array  # a row for each agent of each world
    rewards: Array  # likewise
    ends: Array  # two rows, with a place for each world: whether this step has terminated it, and whether truncated
    infos: Array  # likewise: the tick, and then a row for each of the game's counters


class Stepper:
    """`agents` is how many of each world's players are. Each is given `observed` numbers, held to the `limit`."""

    def __init__(
        self,
        worlds: Sequence[Readings],
        runner: Runner,
        controls: Controls,
        *,
        agents: int,
        frame_skip: int,
        observed: int,
        limit: float,
    ) -> None:
        self._worlds = worlds
        self._runner = runner
        self._steps, self._is_warming = 0, False
        count, counters, named = len(worlds), tuple(runner.game.counters), controls.named(agents)
        self._names = [control.name for control in named]  # whose addresses machine code has
        self._is_playing = np.zeros(count, np.bool_)
        self._strengths = np.zeros((count, agents, controls.width))
        self._numbers = Numbers(
            observations=np.zeros((count * agents, observed), np.float32),
            rewards=np.zeros(count * agents),
            ends=np.zeros((2, count), np.bool_),
            infos=np.zeros((1 + len(counters), count)),
        )
        self._words = Words(stepping.GROUP_WIDTH)
        self._words.hold({stepping.COUNTERS: counters, **stepping.THINGS})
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
        numbers[stepping.AGENTS] = agents
        numbers[stepping.FRAME_SKIP] = frame_skip
        numbers[stepping.CONTROL_COUNT] = len(named)
        numbers[stepping.ACTION_WIDTH] = agents * controls.width
        numbers[stepping.IS_ONE_PLAYER] = "@" not in "".join(self._names)
        numbers[stepping.OBSERVED] = observed
        self._words.floats[stepping.LIMIT] = limit

    def step(self, strengths: Array, is_playing: Array | bool = True) -> Numbers:
        """They have an axis for the worlds, one for the agents, and one for the parts of an action."""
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
        self._keep_warm()
        if spoilt := self._words.numbers[stepping.SPOILT]:
            for seat in range(self._strengths.shape[1]):
                self._worlds[spoilt - 1].observation(seat)  # which raises the error
        return self._numbers

    def as_they_stand(self) -> Numbers:
        """The results for the worlds as they stand, with rewards of 0."""
        return self.step(self._strengths, is_playing=False)

    def _keep_warm(self) -> None:
        """Note what each world reads: for all once they are under way, and from then on for one after another."""
        self._steps += 1
        if self._steps == _UNDER_WAY:
            self._is_warming = len(self._worlds) * len(self._worlds[0].lines_read()) >= _WORTH_WARMING
        if self._is_warming:
            is_first = self._steps == _UNDER_WAY
            for world in self._worlds if is_first else self._worlds[-self._steps % _WARM_FOR :: _WARM_FOR]:
                world.warm(world.lines_read())
