"""The colours and lettering that a game's HUD and menus share."""

from dataclasses import dataclass

from engine.content.fonts import FACES
from engine.ecs import Color
from engine.ecs.fields import rgba


@dataclass(frozen=True)
class NineSlice:
    """A picture for a plate of any size. Its `border`, in its own pixels, is not stretched, but is drawn at `scale`."""

    image: str
    border: int
    scale: float = 1.0
    pixelated: bool = False

    def cuts(self, side: int) -> tuple[float, float, float, float]:
        """Where its three slices start and end, as shares of a side of so many pixels."""
        share = min(self.border / side, 0.5)
        return 0.0, share, 1 - share, 1.0


@dataclass(frozen=True)
class Theme:
    """Faces are "light", "regular", "slanted", "bold", "black" and "italic", which is heavy.

    Wherever a face is asked for, a font file will do.
    """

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
    font: str = ""  # a TTF or OTF file, in place of all the faces
    bold_font: str = ""  # another, for "bold", "black" and "italic"
    fallback_fonts: tuple[str, ...] = ()  # tried in turn for a letter that the font lacks
    panel_skin: NineSlice | None = None  # in place of the plain plate of a panel
    button_skin: NineSlice | None = None  # and of a widget

    def fonts(self, face: str) -> tuple[str, ...]:
        """The files or faces that a face means, in the order in which they are tried."""
        if face not in FACES:
            return face, *self.fallback_fonts, "bold"
        heavy = self.bold_font if face in ("bold", "black", "italic") else ""
        own = heavy or self.font
        return (own, *self.fallback_fonts, face) if own else (face, *self.fallback_fonts)


def faded(color: Color, opacity: float) -> tuple[float, ...]:
    """The colour with its alpha multiplied."""
    red, green, blue, alpha = rgba(color)
    return red, green, blue, alpha * opacity
