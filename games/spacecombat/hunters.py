"""A pilot who only runs or circles cannot be caught by guns, so the raiders send hunters after one."""

from engine import World, system
from engine.ecs import Events
from engine.kits.combat import Arrival, Health, Hit
from engine.scene import Cue
from games.spacecombat.data import Data
from games.spacecombat.dogfight import Dogfighter
from games.spacecombat.spawning import Bounty, Player


@system
def send_hunters(hits: Events[Hit], world: World, dt: float, data: Data) -> None:
    ship = world.first(Player)
    player, aimed = world.get(ship, Player), [*data.player.guns, *dict(data.player.missiles)]  # not the tail gun
    landed = any(hit.source == ship and hit.weapon in aimed and world.has(hit.target, Bounty) for hit in hits)
    fighting = world.get(ship, Health).hull > 0 and len(world.rows(Dogfighter, Bounty)) > 0
    player.lull = player.lull + dt if fighting and not landed else 0.0
    if player.lull >= data.mission.lull:
        player.lull, player.hunted = 0.0, world.time
        world.emit(Cue("wave"))
        for name in data.mission.hunters:
            world.emit(Arrival(name, opening=False))
