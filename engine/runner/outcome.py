"""How a round ends."""

from dataclasses import dataclass, field


@dataclass
class Outcome:
    """A resource: set it to end the round. The world runs on for `delay` seconds, then results are shown."""

    title: str
    won: bool = False
    score: float | None = None  # offered to the table of best scores
    table: str = ""  # which table, if the game keeps several
    is_time: bool = False  # the score is seconds, so lower is better
    lines: list[tuple[str, str]] = field(default_factory=list)  # a label and a value each
    delay: float = 2.5
    lower_is_better: bool = False  # as with strokes or moves
