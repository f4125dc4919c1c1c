"""The shell's side of a network match: it feeds the peer, and moves between the lobby, play and the results."""

import math
import sys
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from engine.app.app import App
from engine.ecs import World
from engine.runner import Bot, Runner

if TYPE_CHECKING:
    from engine.net import Guest, Host
    from engine.net.timeline import Timeline


class Network:
    """`peer` is None until the player hosts or joins. `on_end` follows each round, and `on_lost` a problem."""

    def __init__(self, app: App, runner: Runner, on_end: Callable[[], object], on_lost: Callable[[], object]) -> None:
        self.app, self.runner, self._on_end, self._on_lost = app, runner, on_end, on_lost
        self.peer: Host | Guest | None = None
        self.automatic = 0.0  # how many rounds start without waiting for a key
        self.from_flags = False  # whether being refused ends the program
        self.problem = ""  # what ended the program
        self.report: dict[str, Any] = {}  # on the last match
        self.stepped = False  # whether the shown world ran in this tick
        self._own_options: dict[str, Any] = {}
        self._sent: list[str] = []
        self._bot: tuple[object, Bot] | None = None
        self._was_playing = False

    def host(self, address: str, **settings: Any) -> None:
        from engine.net import Host  # late, so that a game for one starts without the cryptography

        self._open(Host(self.runner, address, **settings))

    def join(self, address: str, **settings: Any) -> None:
        from engine.net import Guest

        self._open(Guest(self.runner, address, **settings))

    def leave(self) -> None:
        if peer := self.peer:
            self.report, self.peer, self._was_playing = peer.report() | {"ticks": peer.ticks}, None, False
            peer.close(linger=not (peer.playing or peer.problem))
            self.runner.leave()
            self.app.world = self.runner.world
            vars(self.runner.game.options).update(self._own_options)

    @property
    def timeline(self) -> "Timeline | None":
        return self.peer.timeline if self.peer else None

    @property
    def playing(self) -> bool:
        return bool(self.peer and self.peer.playing)

    @property
    def hosting(self) -> bool:
        return bool(self.peer and self.peer.hosting)

    def send(self, action: str) -> None:
        self._sent += [action, ""]

    def poll(self) -> None:
        """Call in each tick, under menus too."""
        if not (peer := self.peer):
            return
        peer.poll(0.002 if self.app.headless and not self.stepped else 0.0)
        self.stepped = False
        if peer.ticks >= peer.limit and peer.timeline:
            self.app.quit()
        elif peer.problem:
            self._give_up(peer.problem, fatal=self.automatic == math.inf or (self.from_flags and not peer.members))
        elif self._was_playing and not peer.playing and self.automatic != math.inf:
            self._on_end()
        elif peer.round < self.automatic and not peer.playing:
            self._start_when_ready(peer)
        self._was_playing = self.playing

    def play(self, actions: Mapping[str, float] | None) -> None:
        """Run a tick with these actions, or else the bot's or the player's."""

        def supply(world: World) -> Mapping[str, float]:
            given = actions if actions is not None else self._own_actions(world)
            return {**given, sent: 1.0} if self._sent and (sent := self._sent.pop(0)) else given

        if self.peer:
            self._was_playing, self.stepped = True, self.peer.advance(supply)

    def _own_actions(self, world: World) -> Mapping[str, float]:
        if self.runner.autoplay:
            if not self._bot or self._bot[0] is not world:
                self._bot = world, self.runner.game.bot_for(self.app.player)
            return self._bot[1](world)
        if self.app.screens.all:
            self.app.controls.discard()
            return {}
        return self.app.controls.sample()

    def _open(self, peer: "Host | Guest") -> None:
        self.peer, peer.on_news = peer, self._announce
        self._own_options = {} if self.hosting else vars(self.runner.game.options).copy()

    def _announce(self, news: str) -> None:
        self.app.screens.notify(news)
        if self.app.headless or "differed" in news:
            print(news, file=sys.stderr)

    def _start_when_ready(self, peer: Any) -> None:
        if not self.hosting:
            peer.ready = True
        elif peer.all_ready and (peer.full or peer.round):
            peer.start()

    def _give_up(self, problem: str, fatal: bool) -> None:
        self.leave()
        if fatal:
            self.problem = problem
            self.app.quit()
        else:
            self.app.tell(problem[:1].upper() + problem[1:])
            self._on_lost()
