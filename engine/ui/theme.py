"""The colours and lettering that a game's HUD and menus share."""

from dataclasses import dataclass

from engine.ecs import Color
from engine.ecs.fields import rgba


@dataclass(frozen=True)
class Theme:
    """Faces are "light", "regular", "bold", "black" and "italic"."""

    text: Color = "#f2f5fa"
    dim: Color = "#a4afc2"
    accent: Color = "#5ec8ff"
    good: Color = "#6fe39a"
    warning: Color = "#ffc857"
    danger: Color = "#ff5d5d"
    panel: Color = "#0a0e18c8"
    heading_face: str = "black"
    heading_spacing: float = 0.04  # between letters, as a share of their size
    radius: float = 6.0  # of corners


def faded(color: Color, opacity: float) -> tuple[float, ...]:
    """The colour with its alpha multiplied."""
    red, green, blue, alpha = rgba(color)
    return red, green, blue, alpha * opacity
