"""The session of a network match."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext

from engine.ecs import Checkpoint, World
from engine.errors import EngineError
from engine.input.controls import Controls
from engine.net.peer import Peer
from engine.runner import Bot
from engine.runner.session import Session
from engine.scene import Cue


class MatchSession(Session):
    """Feeds a host or a guest from the controls, or from the game's bot, and shows its world."""

    shared = True
    takes_any_command = False

    def __init__(self, peer: Peer, controls: Controls) -> None:
        super().__init__(peer.runner.world, controls)
        self.peer = peer
        self.followed = 1  # the player through whose eyes a spectator watches
        self._stepped = False  # whether the shown world ran in the last `step`
        self._bot: tuple[World, Bot] | None = None  # with the world for which it was made

    @property
    def world(self) -> World:
        return (self.peer.timeline or self.peer.runner).world

    @property
    def player(self) -> int:
        return self.peer.seat or self.followed

    @property
    def running(self) -> bool:
        return self.peer.playing

    @property
    def finished(self) -> bool:
        return self.peer.timeline is not None and self.peer.ticks >= self.peer.limit

    def poll(self, wait: float) -> None:
        self.peer.poll(0.0 if self._stepped else wait)
        self._stepped = False

    def step(self, actions: Mapping[str, float] | None, *, at_controls: bool = True) -> None:
        def supply(world: World) -> Mapping[str, float]:
            return self._sent.added_to(self._own_actions(world, at_controls) if actions is None else actions)

        self._stepped = self.peer.advance(supply)

    def new_cues(self) -> Sequence[Cue] | None:
        return self.peer.timeline.cues.take() if self._stepped and self.peer.timeline else None

    def as_shown(self) -> AbstractContextManager[None]:
        return self.peer.timeline.smoother.applied() if self.peer.timeline else nullcontext()

    def restore(self, state: bytes | Checkpoint) -> None:
        raise EngineError("a network match cannot be rewound")

    def replace_world(self, world: World) -> None:
        raise EngineError("a network match cannot be given another world")

    def _own_actions(self, world: World, at_controls: bool) -> Mapping[str, float]:
        runner = self.peer.runner
        if not runner.autoplay:
            return self.controls.sample() if at_controls else {}
        if self._bot is None or self._bot[0] is not world:
            self._bot = world, runner.game.bot_for(self.player)
        return self._bot[1](world)
