"""Starts one episode after another in the same world, which is far quicker than making a world for each."""

from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

from engine.ecs import Checkpoint, World
from engine.ecs.functions import FunctionSystem
from engine.ecs.schedule import pace_of
from engine.input import Actions
from engine.runner import Round, Runner
from engine.runner.logic import has_exact_systems, install

Way = Literal["copy", "set up", "build"]
_TRIAL_SEEDS = 1, 2


class Starts:
    """One game's, with one set of options. It finds the quickest way that gives what a new world would be.

    As a rule the world is emptied and *set up* again, and keeps its systems. If the game `is_fixed` and `setup` draws
    nothing by chance, a start is a *copy* of the first. Where neither gives the right state, or the world no longer has
    the systems that the game would give it, a start *builds* a new world.
    """

    def __init__(self, runner: Runner, options: dict[str, object], *, is_fixed: bool) -> None:
        self._options = options
        self._is_fixed = is_fixed
        empty = runner.new_world(0)
        empty.set_resource(Actions())
        self._nothing = empty.checkpoint()
        self._first: Checkpoint | None = None
        self._systems: WeakKeyDictionary[Runner, list[object]] = WeakKeyDictionary()  # with which each was built
        self.way: Way = "build"
        self._choose(runner.sibling())

    def begin(self, runner: Runner, seed: int) -> None:
        """The runner must be a sibling of the first."""
        played = Round(seed, self._options)
        if runner.round is None and self.way == "copy":
            runner.world = runner.new_world(seed)
            with runner.assets:
                install(runner.game, runner.world)
            self._systems[runner] = self._systems_of(runner)
        elif (
            self.way == "build"
            or runner.round is None
            or not _are_equal(self._systems[runner], self._systems_of(runner))
        ):
            self._build(runner, played)
            return
        world = runner.world
        world.restore(self._first or self._nothing)
        world.rng.bit_generator.state = np.random.PCG64(seed).state
        if self.way == "set up":
            with runner.assets:
                runner.game.setup(world)
                world._bring_resources()
        runner.round = played

    def _build(self, runner: Runner, played: Round) -> None:
        runner.begin(played)
        if self.way != "build":
            self._systems[runner] = self._systems_of(runner)

    def _systems_of(self, runner: Runner) -> list[object]:
        """Those that its world has, and the settings of those that its game would now give a world."""
        found: list[object] = [(slot.reader, pace_of(slot.system)) for slot in runner.world.schedule.slots]
        if not self._is_fixed:
            with runner.assets:
                parts = [*runner.game.plugins(), *(runner.game.systems() if has_exact_systems(runner.game) else ())]
            found += [
                (type(part), dict(part.settings if isinstance(part, FunctionSystem) else vars(part))) for part in parts
            ]
        return found

    def _choose(self, runner: Runner) -> None:
        before = runner.own_attributes()
        first_seed, second_seed = _TRIAL_SEEDS
        runner.begin(Round(first_seed, self._options))
        world = runner.world
        if not (_are_equal(before, runner.own_attributes()) and _keep_no_state(world)):
            return  # since its systems may rest on what `setup` has left in the game
        drew = world.rng.bit_generator.state != np.random.PCG64(first_seed).state
        self.way, self._first = ("copy", world.checkpoint()) if self._is_fixed and not drew else ("set up", None)
        self._systems[runner] = self._systems_of(runner)
        expected = runner.build(Round(second_seed, self._options)).state_hash()
        try:
            self.begin(runner, second_seed)
            is_right = world.state_hash() == expected and _are_equal(before, runner.own_attributes())
        except Exception:  # which a new world has not raised, so it comes of using one again
            is_right = False
        if not is_right:
            self.way, self._first = "build", None


def _are_equal(first: object, second: object) -> bool:
    try:
        return bool(first == second)
    except ValueError:  # they hold arrays
        return False


def _keep_no_state(world: World) -> bool:
    """A game's own class might, although it should not."""
    return all(isinstance(one, FunctionSystem) or type(one).__module__.startswith("engine.") for one in world.systems)
