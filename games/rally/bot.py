"""The engine's driver, at the players' controls."""

from engine import Actions, World
from engine.ecs import NOBODY, TICK
from engine.input import MAX_PLAYERS
from engine.kits.racing import Car, Driver, Road, drive
from games.rally.rules import Player
from games.rally.tag import Tagger


class Bot:
    def __init__(self, road: Road, only: int = 0) -> None:
        """It drives every player's car, or `only` that of the player with this number."""
        self.road = road
        self.only = only
        self.drivers = [Driver(1.08 - 0.04 * (seat % 4)) for seat in range(MAX_PLAYERS)]

    def __call__(self, world: World) -> dict[str, float]:
        actions: dict[str, float] = {}
        for entity, (player, car) in world.query(Player, Car):
            if self.only not in (0, player.number):
                continue
            driver = self.drivers[player.seat]
            if world.has(entity, Tagger):
                it = world.get(entity, Tagger)
                driver.quarry = next((car for car, other in world.each(Tagger) if it.it and not other.it), NOBODY)
                driver.pace = 0.3 if it.truce else 1.0 if it.it else 0.52
            command, tap = drive(world, entity, driver, self.road, TICK), car.manual and not car.shifting
            held = {
                "accelerate": command.throttle,
                "brake": command.brake,
                "handbrake": command.handbrake,
                "rescue": command.rescue,
                "gear_up": tap and car.revs > 0.96 and not car.held,
                "gear_down": tap and car.revs < 0.45,
                **Actions.split("right", "left", command.steer),
            }
            actions |= Actions.of_player(
                1 if self.only else player.number, {name: round(float(value), 3) for name, value in held.items()}
            )
        return actions
