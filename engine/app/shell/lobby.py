"""The screens for hosting, finding and joining a match, and for waiting in it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from engine.app.shell.records import Settings
from engine.errors import EngineError
from engine.runner import Runner
from engine.ui import (
    Box,
    Button,
    Canvas,
    Item,
    Menu,
    Panel,
    PanelScreen,
    Row,
    ScrollList,
    Slider,
    Text,
    TextField,
    widgets,
)

if TYPE_CHECKING:
    from engine.net import Search
    from engine.net.peer import Peer


class NetworkScreen(PanelScreen):
    """It opens no socket until one of its buttons is pressed. `then` is given the host or the guest."""

    search_address: tuple[str, ...] = ()  # the local network, unless one is given

    def __init__(self, runner: Runner, settings: Settings, then: Callable[["Peer"], object]) -> None:
        from engine.net import DEFAULT_PORT
        from engine.net.host import most_players

        self.runner = runner
        self.settings = settings
        self._then = then
        self._search: Search | None = None
        self._found: dict[str, Any] = {}
        most = most_players(runner)
        self._name, self._password = TextField("Your name", settings.name, longest=16), TextField("Password")
        self._delay = Slider("Input delay", 0, low=0, high=10, step=1)
        self._players = Slider("Players", 2, low=2, high=max(most, 3), step=1)
        self._port = TextField("Port", str(DEFAULT_PORT))
        self._players.visible = most > 2
        self._address = TextField("Address", entered=lambda text: self._join())
        hosts = ScrollList(self._host_lines, chosen=self._join_found, rows=3)
        hint = Text(lambda: "Looking for hosts. Choose one to join it." if self._search else "", size=15)
        joining = Row(
            Button("Join", self._join), Button("Watch", lambda: self._join(True)), Button("Find hosts", self._find)
        )
        own = self._name, self._password, self._delay
        hosting = self._players, self._port, Button("Host", self._host)
        super().__init__(Panel(*own, *hosting, self._address, joining, hint, hosts, title="Network play", width=520))

    def update(self, dt: float) -> None:
        super().update(dt)
        if self._search:
            self._found = {
                place: one for place, one in self._search.poll().items() if one.game == self.runner.game.name
            }

    def command(self, command: str) -> None:
        self._stop_search()
        super().command(command)

    def _host_lines(self) -> list[str]:
        return [
            f"{one.name}   {one.present} of {one.players}   {place}" + ("   password" if one.locked else "")
            for place, one in self._found.items()
        ]

    def _find(self) -> None:
        from engine.net import Search

        self._stop_search()
        self._search = Search(*self.search_address)

    def _stop_search(self) -> None:
        if self._search:
            self._search.close()
        self._search = None

    def _host(self) -> None:
        from engine.net import Host

        self._open(Host, self._port.value, players=round(self._players.value))

    def _join(self, spectate: bool = False) -> None:
        from engine.net import Guest

        self._open(Guest, self._address.value, spectate=spectate)

    def _join_found(self, number: int) -> None:
        self._address.value = list(self._found)[number]
        self._join()

    def _open(self, opener: Callable[..., "Peer"], address: str, **more: Any) -> None:
        self.settings.name = self._name.value
        try:
            peer = opener(
                self.runner,
                address,
                name=self._name.value,
                password=self._password.value,
                delay=round(self._delay.value),
                **more,
            )
        except EngineError as error:
            self.stack.notify(str(error))
        else:
            self._stop_search()
            self._then(peer)


def lobby(peer: Any, own_items: list[Item], leave: Callable[[], object]) -> Menu:
    """`own_items` are the game's choices, which only the host has."""

    def start() -> None:
        try:
            if peer.all_ready:
                peer.start()
            else:
                menu.stack.notify("Not everybody is ready")
        except EngineError as error:
            menu.stack.notify(str(error))

    def toggle_ready() -> None:
        peer.ready = not peer.ready

    def roster(canvas: Canvas, room: Box) -> None:
        seated = {member.seat: member for member in peer.members}
        rows = [(seat, seated.get(seat)) for seat in range(1, peer.players + 1)]
        rows += [(0, member) for member in peer.members if not member.seat]
        title = f"Port {peer.port}" if peer.hosting else peer.address if rows else f"Calling {peer.address}"
        box = Box(room.x, room.y + 20, min(room.w, 440), 44 + 30 * len(rows))
        inside, theme = widgets.panel(canvas, box, title).inset(8, 0), canvas.theme
        for row, (seat, member) in zip(inside.rows(len(rows)), rows):
            color = theme.dim if member is None else theme.accent if seat == peer.seat else theme.text
            canvas.text(
                f"{seat or '-'}   {member.name if member else 'Empty'}", row.at("left"), 18, color, width=row.w - 170
            )
            if member:
                state = "Host" if seat == 1 else "Watching" if not seat else "Ready" if member.ready else "Not ready"
                canvas.text(state, row.at("right", -76), 16, theme.good if member.ready else theme.dim, "right")
                canvas.text(
                    f"{member.ping} ms" if seat != 1 else "", row.at("right"), 16, theme.dim, "right", face="regular"
                )

    if peer.hosting:
        items = [Item("Start", start, "A bot plays each empty seat until somebody takes it."), *own_items]
    else:
        items = [
            Item("Ready", toggle_ready, "The host starts when all are ready.", lambda: "Yes" if peer.ready else "No")
        ]
    menu = Menu("Lobby", [*items, Item("Leave", leave)], back=leave, aside=roster)
    return menu
