"""Whatever a snapshot can hold comes back the same from every store."""

import collections
import datetime
import decimal
import enum
import fractions
import json
import math
import pathlib
import random
import uuid
from dataclasses import dataclass, field, make_dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pytest

from engine import Playtest, World
from engine.content import Degrees
from engine.runner import Replay, Storage
from engine.runner.envelope import read_file, write_file
from tests.app.sample import Sample


class Rank(enum.Enum):
    LOW, HIGH = 1, "high"


class Cell(NamedTuple):
    x: int
    y: Any


@dataclass
class Doubled:
    x: int

    def __post_init__(self):
        self.x *= 2
        self.square = self.x * self.x


@dataclass
class Box:
    inside: Any = None


KEYS = [
    (int, [0, -3, 1 << 70]), (str, ["", "1", "$class", "naïve ☃"]), (bool, [True]), (bytes, [b"\x00\xff"]),
    (float, [1.0, -0.0, 0.1, math.inf]), (Rank, list(Rank)), (tuple[int, str], [(1, "a")]),
    (frozenset[int], [frozenset({1, 2})]),
    (datetime.date, [datetime.date(2020, 2, 29)]), (uuid.UUID, [uuid.UUID(int=7)]),
]  # fmt: skip
SINGLES = [
    *KEYS, (float, [3, np.float64(2), np.float32(0.1)]), (int, [np.int64(4), None, "sloppy"]), (Degrees, [1.0]),
    (float | None, [None, 2.5]), (Literal["a", "b"], ["b"]), (complex, [1 + 2j]), (range, [range(1, 9, 2)]),
    (decimal.Decimal, [decimal.Decimal("0.10")]), (fractions.Fraction, [fractions.Fraction(1, 3)]),
    (datetime.timedelta, [datetime.timedelta(1, 2, 3)]), (pathlib.Path, [pathlib.Path("a/b")]),
    (bytearray, [bytearray(b"ab")]), (Doubled, [Doubled(2)]), (Cell, [Cell(1, [2])]), (int | str, [1, "1"]),
    (np.ndarray, [np.arange(6, dtype=np.uint8).reshape(2, 3), np.array([0.5]), np.array([{1}, None], object)]),
]  # fmt: skip


def generated(rng, depth=3):
    """An annotation, and a function that makes values for it."""
    if depth == 0 or rng.random() < 0.3:
        annotation, values = rng.choice(SINGLES)
        return annotation, lambda: rng.choice(values)
    (inner, make), (key, keys) = generated(rng, depth - 1), rng.choice(KEYS)

    def several():
        return [make() for _ in range(rng.randrange(3))]

    def pairs():
        return {rng.choice(keys): value for value in several()}

    return rng.choice([
        (list[inner], several), (tuple[inner, ...], lambda: tuple(several())), (list[inner], lambda: [make()] * 2),
        (dict[key, inner], pairs), (set[key], lambda: set(pairs())), (Any, make), (Box, lambda: Box(make())),
        (collections.deque[inner], lambda: collections.deque(several(), 5)),
        (collections.Counter[key], lambda: collections.Counter(keys)),
        (dict[key, inner], lambda: collections.defaultdict(list, pairs())),
    ])  # fmt: skip


def through_a_snapshot(value):
    (world := World(max_entities=1)).set_resource(value)
    world.restore(world.snapshot())
    return world.resource(type(value))


@pytest.mark.parametrize("seeds", [range(150), pytest.param(range(150, 20_000), marks=pytest.mark.slow)])
def test_generated_values_come_back_from_files_and_from_memory(seeds, tmp_path):
    for seed in seeds:
        annotation, make = generated(random.Random(seed))
        value = make_dataclass(f"Own{seed}", [("x", annotation)])(make())
        expected = repr(through_a_snapshot(value))
        assert expected == repr(value) or "{" in expected  # a set's order may differ
        for folder in (None, tmp_path):
            storage = Storage("toy", folder, pytest.fail)
            for name in ("own.json", "own.bin"):
                assert storage.write(name, value)
                back = storage.read(name, type(value))
                assert repr(back) == expected and repr(through_a_snapshot(back)) == expected, seed
                storage.remove(name)


@dataclass
class Progress:
    kept: Any = None
    visits: dict[int, int] = field(default_factory=dict)
    twice: Doubled | None = None


@dataclass
class Options:
    goal: float = 4.0
    anything: Any = None
    progress: Progress | None = None


class Hoarding(Sample):
    options, remembered = Options(), ("anything",)
    start = Progress()

    def new_campaign(self):
        return self.start


@pytest.mark.parametrize("seed", range(12))
def test_generated_values_come_back_as_options_and_as_progress(seed, tmp_path):
    value, game = generated(random.Random(seed))[1](), Hoarding()
    game.start = Progress(value, {1: 3}, Doubled(1))
    expected = repr(through_a_snapshot(Options(4.0, value, game.start)))
    play = Playtest(game, folder=tmp_path, menus=True, anything=value)
    play.app.runner.recording = []
    play.choose("New campaign")
    assert play.app.save()
    write_file(tmp_path / "a.replay", game.name, play.app.runner.replay())

    Playtest(continued := Hoarding(), folder=tmp_path, menus=True).choose("Continue")
    (tmp_path / "settings.json").unlink()
    play = Playtest(loaded := Hoarding(), folder=tmp_path)
    play.app.load()
    play.step(40)
    Playtest(replayed := Hoarding()).app.runner.play_back(read_file(tmp_path / "a.replay", game.name, Replay), "a")
    assert [repr(one.options) for one in (continued, loaded, replayed)] == [expected] * 3


def test_ordinary_data_is_ordinary_json_that_a_person_may_edit(tmp_path):
    totals = make_dataclass("Totals", [("gems", int), ("best", dict[str, list[float]]), ("keys", set[str])])
    storage, path = Storage("toy", tmp_path, pytest.fail), tmp_path / "totals.json"
    storage.write(path.name, totals(3, {"a": [1.5]}, {"red"}))
    table = json.loads(path.read_text())
    assert table["data"] == {"gems": 3, "best": {"a": [1.5]}, "keys": {"$set": ["red"]}}
    table["data"] = {"Gems": 4, "best": {"a": [2]}, "keys": ["blue"]}
    path.write_text(json.dumps(table, indent=1), "utf-8-sig", newline="\r\n")
    assert repr(storage.read(path.name, totals)) == repr(totals(4, {"a": [2.0]}, {"blue"}))


def test_json_from_centari_0_2_gets_its_keys_and_angles_back(tmp_path):
    own = make_dataclass("Own", [("visits", dict[int, int]), ("turn", Degrees), ("prices", dict[str, int])])
    data = {"visits": {"1": 3}, "turn": 1.0, "prices": {"$set": 5}}
    (tmp_path / "own.json").write_text(json.dumps({"format": "own", "version": 1, "game": "toy", "data": data}))
    assert Storage("toy", tmp_path, pytest.fail).read("own.json", own) == own({1: 3}, 1.0, {"$set": 5})


def test_what_a_snapshot_refuses_is_refused_in_memory_too():
    told = []
    assert not Storage("toy", None, told.append).write("box.json", Box(print))
    assert "Box cannot be stored" in told[0]
