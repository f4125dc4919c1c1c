"""A bare country, a level oval and a skid pad."""

import functools
from dataclasses import replace

import numpy as np

from engine import Body, Transform, World
from engine.kits import racing as d
from engine.kits.racing.barriers import stop_cars_at_barriers
from engine.kits.racing.car import GRAVITY, drive_cars
from engine.kits.racing.collisions import part_cars
from engine.kits.racing.country import Stripe, Surface
from engine.kits.racing.drivers import driver_systems
from engine.kits.racing.race import count_checkpoints, hold_cars_on_the_grid, rank_racers, rescue_cars
from engine.kits.racing.suspension import feel_the_surface, settle_cars
from engine.physics.body import move_bodies
from engine.scene import Environment

OVAL = "2" * 10 + "1" * 16 + "2" * 20 + "1" * 16 + "2" * 10
PROPS = {
    "post": d.Prop("cylinder", radius=0.4, far=90, clearing=9),
    "card": d.Prop(image="disc"),
    "sign": d.Prop("cone"),
}
COUNTRY = d.Country(
    road=Surface(dust="dust", dustiness=0.2),
    verge=Surface(grip=0.5, drag=0.4),
    shallows=Surface(drag=0.9),
    stripes=[Stripe(1.0, "gray")],
    land=("green",),
    rock="gray",
    water="blue",
    barrier="cube",
    gates=("plane",) * 6,
    sign="sign",
    light=Environment(),
)


def track(**changes):
    return d.Track(**{"name": "Oval", "pieces": OVAL, "country": "bare", "hills": 0.0} | changes)


@functools.cache
def oval(scatter=None, **changes):
    return d.Course(track(**changes), replace(COUNTRY, scatter=scatter() if scatter else []), PROPS)


def bare_car(world, place=(0.0, 0.0), speed=0.0, heading=0.0, handling=None, footing=None, **controls):
    velocity = -speed * np.array([np.sin(heading), 0, np.cos(heading)])
    car = d.Car(**{"speed": speed, "heading": heading, "gear": 1 + int(min(speed // 11, 4))} | controls)
    pose = Transform((place[0], 0, place[1]))
    return world.spawn(pose, Body(velocity), car, handling or d.Handling(), footing or d.Footing())


def pad(*systems):
    world = World(0, 64)
    world.warn_of_unserved = False  # it has only some of the systems of a car
    world.set_systems([drive_cars, move_bodies, *systems])
    return world


def circuit(course, *systems, weather=None, laps=1):
    world = World(0, 4096)
    world.set_resource(d.Race(laps, start=0.0))
    driving = (
        hold_cars_on_the_grid,
        *driver_systems(course.road),
        rescue_cars.given(course=course),
        drive_cars,
        move_bodies,
    )
    touching = (
        part_cars,
        stop_cars_at_barriers.given(barriers=course.barriers),
        settle_cars.given(course=course),
        feel_the_surface.given(course=course, weather=weather or d.Weather()),
    )
    world.set_systems([*driving, *touching, count_checkpoints.given(road=course.road), rank_racers, *systems])
    return world


def on_road(world, course, along, aside=0.0, speed=0.0, *components):
    entity = bare_car(world)
    world.add(entity, Body(gravity=GRAVITY), *components)
    d.put_on_road(world, entity, course, along, aside, speed)
    return entity


def run(world, seconds, until=lambda: False, event=None):
    """Step, and return the events of one type that came up."""
    events = []
    for _ in range(round(seconds * 60)):
        world.step()
        events += world.events(event)
        if until():
            break
    return events
