"""Keys, mouse and gamepads become named actions, which are all that a tick knows of them."""

from engine.input.actions import MAX_PLAYERS, Actions, action_of_player, advance
from engine.input.bindings import Binding
from engine.input.commands import command_action
from engine.input.players import Players

__all__ = ["MAX_PLAYERS", "Actions", "Binding", "Players", "action_of_player", "advance", "command_action"]
