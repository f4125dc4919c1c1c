"""HUDs and menus: a canvas that scales with the window, widgets for it, and a stack of screens."""

from typing import TYPE_CHECKING

from engine.lazy import lazy_names
from engine.ui import widgets
from engine.ui.canvas import Canvas
from engine.ui.containers import Column, Grid, Panel, Row, Scroll, Tabs
from engine.ui.controls import Button, ScrollList, Slider, Text, TextField, Toggle, Widget
from engine.ui.layout import Box
from engine.ui.panels import Interface, PanelScreen
from engine.ui.screens import Screen, Screens
from engine.ui.text_entry import TextEntry
from engine.ui.theme import NineSlice, Theme, faded

if TYPE_CHECKING:
    from engine.ui.dialogue_box import DialogueBox
    from engine.ui.menu_style import MenuLayout, MenuPage, MenuStyle
    from engine.ui.menus import Item, Menu, choice, slider
    from engine.ui.pictures import Picture, Slot
    from engine.ui.reading import Credits, Pages, Teletype
    from engine.ui.rich_text import RichText, escaped
else:
    __getattr__ = lazy_names(__name__, {
        "engine.ui.dialogue_box": ["DialogueBox"],
        "engine.ui.menu_style": ["MenuLayout", "MenuPage", "MenuStyle"],
        "engine.ui.menus": ["Item", "Menu", "choice", "slider"],
        "engine.ui.pictures": ["Picture", "Slot"],
        "engine.ui.reading": ["Credits", "Pages", "Teletype"],
        "engine.ui.rich_text": ["RichText", "escaped"],
    })  # fmt: skip

__all__ = [
    "Box", "Button", "Canvas", "Column", "Credits", "DialogueBox", "Grid", "Interface", "Item", "Menu", "MenuLayout",
    "MenuPage", "MenuStyle", "NineSlice", "Pages", "Panel", "PanelScreen", "Picture", "RichText", "Row", "Screen",
    "Screens", "Scroll", "ScrollList", "Slider", "Slot", "Tabs", "Teletype", "Text", "TextEntry", "TextField", "Theme",
    "Toggle", "Widget", "choice", "escaped", "faded", "slider", "widgets",
]  # fmt: skip
