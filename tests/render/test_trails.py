import numpy as np
import pytest

from engine import App, Body, Camera, Transform
from engine.scene import Environment, Jumped, Trail


def scene(distance=100.0, seconds=2.0):
    """A trail whose head crosses the view at a pixel a tick, from column 20."""
    app, metres = App(size=(200, 200), headless=True, quality="low", max_entities=16), distance / 100
    app.world.set_resource(Environment())
    app.world.spawn(Transform((0, 0, distance)), Camera(fov=90, far=1e5))
    mover = app.world.spawn(Transform((-80 * metres, 0, 0)), Body((60 * metres, 0, 0)), Trail("red", 3, seconds))
    return app, mover


def redness(app):
    """The most in each column of the picture."""
    app.render()
    pixels = np.asarray(app.screenshot(), int)
    return (pixels[..., 0] - pixels[0, 0, 0]).max(axis=0)


@pytest.mark.parametrize("distance", [100, 5000])
@pytest.mark.parametrize("seconds", [1, 2])
def test_a_trail_is_unbroken_and_as_long_as_its_seconds_at_any_distance(distance, seconds):
    app, _ = scene(distance, seconds)
    app.step(160)
    red = redness(app)
    lit = np.flatnonzero(red > 0)
    assert lit[-1] == pytest.approx(180, abs=1)
    assert lit[0] == pytest.approx(180 - 60 * seconds, abs=6)
    assert len(lit) == lit[-1] - lit[0] + 1
    assert red[170] > red[150] > red[130]


def test_a_jump_leaves_no_trail_between_the_two_places():
    app, mover = scene()
    app.step(20)
    app.world.get(mover, Transform).position[0] = 50
    app.world.emit(Jumped(mover))
    app.step(20)
    assert np.flatnonzero(redness(app))[0] == pytest.approx(151, abs=1)
