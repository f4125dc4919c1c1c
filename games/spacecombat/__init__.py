"""Space Combat: one fighter against waves of raiders in an asteroid field."""

from games.spacecombat.game import SpaceCombat

__all__ = ["SpaceCombat"]
