"""An editor for tile maps and campaigns. A game gives it a `Palette`."""

from engine.ui.editor.editor import TileEditor
from engine.ui.editor.palette import Brush, Palette, Problem

__all__ = ["Brush", "Palette", "Problem", "TileEditor"]
