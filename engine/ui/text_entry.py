"""A line of text that is being typed, with its caret and its selection. Every field of text is one of these."""

from collections.abc import Callable

from engine.ecs import Color
from engine.ui.canvas import Canvas
from engine.ui.layout import Box
from engine.ui.theme import faded

EDITING_KEYS = ("left", "right", "home", "end", "backspace", "delete")  # which repeat while they are held
MODIFIERS = ("lshift", "rshift", "lctrl", "rctrl")


def letters_of(text: str) -> list[str]:
    """As a reader counts them: an accent goes with its letter, and a flag or a family of emoji is one."""
    if text.isascii():
        return list(text)
    from uniseg.graphemecluster import grapheme_clusters

    return list(grapheme_clusters(text))


class TextEntry:
    """`caret` and `anchor` count whole letters, and what lies between them is selected. `longest` counts them too."""

    def __init__(self, text: str = "", longest: int = 200, *, selected: bool = False) -> None:
        self.longest = longest
        self._letters = letters_of(text)
        self.caret = len(self._letters)
        self.anchor = 0 if selected else self.caret
        self._scrolled = 0.0  # units by which it was last drawn to the left

    @property
    def text(self) -> str:
        """All of it. Setting it to something else puts the caret at the end."""
        return "".join(self._letters)

    @text.setter
    def text(self, text: str) -> None:
        if text != self.text:
            self._letters = letters_of(text)
            self.caret = self.anchor = len(self._letters)

    @property
    def selection(self) -> str:
        """The letters that are selected."""
        return "".join(self._letters[slice(*sorted((self.caret, self.anchor)))])

    def type(self, text: str) -> None:
        """Put text in place of the selection, as far as there is room. Line breaks become spaces."""
        start, end = sorted((self.caret, self.anchor))
        after = self._letters[end:]
        room = max(self.longest - len(after), start)
        line = " ".join(text[: 32 * self.longest].splitlines()).replace("\t", " ")
        typed = "".join(letter for letter in line if letter >= " " and letter != "\x7f")
        before = letters_of("".join(self._letters[:start]) + typed)[:room]
        self._letters = letters_of("".join(before + after))
        self.caret = self.anchor = min(len(before), len(self._letters))

    def press(self, name: str, canvas: Canvas, held: Callable[[str], bool] | None = None) -> bool:
        """Take a key, and say whether it edits. `held` says whether another is down, if the controls do not know."""
        held = held or canvas.controls.held
        shift, ctrl = held("lshift") or held("rshift"), held("lctrl") or held("rctrl")
        if ctrl and name in ("a", "c", "x", "v"):
            self._shortcut(name, canvas)
        elif name in ("backspace", "delete"):
            if self.caret == self.anchor:
                self.caret = self._next_place(-1 if name == "backspace" else 1, by_words=ctrl)
            self.type("")
        elif name in EDITING_KEYS:
            self._move(name, by_words=ctrl, selecting=shift)
        else:
            return False
        return True

    def _shortcut(self, name: str, canvas: Canvas) -> None:
        if name == "a":
            self.anchor, self.caret = 0, len(self._letters)
        elif name == "v":
            self.type(canvas.paste())
        elif self.selection:
            canvas.copy(self.selection)
            if name == "x":
                self.type("")

    def _move(self, name: str, *, by_words: bool, selecting: bool) -> None:
        if name in ("home", "end"):
            self.caret = 0 if name == "home" else len(self._letters)
        elif self.caret != self.anchor and not selecting:
            self.caret = (min if name == "left" else max)(self.caret, self.anchor)
        else:
            self.caret = self._next_place(-1 if name == "left" else 1, by_words=by_words)
        if not selecting:
            self.anchor = self.caret

    def _next_place(self, way: int, *, by_words: bool) -> int:
        ahead = self._letters[self.caret :] if way > 0 else self._letters[: self.caret][::-1]
        steps = min(len(ahead), 1)
        while by_words and steps < len(ahead) and (ahead[steps - 1].isspace() or not ahead[steps].isspace()):
            steps += 1
        return self.caret + way * steps

    def _left_of(self, canvas: Canvas, place: int, size: float) -> float:
        return canvas.measure("".join(self._letters[:place]), size, "regular")

    def point(self, canvas: Canvas, box: Box, x: float, size: float, *, selecting: bool = False) -> None:
        """Put the caret between the letters that are nearest to `x`, as they were drawn in the box."""
        along = x - box.x + self._scrolled
        places = range(len(self._letters) + 1)
        self.caret = min(places, key=lambda place: abs(self._left_of(canvas, place, size) - along))
        if not selecting:
            self.anchor = self.caret

    def draw(self, canvas: Canvas, box: Box, size: float, color: Color = None, *, focused: bool = True) -> None:
        """Within the box, scrolled so that the caret shows."""
        caret, anchor, end = (self._left_of(canvas, n, size) for n in (self.caret, self.anchor, len(self._letters)))
        self._scrolled = max(min(self._scrolled, caret, end - box.w + 2), caret - box.w + 2, 0.0) if focused else 0.0
        line = box.place("left", 2, min(canvas.line_height(size) * 0.85, box.h), dx=-self._scrolled)
        with canvas.clipped(box):
            if focused and caret != anchor:
                selected = line._replace(x=line.x + min(caret, anchor), w=abs(caret - anchor))
                canvas.rect(selected, faded(canvas.theme.accent, 0.45))
            canvas.text(self.text, line.at("left"), size, color, face="regular", shadow=False)
            if focused and canvas.time % 1 < 0.6:
                canvas.rect(line._replace(x=line.x + caret), canvas.theme.accent)
