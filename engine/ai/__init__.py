"""Pilots: state machines, targeting and steering, all over whole columns."""

from engine.ai.avoidance import Avoid, Avoidance
from engine.ai.cruising import CruisePilot, CruisePiloting, Lead, Leading
from engine.ai.dogfight import Dogfighter, Dogfighting
from engine.ai.flocking import Boid, Boids, Flock, Flocking
from engine.ai.flying import FlightPilot, FlightPiloting
from engine.ai.formations import Formation, Formations, FormationShape, Slot
from engine.ai.hovering import HoverPilot, HoverPiloting
from engine.ai.selection import Selecting, Selection
from engine.ai.skirmish import Skirmisher, Skirmishing
from engine.ai.states import Brain, State, StateMachine, Transition
from engine.ai.steering import Arrive, Evade, Flee, Match, Patrol, Pursue, Seek, Steer, Steering, Wander, lay_route
from engine.ai.targeting import Gunner, Gunnery, Target, Targeting
from engine.ai.turning import turn_toward
from engine.ai.turrets import Turret, Turrets

__all__ = [
    "Arrive", "Avoid", "Avoidance", "Boid", "Boids", "Brain", "CruisePilot", "CruisePiloting", "Dogfighter",
    "Dogfighting", "Evade", "Flee", "FlightPilot", "FlightPiloting", "Flock", "Flocking", "Formation", "FormationShape",
    "Formations", "Gunner", "Gunnery", "HoverPilot", "HoverPiloting", "Lead", "Leading", "Match", "Patrol", "Pursue",
    "Seek", "Selecting", "Selection", "Skirmisher", "Skirmishing", "Slot", "State", "StateMachine", "Steer", "Steering",
    "Target", "Targeting", "Transition", "Turret", "Turrets", "Wander", "lay_route", "turn_toward",
]  # fmt: skip
