"""Later files and `like`: what they change, and what they leave."""

from dataclasses import dataclass, field

import pytest

from engine import EngineError
from engine.content import read_catalogue


@dataclass
class Gun:
    rate: float = 1.0
    damage: float = 1.0


@dataclass
class Ship:
    speed: float = 0.0
    gun: Gun = field(default_factory=Gun)
    turret: Gun = field(default_factory=lambda: Gun(damage=40))
    cargo: dict[str, int] = field(default_factory=dict)
    spares: list[Gun] = field(default_factory=list)


FLEET = """
[dart]
speed = 5
gun = { rate = 3, damage = 7 }
cargo = { ore = 1, ice = 2 }
spares = [{ rate = 8, damage = 8 }, { rate = 9 }]
[arrow]
like = "dart"
gun.rate = 4
[bolt]
like = "arrow"
speed = 6
"""


@pytest.fixture
def read(tmp_path):
    def read(*changes):
        paths = [tmp_path / f"ships{n}.toml" for n in range(len(changes) + 1)]
        for path, text in zip(paths, [FLEET, *changes]):
            path.write_text(text)
        return read_catalogue(paths, Ship)

    return read


def test_like_and_a_later_file_keep_the_rest_of_an_inner_table(read):
    assert read()["arrow"].gun == Gun(4, 7)
    dart = read("[Dart.Gun]\nRate = 2\n[Dart.cargo]\nice = 5")["dart"]
    assert (dart.gun, dart.cargo) == (Gun(2, 7), {"ore": 1, "ice": 5})


def test_an_inner_table_starts_from_its_fields_default(read):
    assert read("[dart.turret]\nrate = 2")["dart"].turret == Gun(2, 40)


def test_a_change_reaches_the_entries_that_are_like_it_but_not_their_own_keys(read):
    ships = read("[dart]\nspeed = 1\ngun = { rate = 2, damage = 10 }")
    assert [(ship.speed, ship.gun) for ship in ships.values()] == [(1, Gun(2, 10)), (1, Gun(4, 10)), (6, Gun(4, 10))]


def test_a_list_is_replaced_whole(read):
    assert read("[dart]\nspares = [{ rate = 2 }]")["bolt"].spares == [Gun(2, 1)]


def test_a_new_like_starts_the_entry_again_even_from_its_own_heir(read):
    assert read('[bolt]\nlike = "dart"')["bolt"] == read()["dart"]
    assert read('[dart]\nlike = "bolt"')["dart"] == read()["bolt"]
    assert read('[bolt]\nlike = "bolt"') == read()


def test_a_mistake_is_named_in_the_file_and_the_entry_that_hold_it(read):
    with pytest.raises(EngineError, match=r"ships1\.toml: dart\.gun\.damage: expected a number"):
        read('[dart.gun]\ndamage = "big"', "[dart.gun]\ndamage = 2")
    with pytest.raises(EngineError, match=r"ships1\.toml: dart\.gun: a key is given twice"):
        read("[dart.gun]\nRate = 1\nRATE = 2")


def test_two_spellings_of_a_name_in_one_file_are_refused(read):
    with pytest.raises(EngineError, match=r"ships1\.toml: \[fire\] and \[Fire\] differ only in letter case"):
        read("[fire]\nspeed = 1\n[Fire]\nspeed = 2")
