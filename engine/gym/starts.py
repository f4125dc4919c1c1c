"""Starts one episode after another in the same world, which is far quicker than making a world for each."""

from typing import Literal

import numpy as np

from engine.ecs import Checkpoint, World
from engine.ecs.functions import FunctionSystem
from engine.ecs.schedule import pace_of
from engine.input import Actions
from engine.runner import Round, Runner
from engine.runner.logic import install

Way = Literal["copy", "set up", "build"]
_TRIAL_SEEDS = 1, 2


class Starts:
    """One game's, with one set of options. It finds the quickest way that gives what a new world would be.

    If `setup` draws nothing by chance, a start is a *copy* of the first. Otherwise the world is emptied and *set up*
    again, and keeps its systems. Where that gives another state, each start *builds* a new world.
    """

    def __init__(self, runner: Runner, options: dict[str, object]) -> None:
        self._options = options
        empty = runner.new_world(0)
        empty.set_resource(Actions())
        self._nothing = empty.checkpoint()
        self._first: Checkpoint | None = None
        self._schedule: list[object] = []  # as at the start
        self.way: Way = "build"
        self._choose(runner.sibling())

    def begin(self, runner: Runner, seed: int) -> None:
        """The runner must be a sibling of the first."""
        played = Round(seed, self._options)
        has_other_systems = runner.round is not None and _schedule_of(runner.world) != self._schedule
        if self.way == "build" or has_other_systems or (runner.round is None and self.way == "set up"):
            runner.begin(played)
            return
        if runner.round is None:
            runner.world = runner.new_world(seed)
            with runner.assets:
                install(runner.game, runner.world)
        world = runner.world
        world.restore(self._first or self._nothing)
        world.rng.bit_generator.state = np.random.PCG64(seed).state
        if self.way == "set up":
            with runner.assets:
                runner.game.setup(world)
                world._bring_resources()
        runner.round = played

    def _choose(self, runner: Runner) -> None:
        before = runner.own_attributes()
        first_seed, second_seed = _TRIAL_SEEDS
        runner.begin(Round(first_seed, self._options))
        world = runner.world
        self._schedule = _schedule_of(world)
        if not (_are_equal(before, runner.own_attributes()) and _keep_no_state(world)):
            return  # since its systems may rest on what `setup` has left in the game
        drew = world.rng.bit_generator.state != np.random.PCG64(first_seed).state
        self.way, self._first = ("set up", None) if drew else ("copy", world.checkpoint())
        expected = runner.build(Round(second_seed, self._options)).state_hash()
        try:
            self.begin(runner, second_seed)
            is_right = world.state_hash() == expected and _are_equal(before, runner.own_attributes())
        except Exception:  # which a new world has not raised, so it comes of using one again
            is_right = False
        if not is_right:
            self.way, self._first = "build", None


def _schedule_of(world: World) -> list[object]:
    return [(slot.reader, pace_of(slot.system)) for slot in world.schedule.slots]


def _are_equal(first: object, second: object) -> bool:
    try:
        return bool(first == second)
    except ValueError:  # they hold arrays
        return False


def _keep_no_state(world: World) -> bool:
    """A game's own class might, although it should not."""
    return all(isinstance(one, FunctionSystem) or type(one).__module__.startswith("engine.") for one in world.systems)
