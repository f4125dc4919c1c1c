"""State machines, steering and flocking, all over whole columns."""

from engine.ai.avoidance import Avoid, AvoidancePlugin
from engine.ai.flocking import Boid, BoidPlugin, Flock, FlockPlugin
from engine.ai.states import Brain, Condition, State, StateMachine, Transition
from engine.ai.steering import (
    Arrive,
    Evade,
    Flee,
    Match,
    Patrol,
    Pursue,
    Seek,
    Steering,
    SteeringPlugin,
    Wander,
    Waypoint,
    lay_route,
)
from engine.ai.turning import turn_toward, turned_toward

__all__ = [
    "Arrive", "Avoid", "AvoidancePlugin", "Boid", "BoidPlugin", "Brain", "Condition", "Evade", "Flee", "Flock",
    "FlockPlugin", "Match", "Patrol", "Pursue", "Seek", "State", "StateMachine", "Steering", "SteeringPlugin",
    "Transition", "Wander", "Waypoint", "lay_route", "turn_toward", "turned_toward",
]  # fmt: skip
