"""A state machine given as data. `think` runs it for one entity, and `StateMachine` for whole columns."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

import numpy as np

from engine.content import Unsigned
from engine.ecs import Name, System, World, code, name_of
from engine.errors import EngineError, suggest
from engine.kernel import Array, kernel
from engine.kernel.marks import settled

Action = Callable[[World, Array], None]
Condition = Callable[[World, Array], Array]  # from a world and rows to whether it holds for each


@dataclass
class Brain:
    """The state that an entity is in. An empty one means the machine's first. Set it to force a change."""

    state: Name = ""
    age: float = 0.0  # seconds in this state; 0 on the tick that it is entered
    duration: float = 0.0  # when its timer ends
    entered: Name = ""  # the state for which those two were set


@dataclass
class Transition:
    """Go `to` a state `when` a condition holds. "not NAME" reverses the condition."""

    when: str
    to: str

    def __post_init__(self) -> None:
        self.condition = self.when.removeprefix("not ")
        self.is_reversed = self.condition != self.when


@dataclass
class State:
    """An entry in a catalogue. The first transition that holds wins; otherwise the timer may end it."""

    seconds: tuple[Unsigned, Unsigned] | None = None  # the timer is drawn from this range
    then: dict[str, Unsigned] = field(default_factory=dict)  # weighted chances for when it ends
    transitions: list[Transition] = field(default_factory=list)
    values: dict[str, float] = field(default_factory=dict)  # any numbers that the state's action needs


def check_states(states: Mapping[str, State], conditions: Collection[str]) -> None:
    """Refuse a table that leads to a state which it lacks, or that asks for a condition which is not among these."""
    if not states:
        raise EngineError("a state machine needs at least one state")
    for name, state in states.items():
        for after in (*state.then, *(transition.to for transition in state.transitions)):
            _require(after, states, f"state {name!r} leads to the unknown state")
        for transition in state.transitions:
            _require(transition.condition, conditions, f"state {name!r} uses the unknown condition")
        if state.seconds and not math.fsum(state.then.values()) > 0:
            raise EngineError(f"state {name!r} has a timer but no chance of any state in `then`")


def think(
    brain: Brain, states: Mapping[str, State], holds: Callable[[str], bool], rng: np.random.Generator, dt: float
) -> State:
    """Within a `@system`, take one entity's machine a step on, and return the state that it is then in.

    `holds(name)` says whether a condition holds for that entity.
    """
    brain.age += dt
    if not brain.state:
        brain.state = _first_of(states)
    state = _state_of(brain, states)
    if brain.entered == brain.state:
        _leave(brain, state, holds, rng)
        if not brain.entered:
            state = _state_of(brain, states)
    if brain.entered != brain.state:
        brain.entered, brain.age = brain.state, 0.0
        brain.duration = math.inf
        if state.seconds:
            one, other = state.seconds
            brain.duration = rng.uniform(min(one, other), max(one, other))
    return state


@settled
def _first_of(states: Mapping[str, State]) -> str:
    return next(iter(states))


def _state_of(brain: Brain, states: Mapping[str, State]) -> State:
    try:
        return states[brain.state]
    except KeyError:
        raise EngineError(f"a Brain is in the unknown state {brain.state!r}: {suggest(brain.state, states)}") from None


def _leave(brain: Brain, state: State, holds: Callable[[str], bool], rng: np.random.Generator) -> None:
    for transition in state.transitions:
        if bool(holds(transition.condition)) != transition.is_reversed:
            brain.state, brain.entered = transition.to, ""
            return
    if brain.age >= brain.duration - 1e-9 and state.then:
        left = rng.random() * math.fsum(state.then.values())
        for name, weight in state.then.items():
            if weight > 0 and left >= 0:
                brain.state, brain.entered = name, ""
                left -= weight


@kernel(lean=True)
def _grow_older(rows: Array, state: Array, age: Array, first: int, dt: float) -> None:
    for row in rows:
        age[row] += dt
        state[row] = state[row] or first


@kernel(lean=True)
def _sort_by_state(
    rows: Array, state: Array, entered: Array, codes: Array, settled: bool, out: Array, ends: Array
) -> int:
    """List in `out` the rows in each state, or just those that have settled in it. Returns how many have not."""
    count, unsettled = 0, 0
    for n, number in enumerate(codes):
        for row in rows:
            if state[row] == number:
                unsettled += entered[row] != number
                if entered[row] == number or not settled:
                    out[count], count = row, count + 1
        ends[n] = count
    return unsettled


class StateMachine(System, phase="ai"):
    """Changes each `Brain`'s state, then calls each state's action with the rows that are in it.

    An action is `action(world, rows)`. A condition is `condition(world, rows)` and returns a bool for each
    row. With `only`, it runs just the entities that have that component, so a world can hold several machines.
    """

    def __init__(
        self,
        states: Mapping[str, State],
        actions: Mapping[str, Action],
        conditions: Mapping[str, Condition] | None = None,
        only: type = Brain,
    ) -> None:
        self.states = states
        self.actions = actions
        self.conditions = conditions or {}
        self.only = only
        self.__names = sorted(states)  # mangled, since games subclass this and have names of their own
        self.__codes = np.array([code(name) for name in self.__names], np.int64)
        check_states(states, self.conditions)
        for name in actions:
            _require(name, states, "an action is given for the unknown state")

    def process(self, dt: float) -> None:
        rows, brain = self.world.rows(Brain, self.only), self.world.columns(Brain)
        _grow_older(rows, brain.state, brain.age, code(next(iter(self.states))), dt)
        for name, members in self._by_state(rows, settled=True)[0]:
            self._leave(self.states[name], members)
        groups, unsettled = self._by_state(rows, settled=False)
        if unsettled:
            for name, inside in groups:
                members, seconds = inside[brain.entered[inside] != code(name)], self.states[name].seconds
                brain.duration[members] = (
                    self.world.rng.uniform(min(seconds), max(seconds), len(members)) if seconds else np.inf
                )
                brain.age[members], brain.entered[members] = 0.0, code(name)
        for name, members in groups:
            if name in self.actions:
                self.actions[name](self.world, members)

    def _by_state(self, rows: Array, *, settled: bool) -> tuple[list[tuple[str, Array]], int]:
        brain = self.world.columns(Brain)
        listed = np.empty(len(rows), np.int64)
        ends = np.empty_like(self.__codes)
        unsettled = _sort_by_state(rows, brain.state, brain.entered, self.__codes, settled, listed, ends)
        edges = [0, *ends.tolist()]
        if not settled and edges[-1] < len(rows):
            for number in brain.state[rows].tolist():
                _require(name_of(number), self.states, "a Brain is in the unknown state")
        spans = zip(self.__names, edges, edges[1:])
        return [(name, listed[start:end]) for name, start, end in spans if end > start], unsettled

    def _leave(self, state: State, rows: Array) -> None:
        brain = self.world.columns(Brain)
        for transition in state.transitions:
            name = transition.condition
            holds = np.asarray(self.conditions[name](self.world, rows), bool) != transition.is_reversed
            if len(leaving := rows[holds]):
                brain.state[leaving], brain.entered[leaving], rows = code(transition.to), 0, rows[~holds]
            if not len(rows):
                return
        if state.then and len(rows := rows[brain.age[rows] >= brain.duration[rows] - 1e-9]):
            weights = np.array(list(state.then.values()), np.float64)
            brain.state[rows] = self.world.rng.choice(list(map(code, state.then)), len(rows), p=weights / weights.sum())
            brain.entered[rows] = 0


def _require(name: str, known: Collection[str], problem: str) -> None:
    if name not in known:
        raise EngineError(f"{problem} {name!r}: {suggest(name, known)}")
