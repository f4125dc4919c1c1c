"""A pilot who only runs or circles cannot be caught by guns, so the raiders send hunters after one."""

from engine import World, system
from engine.ecs import Events
from engine.kits.combat import Arrival, Health, Hit
from engine.scene import Cue
from games.spacecombat.data import Data, Ship
from games.spacecombat.dogfight import Dogfighter
from games.spacecombat.spawning import Bounty, Player


@system
def send_hunters(hits: Events[Hit], world: World, dt: float, data: Data) -> None:
    ship = world.first(Player)
    player = world.get(ship, Player)
    landed = any(hit.source == ship and world.has(hit.target, Bounty) and _is_aimed(hit, data.player) for hit in hits)
    fighting = world.get(ship, Health).hull > 0 and len(world.rows(Dogfighter, Bounty)) > 0
    player.lull = player.lull + dt if fighting and not landed else 0.0
    if player.lull >= data.mission.lull:
        player.lull, player.hunted = 0.0, world.time
        world.emit(Cue("wave"))
        for name in data.mission.hunters:
            world.emit(Arrival(name, opening=False))


def _is_aimed(hit: Hit, kind: Ship) -> bool:
    """The tail gun aims itself."""
    return hit.weapon in kind.guns or any(hit.weapon == name for name, _ in kind.missiles)
