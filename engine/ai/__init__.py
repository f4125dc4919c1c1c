"""State machines, steering and flocking."""

from engine.ai.avoidance import Avoid, AvoidancePlugin
from engine.ai.flocking import Boid, BoidPlugin, Flock, FlockPlugin
from engine.ai.states import Brain, Condition, State, StateMachine, Transition, check_states, think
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
from engine.math3d import turn_toward
from engine.math3d.compiled import turned_toward

__all__ = [
    "Arrive", "Avoid", "AvoidancePlugin", "Boid", "BoidPlugin", "Brain", "Condition", "Evade", "Flee", "Flock",
    "FlockPlugin", "Match", "Patrol", "Pursue", "Seek", "State", "StateMachine", "Steering", "SteeringPlugin",
    "Transition", "Wander", "Waypoint", "check_states", "lay_route", "think", "turn_toward", "turned_toward",
]  # fmt: skip
