"""The campaign that a round is played in, as its files have it now."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from engine import EngineError, World
from engine.kits.tiles import Campaign, read_campaign
from games.crawl import floors, maps
from games.crawl.rules import Rules

GENERATED = "generated"  # in place of a campaign's path


@dataclass
class Dungeon:
    campaign: Campaign
    closed: dict[str, str] = field(default_factory=dict)  # the maps that cannot be entered, each with the reason
    lost: str = ""  # why the campaign itself could not be read, if it could not
    difficulty: str = "normal"
    is_trial: bool = False  # the editor's play test, which has no score

    @property
    def table(self) -> str:
        """The name of its table of scores."""
        return self.campaign.title + (f", {self.difficulty}" if self.difficulty != "normal" else "")


def _generated(world: World, rules: Rules) -> Dungeon:
    """From the world's first draw, which is the same when a save of the round is loaded."""
    return Dungeon(floors.campaign(rules, int(world.rng.integers(1 << 62))))


def for_new_game(world: World, rules: Rules, path: str, warn: Callable[[str], object]) -> Dungeon:
    """Refuses a campaign with any map that cannot be played, and warns of one that cannot be won."""
    if path == GENERATED:
        return _generated(world, rules)
    campaign = read_campaign(path)
    for name, tilemap in campaign.maps.items():
        if problems := maps.faults(rules, tilemap) + maps.broken_links(rules, campaign, name):
            problem = problems[0]
            raise EngineError(f"{Path(path).parent / name}: {problem}")
    for name in campaign.maps:
        for problem in maps.dead_end(rules, campaign, name):
            warn(f"{Path(path).parent / name}: {problem}")
    return Dungeon(campaign)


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
