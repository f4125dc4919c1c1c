"""Network play with rollback, for any game. It drives a `Runner`, and needs no window."""

from engine.net.addresses import DEFAULT_PORT
from engine.net.guest import Guest
from engine.net.host import Host
from engine.net.search import Search

__all__ = ["DEFAULT_PORT", "Guest", "Host", "Search"]
