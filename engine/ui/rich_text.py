"""Wrapped text with bold, italic and coloured words, and small pictures among them."""

import functools
import re
from typing import NamedTuple

from engine.content.fonts import break_units
from engine.ecs import Color
from engine.ecs.fields import rgba
from engine.errors import EngineError
from engine.ui.canvas import Canvas
from engine.ui.controls import TEXT, Widget, Words
from engine.ui.layout import Box
from engine.ui.pictures import draw_fitted

_TAG = re.compile(r"(\[\[|\[(?:/?[bi]|/color|(?:color|icon)=[^\[\]]+)\])", re.IGNORECASE)
_FACES = {"b": "bold", "i": "slanted"}
_MOST_WIDTHS = 4
_OF_THE_THEME = ("text", "dim", "accent", "good", "warning", "danger")


class _Piece(NamedTuple):
    text: str  # or a picture's name
    face: str  # or "" for a picture
    color: str
    may_break_after: bool


def escaped(text: str) -> str:
    """A player's words, or any others, such that a `RichText` shows them as they are."""
    return text.replace("[", "[[")


@functools.lru_cache(256)
def _pieces(text: str) -> list[_Piece]:
    faces, colors, pieces = ["regular"], [""], []
    for n, part in enumerate(_TAG.split(text)):
        name, _, value = part[1:-1].partition("=")
        if n % 2 == 0 or part == "[[":
            words = "[" if n % 2 else part
            for unit in re.findall(r"[^\s]+ *|\n| +", words) if words.isascii() else break_units(words):
                for one in filter(None, unit.partition("\n")):
                    pieces.append(_Piece(one, faces[-1], colors[-1], one[-1].isspace() or not one.isascii()))
        elif (name := name.lower()) == "icon":
            pieces.append(_Piece(value, "", colors[-1], may_break_after=False))
        elif name == "color":
            colors.append(_checked(value.strip().lower(), text))
        elif name in _FACES:
            faces.append(_FACES[name])
        elif len(opened := colors if name == "/color" else faces) > 1:
            opened.pop()
    return pieces


def _checked(color: str, text: str) -> str:
    try:
        if color not in _OF_THE_THEME:
            rgba(color)
    except ValueError as error:
        raise EngineError(f"the rich text {text!r:.60}: {error}") from None
    return color


class RichText(Widget):
    """Wrapped words, with `[b]bold[/b]`, `[i]italic[/i]`, `[color=gold]colours[/color]` and `[icon=coin.png]`.

    A colour may also be one of the theme's, such as `accent`. `[[` is a bracket, and so is one that starts no tag.
    """

    focusable = False

    def __init__(self, label: Words, *, size: float = TEXT, color: Color = None) -> None:
        self.label, self.size, self.color = label, size, color
        self._layouts: dict[float, list[tuple[_Piece, Box]]] = {}  # by width
        self._laid_out_for: object = None

    def _runs(self, canvas: Canvas, width: float) -> list[tuple[_Piece, Box]]:
        """A panel asks several times in each frame, and for more than one width."""
        wanted = self.shown_name(canvas), self.size, canvas.scale, canvas.text_size, canvas.theme
        if wanted != self._laid_out_for or len(self._layouts) > _MOST_WIDTHS:
            self._layouts, self._laid_out_for = {}, wanted
        if width not in self._layouts:
            self._layouts[width] = _joined(self._laid_out(canvas, width))
        return self._layouts[width]

    def _laid_out(self, canvas: Canvas, width: float) -> list[tuple[_Piece, Box]]:
        """With boxes from its top left."""
        step, placed = canvas.line_height(self.size), list[tuple[_Piece, Box]]()
        x = y = 0.0
        word = 0  # where the pieces start that must stay on one line
        for piece in _pieces(self.shown_name(canvas)):
            if piece.text == "\n":
                x, y, word = 0.0, y + step, len(placed)
                continue
            wide = canvas.measure(piece.text, self.size, piece.face) if piece.face else step
            inked = canvas.measure(piece.text.rstrip(), self.size, piece.face) if piece.face else step
            start = placed[word][1].x if word < len(placed) else x
            if start and x + inked > width:
                placed[word:] = [(one, box._replace(x=box.x - start, y=y + step)) for one, box in placed[word:]]
                x, y = x - start, y + step
            placed.append((piece, Box(x, y, wide, step)))
            x += wide
            word = len(placed) if piece.may_break_after else word
        return placed

    def height(self, canvas: Canvas, width: float) -> float:
        return max((box.y + box.h for _, box in self._runs(canvas, width)), default=0.0)

    def draw(self, canvas: Canvas, focused: bool, hovered: bool) -> None:
        for piece, box in self._runs(canvas, self.box.w):
            color = getattr(canvas.theme, piece.color) if piece.color in _OF_THE_THEME else piece.color or self.color
            box = box._replace(x=self.box.x + box.x, y=self.box.y + box.y)
            if piece.face:
                canvas.text(piece.text, box.at("left"), self.size, color, face=piece.face)
            else:
                draw_fitted(canvas, piece.text, box.inset(1), color if piece.color else "white")


def _joined(placed: list[tuple[_Piece, Box]]) -> list[tuple[_Piece, Box]]:
    """Neighbours of one style are written as one, so that the gaps between them are even."""
    runs: list[tuple[_Piece, Box]] = []
    for piece, box in placed:
        last, start = runs[-1] if runs else (None, box)
        if last and piece.face and (last.face, last.color, start.y) == (piece.face, piece.color, box.y):
            runs[-1] = last._replace(text=last.text + piece.text), start
        else:
            runs.append((piece, box))
    return runs
