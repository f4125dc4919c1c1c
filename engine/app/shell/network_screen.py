"""The screen for hosting, finding and joining a match."""

from collections.abc import Callable

from engine.app.loop.app import App
from engine.app.shell.match import MatchFlow
from engine.app.shell.network import Network
from engine.app.shell.preferences import Preferences
from engine.errors import EngineError
from engine.net import DEFAULT_PORT, Search
from engine.net.host import most_players
from engine.net.messages import Offer
from engine.runner import Runner
from engine.ui import Button, Panel, PanelScreen, Row, ScrollList, Slider, Text, TextField, Toggle


class NetworkScreen(PanelScreen):
    """It opens no socket until one of its buttons is pressed."""

    search_address = ""  # every local network, unless one is given

    def __init__(self, app: App, network: Network, runner: Runner, preferences: Preferences) -> None:
        self._app = app
        self._network = network
        self._game = runner.game.name
        self._preferences = preferences
        self._search: Search | None = None
        self._found: dict[str, Offer] = {}
        most = most_players(runner)
        self._name = TextField("Your name", preferences.settings.name, longest=16)
        self._password = TextField("Password")
        self._delay = Slider("Input delay", 0, low=0, high=10, step=1)
        self._players = Slider("Players", 2, low=2, high=max(most, 3), step=1)
        self._players.visible = most > 2
        self._port = TextField("Port", str(DEFAULT_PORT))
        self._server = TextField("ICE server", preferences.settings.ice_server)
        self._open = Toggle("No password")
        self._address = TextField("Address", entered=lambda text: self._join(text))
        joining = Row(
            Button("Join", lambda: self._join(self._address.value)),
            Button("Watch", lambda: self._join(self._address.value, spectate=True)),
            Button("Find hosts", self._find),
            Button("Paste invitation", lambda: self._join(app.clipboard, by_invitation=True)),
        )
        panel = Panel(
            self._name,
            self._password,
            self._delay,
            self._players,
            self._port,
            self._server,
            Row(self._open, Button("Host", self._host)),
            self._address,
            joining,
            Text(lambda: "Looking for hosts. Choose one to join it." if self._search else "", size=15),
            ScrollList(self._host_lines, chosen=self._join_found, rows=3),
            title="Network play",
            width=680,
        )
        super().__init__(panel)

    def update(self, dt: float) -> None:
        super().update(dt)
        if self._search:
            self._found = {place: offer for place, offer in self._search.poll().items() if offer.game == self._game}

    def command(self, command: str) -> None:
        self._stop_search()
        super().command(command)

    def _host_lines(self) -> list[str]:
        return [
            f"{offer.name}   {offer.present} of {offer.players}   {place}   {'password' if offer.locked else 'open'}"
            for place, offer in self._found.items()
        ]

    def _find(self) -> None:
        self._stop_search()
        self._search = Search(self.search_address)

    def _stop_search(self) -> None:
        if self._search:
            self._search.close()
        self._search = None

    def _host(self) -> None:
        self._preferences.settings.ice_server = self._server.value
        self._enter(
            lambda: self._network.host(
                self._port.value,
                players=round(self._players.value),
                name=self._name.value,
                password=self._password.value,
                open=self._open.value,
                ice_server=self._server.value,
                delay=round(self._delay.value),
            )
        )

    def _join(self, address: str, *, spectate: bool = False, by_invitation: bool = False) -> None:
        if by_invitation and "centari-" not in address.lower():  # and what else was copied is not to be looked up
            self.stack.notify("Copy the host's invitation first")
            return
        name, password, delay = self._name.value, self._password.value, round(self._delay.value)
        self._enter(lambda: self._network.join(address, name=name, password=password, spectate=spectate, delay=delay))

    def _join_found(self, number: int) -> None:
        self._address.value, offer = list(self._found.items())[number]
        if offer.locked and not self._password.value:
            self.stack.notify("Type the password that the host's lobby shows")
            self.interface.focus = self._password
        else:
            self._join(self._address.value)

    def _enter(self, connect: Callable[[], MatchFlow]) -> None:
        self._preferences.settings.name = self._name.value
        self._preferences.save()
        try:
            match = connect()
        except EngineError as error:
            self.stack.notify(str(error))
        else:
            self._stop_search()
            match.show_lobby()
