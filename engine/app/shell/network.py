"""The `network` of a game's app, which hosts and joins. Nothing of `engine.net` is imported before it does."""

from typing import TYPE_CHECKING, Any

from engine.app.shell.rounds import RoundFlow

if TYPE_CHECKING:
    from engine.app.shell.match import MatchFlow
    from engine.net.peer import Peer


class Network:
    def __init__(self, rounds: RoundFlow) -> None:
        self._rounds = rounds
        self.match: MatchFlow | None = None  # the last that was hosted or joined

    @property
    def peer(self) -> "Peer | None":
        """The host or the guest, until the match is left."""
        return self.match.peer if self.match and self.match is self._rounds.app.flow else None

    def host(self, address: str, **settings: Any) -> "MatchFlow":
        """The settings are those of `engine.net.Host`."""
        from engine.app.shell.match import HostFlow
        from engine.net import Host

        self.leave()
        self.match = HostFlow(self._rounds, Host(self._rounds.runner, address, **settings))
        return self.match

    def join(self, address: str, **settings: Any) -> "MatchFlow":
        """The settings are those of `engine.net.Guest`."""
        from engine.app.shell.match import GuestFlow
        from engine.net import Guest

        self.leave()
        self.match = GuestFlow(self._rounds, Guest(self._rounds.runner, address, **settings))
        return self.match

    def leave(self) -> None:
        if self.match and self.peer:
            self.match.leave()
