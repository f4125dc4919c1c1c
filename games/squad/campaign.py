"""From one mission to the next: who goes on."""

from dataclasses import replace

from engine import Outcome, World
from games.squad.data import Data, require
from games.squad.fleet import Squad
from games.squad.mission_data import SQUAD_SIZE, Progress, Wing
from games.squad.missions import Mission


def mission_name(data: Data, progress: Progress) -> str:
    return list(data.missions)[min(progress.stage, len(data.missions) - 1)]


def first_stage(data: Data) -> Progress:
    return Progress(0, [replace(wing) for wing in next(iter(data.missions.values())).force])


def force(data: Data, progress: Progress) -> list[Wing]:
    """The survivors, and the new squad if there is one."""
    wings = [*(progress.wings or [Wing()]), *([Wing(progress.recruits)] if progress.recruits else [])]
    for wing in wings:
        require(wing.kind, data.kinds, "the campaign's squads")
    return wings


def after_stage(data: Data, progress: Progress, world: World) -> Progress | None:
    """Each squad that is left gains a rank, and the next mission's new pilots go to the weakest."""
    if not world.resource(Outcome).won:
        return progress
    if progress.stage + 1 >= len(data.missions):
        return None
    wings = []
    for number, (entity, wing) in enumerate(zip(world.resource(Mission).wings, force(data, progress))):
        left = world.get(entity, Squad).strength if world.alive(entity) else 0
        if left or number == 0:
            wings.append(Wing(wing.kind, max(left, 1), wing.rank + 1))
    plan = list(data.missions.values())[progress.stage + 1]
    for _ in range(plan.replacements):
        weakest = min(wings, key=lambda wing: wing.ships)
        weakest.ships = min(weakest.ships + 1, SQUAD_SIZE)
    return Progress(progress.stage + 1, wings, plan.recruits, progress.score + world.stats["score"])
