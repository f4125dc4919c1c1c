"""What is carried from one mission to the next, and the ships and weapons that it lets the player choose."""

from dataclasses import dataclass, field, replace

from engine import EngineError, Outcome, World
from games.spacecombat.data import Data, Ship
from games.spacecombat.operations import Operation
from games.spacecombat.state import MissionState


@dataclass
class Progress:
    mission: int = 0  # its place in campaign.toml
    ship: str = "kestrel"
    first_gun: str = "pulse"
    second_gun: str = "scatter"
    first_rack: str = "seeker"
    second_rack: str = "swarm"
    resting: list[str] = field(default_factory=list)  # wingmen who were shot down in the last mission, and miss this
    score: int = 0


def operation_of(progress: Progress, data: Data) -> Operation:
    if not 0 <= progress.mission < len(data.campaign):
        raise EngineError(f"the campaign is at mission {progress.mission + 1}, but there are {len(data.campaign)}")
    return data.campaign[progress.mission]


def on_offer(progress: Progress, data: Data) -> tuple[list[str], list[str], list[str]]:
    """The ships, guns and missiles that have been granted so far, with any that the player has now."""
    names = [name for operation in data.campaign[: progress.mission + 1] for name in operation.grants]
    names += [progress.ship, progress.first_gun, progress.second_gun, progress.first_rack, progress.second_rack]
    weapons = [name for name in data.weapons if name in names]
    return (
        [name for name in data.ships if name in names],
        [name for name in weapons if not data.weapons[name].homing],
        [name for name in weapons if data.weapons[name].homing],
    )


def fitted(progress: Progress, data: Data) -> Ship:
    """The chosen ship with the chosen weapons. Two racks of one missile hold twice as many."""
    guns, racks = [progress.first_gun, progress.second_gun], [progress.first_rack, progress.second_rack]
    if unknown := sorted({progress.ship} - data.ships.keys() | {*guns, *racks} - data.weapons.keys()):
        name = unknown[0]
        raise EngineError(f"the campaign was saved with {name!r}, which the present ships and weapons do not have")
    ship = data.ships[progress.ship]
    rounds = [(name, dict(ship.missiles).get(name, 1) * racks.count(name)) for name in dict.fromkeys(racks)]
    return replace(ship, guns=list(dict.fromkeys(guns)), missiles=rounds)


def after_mission(progress: Progress, world: World, data: Data) -> Progress | None:
    if not world.resource(Outcome).won:
        return progress
    if progress.mission + 1 == len(data.campaign):
        return None
    score, downed = progress.score + int(world.stats["score"]), list(world.resource(MissionState).downed)
    return replace(progress, mission=progress.mission + 1, resting=downed, score=score)
