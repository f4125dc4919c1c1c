import math
from dataclasses import dataclass, field, make_dataclass
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import pytest

from engine import Color, EngineError
from engine.content import Degrees, Positive, Ref, from_table, read_catalogue


@dataclass
class Mount:
    gun: Annotated[str, Ref("gun")]
    arc: Degrees = 0.0


@dataclass
class Ship:
    speed: Positive
    crew: int = 1
    role: Literal["scout", "tank"] = "scout"
    paint: Color = "white"
    mounts: list[Mount] = field(default_factory=list)


CLEAN = '[dart]\nspeed = 5\nrole = "tank"\npaint = "#ff0000"\nmounts = [{ gun = "laser", arc = 90 }]\n'
DART = Ship(5.0, 1, "tank", (1, 0, 0, 1), [Mount("laser", math.pi / 2)])


@pytest.fixture
def read(tmp_path):
    def read(*texts):
        paths = [tmp_path / f"ships{n}.toml" for n in range(len(texts))]
        for path, text in zip(paths, texts):
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_catalogue(paths, Ship, {"gun": ["laser"]})

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        "# a comment\r" + CLEAN.replace("\n", "\r"),
        CLEAN.replace("speed", "Speed").replace("tank", "TANK").replace("laser", "Laser"),
    ],
)
def test_files_as_people_save_them_read_the_same(read, text):
    assert read(text) == {"dart": DART}


def as_field(annotation, value):
    return from_table({"x": value}, make_dataclass("Rules", [("x", annotation)]), "rules.toml").x


@pytest.mark.parametrize(
    ("annotation", "value"),
    [(Literal[1, 2, 4], 2), (Literal["auto", 2], 2), (None | float, 0.5), (int | str, "all"), (int | str, 3)],
)
def test_a_field_takes_any_of_its_choices(annotation, value):
    assert as_field(annotation, value) == value


@pytest.mark.parametrize(
    ("annotation", "value", "words"),
    [
        (Literal[1, 2, 4], 3, "unknown choice 3"),
        (Literal[1, 2, 4], True, "unknown choice True"),
        (int | str, 0.5, "expected a whole number"),
        (list, 3, "expected a list"),
        (dict, 3, "expected a table"),
        (Path, "a.png", "cannot give a field of the type Path"),
        (set[str], ["a"], "cannot give a field of the type set"),
    ],
)
def test_a_value_that_fits_no_choice_is_refused_in_one_line(annotation, value, words):
    with pytest.raises(EngineError, match=rf"rules\.toml: x: .*{words}"):
        as_field(annotation, value)


def test_a_later_file_changes_keys_and_adds_entries(read):
    ships = read(CLEAN, '[Dart]\ncrew = 2\n[arrow]\nlike = "dart"\nspeed = 9')
    assert [(name, ship.speed, ship.crew, ship.role) for name, ship in ships.items()] == [
        ("dart", 5, 2, "tank"),
        ("arrow", 9, 2, "tank"),
    ]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("speed", "sped", "dart: unknown key 'sped'; did you mean 'speed'?"),
        ("= 5", '= "5"', "dart.speed: expected a number"),
        ("= 5", "= nan", "dart.speed: expected a number"),
        ("= 5", "= -5", "dart.speed: -5 is out of range; make it above 0"),
        ("speed = 5", "", "dart: 'speed' is missing"),
        ("laser", "lazer", "dart.mounts[1].gun: unknown gun 'lazer'; did you mean 'laser'?"),
        ('"laser"', '""', "dart.mounts[1].gun: it cannot be empty; choose from laser"),
        ("= 5", "= 5\ncrew = " + "9" * 400, "dart.crew: it is too large"),
        ("#ff0000", "reddish", "dart.paint"),
        ("= 5", "= ", "line 2"),
        ("= 5", "=\xa05", r"line 2, column 8): 'speed =\xa05'"),
    ],
)
def test_a_mistake_gives_the_file_the_entry_and_the_fix(read, old, new, words):
    with pytest.raises(EngineError, match=r"ships0\.toml") as error:
        read(CLEAN.replace(old, new))
    assert words in str(error.value) and "\n" not in str(error.value)


@pytest.mark.parametrize(
    ("data", "words"), [(CLEAN.encode("utf-16"), "UTF-8"), (b"#" * (5 << 20), "limit of 4 MB")], ids=["utf-16", "large"]
)
def test_what_cannot_be_read_says_why(read, data, words):
    with pytest.raises(EngineError, match=words):
        read(data)


def test_damaged_files_raise_nothing_else(read):
    rng, refused = np.random.default_rng(0), 0
    for _ in range(400):
        data = bytearray(CLEAN.encode())
        data[rng.integers(len(data))] = rng.choice(list(b'[]{}"=.,09-e\n\xff'))
        try:
            read(bytes(data))
        except EngineError:
            refused += 1
    assert refused > 300
