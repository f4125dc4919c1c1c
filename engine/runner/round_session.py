"""The session of a game that is played at one screen."""

from collections.abc import Mapping

from engine.ecs import Checkpoint, World
from engine.input.controls import Controls
from engine.runner.runner import Runner
from engine.runner.session import Session


class RoundSession(Session):
    """The runner's rounds: played from the controls, by the bot, or from a replay."""

    takes_any_command = False

    def __init__(self, runner: Runner, controls: Controls) -> None:
        super().__init__(runner.world, controls)
        self.runner = runner
        self.seat_left: int | None = None  # in a network match, whose world stands still as the title fades in
        self.campaign_over = False  # for the bot, which then has nothing left to play

    @property
    def world(self) -> World:
        return self.runner.world

    @property
    def player(self) -> int:
        return self.seat_left or 1

    @property
    def running(self) -> bool:
        return self.runner.rounds_begun > 0 and self.seat_left is None and not self.finished

    @property
    def finished(self) -> bool:
        return self.campaign_over or self.runner.playback_over

    @property
    def has_command(self) -> bool:
        return self.runner.sent.has_command and not self.runner.playing_back

    def step(self, actions: Mapping[str, float] | None, *, at_controls: bool = True) -> None:
        if actions is None and not self.runner.autoplay:
            actions = self.controls.sample()
        self.runner.step(actions)

    def send(self, action: str) -> None:
        self.runner.send(action)

    def restore(self, state: bytes | Checkpoint) -> None:
        self.runner.restore(state)
        self.jumps += 1

    def seek(self, tick: int) -> None:
        """Go to a tick of the replay that is playing."""
        self.runner.seek(tick)
        self.jumps += 1

    def replace_world(self, world: World) -> None:
        self.runner.world = world
