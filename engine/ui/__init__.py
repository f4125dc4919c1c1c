"""HUDs and menus: a canvas that scales with the window, widgets for it, and a stack of screens."""

from engine.ui import widgets
from engine.ui.canvas import Canvas
from engine.ui.layout import Box
from engine.ui.menus import Item, Menu, choice, slider
from engine.ui.reading import Credits, Pages, Teletype
from engine.ui.screens import Screen, Screens
from engine.ui.theme import Theme, faded

__all__ = [
    "Box", "Canvas", "Credits", "Item", "Menu", "Pages", "Screen", "Screens", "Teletype", "Theme", "choice", "faded",
    "slider", "widgets",
]  # fmt: skip
