"""A game's words, from a TOML file for each language."""

import re
import warnings
from pathlib import PurePath

from engine.content.assets import find
from engine.content.data import from_table, match_name, parse_toml
from engine.content.files import StrPath, only_shown
from engine.errors import EngineError, suggest

_GAP = re.compile(r"\{(\w+)\}")


def _read(path: StrPath) -> dict[str, str]:
    with only_shown():
        source, table = parse_toml(path)
    return from_table(table, dict[str, str], source)


class Words:
    """`Words("mygame/words/en.toml", "fr")` reads `fr.toml` beside that file, which supplies whatever French lacks.

    Each line is like `coins = "You have {count} coins"`. Call it for the text: `words("coins", count=3)`.
    """

    def __init__(self, original: StrPath, language: str = "") -> None:
        file, self._texts = find(original), _read(original)
        self.languages = sorted(files := {path.stem: path for path in file.parent.glob("*.[tT][oO][mM][lL]")})
        if (found := match_name(language or PurePath(original).stem, self.languages)) is None:
            raise EngineError(f"{file.parent}: unknown language {language!r}; {suggest(language, self.languages)}")
        self.language = found
        path = files[found]
        given = set[str]()
        for written, text in _read(path).items():
            if (key := match_name(written, self._texts)) is None:
                raise EngineError(f"{path}: unknown key {written!r}; {suggest(written, self._texts)}")
            if key in given:
                raise EngineError(f"{path}: the key {key!r} is given twice, in different case")
            if strange := set(_GAP.findall(text)) - set(_GAP.findall(self._texts[key])):
                raise EngineError(f"{path}: {key}: {{{min(strange)}}} is not in the original text")
            self._texts[key], given = text, given | {key}
        if missing := sorted(self._texts.keys() - given):
            warnings.warn(f"{path}: the original is used for {', '.join(missing[:8])}", stacklevel=2)

    def __call__(self, key: str, /, **values: object) -> str:
        if key not in self._texts:
            raise EngineError(f"unknown words {key!r}: {suggest(key, self._texts)}")
        if missing := set(_GAP.findall(self._texts[key])) - values.keys():
            raise EngineError(f"the words {key!r} need a value for {min(missing)}")
        return _GAP.sub(lambda gap: str(values[gap[1]]), self._texts[key])
