"""Starts one episode after another in the same world, which is far quicker than making a world for each."""

import functools
import operator
import warnings
from collections.abc import Hashable
from typing import Any, Literal, cast

import numpy as np

from engine.ecs import Checkpoint, World, emptying, system
from engine.ecs.compiled.lookups import low_word
from engine.ecs.functions import FunctionSystem
from engine.ecs.schedule import Scheduled, pace_of
from engine.ecs.stored import stored_name
from engine.gym import restarting
from engine.gym.errands import Errand
from engine.gym.seeding import reseed
from engine.input import Actions
from engine.kernel.words import Words
from engine.runner import Round, Runner
from engine.runner.logic import has_exact_systems, install

Way = Literal["copy", "set up", "build"]
_TRIAL_SEEDS = 1, 2
_WORTH_COMPILING = 256  # starts
_FEW = 64  # entities, for a `setup` that is worth compiling


@functools.cache
def _setting_up(_: Hashable) -> FunctionSystem:
    """A new one for each class of game."""

    @system
    def set_up(world: World, game: Any) -> None:
        game.setup(world)

    return set_up


class Starts:
    """One game's, with one set of options. It finds the quickest way that gives what a new world would be.

    As a rule the world is emptied and *set up* again, and keeps its systems. If the game `is_fixed` and `setup` draws
    nothing by chance, a start is a *copy* of the first. Where neither gives the right state, or the world no longer has
    the systems that the game would give it, or `setup` leaves another object in the game, a start *builds* a new world.
    """

    def __init__(self, runner: Runner, options: dict[str, object], *, is_fixed: bool) -> None:
        self.options = options
        self.is_fixed = is_fixed
        self.first: Checkpoint | None = None
        self.way: Way = "build"
        self.added: tuple[str, ...] = ()  # the attributes that `setup` gives the game
        self.entities = 0  # with which a trial has started
        self.count = 0  # so far, in all worlds
        self.may_compile = False  # whether `setup` is to be compiled, once there have been many
        trial = runner.sibling()
        self.game = trial.game
        self._choose(trial)

    def _choose(self, runner: Runner) -> None:
        before, known, starter = runner.own_attributes(), set(vars(runner.game)), Starter(self, runner)
        first_seed, second_seed = _TRIAL_SEEDS
        starter.begin(first_seed)
        world, self.entities = runner.world, runner.world._top

        def is_game_unchanged() -> bool:
            return _are_equal(before, runner.own_attributes(among=before))

        if not (is_game_unchanged() and _keep_no_state(world)):
            return  # since its systems may rest on what `setup` has left in the game
        self.added = tuple(vars(runner.game).keys() - known)
        drew = world.rng.bit_generator.state != np.random.PCG64(first_seed).state
        is_constant = self.is_fixed and not drew and not self.added
        self.way, self.first = ("copy", world.checkpoint()) if is_constant else ("set up", None)
        self.may_compile = self.is_fixed and len(world) <= _FEW and not self.added
        starter.note_systems()
        expected = runner.build(Round(second_seed, self.options)).state_hash()
        try:
            starter.begin(second_seed)
            is_right = runner.world is world and world.state_hash() == expected and is_game_unchanged()
        except Exception:  # which a new world has not raised, so it comes of using one again
            is_right = False
        if not is_right:
            self.way, self.first = "build", None
            if runner.build(Round(second_seed, self.options)).state_hash() != expected:
                problem = "gives different worlds for one seed, so no episode can be repeated: draw from `world.rng`"
                warnings.warn(f"{type(runner.game).__name__}.setup {problem}", stacklevel=1)


class Starter:
    """It starts the episodes of one runner, which must be a sibling of the first."""

    def __init__(self, starts: Starts, runner: Runner) -> None:
        self._starts = starts
        self._runner = runner
        self._systems: list[object] | None = None  # with which its world was built
        self._added: list[object] = []  # what those may have been given
        self._schedule_seen: object = None  # when those were last found to be the same
        self._set_up: Errand | None = None
        self.words = Words(restarting.WIDTH)  # by which machine code may do the same

    def begin(self, seed: int) -> None:
        starts, runner = self._starts, self._runner
        self.words.numbers[restarting.SET_UP] = 0
        if self._systems is None and starts.way == "copy":
            runner.world = runner.new_world(seed)
            with runner.assets:
                install(runner.game, runner.world)
            self.note_systems()
        elif starts.way == "build" or not self._has_its_systems():
            runner.begin(Round(seed, starts.options))
            if starts.way != "build":
                self.note_systems()
            return
        if starts.first:
            runner.world.restore(starts.first)
            reseed(runner.world.rng, seed)
            return
        systems = runner.world.schedule.slots
        self._set_up_again(runner.world, seed)
        has_more_systems = runner.world.schedule.slots is not systems  # which a new world would drop
        if has_more_systems or (starts.added and not all(map(operator.is_, self._added, self._find_added()))):
            runner.begin(Round(seed, starts.options))
            self.note_systems()
        elif self._set_up and starts.may_compile:
            self._leave_to_machine_code(runner.world, self._set_up)

    def _leave_to_machine_code(self, world: World, set_up: Errand) -> None:
        bits = world.rng.bit_generator
        if type(bits) is not np.random.PCG64 or any(plugin.resources() for plugin in world._bringers.values()):
            return
        things = {
            restarting.WATCHED: world._watched_stores,
            restarting.UNSETTLED: world._unsettled_names,
            restarting.NAMES: emptying.NAMES,
            restarting.ACTIONS: Actions,
            restarting.ACTIONS_NAME: stored_name(Actions),
            restarting.HELD: bits,
        }
        self.words.hold(things)
        self.words.point({restarting.SET_UP: set_up.row})
        self.words.numbers[restarting.PACES] = Scheduled._paces_set
        self.words.numbers[restarting.GENERATOR] = bits.ctypes.state_address
        self.words.numbers[restarting.LOW_WORD] = low_word()
        world._ticks.forget_past_care()

    def note_systems(self) -> None:
        self._systems, self._added = self._find_systems(), self._find_added()

    def _find_added(self) -> list[object]:
        return [getattr(self._runner.game, name, None) for name in self._starts.added]

    def _set_up_again(self, world: World, seed: int) -> None:
        starts = self._starts
        starts.count += 1
        world._start_afresh(Actions())
        reseed(world.rng, seed)
        with world.assets:
            if starts.may_compile and starts.count > _WORTH_COMPILING:
                self._set_up = self._set_up or Errand(
                    _setting_up(cast(Hashable, type(starts.game))).given(game=starts.game)
                )
                self._set_up.run(world)
            else:
                world._activate()
                self._runner.game.setup(world)
                world._ticks.take_care()
                if len(world) > _FEW:
                    for store in world._stores.values():
                        store.forget_idle_windows()
            world._bring_resources()
        if world._doomed:  # which a compiled `setup` has put off, and Python would not
            world._doomed.clear()
            starts.may_compile = False
            self._set_up_again(world, seed)

    def _has_its_systems(self) -> bool:
        schedule = self._runner.world.schedule.slots, Scheduled._paces_set
        if self._starts.is_fixed and schedule == self._schedule_seen:
            return True
        if self._systems is None or not _are_equal(self._systems, self._find_systems()):
            return False
        self._schedule_seen = schedule
        return True

    def _find_systems(self) -> list[object]:
        """Those that its world has, and the settings of those that its game would now give a world."""
        runner = self._runner
        found: list[object] = [(slot.reader, pace_of(slot.system)) for slot in runner.world.schedule.slots]
        if not self._starts.is_fixed:
            with runner.assets:
                parts = [*runner.game.plugins(), *(runner.game.systems() if has_exact_systems(runner.game) else ())]
            found += [
                (type(part), dict(part.settings if isinstance(part, FunctionSystem) else vars(part))) for part in parts
            ]
        return found


def _are_equal(first: object, second: object) -> bool:
    try:
        return bool(first == second)
    except ValueError:  # they hold arrays
        return False


def _keep_no_state(world: World) -> bool:
    """A game's own class might, although it should not."""
    return all(isinstance(one, FunctionSystem) or type(one).__module__.startswith("engine.") for one in world.systems)
