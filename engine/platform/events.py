"""What a window tells the loop, as plain data."""

from typing import NamedTuple


class InputChanged(NamedTuple):
    """A key, a button or half of a stick's axis has a new value, from 0 to 1."""

    name: str
    value: float


class PointerPlaced(NamedTuple):
    """As shares of the window, from its top left."""

    across: float
    down: float


class MouseMoved(NamedTuple):
    """In halves of the window's height, to the right and up."""

    right: float
    up: float


class TextTyped(NamedTuple):
    text: str


class GamepadLost(NamedTuple):
    device: str


class FocusLost(NamedTuple):
    pass


class CloseRequested(NamedTuple):
    pass


WindowEvent = InputChanged | PointerPlaced | MouseMoved | TextTyped | GamepadLost | FocusLost | CloseRequested
