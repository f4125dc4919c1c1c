"""What the players are doing in this tick."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from engine.ecs import World
from engine.errors import EngineError
from engine.input.commands import deliver, is_command
from engine.input.declared import as_declared, declared, is_plain
from engine.kernel.marks import pure

THRESHOLD = 0.5  # a stick or trigger counts as held beyond this
MAX_PLAYERS = 8  # the highest number that a player can have
_PLAYERS = {str(number): number for number in range(1, MAX_PLAYERS + 1)}


@dataclass(slots=True)
class Actions:
    """A resource: each action's strength, 0 to 1 for keys and sticks. Those at 0 are left out.

    Its own methods answer for player 1, and `player` gives the others'. Wherever actions are named, "jump@2" is
    player 2's "jump".
    """

    now: dict[str, float] = field(default_factory=dict)
    before: dict[str, float] = field(default_factory=dict)
    others: dict[int, "Actions"] = field(default_factory=dict)  # of the further players who are doing anything

    # The methods that a compiled system calls once for all of many entities, each with the arguments that may vary.
    _steady: ClassVar[dict[str, Sequence[int]]] = {
        "player": range(1, MAX_PLAYERS + 1), "value": (), "axis": (), "held": (), "pressed": (), "released": (),
    }  # fmt: skip

    def player(self, number: int) -> "Actions":
        """The actions of one player, from 1 to 8."""
        return self if number == 1 else self._further(number)

    def value(self, action: str) -> float:
        """How strongly the action is held."""
        return self.now.get(action, 0.0) if is_plain(action) else self._strengths(action)[0]

    def axis(self, negative: str, positive: str) -> float:
        """Two opposite actions as one number."""
        return self.value(positive) - self.value(negative)

    def held(self, action: str) -> bool:
        """Whether the action is held."""
        return self.value(action) > THRESHOLD

    def pressed(self, action: str) -> bool:
        """Whether the action is held now and was not in the last tick."""
        return self.held(action) and self._last_value(action) <= THRESHOLD

    def released(self, action: str) -> bool:
        """Whether the action was held in the last tick and is not now."""
        return self._last_value(action) > THRESHOLD >= self.value(action)

    def _last_value(self, action: str) -> float:
        return self.before.get(action, 0.0) if is_plain(action) else self._strengths(action)[1]

    @pure
    def _further(self, number: int) -> "Actions":
        return self.others.get(check_player(number)) or Actions()

    @pure
    def _strengths(self, action: str) -> tuple[float, float]:
        """Now and in the last tick, of one that may be another player's, or be spelt in another way."""
        own, name = self, action
        if "@" in action and action not in self.now:
            name, number = player_of(action)
            own = self.player(number)
        if name not in own.now and name not in own.before:
            name = as_declared(name)
        return own.now.get(name, 0.0), own.before.get(name, 0.0)

    def advance(self, values: Mapping[str, float]) -> None:
        """Start a new tick with these strengths. `engine/gym/stepping.py` does the same for a single player."""
        # Sorted, so that the state does not depend on the order in which they were listed.
        held = {name: float(values[name]) for name in sorted(values) if values[name] > 0}
        if not self.others and "@" not in "".join(held):
            self.before, self.now = self.now, held
            return
        by_player: dict[int, dict[str, float]] = {number: {} for number in (1, *self.others)}
        for name, value in held.items():
            action, player = player_of(name)
            by_player.setdefault(player, {})[action] = value
        self.before, self.now = self.now, by_player.pop(1)
        others = {number: Actions(now, self.player(number).now) for number, now in sorted(by_player.items())}
        self.others = {number: actions for number, actions in others.items() if actions.now or actions.before}

    @staticmethod
    def of_player(number: int, actions: Mapping[str, float]) -> dict[str, float]:
        """The same actions, named as one player's."""
        return {action_of_player(number, name): value for name, value in actions.items()}

    @staticmethod
    def split(negative: str, positive: str, value: float) -> dict[str, float]:
        """The actions that make `axis` give `value`, held to a stick's range: for bots and tests."""
        return {positive if value > 0 else negative: min(abs(float(value)), 1.0)}


def check_player(number: int) -> int:
    if number not in _PLAYERS.values():
        raise EngineError(f"there is no player {number!r}: players are numbered from 1 to {MAX_PLAYERS}")
    return number


def action_of_player(number: int, action: str) -> str:
    """The name by which one player's action is bound, held and recorded."""
    return action if check_player(number) == 1 else f"{action}@{number}"


def player_of(name: str) -> tuple[str, int]:
    """The action and the player that a name such as "jump@2" means."""
    action, _, number = name.rpartition("@")
    return (action, _PLAYERS[number]) if action and number in _PLAYERS else (name, 1)


def hold(world: World, actions: Mapping[str, float]) -> None:
    """Make these the actions of the world's next tick."""
    (world.find_resource(Actions) or world.set_resource(Actions())).advance(actions)


def advance(
    world: World, actions: Mapping[str, float], known: Collection[str] = (), *, step: Callable[[], None] | None = None
) -> None:
    """Run one tick of the world with these actions. Given all that are `known`, asking about another warns.

    `step` takes the place of `world.step`.
    """
    if any(map(is_command, actions)):
        commands = sorted(map(player_of, filter(is_command, actions)), key=lambda sent: (sent[1], sent[0]))
        actions = {name: value for name, value in actions.items() if not is_command(name)}
        with world.assets:
            for text, player in commands:
                deliver(world, text, player)
    hold(world, actions)
    token = declared.set(known)
    try:
        (step or world.step)()
    finally:
        declared.reset(token)
