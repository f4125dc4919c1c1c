"""Whom the campaign's computer pilots attack: wingmen as they are ordered, and raiders as they were sent."""

import math

from engine import Actions, Transform, World, math3d, system
from engine.ai import Brain, Match, Patrol, Steering, SteeringPlugin
from engine.collision import Collider
from engine.ecs import NOBODY, Resource, Without
from engine.kits.combat import GunnerPlugin, Health, Selection, Target
from games.spacecombat.data import Data
from games.spacecombat.dogfight import Dogfighter, dogfight
from games.spacecombat.helm import is_for_the_inset
from games.spacecombat.spawning import Player
from games.spacecombat.state import ASSIST, FORM_UP, ORDERS, Identity, MissionState, Prey, Unaware, Ward, Wingman, say

_ANSWERS = dict(zip(ORDERS, ("Breaking to engage.", "On your target.", "Forming up, guns cold.")))


@system(phase="input")
def give_orders(actions: Actions, state: Resource[MissionState], world: World, data: Data) -> None:
    if not actions.pressed("orders") or is_for_the_inset(world, actions, "zoom_out"):
        return
    if wingman := world.first(Wingman):
        state.orders = ORDERS[(ORDERS.index(state.orders) + 1) % len(ORDERS)]
        say(world, f"{data.ships[world.get(wingman, Identity).kind].label}: {_ANSWERS[state.orders]}")


@system(phase="ai", after=dogfight, before=(GunnerPlugin, SteeringPlugin))
def follow_orders(
    wingman: Wingman,
    who: Identity,
    brain: Brain,
    target: Target,
    match: Match,
    patrol: Patrol,
    steering: Steering,
    state: Resource[MissionState],
    world: World,
    data: Data,
) -> None:
    """A wingman with nobody to fight flies beside the player. None gives an ambush away."""
    leader, kind = world.first(Player), data.ships[who.kind]
    orders = FORM_UP if world.first(Unaware) else state.orders
    target.range = 0.0 if orders == FORM_UP else kind.notice
    target.keep = orders == ASSIST
    target.interval = 3.0
    if orders in (ASSIST, FORM_UP):
        target.entity = world.get(leader, Selection).entity if orders == ASSIST else NOBODY
    match.weight = float(brain.state == "patrol")
    if match.weight:
        match.point = math3d.rotate(world.get(leader, Transform).rotation, wingman.place)
        patrol.weight, steering.top_speed = 0.0, kind.top_speed


@system(phase="ai", after=dogfight, before=(GunnerPlugin, SteeringPlugin))
def stalk_prey(
    prey: Prey, target: Target, fighter: Dogfighter, pose: Transform, _: Without[Unaware], world: World
) -> None:
    """Keeps a raider on its prey, while there is any."""

    def is_prey(ship: int) -> bool:
        return world.has(ship, Ward) if prey.wards else world.has(ship, Player)

    if is_prey(target.entity):
        return
    least = math.inf
    for ship, (health, hull, place) in world.query(Health, Collider, Transform):
        distance = math3d.length(place.position - pose.position)
        if is_prey(ship) and health.hull > 0 and distance < least:
            least = distance
            target.entity, fighter.break_off = ship, prey.break_off + hull.radius
