"""A track as its maker writes it, and the line that its string of pieces traces."""

import math
from dataclasses import dataclass, field
from typing import Annotated, Literal

import numpy as np

from engine import math3d
from engine.content import Degrees, Range, Ref
from engine.errors import EngineError
from engine.kernel import Array

TURN = math.radians(11.25)
STEP, STRAIGHT = 4.5, 10.0  # metres: a turning piece and a straight one
MAX_PIECES, MAX_LISTED = 600, 200
MAX_GAP = 6.0  # metres; a smaller gap between the end and the start is spread round the loop
LEAD_IN, RUN_OFF = 10, 12  # straights that a point-to-point road gains before its start and after its finish
MIN_LENGTH = 200.0  # metres, of a point-to-point road
_TURNS = {"1": 1, "2": 0, "3": -1}
_CIRCLE = round(2 * math.pi / TURN)  # turning pieces

PropName = Annotated[str, Ref("prop")]
Piece = Annotated[int, Range(1, MAX_PIECES)]
Aside = Annotated[float, Range(-200, 200)]
Far = Annotated[float, Range(-1e6, 1e6)]


@dataclass
class Landmark:
    """One prop beside a piece, `aside` metres to the right of the road's middle. It faces the road."""

    prop: PropName
    piece: Piece
    aside: Aside
    turn: Degrees = 0.0


@dataclass
class Lake:
    """A hollow beside a piece, which fills with water."""

    piece: Piece
    aside: Aside
    radius: Annotated[float, Range(10, 200)] = 50.0


@dataclass
class Track:
    """A track file. In `pieces`, 1 is a short step to the left, 2 a straight and 3 a short step to the right.

    One that is not a `loop` runs from point to point.
    """

    name: str
    pieces: str
    country: Annotated[str, Ref("country")]
    about: str = ""
    width: Annotated[float, Range(7, 16)] = 11.0
    hills: Annotated[float, Range(0, 40)] = 14.0  # metres from the deepest dale to the highest top, roughly
    seed: Annotated[int, Range(0, 2**32)] = 0
    barriers: Literal["bends", "all"] = "bends"
    jumps: list[Piece] = field(default_factory=list)
    lakes: list[Lake] = field(default_factory=list)
    scenery: list[Landmark] = field(default_factory=list)
    origin: tuple[Far, Far] = (0.0, 0.0)  # the x and z of the start line
    loop: bool = field(default=True, repr=False)  # a loop's times are kept under a digest of the other fields' repr

    def __post_init__(self) -> None:
        points, count = trace(self.pieces, self.loop), len("".join(self.pieces.split()))
        _check_clearance(points, self.width + 12, self.loop)
        listed = {
            "jumps": self.jumps,
            "lakes": [lake.piece for lake in self.lakes],
            "scenery": [landmark.piece for landmark in self.scenery],
        }
        for key, pieces in listed.items():
            if len(pieces) > MAX_LISTED:
                raise EngineError(f"{key}: {len(pieces):,} entries are over the limit of {MAX_LISTED}")
            for n, piece in enumerate(pieces, 1):
                if piece > count:
                    raise EngineError(f"{key}[{n}]: there is no piece {piece}; the last is {count}")


def trace(pieces: str, loop: bool = True) -> Array:
    """The (x, z) at the start of each piece and, last, at the road's end. The first piece sets off from 0 along -Z.

    A road that is no loop has its lead-in and run-off as well.
    """
    written = _turns(pieces)
    turns = written if loop else np.pad(written, (LEAD_IN, RUN_OFF))
    headings = (np.cumsum(turns) - turns / 2) * TURN
    steps = -np.column_stack([math3d.sin(headings), math3d.cos(headings)]) * np.where(turns, STEP, STRAIGHT)[:, None]
    points = np.vstack([(0.0, 0.0), np.cumsum(steps, axis=0)])
    if loop:
        _check_closed(int(turns.sum()), *points[-1])
        return points - np.linspace(0, 1, len(points))[:, None] * points[-1]
    if (length := np.where(written, STEP, STRAIGHT).sum()) < MIN_LENGTH:
        raise EngineError(f"pieces: the road is {length:g} m long; one that is no loop takes at least {MIN_LENGTH:g} m")
    return points - points[LEAD_IN]


def _turns(pieces: str) -> Array:
    written = "".join(pieces.split())
    if not 0 < len(written) <= MAX_PIECES:
        raise EngineError(f"pieces: there are {len(written):,}; a track takes from 1 to {MAX_PIECES}")
    for n, digit in enumerate(written, 1):
        if digit not in _TURNS:
            before = pieces[: pieces.index(digit)].split("\n")
            raise EngineError(
                f"pieces: piece {n} (line {len(before)}, column {len(before[-1]) + 1} of the string) is {digit!r}; "
                "use 1 for left, 2 for straight and 3 for right"
            )
    return np.array([_TURNS[digit] for digit in written])


def _check_closed(turns: int, x: float, z: float) -> None:
    gap = math3d.hypot(x, z)
    ends = (
        f"pieces: the loop does not close: it ends {gap:.1f} m from the start "
        f"({abs(z):.1f} m {'past' if z < 0 else 'short of'} the line and {abs(x):.1f} m {'left' if x < 0 else 'right'})"
    )
    if missing := (_CIRCLE if turns > 0 else -_CIRCLE) - turns:
        fix = f"{abs(missing)} more of piece {1 if missing > 0 else 3}"
        raise EngineError(f"{ends} and {abs(missing) * math.degrees(TURN):g} degrees off a full turn; it needs {fix}")
    if gap > MAX_GAP:
        raise EngineError(f"{ends}; bring that within {MAX_GAP:g} m")


def _check_clearance(points: Array, least: float, loop: bool) -> None:
    """Two stretches may not cross, or lie so close that their verges would."""
    along = np.cumsum(math3d.hypot(*np.diff(points, axis=0).T))
    x, z = points[1:].T
    apart = np.sqrt(np.square(x[:, None] - x) + np.square(z[:, None] - z))
    between = np.abs(along[:, None] - along)
    apart[(np.minimum(between, along[-1] - between) if loop else between) < 2 * least] = np.inf
    if apart.min() < least:
        a, b = (_piece_name(n, len(apart), loop) for n in sorted(divmod(int(apart.argmin()), len(apart))))
        raise EngineError(f"pieces: {a} comes within {apart.min():.0f} m of {b}; keep them {least:.0f} m apart")


def _piece_name(index: int, count: int, loop: bool) -> str:
    if loop or LEAD_IN <= index < count - RUN_OFF:
        return f"piece {index + 1 - LEAD_IN * (not loop)}"
    return "the straight before the start" if index < LEAD_IN else "the straight after the finish"
