"""Translated menus, and plurals."""

import tomllib

import pytest

from engine import EngineError, Playtest
from engine.content import ASSETS, Phrase, Words
from engine.content.words import Translation
from examples.village.village import Village
from tests.app.phrases import phrases


def test_the_french_file_lists_all_the_text_of_the_engines_menus():
    listed = tomllib.loads((ASSETS / "common/languages/fr.toml").read_text("utf-8"))
    assert len(phrases()) > 100 and [text for text in phrases() if text not in listed] == []


def test_a_player_chooses_a_language_and_it_is_kept(tmp_path):
    play = Playtest(Village(), menus=True, folder=tmp_path)
    play.choose("Options")
    play.choose("Language")
    assert {"Français", "Champ de vision", "Retour"} <= set(play.texts()) and play.app.language == "fr"
    play.choose("Back")
    again = Playtest(Village(), menus=True, folder=tmp_path)
    assert {"LA LANTERNE", "Jouer", "Jeu en réseau", "Valider"} <= set(again.texts())


def test_plurals_go_by_each_languages_rules(tmp_path):
    (tmp_path / "en.toml").write_text('coins = { one = "A coin", other = "{count} coins" }')
    forms = 'one = "{count} moneta", few = "{count} monety", many = "{count} monet", other = "{count} monety"'
    (tmp_path / "pl.toml").write_text(f"\ufeffCoins = {{ {forms} }}\r\n", "utf-8")
    english, polish = Words(tmp_path / "en.toml"), Words(tmp_path / "en.toml", "pl")
    assert [english("coins", count=n) for n in (0, 1, 2)] == ["0 coins", "A coin", "2 coins"]
    assert [polish("coins", count=n).split()[1] for n in (1, 2, 5, 12, 22)] == [
        "moneta",
        "monety",
        "monet",
        "monet",
        "monety",
    ]
    french = Translation("fr", ["common/languages/fr.toml"])
    waiting = [Phrase("Waiting for {count} players", one="Waiting for one", count=n) for n in (1, 3)]
    assert waiting == ["Waiting for one", "Waiting for 3 players"]
    assert list(map(french, waiting)) == ["En attente d'un joueur", "En attente de 3 joueurs"]
    assert french("Saved as {name}") == "Saved as {name}"  # which a player has typed


@pytest.mark.parametrize(
    ("language", "line", "words"),
    [
        ("fr", '"Hello" = "Salut {name}"', "{name} is not in the original"),
        ("fr", '"{count} cats".one = "Un chat"', "needs the form `other`"),
        ("fr", '"{count} cats" = { some = "a", other = "b" }', "some"),
        ("elvish", '"{count} cats" = { one = "a", other = "b" }', "plurals of the language 'elvish'"),
    ],
)
def test_a_mistake_in_a_translation_is_named(tmp_path, language, line, words):
    (tmp_path / "a.toml").write_text(line)
    with pytest.raises(EngineError, match=words):
        Translation(language, [tmp_path / "a.toml"])
