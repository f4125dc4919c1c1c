"""What the player is told of the world. The HUD draws it, and the bot flies by it."""

import numpy as np

from engine import Array, Body, Transform, World
from engine.ecs import row_of
from engine.kits.combat import Arsenal, Health, Selection
from games.spacecombat.data import Data
from games.spacecombat.spawning import Player
from games.spacecombat.state import MissionState, marked


class Instruments:
    """One moment's readings."""

    def __init__(self, world: World, data: Data) -> None:
        self.world = world
        self.data = data
        self.ship = world.first(Player)
        self.pose, self.health = world.get(self.ship, Transform), world.get(self.ship, Health)
        self.arsenal, selection = world.get(self.ship, Arsenal), world.get(self.ship, Selection)
        self.enemies, self.distances = selection.candidates(world, self.ship)  # each has a blip on the radar
        self.target, self.chosen = selection.entity, self.enemies == selection.entity
        self.state = state = world.find_resource(MissionState)
        self.objective = data.campaign[state.mission].objectives[max(state.objective, 0)] if state else None
        named = marked(world, self.objective) if self.objective and self.objective.targets else None
        self.marked = np.zeros_like(self.chosen) if named is None else (self.enemies[:, None] == named).any(axis=1)

    @property
    def waypoint(self) -> Array | None:
        """The next ring, or the place in which to hide."""
        if self.state and self.objective and self.state.rings < len(self.objective.places):
            return np.array(self.objective.places[self.state.rings])
        return None

    def places(self, entities: Array | int) -> Array:
        return self.world.columns(Transform).position[row_of(entities)]

    def velocity(self, entity: int) -> Array:
        return self.world.get(entity, Body).velocity if self.world.has(entity, Body) else np.zeros(3)
