"""The languages into which a game is translated: the files of its folder `languages`."""

from engine.content.assets import places
from engine.content.data import match_name
from engine.content.words import Translation, languages_in

ENGLISH = "English"  # a file translates this word to the name of its own language


def _files(owner: str) -> dict[str, str]:
    """By language. The first place that is searched wins."""
    found = [languages_in(place / owner / "languages") for place in reversed(places())]
    return {language: str(path) for files in found for language, path in files.items()}


def translation_of(game: str, language: str) -> Translation:
    """The game's file, over the engine's for the same language. One that the game lacks gives English."""
    own, common = _files(game), _files("common")
    if (found := match_name(language, own)) is None:
        return Translation()
    engines = match_name(found, common)
    return Translation(found, [*([common[engines]] if engines else []), own[found]])


def language_names(game: str) -> dict[str, str]:
    """Each language by its own name. English, which needs no file, is ""."""
    names = {ENGLISH: ""}
    for language in _files(game):
        name = translation_of(game, language)(ENGLISH)
        names[language if name in names else name] = language
    return names
