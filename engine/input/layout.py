"""A keyboard's layout. A key is named by its place: "w" is where a US keyboard has W, whatever is printed there."""

from collections.abc import Mapping

from engine.input.bindings import INPUTS, key_typing

_ROWS = {2: "1234567890-=", 16: "qwertyuiop[]", 30: "asdfghjkl;'`", 43: "\\zxcvbnm,./"}  # by their first scan codes
PLACES = {first + n: key_typing(letter) for first, row in _ROWS.items() for n, letter in enumerate(row)}


class Layout:
    """`printed` is the character on the key at each place. A place that it leaves out is as on a US keyboard.

    A player's own bindings are stored by what is printed on the key, so each place has one such name, and each such
    name has one place.
    """

    def __init__(self, printed: Mapping[str, str] | None = None) -> None:
        self._printed, places = dict(printed or {}), list(PLACES.values())
        self._places: dict[str, str] = {}  # by printed name
        for place, character in self._printed.items():
            if (name := key_typing(character)) in places:
                self._places.setdefault(name, place)
        spare = [place for place in places if place not in self._places.values()]
        self._places |= {place: place for place in spare if place not in self._places}
        spare = [place for place in spare if place not in self._places.values()]
        self._places |= dict(zip([name for name in places if name not in self._places], spare))
        self._names = {place: name for name, place in self._places.items()}

    def place(self, printed_name: str) -> str:
        return self._places.get(printed_name, printed_name)

    def printed_name(self, place: str) -> str:
        return self._names.get(place, place)

    def label(self, place: str) -> str:
        """The words that show any input to the player."""
        character = self._printed.get(place, "")
        return INPUTS[place] if not character else character.upper() if len(character.upper()) == 1 else character
