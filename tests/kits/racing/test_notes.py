import numpy as np
import pytest

from engine.kits.racing import pace_notes
from tests.kits.racing.rigs import oval


def test_an_oval_is_two_hairpins_where_its_pieces_put_them():
    course = oval(jumps=(36,))
    first, jump, second = pace_notes(course)
    assert [note.words for note in (first, jump, second)] == ["Hairpin left", "Jump", "Hairpin left"]
    assert (first.start, jump.start, second.start) == pytest.approx((100, 262, 372), abs=14)
    assert first.turn == pytest.approx(np.pi, abs=0.1)


def test_a_wider_bend_has_a_higher_grade_and_the_side_follows_the_pieces():
    notes = [pace_notes(oval(pieces=("2" * 12 + bend * 8) * 4)) for bend in ("3", "32", "1")]
    assert [len(lap) for lap in notes] == [4, 4, 4]
    tight, wide, left = (lap[0] for lap in notes)
    assert tight.grade == left.grade < wide.grade
    assert (tight.words, wide.words) == (f"Right {tight.grade}", f"Right {wide.grade} long")
    assert left.turn == pytest.approx(-tight.turn) == pytest.approx(np.pi / 2, abs=0.1)


def test_a_circle_is_one_bend():
    (note,) = pace_notes(oval(pieces="12" * 32))
    assert note.turn == pytest.approx(2 * np.pi, abs=0.05)
