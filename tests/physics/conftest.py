import pytest

from engine import Transform
from engine.collision import Collider
from engine.physics import Physics, RigidBody


@pytest.fixture
def floor(world):
    """A world with physics, and ground whose top is at y = 0."""
    world.add_plugins(Physics())
    return world.spawn(Transform((0, -0.5, 0)), Collider(0, (60, 0.5, 60)), RigidBody("static"))


@pytest.fixture
def run(world):
    """Runs for some seconds, and returns the events of one class."""
    return lambda seconds, cls=None: [
        e for _ in range(round(seconds * 60)) for e in (world.step(), world.events(cls))[1]
    ]
