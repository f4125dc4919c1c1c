"""HUDs and menus: a canvas that scales with the window, widgets for it, and a stack of screens."""

from engine.ui import widgets
from engine.ui.canvas import Canvas
from engine.ui.controls import Button, ScrollList, Slider, Text, TextField, Toggle, Widget
from engine.ui.layout import Box
from engine.ui.menus import Item, Menu, choice, slider
from engine.ui.panels import Column, Interface, Panel, PanelScreen, Row
from engine.ui.reading import Credits, Pages, Teletype
from engine.ui.screens import Screen, Screens
from engine.ui.theme import Theme, faded

__all__ = [
    "Box", "Button", "Canvas", "Column", "Credits", "Interface", "Item", "Menu", "Pages", "Panel", "PanelScreen", "Row",
    "Screen", "Screens", "ScrollList", "Slider", "Teletype", "Text", "TextField", "Theme", "Toggle", "Widget", "choice",
    "faded", "slider", "widgets",
]  # fmt: skip
