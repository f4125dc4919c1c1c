"""All that a round of Crawl depends on, besides its seed."""

from dataclasses import dataclass, field

from engine.runner import Difficulty

CAMPAIGN = "crawl/campaign.toml"
LONGEST_NAME = 12


@dataclass
class Options:
    hero: str = ""  # left out, the seed chooses
    speed: int = 100  # per cent
    campaign: str = CAMPAIGN
    map: str = ""  # where to begin, if not at the first map's start
    cell: tuple[int, int] | None = None
    name: str = ""
    abilities: list[int] = field(default_factory=list)  # left out, the class's usual ones
    difficulty: Difficulty = "normal"

    def __post_init__(self) -> None:
        if not 50 <= self.speed <= 200:
            raise ValueError(f"the speed must be from 50 to 200 per cent, not {self.speed}")
        if len(self.name) > LONGEST_NAME or not self.name.isprintable():
            raise ValueError(f"a name has at most {LONGEST_NAME} letters, on one line, unlike {self.name!r}")
        if len(self.abilities) not in (0, 6) or not all(3 <= score <= 18 for score in self.abilities):
            raise ValueError(f"the abilities must be six scores from 3 to 18, not {self.abilities}")
