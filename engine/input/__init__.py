"""Keys, mouse and gamepads become named actions, which are all that a tick knows of them."""

from engine.input.actions import Actions, advance
from engine.input.bindings import Binding

__all__ = ["Actions", "Binding", "advance"]
