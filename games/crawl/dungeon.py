"""The campaign that a round is played in, as its files have it now."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from engine import EngineError, World
from engine.content import cache_until_edited, find
from engine.kits.tiles import Campaign, read_campaign
from games.crawl import floors, maps
from games.crawl.ground import Ground
from games.crawl.rules import Rules

GENERATED = "generated"  # in place of a campaign's path


@dataclass
class Dungeon:
    campaign: Campaign
    closed: dict[str, str] = field(default_factory=dict)  # the maps that cannot be entered, each with the reason
    lost: str = ""  # why the campaign itself could not be read, if it could not
    difficulty: str = "normal"
    is_trial: bool = False  # the editor's play test, which has no score
    _grounds: dict[str, Ground] = field(default_factory=dict, compare=False, repr=False)

    def ground(self, name: str) -> Ground:
        """A map's. It is kept, since an agent starts on it very often."""
        if name not in self._grounds:
            self._grounds[name] = Ground(self.campaign.maps[name])
        return self._grounds[name]

    @property
    def table(self) -> str:
        """The name of its table of scores."""
        return self.campaign.title + (f", {self.difficulty}" if self.difficulty != "normal" else "")


def _generated(world: World, rules: Rules) -> Dungeon:
    """From the world's first draw, which is the same when a save of the round is loaded."""
    return Dungeon(floors.campaign(rules, int(world.rng.integers(1 << 62))))


class Dungeons:
    """Those for new games. The last is used again while its files stay the same, since an agent starts very many."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._read = cache_until_edited(self._checked)

    def open(
        self, world: World, path: str, difficulty: str, warn: Callable[[str], object], *, is_trial: bool
    ) -> Dungeon:
        """Refuses a campaign with any map that cannot be played, and warns of one that cannot be won."""
        if path == GENERATED:
            return replace(_generated(world, self._rules), difficulty=difficulty, is_trial=is_trial)
        dungeon, dead_ends = self._read(find(path), Path(path).parent, difficulty, is_trial=is_trial)
        for dead_end in dead_ends:
            warn(dead_end)
        return dungeon

    def _checked(self, file: Path, folder: Path, difficulty: str, *, is_trial: bool) -> tuple[Dungeon, list[str]]:
        """`folder` is the campaign's, as the player named it."""
        rules, campaign = self._rules, read_campaign(file)
        for name, tilemap in campaign.maps.items():
            if problems := maps.faults(rules, tilemap) + maps.broken_links(rules, campaign, name):
                raise EngineError(f"{folder / name}: {problems[0]}")
        dead_ends = [
            f"{folder / name}: {one}" for name in campaign.maps for one in maps.dead_end(rules, campaign, name)
        ]
        return Dungeon(campaign, difficulty=difficulty, is_trial=is_trial), dead_ends


def for_saved_game(world: World, rules: Rules, path: str) -> Dungeon:
    """Refuses nothing, since a save holds the map that it is on. What is wrong only bars the stairs that lead to it."""
    if path == GENERATED:
        return _generated(world, rules)
    closed: dict[str, str] = {}
    try:
        campaign = read_campaign(path, closed)
    except EngineError as error:
        return Dungeon(Campaign(), lost=str(error))
    for name, tilemap in campaign.maps.items():
        for problem in maps.faults(rules, tilemap)[:1]:
            closed.setdefault(name, f"{name}: {problem}")
    return Dungeon(campaign, closed)
