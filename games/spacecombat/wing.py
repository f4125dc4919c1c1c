"""Whom the campaign's computer pilots attack: wingmen as they are ordered, and raiders as they were sent."""

import numpy as np

from engine import Actions, System, Transform, World, math3d, system
from engine.ai import Brain, Match, Patrol, Steering
from engine.collision import Collider
from engine.ecs import NOBODY, Resource, row_of
from engine.kits.combat import Health, Selection, Target
from games.spacecombat.data import Data
from games.spacecombat.dogfight import Dogfighter, DogfighterSystem
from games.spacecombat.spawning import Player
from games.spacecombat.state import ASSIST, FORM_UP, ORDERS, Identity, MissionState, Prey, Unaware, Ward, Wingman, say

_ANSWERS = dict(zip(ORDERS, ("Breaking to engage.", "On your target.", "Forming up, guns cold.")))


@system(phase="input")
def give_orders(actions: Actions, state: Resource[MissionState], world: World, data: Data) -> None:
    if actions.pressed("orders") and len(wing := world.entities(Wingman)):
        state.orders = ORDERS[(ORDERS.index(state.orders) + 1) % len(ORDERS)]
        say(world, f"{data.ships[world.get(wing[0], Identity).kind].label}: {_ANSWERS[state.orders]}")


class WingSystem(System, phase="ai", after=DogfighterSystem):
    """A wingman with nobody to fight flies beside the player. None gives an ambush away."""

    def __init__(self, data: Data) -> None:
        self.data = data

    def process(self, dt: float) -> None:
        world, leader = self.world, self.world.first(Player)
        orders = FORM_UP if len(world.rows(Unaware)) else world.resource(MissionState).orders
        frame = world.get(leader, Transform).rotation
        for ship, (wingman, target, match, who) in world.query(Wingman, Target, Match, Identity):
            kind = self.data.ships[who.kind]
            target.range = kind.notice * (orders != FORM_UP)
            target.keep = orders == ASSIST
            target.interval = 3.0
            if orders in (ASSIST, FORM_UP):
                target.entity = world.get(leader, Selection).entity if orders == ASSIST else NOBODY
            match.weight = float(world.get(ship, Brain).state == "patrol")
            if match.weight:
                match.point, world.get(ship, Patrol).weight = math3d.rotate(frame, wingman.place), 0.0
                world.get(ship, Steering).top_speed = kind.top_speed


class PreySystem(System, phase="ai", after=DogfighterSystem):
    """Keeps each raider that has a `Prey` on it, while there is any."""

    def process(self, dt: float) -> None:
        world, at = self.world, self.world.columns(Transform).position
        for ship, (prey, target, tactics) in world.query(Prey, Target, Dogfighter, without=Unaware):
            cls: type = Ward if prey.wards else Player
            if world.has(target.entity, cls):
                continue
            rows = world.rows(cls, Health, Collider)
            if len(rows := rows[world.columns(Health).hull[rows] > 0]):
                row = rows[np.argmin(math3d.length(at[rows] - at[row_of(ship)]))]
                target.entity, tactics.break_off = world.ids[row], prey.break_off + world.columns(Collider).radius[row]
