"""Pilots: state machines, targeting and steering, all over whole columns."""

from engine.ai.avoidance import Avoid, Avoidance
from engine.ai.cruising import CruisePilot, CruisePiloting
from engine.ai.flocking import Boid, Boids, Flock, Flocking
from engine.ai.flying import FlightPilot, FlightPiloting
from engine.ai.formations import Formation, Formations, FormationShape, Slot
from engine.ai.hovering import HoverPilot, HoverPiloting
from engine.ai.selection import Selecting, Selection
from engine.ai.states import Brain, State, StateMachine, Transition
from engine.ai.steering import Arrive, Evade, Flee, Match, Patrol, Pursue, Seek, Steer, Steering, Wander, lay_route
from engine.ai.targeting import Gunner, Gunnery, Target, Targeting
from engine.ai.turrets import Turret, Turrets

__all__ = [
    "Arrive", "Avoid", "Avoidance", "Boid", "Boids", "Brain", "CruisePilot", "CruisePiloting", "Evade", "Flee",
    "FlightPilot", "FlightPiloting", "Flock", "Flocking", "Formation", "FormationShape", "Formations", "Gunner",
    "Gunnery", "HoverPilot", "HoverPiloting", "Match", "Patrol", "Pursue", "Seek", "Selecting", "Selection", "Slot",
    "State", "StateMachine", "Steer", "Steering", "Target", "Targeting", "Transition", "Turret", "Turrets", "Wander",
    "lay_route",
]  # fmt: skip
