"""Rally: a championship of ten stages, in sun, rain, fog and the dark."""

from games.rally.game import Rally

__all__ = ["Rally"]
