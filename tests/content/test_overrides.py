import pytest

from engine import EngineError
from engine.content import assets
from engine.content.overrides import overrides

NAMES = ("ships.toml", "weapons.toml")


@pytest.fixture(autouse=True)
def own_asset_folders(monkeypatch):
    monkeypatch.setattr(assets, "_shared", [assets.ASSETS])


def test_catalogues_are_found_in_any_case_and_models_beside_them_by_name(tmp_path):
    for name in ("Ships.TOML", "._ships.toml", "dart.obj"):
        (tmp_path / name).touch()
    assert overrides(tmp_path, NAMES) == {"ships.toml": tmp_path / "Ships.TOML"}
    assert assets.find("dart.obj") == tmp_path / "dart.obj"


def test_the_games_own_names_may_have_capitals(tmp_path):
    (tmp_path / "ships.toml").touch()
    assert overrides(tmp_path, ["Ships.toml"]) == {"Ships.toml": tmp_path / "ships.toml"}


@pytest.mark.parametrize(("name", "words"), [("ship.toml", "did you mean 'ships.toml'"), ("a.txt", "holds none of")])
def test_a_folder_that_would_change_nothing_is_refused(tmp_path, name, words):
    (tmp_path / name).touch()
    with pytest.raises(EngineError, match=words):
        overrides(tmp_path, NAMES)
