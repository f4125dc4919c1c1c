import numpy as np
import pytest

from engine import EngineError
from engine.kits.tiles.journal import Journal
from games.crawl.dice import Check, modifier, roll
from games.crawl.inventory import Inventory


@pytest.mark.parametrize(
    ("dice", "times", "low", "high"), [("2d6+1", 1, 3, 13), (" D8 - 2", 1, -1, 6), ("5", 2, 5, 5), ("d4+1", 2, 3, 9)]
)
def test_dice_cover_their_range_about_its_middle(dice, times, low, high):
    rng = np.random.default_rng(0)
    rolls = [roll(rng, dice, times) for _ in range(2000)]
    assert set(rolls) == set(range(low, high + 1))
    assert np.mean(rolls) == pytest.approx((low + high) / 2, abs=0.15)


@pytest.mark.parametrize("dice", ["", "2d", "d0", "1000d6", "2d6+", "fireball"])
def test_what_is_not_dice_is_refused(dice):
    with pytest.raises(EngineError, match="is not dice"):
        roll(np.random.default_rng(0), dice)


def test_checks_and_modifiers():
    passes = [[n for n in range(1, 21) if Check(n, 3, target).passed] for target in (15, 2, 40)]
    assert passes == [list(range(12, 21)), list(range(2, 21)), [20]]
    assert [modifier(score) for score in (7, 9, 10, 11, 18)] == [-2, -1, 0, 0, 4]
    assert str(Check(14, -1, 13)) == "14-1 vs 13"


def test_only_what_is_carried_can_be_worn_or_taken():
    pack = Inventory()
    assert not pack.wear("ring", "finger") and not pack.take("ring")
    pack.add("ring", 2)
    assert pack.wear("ring", "finger") and not pack.take("ring", 3) and pack.take("ring")
    assert pack.worn == {"finger": "ring"}
    assert pack.take("ring") and pack == Inventory()


def test_the_journal_keeps_its_latest_lines_through_a_snapshot(world):
    for n in range(100):
        Journal.write(world, str(n))
    world.restore(world.snapshot())
    assert [text for _, text, _ in world.resource(Journal).lines] == [str(n) for n in range(60, 100)]
