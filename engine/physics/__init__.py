"""Things that move: a `Body` has a velocity, which a game or a kit's drive sets."""

from engine.physics.body import Body, MovementPlugin, MovementSystem, velocity_of

__all__ = ["Body", "MovementPlugin", "MovementSystem", "velocity_of"]
