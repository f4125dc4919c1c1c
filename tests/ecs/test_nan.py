import math
import warnings

import numpy as np
import pytest

from engine import App, Body, Camera, EngineError, System, Transform, World, system
from engine.kits.combat import Health
from engine.scene import CameraRigPlugin, ChaseCamera


class Spoiler(System):
    def process(self, dt):
        if self.world.tick == 30:
            self.world.each(Body)[-1][1].velocity[0] = math.nan


def spoilt_app():
    app = App(headless=True)
    app.world.spawn(Transform(), Body())
    app.add(Spoiler())
    return app, app.world.spawn(Transform(), Body())


def test_looking_after_every_system_names_the_tick_the_system_the_entity_and_the_field(monkeypatch):
    monkeypatch.setenv("CENTARI_FIND_NAN", "1")
    app, ship = spoilt_app()
    with pytest.raises(EngineError) as error:
        app.step(40)
    assert str(error.value) == f"in tick 30, after Spoiler, Body.velocity of entity {ship} is [nan, 0.0, 0.0]"


def test_one_written_between_ticks_is_blamed_on_no_system():
    app, ship = spoilt_app()
    app.world.finds_nan, app.world.columns(Body).drag[1] = True, math.nan
    with pytest.raises(EngineError, match=f"in tick 0, before any system, Body.drag of entity {ship} is nan"):
        app.step()


def test_normal_play_goes_on_and_warns_once():
    app, ship = spoilt_app()
    with pytest.warns(UserWarning, match=f"by tick 60, Body.velocity of entity {ship} .*CENTARI_FIND_NAN=1") as told:
        app.step(200)
    assert len(told) == 1


def test_the_camera_that_trips_over_it_is_not_blamed():
    app, ship = spoilt_app()
    app.add(CameraRigPlugin())
    app.world.spawn(Transform(), Camera(), ChaseCamera(ship))
    with warnings.catch_warnings(action="error"), pytest.raises((EngineError, UserWarning)) as error:
        app.step(100)
    assert f"Body.velocity of entity {ship} is [nan" in str(error.value)


def test_every_part_of_a_large_world_gets_its_turn():
    world = World()
    world.warn_of_unserved = False
    last = world.spawn_batch(9000, Body())[-1]
    world.get(last, Body).spin[2] = math.inf
    with pytest.warns(UserWarning, match=f"Body.spin of entity {last}"):
        for _ in range(180):
            world.step()


def test_an_endless_time_and_a_despawned_entity_are_no_fault(world):
    world.finds_nan, world.warn_of_unserved = True, False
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
