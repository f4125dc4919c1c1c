"""An editor for tile maps and campaigns. A game gives it a `Palette`."""

from engine.kits.tiles.editor.editor import TileEditor
from engine.kits.tiles.editor.palette import Brush, Palette, Problem

__all__ = ["Brush", "Palette", "Problem", "TileEditor"]
