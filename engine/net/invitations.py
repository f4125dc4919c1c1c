"""Joining from another network, by ICE. The host gives a friend an invitation, and the friend gives back a reply.

Those two texts carry the addresses at which each can be reached, so no server of ours is needed. aioice finds a way
between them: straight, through routers with the help of a STUN server, or else by way of a TURN server. A `Tunnel` then
passes packets between that way and a socket on this machine, so a host and a guest treat it as any other address.
"""

import asyncio
import base64
import ipaddress
import threading
import zlib
from collections.abc import Coroutine
from contextlib import suppress
from typing import Annotated, NamedTuple
from urllib.parse import unquote, urlsplit

import msgspec
from aioice import Candidate, Connection
from msgspec import Meta

from engine.errors import EngineError
from engine.net.addresses import MAX_PACKET, Address
from engine.net.messages import Line, Record, decoded

INVITATION, REPLY = "centari-invitation-", "centari-reply-"  # how the texts start
_STUN_PORT = 3478
_MOST_CANDIDATES = 16
_LONGEST = 8000  # letters of a text, and bytes of what it holds
_GUEST_WAITS, _HOST_WAITS = 300, 30  # seconds; a TURN server lets a friend in for five minutes


class Server(NamedTuple):
    host: str
    port: int
    relays: bool  # whether it is a TURN server
    user: str
    password: str


def read_server(url: str) -> Server | None:
    """For "stun:HOST[:PORT]" or "turn:USER:PASSWORD@HOST[:PORT]". With no text there is none."""
    if not url.strip():
        return None
    kind, _, rest = url.strip().partition(":")
    with suppress(ValueError):
        parts = urlsplit(f"//{rest.removeprefix('//')}")
        relays = kind.lower() == "turn" and bool(parts.username and parts.password)
        if parts.hostname and not (parts.path or parts.query) and (relays or kind.lower() == "stun"):
            user, password = unquote(parts.username or ""), unquote(parts.password or "")
            return Server(parts.hostname, parts.port or _STUN_PORT, relays, user, password)
    raise EngineError("the server should be like stun:example.org:3478, or turn:USER:PASSWORD@example.org:3478")


class _Card(Record):
    """What either text holds."""

    invitation: Line  # the host's name for it in ICE, by which a reply finds its invitation
    user: Line
    key: Line
    candidates: Annotated[list[Line], Meta(min_length=1, max_length=_MOST_CANDIDATES)]
    server: Line = ""
    password: Line = ""  # the match's


def _written(start: str, card: _Card) -> str:
    """In letters and digits alone, so that no chat program changes it."""
    return start + base64.b32encode(zlib.compress(msgspec.msgpack.encode(card), 9)).decode().rstrip("=").lower()


def _read(start: str, text: str) -> _Card:
    what, text = "an invitation" if start == INVITATION else "a reply", "".join(text[: 2 * _LONGEST].split()).lower()
    if start not in text:
        raise EngineError(f"that is not {what}, which starts with {start}")
    letters = text.partition(start)[2].strip("\"'`.>").upper()
    with suppress(ValueError, zlib.error):
        inflater = zlib.decompressobj()
        data = inflater.decompress(base64.b32decode(letters + "=" * (-len(letters) % 8)), _LONGEST)
        card: _Card | None = decoded(data, _Card) if inflater.eof else None
        if card:
            for line in card.candidates:
                ipaddress.ip_address(Candidate.from_sdp(line).host)  # so that no name is looked up
            return card
    raise EngineError(f"that is not all of {what}: copy it again")


class _Pipe(asyncio.DatagramProtocol):
    """The end of a tunnel on this machine. With no `peer`, that is whoever first sends to it."""

    def __init__(self, peer: Address | None) -> None:
        self.peer = peer
        self.waiting: asyncio.Queue[bytes] = asyncio.Queue(maxsize=1000)

    def datagram_received(self, data: bytes, sender: Address) -> None:
        self.peer = self.peer or sender
        if sender[:2] == self.peer[:2] and not self.waiting.full():
            self.waiting.put_nowait(data)


class Tunnel:
    """One end of the way to one friend. It works in a thread of its own, so look at its attributes now and then."""

    def __init__(self, server: str, *, hosting: bool) -> None:
        self.text = ""  # the invitation or the reply, once it is ready
        self.problem = ""
        self.connected = False
        self.address: Address | None = None  # of its end on this machine, once it is connected
        self._server = read_server(server)
        self._hosting = hosting
        self._loop = asyncio.new_event_loop()
        self._task: asyncio.Task[None] | None = None

    def close(self) -> None:
        """Stop, after a moment in which the last packets can leave."""
        if task := self._task:
            with suppress(RuntimeError):  # it has stopped already
                self._loop.call_soon_threadsafe(lambda: self._loop.call_later(0.1, task.cancel))

    def _start(self, work: Coroutine[None, None, None]) -> None:
        def run() -> None:
            with suppress(asyncio.CancelledError), asyncio.Runner(loop_factory=lambda: self._loop) as runner:
                runner.get_loop().run_until_complete(task)

        task = self._task = self._loop.create_task(work)
        threading.Thread(target=run, daemon=True).start()

    def _new_connection(self) -> Connection:
        server = self._server
        return Connection(
            ice_controlling=self._hosting,
            stun_server=(server.host, server.port) if server else None,
            turn_server=(server.host, server.port) if server and server.relays else None,
            turn_username=server.user if server else None,
            turn_password=server.password if server else None,
        )

    async def _gather(self, ice: Connection) -> list[str]:
        await ice.gather_candidates()
        kinds, server = {one.type for one in ice.local_candidates}, self._server
        if server and ("relay" if server.relays else "srflx") not in kinds:
            cause = "has refused its user and password" if "srflx" in kinds else "does not answer"
            raise EngineError(f"the server {server.host}:{server.port} {cause}")
        if not kinds:
            raise EngineError("this machine is on no network")
        widest_first = sorted(ice.local_candidates, key=lambda one: one.priority)
        return [one.to_sdp() for one in widest_first[:_MOST_CANDIDATES]]

    async def _connect(self, ice: Connection, theirs: _Card, seconds: float) -> None:
        """No end of candidates is given, so that checks that failed before the other side began are tried again."""
        ice.remote_username, ice.remote_password = theirs.user, theirs.key
        for line in theirs.candidates:
            await ice.add_remote_candidate(Candidate.from_sdp(line))
        try:
            await asyncio.wait_for(ice.connect(), seconds)
        except (TimeoutError, ConnectionError):
            relayed = self._server and self._server.relays
            advice = "make a new invitation, and answer it sooner" if relayed else "a TURN server would give one"
            raise EngineError(f"no way was found between the two networks; {advice}") from None

    async def _carry(self, ice: Connection, own_ip: str, peer: Address | None) -> None:
        transport, pipe = await self._loop.create_datagram_endpoint(lambda: _Pipe(peer), local_addr=(own_ip, 0))

        async def outward() -> None:
            with suppress(ConnectionError):
                while True:
                    await ice.send(await pipe.waiting.get())

        self.address, self.connected = transport.get_extra_info("sockname"), True
        sending = asyncio.create_task(outward())
        try:
            with suppress(ConnectionError):  # the peers will notice the silence
                while True:
                    if len(data := await ice.recv()) <= MAX_PACKET and pipe.peer:
                        transport.sendto(data, pipe.peer)
        finally:
            sending.cancel()
            transport.close()


class Invitation(Tunnel):
    """The host's end, for one friend. Give them its `text`, once it has one, and give their reply to the host."""

    def __init__(self, host: Address, server: str, password: str) -> None:
        super().__init__(server, hosting=True)
        self.answered = False
        self._name = ""
        self._replies: asyncio.Queue[_Card] = asyncio.Queue()
        self._start(self._work(host, server.strip(), password))

    def take_reply(self, text: str) -> bool:
        """Says whether it is this invitation's."""
        card = _read(REPLY, text)
        if card.invitation != self._name or self.answered or self.problem:
            return False
        self.answered = True
        self._loop.call_soon_threadsafe(self._replies.put_nowait, card)
        return True

    async def _work(self, host: Address, server: str, password: str) -> None:
        ice = self._new_connection()
        try:
            candidates, self._name = await self._gather(ice), ice.local_username
            card = _Card(self._name, ice.local_username, ice.local_password, candidates, server, password)
            self.text = _written(INVITATION, card)
            await self._connect(ice, await self._replies.get(), _HOST_WAITS)
            await self._carry(ice, host[0], peer=host)
        except (EngineError, OSError) as error:
            self.problem = str(error)
        finally:
            await ice.close()


class Acceptance(Tunnel):
    """The friend's end. Its `text` is the reply."""

    def __init__(self, invitation: str) -> None:
        card = _read(INVITATION, invitation)
        super().__init__(card.server, hosting=False)
        self.password = card.password
        self._start(self._work(card))

    async def _work(self, theirs: _Card) -> None:
        ice = self._new_connection()
        try:
            card = _Card(theirs.invitation, ice.local_username, ice.local_password, await self._gather(ice))
            self.text = _written(REPLY, card)
            await self._connect(ice, theirs, _GUEST_WAITS)
            await self._carry(ice, "127.0.0.1", peer=None)
        except (EngineError, OSError) as error:
            self.problem = str(error)
        finally:
            await ice.close()
