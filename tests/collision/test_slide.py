import itertools
from fractions import Fraction

import numpy as np
import pytest

from engine import EngineError
from engine.collision import slide_box

GAP = [(-9, 1, 12, 1), (4, 1, 9, 1)]
MIRRORINGS = list(itertools.product((1, -1), (1, -1), (False, True)))
FRAMES = [(1, 0, 0), (0.1, 0.3, 0.7), (0.37, -12.345, 1 / 3), (7.3, 1000.1, -250.7), (1e-3, 0.2, 0.1)]

# A unit box at the origin: obstacles, moves in turn, and where it ends.
CASES = {
    "a face stops one axis": ([(-9, 2, 30, 1)], [(3, 4)], (3, 1)),
    "two faces stop both": ([(-9, 2, 30, 1), (3, -9, 1, 30)], [(5, 5)], (2, 1)),
    "passing a wall's end frees the axis": ([(-9, 1, 11, 1)], [(5, 5)], (5, 3)),
    "it turns into an exact opening": (GAP, [(6, 6)], (4, 3)),
    "it stops at the opening": (GAP, [(3, 3)], (3, 0)),
    "the blocked axis carries over": (GAP, [(3, 3), (1, 1)], (3, 1)),
    "it carries over a rest": (GAP, [(3, 3), (0, 0), (2, 1)], (3, 1)),
    "small ticks do the same": (GAP, [(0.1, 0.1)] * 60, (4, 3)),
    "a shallow push turns in": (GAP, [(12, 1)], (3, 0.75)),
    "a narrower opening is passed": ([(-9, 1, 12, 1), (3.999, 1, 9, 1)], [(6, 6)], (6, 0)),
    "corner meets corner": ([(3, 2, 1, 1)], [(4, 2)], (4, 1)),
    "corners graze": ([(2, 0, 1, 1)], [(3, 3)], (3, 3)),
    "seams do not snag": ([(x, 1, 1, 1) for x in range(-2, 12)], [(9, 2)], (9, 0)),
    "a corridor of its own width": ([(x, y, 1, 1) for x in range(12) for y in (-1, 1)], [(9, 0)], (9, 0)),
    "a thin wall is not jumped": ([(50, -5, 0, 10)], [(1000, 0)], (49, 0)),
    "the whole journey in one move": ([*GAP, (4.5, 5, 2.5, 1)], [(10, 10)], (8, 5)),
}


@pytest.mark.parametrize("case", CASES)
def test_each_condition_in_every_mirroring_offset_and_size(case):
    obstacles, moves, end = CASES[case]
    for (sx, sy, swap), (scale, ox, oy), stretch in itertools.product(MIRRORINGS, FRAMES, (1, 0.9)):

        def turned(x, y, sx=sx, sy=sy, swap=swap, scale=scale, stretch=stretch):
            return (x * sx * scale, y * sy * scale * stretch)[:: -1 if swap else 1]

        def placed(x, y, w, h, ox=ox, oy=oy):
            (ax, ay), (bx, by) = turned(x, y), turned(x + w, y + h)
            return min(ax, bx) + ox, min(ay, by) + oy, *map(abs, turned(w, h))

        box, last = placed(0, 0, 1, 1), None
        for move in moves:
            position, last = slide_box(box, turned(*move), [placed(*o) for o in obstacles], last)
            box = (*position, *box[2:])
        assert box == pytest.approx(placed(*end, 1, 1), abs=1e-9), (sx, sy, swap, scale)


def test_whole_numbers_come_out_exact():
    assert slide_box((0, 0, 1, 1), (6, 6), GAP) == ((4, 3), "x")
    assert slide_box((0, 0, 1, 1), (3, 3), GAP) == ((3, 0), "y")
    assert slide_box((0.1, 0.2, 1, 1), (0.7, -0.3), []) == ((0.1 + 0.7, 0.2 - 0.3), None)


def depth(box, obstacles):
    low, high = (
        np.maximum(box[:2], obstacles[:, :2]),
        np.minimum(box[:2] + box[2:], obstacles[:, :2] + obstacles[:, 2:]),
    )
    return (high - low).min(axis=1).max(initial=-1)


def crept(box, move, obstacles, last):
    """The same rules by brute force: whole boxes, exact numbers, and steps so small that no event falls inside one."""
    x, y, w, h = box

    def free(px, py):
        return not any(px < a + c and a < px + w and py < b + d and b < py + h for a, b, c, d in obstacles)

    dx, dy = (Fraction(int(np.sign(part)), 2) for part in move)
    for _ in range(2 * abs(move[0])):
        can_x, can_y = free(x + dx, y), free(x, y + dy)
        if can_x and can_y and not free(x + dx, y + dy):
            can_x, can_y = last == "x", last == "y"
        if can_x != can_y:
            last = "y" if can_x else "x"
        x, y = x + dx * can_x, y + dy * can_y
    return float(x), float(y)


def test_diagonal_moves_among_tiles_match_creeping_at_any_scale():
    rng = np.random.default_rng(1)
    for _ in range(300):
        cells = [(x, y, *rng.integers(1, 3, 2).tolist()) for x, y in rng.integers(-9, 9, (45, 2)).tolist()]
        box = (0, 0, *rng.integers(1, 3, 2).tolist())
        cells = [cell for cell in cells if depth(np.array(box), np.array([cell])) <= 0]
        move, last = (rng.choice((-1, 1), 2) * rng.integers(1, 9)).tolist(), str(rng.choice(["x", "y"]))
        scale, shift = rng.uniform(0.05, 9), np.array([*rng.uniform(-99, 99, 2), 0, 0])
        found = slide_box(
            np.multiply(box, scale) + shift, np.multiply(move, scale), np.multiply(cells, scale) + shift, last
        )
        assert (found.position - shift[:2]) / scale == pytest.approx(crept(box, move, cells, last), abs=1e-9)


def test_random_walks_never_overlap_or_go_backward_and_use_the_whole_move():
    rng = np.random.default_rng(2)
    for _ in range(60):
        box, last = np.array([0, 0, *rng.uniform(0.05, 2, 2)]), None
        walls = np.hstack([rng.uniform(-12, 12, (70, 2)), rng.uniform(0.01, 3, (70, 2))])
        walls = walls[[depth(box, wall[None]) <= 0 for wall in walls]]
        for move in rng.normal(size=(40, 2)) * rng.choice((1e-9, 0.1, 4), (40, 1)):
            half = slide_box(box, move / 2, walls, last)
            halves = slide_box((*half.position, *box[2:]), move / 2, walls, half.last_blocked)
            position, last = slide_box(box, move, walls, last)
            assert halves.position == pytest.approx(position, abs=1e-9)
            share = (position - box[:2]) * np.sign(move)
            assert (share >= -1e-12).all() and (share <= np.abs(move) + 1e-12).all()
            box[:2] = position
            assert depth(box, walls) <= 0


def test_a_box_that_starts_inside_can_leave_but_goes_no_deeper():
    wall = [(0.9, -5, 3, 10)]
    assert slide_box((0, 0, 1, 1), (2, 1), wall).position == (0, 1)
    assert slide_box((0, 0, 1, 1), (-2, 1), wall).position == (-2, 1)


@pytest.mark.parametrize(
    "arguments",
    [
        ((0, 0, -1, 1), (1, 1), []),
        ((0, 0, 1), (1, 1), []),
        ((0, 0, 1, 1), (float("nan"), 1), []),
        ((0, 0, 1, 1), (1, 1), [(0, 0, 1)]),
        ((0, 0, 1, 1), (1, 1), [(0, 0, float("inf"), 1)]),
        ((0, 0, 1, 1), (1, 1), [], "z"),
    ],
)
def test_nonsense_is_refused(arguments):
    with pytest.raises(EngineError):
        slide_box(*arguments)


def test_the_rounding_of_a_very_long_wall_does_not_hide_an_opening():
    for gap in np.random.default_rng(3).uniform(1, 2, 50):
        walls = [(gap - 1e6, 0.3, 1e6, 1), (gap + 0.3, 0.3, 1, 1)]
        position, last = slide_box((0, 0, 0.3, 0.3), (sum(walls[0][::2]), 1), walls)
        assert slide_box((*position, 0.3, 0.3), (0.5, 0.5), walls, last).position == pytest.approx((gap, 0.5))
