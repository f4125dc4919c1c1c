import math
from dataclasses import dataclass

import numpy as np
import pytest

from engine import App, Body, EngineError, System, Transform, Vec3, World, system
from engine.kits.combat import Health


@dataclass
class Tally:
    mean: float = 0.0


class ThroughAView(System):
    def process(self, dt):
        if self.world.tick == 30:
            self.world.each(Body)[-1][1].velocity[0] = math.nan


class ThroughAColumn(System):
    def process(self, dt):
        if self.world.tick == 30:
            self.world.columns(Body).velocity[self.world.rows(Body, Health), 0] = math.nan


@system
def compiled(body: Body, health: Health, world: World):
    if world.tick == 30:
        body.velocity[0] = math.inf * body.drag


@system
def bystander(body: Body, pose: Transform, health: Health, world: World):
    pose.position[1] = len(str(body.velocity[1]))


def crowd(count=1):
    app = App(headless=True)
    app.world.warn_of_unserved = False
    app.world.spawn_batch(count, Transform(), Body())
    return app, app.world.spawn(Transform(), Body(), Health())


@pytest.mark.filterwarnings("ignore:.*runs as Python")
@pytest.mark.parametrize("count", [1, 40_000])
@pytest.mark.parametrize("spoiler", [ThroughAView, ThroughAColumn, lambda: compiled])
def test_the_tick_the_system_the_entity_and_the_field_are_named(spoiler, count):
    app, ship = crowd(count)
    app.add(culprit := spoiler(), bystander.placed("input"), bystander.placed("late"))
    with pytest.raises(EngineError) as error:
        app.step(40)
    name = type(culprit).__name__
    assert str(error.value) == f"in tick 30, after {name}, Body.velocity of entity {ship} is [nan, 0.0, 0.0]"


def test_one_in_a_resource_is_named_too():
    @system
    def averaging(body: Body, tally: Tally):
        tally.mean = math.inf * body.drag

    app, _ = crowd()
    app.world.set_resource(Tally())
    app.add(averaging)
    with pytest.raises(EngineError, match=r"in tick 0, after averaging, Tally\.mean is nan"):
        app.step()


def test_one_written_between_ticks_is_blamed_on_no_system():
    app, ship = crowd(9000)
    app.world.get(ship, Body).spin[2] = math.inf
    with pytest.raises(EngineError, match=f"in tick 0, before any system, Body.spin of entity {ship}"):
        app.step()


def test_every_part_of_a_large_world_gets_its_turn():
    app, ship = crowd(9000)
    app.world.columns(Health).hull[9000] = math.nan
    with pytest.raises(EngineError, match=f"Health.hull of entity {ship} is nan"):
        app.step(300)


def test_an_endless_time_and_a_despawned_entity_are_no_fault(world):
    world.warn_of_unserved = False
    _, gone, _ = (world.spawn(Body(), Health(since_hit=math.inf)) for _ in range(3))
    world.get(gone, Body).velocity[0] = math.nan
    world.despawn(gone)
    world.step()
    assert world.tick == 1


@system
def crush(body: Body):
    body.gravity = body.drag * math.inf


def test_endless_gravity_is_refused_however_it_is_given(world):
    body = world.get(world.spawn(Body(drag=1)), Body)
    world.set_systems([crush])
    world.warn_of_unserved = False
    for give in (
        lambda: world.spawn(Body(gravity=math.inf)),
        lambda: world.spawn_batch(2, Body(gravity=np.array([1, -math.inf]))),
        lambda: setattr(body, "gravity", math.inf),
        world.step,
    ):
        with pytest.raises(EngineError, match=r"Body\.gravity cannot be .*inf.*: it must be finite"):
            give()


def test_nan_in_a_resources_vector_or_an_optional_number_stops_the_tick(world):
    @dataclass
    class Breeze:
        velocity: Vec3 = (0, 0, 0)

    @dataclass
    class Maybe:
        number: float | None = None

    @system
    def blowing(breeze: Breeze):
        breeze.velocity = np.zeros(3) * math.nan

    world.set_resource(Breeze())
    world.add_plugins(blowing)
    with pytest.raises(EngineError, match=r"in tick 0, after blowing, Breeze.velocity is .nan"):
        world.step()
    with pytest.raises(EngineError, match=r"Maybe.number"):
        world.get(world.spawn(Maybe()), Maybe).number = math.nan
