"""Who runs the world. An app has one session: a bare world, a game's rounds, or a network match."""

from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext

from engine.content import Assets
from engine.ecs import Checkpoint, World
from engine.input import Actions, action_of_player, advance, command_action
from engine.input.commands import check_listed, command_types, is_command
from engine.input.controls import Controls
from engine.runner.logic import default_plugins
from engine.scene import Cue


def bare_world(seed: int, max_entities: int, assets: Assets) -> World:
    """One with only the default plugins."""
    world = World(seed, max_entities, assets)
    world.add_plugins(defaults=default_plugins())
    world.set_resource(Actions())
    return world


class SentActions:
    """The presses and commands that menus have asked for, which wait for ticks of their own."""

    def __init__(self) -> None:
        self._waiting: deque[str] = deque()

    def add(self, action: str) -> None:
        self._waiting.append(action)
        if not is_command(action):
            self._waiting.append("")  # a tick's gap, or two alike would read as one press

    @property
    def has_command(self) -> bool:
        return any(map(is_command, self._waiting))

    def added_to(self, actions: Mapping[str, float]) -> dict[str, float]:
        """Call it once for each tick."""
        action = self._waiting.popleft() if self._waiting else ""
        return {**actions, action: 1.0} if action else dict(actions)


class Session:
    """A bare world, played from these controls. The other two kinds are its subclasses."""

    shared = False  # whether others play too, so that no menu or minimised window stops it
    takes_any_command = True  # since a bare world hears only from its own program

    def __init__(self, world: World, controls: Controls) -> None:
        self._world = world
        self.controls = controls
        self.jumps = 0  # how often the world has been put back or on, after which no effect should go on
        self._sent = SentActions()

    @property
    def world(self) -> World:
        """The one to show."""
        return self._world

    @property
    def player(self) -> int:
        """The number of the player at this screen."""
        return 1

    @property
    def running(self) -> bool:
        """Whether it has a tick to run."""
        return not self.finished

    @property
    def finished(self) -> bool:
        """Whether the program has done what it was started for."""
        return False

    @property
    def has_command(self) -> bool:
        """Whether one has been sent, and waits for its tick."""
        return self._sent.has_command

    def poll(self, wait: float) -> None:
        """Called before each tick, under menus too. With nothing to do, it may wait for so many seconds."""

    def step(self, actions: Mapping[str, float] | None, *, at_controls: bool = True) -> None:
        """Run one tick with these actions, or else with the player's. In a menu, nobody is `at_controls`."""
        held = self.controls.sample() if actions is None else actions
        advance(self.world, self._sent.added_to(held), self.controls.bindings)

    def new_cues(self) -> Sequence[Cue] | None:
        """The effects that the last `step` started, or None if it ran no tick."""
        return self.world.events(Cue)

    def as_shown(self) -> AbstractContextManager[None]:
        """A block within which the world is as it should be seen."""
        return nullcontext()

    def send(self, action: str) -> None:
        """Press an action for one coming tick."""
        self._sent.add(action)

    def send_command(self, command: object, player: int = 1) -> None:
        """Have it reach the systems in a coming tick, as an event of this player's."""
        text = command_action(command)
        if self.takes_any_command:
            self.world.commands |= command_types([type(command)])
        check_listed(self.world, text)
        self.send(action_of_player(player, text))

    def restore(self, state: bytes | Checkpoint) -> None:
        """Put the world back to a snapshot or a checkpoint."""
        self.world.restore(state)
        self.jumps += 1

    def replace_world(self, world: World) -> None:
        """Run another world from now on."""
        self._world = world
