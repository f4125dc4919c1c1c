"""Squad Commander: lead a squad of space fighters, or a whole fleet of them."""

from games.squad.game import SquadCommander

__all__ = ["SquadCommander"]
