"""Puts a mission of the campaign into the world: its field, its friends, its rings and its groups of raiders."""

import itertools
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from engine import Array, Model, Transform, World, math3d
from engine.ai import Match, Patrol, Steering, lay_route
from engine.animation import Animator
from engine.collision import CollisionMesh, radius_of
from engine.ecs import uncompiled
from engine.kits.combat import Health, Target
from engine.kits.flight import Cruise, CruisePilot
from engine.scene import Cue
from games.spacecombat.asteroids import headroom, strew_asteroids
from games.spacecombat.data import SCENERY, Data
from games.spacecombat.dogfight import Dogfighter
from games.spacecombat.operations import Group, Objective, Operation
from games.spacecombat.spawning import Player, give_pilot, spawn_gate, spawn_raider, spawn_ship
from games.spacecombat.state import Beacon, Identity, Prey, Unaware, Voyage, Ward, Wingman
from games.spacecombat.weak_points import fit_weak_points
from games.spacecombat.wrecks import spawn_derelict

_WING = np.array([(-50, 4, -70), (50, 4, -70), (-100, 10, -100), (100, 10, -100)])  # ahead, where they can be seen
_LANE = 20.0  # metres that are kept clear round the straight way from one ring to the next
_SCATTER = 90.0  # metres


def _lane(points: ArrayLike, radius: float) -> list[tuple[float, ...]]:
    """Spheres along a line."""
    legs = itertools.pairwise(np.asarray(points, float))
    return [(*at, radius) for a, b in legs for at in np.linspace(a, b, 2 + int(math3d.length(b - a) / max(radius, 40)))]


def _clearings(data: Data, operation: Operation) -> list[tuple[float, ...]]:
    """Where no rock may lie: ahead of the player, round each ring, and wherever a large ship will be."""
    start = np.array(operation.start)
    clear = [(*data.mission.gate, data.mission.clearing)]
    clear += _lane([start, start + math3d.normalize(operation.toward - start) * 700], 130)
    groups = [*operation.wards, *(group for step in operation.objectives for group in step.groups)]
    for group in groups:
        for name, place in zip(group.members, group.at):
            if (kind := data.ships[name]).large and group.near == "field":
                room, aside = CollisionMesh.beside(kind.model).reach * kind.scale + 90, np.subtract(place, group.at[0])
                clear += [(*place, room), *_lane(np.add([group.at[0], *group.route], aside), room)]
    for step in operation.objectives:
        clear += [(*place, step.radius + 15) for place in step.places] + _lane(step.places, _LANE)
    return clear


def spawn_operation_field(world: World, data: Data, operation: Operation) -> None:
    spawn_gate(world, data.mission, data.skies[operation.sky])
    for name, place in operation.derelicts:
        spawn_derelict(world, data.ships[name], place)
    clear = _clearings(data, operation)
    course = [operation.start, *(at for step in operation.objectives if step.aim == "fly" for at in step.places)]
    for rocks in operation.rocks:
        strew_asteroids(world, rocks, data.mission.reach, clear, SCENERY)
    for rocks in operation.course_rocks:
        strew_asteroids(world, rocks, data.mission.reach, clear, SCENERY, along=course)


def spawn_wingmen(world: World, data: Data, names: Sequence[str]) -> None:
    leader = world.first(Player)
    pose = world.get(leader, Transform)
    for name, place in zip(names, itertools.cycle(_WING)):
        kind, at = data.ships[name], pose.position + math3d.rotate(pose.rotation, place)
        ship = spawn_ship(world, kind, at, math3d.forward(pose.rotation), 0, trail="trail")
        give_pilot(world, data, ship, kind, leader)
        world.get(ship, Steering).acceleration = kind.acceleration
        world.add(ship, Wingman(place), Identity(name), Match(leader, weight=0))


def _places(world: World, group: Group) -> list[Array]:
    """Where each member appears."""
    origin = np.zeros(3)
    if group.near != "field":
        around = world.rows(Ward) if group.near == "wards" and len(world.rows(Ward)) else world.rows(Player)
        origin = world.columns(Transform).position[around].mean(axis=0)
    places = [origin + place for place in group.at[: len(group.members)]]
    for n in range(len(group.members)):
        if n >= len(places) or group.near != "field":
            spots = origin + group.at[min(n, len(group.at) - 1)] + math3d.normal(world.rng, 0, _SCATTER, (12, 3))
            places[n : n + 1] = [spots[headroom(world, spots).argmax()]]
    return places


def spawn_wards(world: World, data: Data, group: Group) -> None:
    places = _places(world, group)
    for name, place in zip(group.members, places):
        kind, route = data.ships[name], np.reshape(group.route, (-1, 3)) + place - places[0]
        ship = spawn_ship(
            world, kind, place, route[0] - place if len(route) else np.array([0, 0, -1]), 0, trail="trail"
        )
        world.add(ship, Ward(), Identity(name))
        if len(route):
            way = Patrol(lay_route(world, route, loop=False)[0], reach=120)
            world.add(ship, Steering(kind.top_speed, kind.acceleration), CruisePilot(), way, Voyage(route[-1]))
        else:
            world.remove(ship, Cruise)


@uncompiled
def spawn_group(world: World, data: Data, group: Group, unaware: bool = False) -> None:
    places, ships = _places(world, group), list[int]()
    for name, place in zip(group.members, places):
        kind, route = data.ships[name], np.reshape(group.route, (-1, 3)) + place - places[0]
        if len(route) and (kind.large or not ships):
            ship = spawn_raider(world, data, kind, place, lay_route(world, route, loop=False)[0])
            if kind.large:
                world.add(ship, Voyage(route[-1]))
        elif len(route):
            ship = spawn_raider(world, data, kind, place, ships[0])
            world.get(ship, Patrol).point, world.get(ship, Steering).acceleration = place - places[0], kind.acceleration
        else:
            ship = spawn_raider(world, data, kind, place, world.first(Player))
        ships.append(ship)
        world.add(ship, Identity(name))
        if group.prey != "nearest":
            world.add(ship, Prey(group.prey == "wards", kind.break_off))
        if not kind.top_speed:
            world.remove(ship, Cruise, CruisePilot, Steering)
        fit_weak_points(world, ship, kind)
        if unaware:
            health = world.get(ship, Health)
            health.shield = health.max_shield = world.get(ship, Target).range = 0.0
            world.add(ship, Unaware())
        else:
            _rouse(world, ship, kind.notice > 0)
        if group.warp:
            world.emit(Cue("warp", place, scale=radius_of(world, ship) / 14))


def _rouse(world: World, ship: int, fights: bool) -> None:
    target = world.get(ship, Target)
    target.range = np.inf if fights else 0.0
    target.keep = world.has(ship, Prey)
    target.interval = 6.0


@uncompiled
def raise_alarm(world: World, data: Data, shields: bool) -> None:
    """The `Unaware` fighters attack and their large ships run, with their shields up or without."""
    for ship in world.entities(Unaware).tolist():
        kind, health = data.ships[world.get(ship, Identity).kind], world.get(ship, Health)
        health.shield = health.max_shield = kind.shield * shields
        _rouse(world, ship, kind.notice > 0)
        world.get(ship, Dogfighter).top_speed *= 1.3 if kind.large else 1
        world.remove(ship, Unaware)


def spawn_beacons(world: World, objective: Objective) -> None:
    """A ring at each of its places, square to the way from the one before."""
    before = world.get(world.first(Player), Transform).position
    for n, place in enumerate(objective.places):
        pose = Transform(place, math3d.look_rotation(np.subtract(place, before)), objective.radius)
        ring = Model("spacecombat/beacon.glb", shadow=False, layers=SCENERY)
        world.spawn(pose, ring, Animator("Turn"), Beacon(n))
        before = np.array(place)
    light_beacons(world, 0)


def light_beacons(world: World, passed: int) -> None:
    """Only the next three show, and the first of them is bright."""
    for _, (beacon, model) in world.query(Beacon, Model):
        model.visible = passed <= beacon.number < passed + 3
        model.tint, model.glow = ("#ff9420", 0.45) if beacon.number == passed else ("#b8c8d8", 0.0)
