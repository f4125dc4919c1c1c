"""A network match in the shell: the lobby, play, the results and leaving."""

import math
import queue
import sys
import threading
import time
from contextlib import suppress
from functools import partial
from types import SimpleNamespace
from typing import TYPE_CHECKING

from engine.app.shell import menus
from engine.app.shell.game_flow import GameFlow
from engine.app.shell.roster import draw_roster
from engine.app.shell.rounds import RoundFlow
from engine.content import Phrase
from engine.errors import EngineError
from engine.input import Players
from engine.net import Guest, Host
from engine.net.addresses import own_addresses
from engine.net.messages import Member
from engine.net.peer import Peer
from engine.net.session import MatchSession
from engine.runner import Outcome, Round
from engine.runner.campaign import has_campaign
from engine.runner.options import values_of
from engine.ui import Box, Canvas, Item, Menu, Screen, choice

if TYPE_CHECKING:
    from engine.net.invitations import Invitation

_FOLLOWING = {"left": -1, "right": 1, "pad:left": -1, "pad:right": 1}


class MatchFlow(GameFlow):
    """Making it gives the app over to a host or a guest, until `leave` hands it back to `rounds`."""

    def __init__(self, rounds: RoundFlow, peer: Peer) -> None:
        super().__init__(rounds.app, rounds.game, rounds.runner, rounds.preferences)
        self.peer = peer
        self.session = MatchSession(peer, self.app.controls)
        self.automatic = 0.0  # how many rounds start without waiting for a key
        self.problem = ""  # what ended the program
        self._rounds = rounds
        self._on_the_terminal = False
        self._lobby: Menu | None = None
        self._was_playing = False
        peer.on_news = self._announce
        self.app.session, self.app.flow = self.session, self

    def use_the_terminal(self) -> None:
        """For a match that the flags began: what must be passed on is printed, and being refused ends the program."""
        self._on_the_terminal = True

    def show_lobby(self) -> None:
        items = [*self._lobby_items(), Item("Leave", self.to_title)]
        self._lobby = Menu("Lobby", items, back=self.to_title, aside=self._draw_roster)
        self.app.screens.push(self._lobby)

    def leave(self) -> None:
        self.peer.close(linger=not (self.peer.playing or self.peer.problem))
        self.runner.leave()
        self._rounds.session.seat_left = self.session.player
        self._rounds.enter()

    def to_title(self) -> None:
        self._leave_for(None)

    def before_tick(self) -> None:
        peer, endless = self.peer, self.automatic == math.inf
        if self.session.finished:
            return
        if peer.problem and not self._is_at_the_ending():
            self._give_up(fatal=endless or (self._on_the_terminal and (self.app.headless or not self._has_begun())))
        elif self._was_playing and not peer.playing and not endless:
            self._end_round()
        elif peer.round < self.automatic and not peer.playing:
            peer.start_when_ready()
        elif peer.playing and not self._was_playing and not peer.seat:
            self.app.screens.notify("You are watching. Left and Right choose whom.")
        self._was_playing = peer.playing

    def press(self, name: str) -> bool:
        if self.peer.seat or name not in _FOLLOWING:
            return super().press(name)
        if names := Players.of(self.app.world):
            seats = min(len(names), self.game.max_players)
            self.session.followed = (self.session.followed - 1 + _FOLLOWING[name]) % seats + 1
            self.app.screens.notify(Phrase("Watching {name}", name=names[self.session.followed]), seconds=2.0)
        return True

    def pause_menu(self) -> Menu:
        items = [Item("Resume", self.app.screens.pop)]
        if self.peer.hosting:
            items += self._rounds.saves.save_items()
        items += [*self._guest_items(), *self.preferences.items()]
        items += [Item("Leave the match", self.to_title), Item("Quit", self.app.quit)]
        return Menu("Menu", items, "The match goes on", aside=self._draw_roster)

    def _draw_roster(self, canvas: Canvas, room: Box) -> None:
        draw_roster(canvas, room, self.peer, self._heading(), self._notes())

    def _has_begun(self) -> bool:
        """Whether it is past the point at which it could be refused."""
        return bool(self.peer.round if self.peer.hosting else self.peer.members)

    def _lobby_items(self) -> list[Item]:
        raise NotImplementedError

    def _guest_items(self) -> list[Item]:
        """The lines for letting guests in and putting them out."""
        return []

    def _heading(self) -> str:
        raise NotImplementedError

    def _notes(self) -> list[tuple[str, str]]:
        """Labels and texts to show under the roster."""
        return []

    def _choice_items(self) -> list[Item]:
        chosen = SimpleNamespace(**self.peer.choices)
        return [
            choice(
                name.replace("_", " ").capitalize(), chosen, name, values, "Your own.", partial(self._choose, chosen)
            )
            for name, values in self.game.player_choices().items()
        ]

    def _choose(self, chosen: SimpleNamespace) -> None:
        self.peer.choices = dict(vars(chosen))

    def _end_round(self) -> None:
        self.runner.leave()
        if outcome := self.runner.outcome:
            way_on = self._stage_item(outcome) if self._rounds.campaign.active else Item("Rematch", self._rematch)
            self.show_results(outcome, [*self.game.result_items(outcome), way_on], earned=False)

    def _is_at_the_ending(self) -> bool:
        """A guest may still look at it, although the host has left."""
        is_over = self._rounds.campaign.active and not self.peer.playing and self.runner.outcome is not None
        return is_over and bool(self.app.screens.all) and self.game.after_stage(self.app.world) is None

    def _stage_item(self, outcome: Outcome) -> Item:
        """The line that leads on from a stage of the host's campaign."""
        if self.game.after_stage(self.app.world) is None:
            return Item("Finish", lambda: self._leave_for(self.game.ending()))
        return Item("Go on", self._rematch)

    def _leave_for(self, screen: Screen | None) -> None:
        if self.app.flow is self:
            self.leave()
        self._rounds.to_title(screen)

    def _rematch(self) -> None:
        self.app.screens.pop()
        self.show_lobby()
        self.peer.ready = True

    def _announce(self, news: str) -> None:
        self.app.screens.notify(news)
        if self.app.headless or "differed" in news:
            print(news, file=sys.stderr)

    def _pass_on(self, words: str, text: str) -> None:
        """An invitation or a reply."""
        self.app.clipboard = text
        translated = self.app.canvas.translated
        self.app.screens.notify(f"{translated(words)} {translated('It is on the clipboard.')}", seconds=10.0)
        if self._on_the_terminal:
            print(words, text, sep="\n", flush=True)

    def _give_up(self, fatal: bool) -> None:
        problem, screens = self.peer.problem, self.app.screens
        self.leave()
        if fatal:
            self.problem = problem
            self.app.quit()
        else:
            self.app.tell(problem[:1].upper() + problem[1:])
            if self._has_begun() or self._on_the_terminal:
                self._rounds.to_title()
            elif self._lobby and self._lobby in screens.all:  # back to where the address and the password were typed
                del screens.all[screens.all.index(self._lobby) :]


class HostFlow(MatchFlow):
    def __init__(self, rounds: RoundFlow, host: Host) -> None:
        super().__init__(rounds, host)
        self.host = host
        self._unsent: list[Invitation] = []  # whose texts are not yet ready
        self._unanswered: list[Invitation] = []
        self._guests_menu: Menu | None = None
        self._addresses = own_addresses(host.socket)[:2]
        self._typed: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._campaign = rounds.campaign
        self._campaign.play, self._campaign.to_title = self._start_the_stage, self._leave_for

    def leave(self) -> None:
        self._campaign.play, self._campaign.to_title = self._rounds.play, self._rounds.to_title
        super().leave()

    def after_tick(self) -> None:
        if self.host.playing:
            self._campaign.round_began()
        else:
            self._campaign.notice_going_back()

    def _stage_item(self, outcome: Outcome) -> Item:
        return self._campaign.result_item(outcome)

    def _start_the_stage(self) -> None:
        self._campaign.round_began()
        self.app.screens.all.clear()
        self.show_lobby()
        self.automatic = max(self.automatic, self.host.round + 1)

    def _waits_for(self) -> str:
        count = sum(not member.ready for member in self.host.members if member.seat > 1)
        return Phrase("Waiting for {count} players", one="Waiting for one player", count=count)

    def use_the_terminal(self) -> None:
        super().use_the_terminal()
        if self.host.made_up_password:
            print(f"Hosting on port {self.host.port}. The password is {self.host.password}", flush=True)
        if self.host.ice_server:
            for _ in range(self.host.players - 1):
                self._invite()

    def before_tick(self) -> None:
        for invitation in [one for one in self._unsent if one.text]:
            self._unsent.remove(invitation)
            self._pass_on("Send this invitation to one friend, and paste their reply here.", invitation.text)
        for invitation in [one for one in self._unanswered if one.problem]:
            self._unanswered.remove(invitation)
            if self._on_the_terminal and self.app.headless and not invitation.text:  # nobody could try again
                self.peer.problem = invitation.problem
            else:
                self.app.tell(f"An invitation has failed: {invitation.problem}")
            if self._on_the_terminal and invitation.answered:
                self._invite()
        while not self._typed.empty():
            self._accept(self._typed.get())
        if self._guests_menu and self._guests_menu is self.app.screens.top:
            self._guests_menu.items = self._guests_lines()
            self._guests_menu.selected = min(self._guests_menu.selected, len(self._guests_menu.items) - 1)
        super().before_tick()

    def to_title(self) -> None:
        screens = self.app.screens
        if self.app.flow is self and len(self.host.members) > 1:
            leave = Item("End the match", super().to_title)
            screens.push(menus.confirm("Leave", "This ends the match for everybody.", leave, screens.pop))
        else:
            super().to_title()

    def _lobby_items(self) -> list[Item]:
        start = Item("Start", self._start, "A bot plays each empty seat until somebody takes it.")
        resume = self._rounds.saves.resume_items(self._start_if_ready)
        stages = self._campaign.items() if has_campaign(self.game) and self.game.shares_campaign else []
        if self._campaign.active:
            start.hint, stages = self.game.progress_label(), []
        return [start, *stages, *resume, *self.game.lobby_items(), *self._choice_items(), *self._guest_items()]

    def _guest_items(self) -> list[Item]:
        return [Item("Guests", self._show_guests, "Invite a friend on another network, or remove somebody.")]

    def _heading(self) -> str:
        if self.automatic > self.host.round and not self.host.playing and not self.host.all_ready:
            return self._waits_for()
        return Phrase("Port {port}", port=self.host.port)

    def _notes(self) -> list[tuple[str, str]]:
        return [*(("Address", one) for one in self._addresses), ("Password", self.host.password or "Not needed")]

    def _start(self) -> None:
        try:
            self._start_if_ready()
        except EngineError as error:
            self.app.screens.notify(str(error))

    def _start_if_ready(self, saved: Round | None = None) -> None:
        if self.host.all_ready:
            self.host.start(saved)
        else:
            self.app.screens.notify("Not everybody is ready")

    def _show_guests(self) -> None:
        self._guests_menu = Menu("Guests", self._guests_lines(), aside=self._draw_roster)
        self.app.screens.push(self._guests_menu)

    def _guests_lines(self) -> list[Item]:
        hint = "Copies an invitation for you to send. They send you a reply."
        if not self.host.ice_server:
            hint = "Copies an invitation for you to send. With no server named, it reaches few networks."
        return [
            Item("Invite a friend", self._invite, hint),
            Item("Paste a reply", lambda: self._accept(self.app.clipboard), "Copy your friend's reply first."),
            *(
                Item(Phrase("Remove {name}", name=member.name), partial(self._ask_to_remove, member))
                for member in self.host.members[1:]
            ),
            Item("Back", self.app.screens.pop),
        ]

    def _ask_to_remove(self, member: Member) -> None:
        screens = self.app.screens

        def remove() -> None:
            self.host.remove(member)
            screens.pop()
            screens.pop()

        question = "The match gets a new password." if self.host.made_up_password else "They cannot come back."
        screens.push(
            menus.confirm("Remove", question, Item(Phrase("Remove {name}", name=member.name), remove), screens.pop)
        )

    def _invite(self) -> None:
        try:
            invitation = self.host.invite()
        except EngineError as error:
            self.app.tell(str(error))
        else:
            if self._on_the_terminal and len(self.host.invitations) == 1:
                threading.Thread(target=self._read_replies, daemon=True).start()
            self._unsent.append(invitation)
            self._unanswered.append(invitation)

    def _accept(self, reply: str) -> None:
        try:
            self.host.accept(reply)
        except EngineError as error:
            self.app.tell(f"The reply cannot be used: {error}")
        else:
            self.app.screens.notify("Looking for a way to your friend")

    def _read_replies(self) -> None:
        """Unbuffered, since the end of the program would wait for a buffer's lock."""
        with suppress(OSError, ValueError, AttributeError), open(sys.stdin.fileno(), "rb", 0, closefd=False) as typed:
            for line in typed:
                if line.strip():
                    self._typed.put(line.decode(errors="replace"))


class GuestFlow(MatchFlow):
    def __init__(self, rounds: RoundFlow, guest: Guest) -> None:
        super().__init__(rounds, guest)
        self.guest = guest
        self._own_options = values_of(self.game.options)
        self._replied = False
        self.preferences.options_are_borrowed = True

    def before_tick(self) -> None:
        if self.guest.reply and not self._replied:
            self._replied = True
            self._pass_on("Send this reply to the host now.", self.guest.reply)
        super().before_tick()

    def leave(self) -> None:
        if self.guest.host_is_gone and self.game.storage.folder and (replay := self.guest.replay()):
            name = f"match-{time.strftime('%Y-%m-%d-%H%M%S')}.replay"
            if self.game.storage.write(name, replay):
                self.app.tell(f"The match so far is kept in {self.game.storage.place(name)}")
        super().leave()
        self.runner.set_options(self._own_options)
        self.preferences.options_are_borrowed = False

    def _lobby_items(self) -> list[Item]:
        hint = "The host starts when all are ready."
        ready = Item("Ready", self._toggle_ready, hint, lambda: "Yes" if self.guest.ready else "No")
        return [ready, *self._choice_items()]

    def _heading(self) -> str:
        if self.guest.admitted:
            return "The match" if self.guest.reply else self.guest.address
        return (
            "Waiting for the host to take your reply"
            if self.guest.reply
            else Phrase("Calling {address}", address=self.guest.address)
        )

    def _toggle_ready(self) -> None:
        self.guest.ready = not self.guest.ready
