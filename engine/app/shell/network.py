"""A network match in the shell: from hosting or joining to the lobby, play, the results and leaving."""

import math
import sys
from typing import TYPE_CHECKING

from engine.app.shell.game_flow import GameFlow
from engine.app.shell.lobby import lobby
from engine.app.shell.rounds import RoundFlow
from engine.ui import Item, Menu

if TYPE_CHECKING:
    from engine.net.peer import Peer


class MatchFlow(GameFlow):
    """Making it gives the app over to a host or a guest, until `leave` hands it back to `rounds`.

    So many `automatic` rounds start without waiting for a key. With `from_flags`, being refused ends the program.
    """

    def __init__(self, rounds: RoundFlow, peer: "Peer", *, automatic: float = 0, from_flags: bool = False) -> None:
        from engine.net.session import MatchSession  # late, so that a game for one starts without the cryptography

        super().__init__(rounds.app, rounds.game, rounds.runner, rounds.preferences)
        self.peer = peer
        self.problem = ""  # what ended the program
        self._rounds = rounds
        self._automatic = automatic
        self._from_flags = from_flags
        self._was_playing = False
        self._own_options = {} if peer.hosting else vars(self.game.options).copy()
        self.preferences.options_are_borrowed = not peer.hosting
        peer.on_news = self._announce
        self.app.session, self.app.flow = MatchSession(peer, self.app.controls), self

    def show_lobby(self) -> None:
        self.app.screens.push(lobby(self.peer, self.game.lobby_items(), self.to_title))

    def leave(self) -> None:
        if self.app.flow is not self:
            return
        self.peer.close(linger=not (self.peer.playing or self.peer.problem))
        self.runner.leave()
        vars(self.game.options).update(self._own_options)
        self.preferences.options_are_borrowed = False
        self._rounds.session.last_seat = self.peer.seat
        self._rounds.enter()

    def to_title(self) -> None:
        self.leave()
        self._rounds.to_title()

    def before_tick(self) -> None:
        peer, endless = self.peer, self._automatic == math.inf
        if self.app.session.finished:
            return
        if peer.problem:
            self._give_up(fatal=endless or (self._from_flags and not peer.members))
        elif self._was_playing and not peer.playing and not endless:
            self._end_round()
        elif peer.round < self._automatic and not peer.playing:
            peer.start_when_ready()
        self._was_playing = peer.playing

    def pause_menu(self) -> Menu:
        items = [Item("Resume", self.app.screens.pop), *self.preferences.items()]
        items += [Item("Leave the match", self.to_title), Item("Quit", self.app.quit)]
        return Menu("Menu", items, "The match goes on")

    def _end_round(self) -> None:
        self.runner.leave()
        if outcome := self.runner.outcome:
            self.show_results(outcome, [*self.game.result_items(outcome), Item("Rematch", self._rematch)], earned=False)

    def _rematch(self) -> None:
        self.app.screens.pop()
        self.show_lobby()
        self.peer.ready = True

    def _announce(self, news: str) -> None:
        self.app.screens.notify(news)
        if self.app.headless or "differed" in news:
            print(news, file=sys.stderr)

    def _give_up(self, fatal: bool) -> None:
        problem = self.peer.problem
        self.leave()
        if fatal:
            self.problem = problem
            self.app.quit()
        else:
            self.app.tell(problem[:1].upper() + problem[1:])
            self._rounds.to_title()
