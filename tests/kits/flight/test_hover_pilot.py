import numpy as np
import pytest

from engine import Body, Transform, math3d
from engine.collision import Collider
from engine.kits.flight import Hover, HoverPilot
from engine.kits.flight.hover import drive_hovercraft
from engine.kits.flight.hover_pilot import pilot_hovercraft
from engine.physics.body import move_bodies


def path(world, pilot, ticks=240):
    world.set_systems([pilot_hovercraft, drive_hovercraft, move_bodies])
    world.spawn(pose := Transform((0, 1, 0)), Body(), Hover(top_speed=25, throttle=1), Collider(2), pilot)
    return np.array([world.step() or pose.position.copy() for _ in range(ticks)])


@pytest.mark.parametrize("heading", [1.0, -2.5, 2 * np.pi - 1])
def test_it_takes_up_the_heading_the_short_way_round(world, heading):
    places = path(world, HoverPilot(heading), 360)
    assert math3d.bearing(places[-1] - places[-2]) == pytest.approx(math3d.wrap_angle(heading), abs=0.01)
    assert np.sign(places[30, 0]) == -np.sign(np.sin(heading))


@pytest.mark.parametrize("x", [-4, 0, 3])
def test_it_goes_round_an_obstacle_and_on(world, x):
    world.spawn(Transform((x, 1, -60)), Collider(8))
    places = path(world, HoverPilot(), 300)
    assert math3d.length(places - (x, 1, -60)).min() > 10
    assert places[-1, 2] < -90


def test_it_ignores_layers_outside_its_mask(world):
    world.spawn(Transform((1, 1, -60)), Collider(8, layers=2))
    assert not path(world, HoverPilot(mask=1))[:, 0].any()
