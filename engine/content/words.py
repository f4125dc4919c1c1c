"""A game's words in each language: by keys, or as translations of English text."""

import functools
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path, PurePath
from typing import Any, Self

from engine.content.assets import find
from engine.content.data import from_table, match_name, parse_toml
from engine.content.files import StrPath, only_shown
from engine.errors import EngineError, suggest

_GAP = re.compile(r"\{(\w+)\}")
_PLURALS = ("zero", "one", "two", "few", "many", "other")
Forms = dict[str, str]  # by plural; a plain text is its "other"


def _read(path: StrPath) -> dict[str, Forms]:
    with only_shown():
        source, table = parse_toml(path)
    plain = {key: {"other": text} for key, text in table.items() if isinstance(text, str)}
    found = from_table(table | plain, dict[str, Forms], source)
    for key, written in found.items():
        found[key] = forms = {form.lower(): text for form, text in written.items()}
        if unknown := forms.keys() - _PLURALS:
            raise EngineError(f"{source}: {key}: unknown plural {min(unknown)!r}; {suggest(min(unknown), _PLURALS)}")
        if "other" not in forms:
            raise EngineError(f"{source}: {key}: a plural needs the form `other`")
    return found


def _gaps(forms: Forms) -> set[str]:
    return {gap for text in forms.values() for gap in _GAP.findall(text)} | ({"count"} if len(forms) > 1 else set())


@functools.cache
def _plural_rule(language: str) -> Callable[[Any], Any]:
    import babel  # late, since it is large

    try:
        return babel.Locale.parse(language.replace("-", "_")).plural_form
    except (ValueError, babel.UnknownLocaleError):
        advice = "name the file by its code, such as fr or pt_BR"
        raise EngineError(f"the plurals of the language {language!r} are not known: {advice}") from None


def _filled(forms: Forms, language: str, values: Mapping[str, object]) -> str:
    text = forms.get(_plural_rule(language)(values["count"]), forms["other"]) if len(forms) > 1 else forms["other"]
    return _GAP.sub(lambda gap: str(values.get(gap[1], gap[0])), text)


def languages_in(folder: Path) -> dict[str, Path]:
    return {path.stem: path for path in sorted(folder.glob("*.[tT][oO][mM][lL]"))}


class Words:
    """`Words("mygame/words/en.toml", "fr")` reads `fr.toml` beside that file, which supplies whatever French lacks.

    Each line is like `coins = "You have {count} coins"`, or has plurals, as in `coins.one = "You have a coin"` and
    `coins.other = ...`. Call it for the text: `words("coins", count=3)`.
    """

    def __init__(self, original: StrPath, language: str = "") -> None:
        file, first = find(original), PurePath(original).stem
        self._texts = {key: (forms, first) for key, forms in _read(original).items()}
        self.languages = list(files := languages_in(file.parent))
        if (found := match_name(language or first, self.languages)) is None:
            raise EngineError(f"{file.parent}: unknown language {language!r}; {suggest(language, self.languages)}")
        self.language = found
        self._needed = {key: _gaps(forms) for key, (forms, _) in self._texts.items()}
        path = files[found]
        given = set[str]()
        for written, forms in _read(path).items():
            if (key := match_name(written, self._texts)) is None:
                raise EngineError(f"{path}: unknown key {written!r}; {suggest(written, self._texts)}")
            if key in given:
                raise EngineError(f"{path}: the key {key!r} is given twice, in different case")
            if strange := _gaps(forms) - self._needed[key]:
                raise EngineError(f"{path}: {key}: {{{min(strange)}}} is not in the original text")
            self._texts[key] = forms, found
            given.add(key)
        for forms, own in self._texts.values():
            if len(forms) > 1:
                _plural_rule(own)
        if missing := sorted(self._texts.keys() - given):
            warnings.warn(f"{path}: the original is used for {', '.join(missing[:8])}", stacklevel=2)

    def __call__(self, key: str, /, **values: object) -> str:
        if key not in self._texts:
            raise EngineError(f"unknown words {key!r}: {suggest(key, self._texts)}")
        if missing := _gaps(self._texts[key][0]) - values.keys():
            raise EngineError(f"the words {key!r} need a value for {min(missing)}")
        return _filled(*self._texts[key], values)


class Phrase(str):
    """English text with gaps that can be translated, as in `Phrase("{count} coins", one="A coin", count=3)`."""

    template: str
    values: Mapping[str, object]
    _fields = "text", "template", "values"  # so that it is stored, and stays one that can be translated

    def __new__(cls, template: str, /, *, one: str = "", **values: object) -> Self:
        text = one if one and values.get("count") == 1 else template
        self = super().__new__(cls, _filled({"other": text}, "en", values))
        self.template, self.values = template, values
        return self

    @property
    def text(self) -> str:
        """In English, with its gaps filled."""
        return str.__str__(self)

    @classmethod
    def _remade(cls, text: str, template: str, values: Mapping[str, object]) -> Self:
        self = super().__new__(cls, text)
        self.template, self.values = template, values
        return self

    def __deepcopy__(self, _: object) -> Self:
        return self


class Translation:
    """Call it with English text. Each line of the files is like `"Main menu" = "Menu principal"`; later ones win."""

    def __init__(self, language: str = "", files: Sequence[StrPath] = ()) -> None:
        self.language = language
        self._texts: dict[str, Forms] = {}
        for path in files:
            for english, forms in _read(path).items():
                if strange := _gaps(forms) - set(_GAP.findall(english)):
                    raise EngineError(f"{path}: {english!r}: {{{min(strange)}}} is not in the original text")
                if len(forms) > 1:
                    _plural_rule(language)
                self._texts[english.casefold()] = forms

    def __call__(self, text: str) -> str:
        if not self._texts:
            return text
        key, values = (text.template, text.values) if isinstance(text, Phrase) else (text, {})
        forms = self._texts.get(key.casefold())
        if forms is None or _gaps(forms) - values.keys():
            return text
        return _filled(forms, self.language, values)
