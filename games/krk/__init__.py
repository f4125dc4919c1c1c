"""Kill or Be Killed: first-person hovercraft duels on a red planet."""

from games.krk.game import KillOrBeKilled

__all__ = ["KillOrBeKilled"]
