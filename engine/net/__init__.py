"""Network play with rollback, for any game. It drives a `Runner`, and needs no window."""

from engine.net.guest import Guest, Search
from engine.net.host import Host
from engine.net.link import DEFAULT_PORT

__all__ = ["DEFAULT_PORT", "Guest", "Host", "Search"]
