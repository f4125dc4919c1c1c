"""Pilots: state machines, targeting and steering, all over whole columns."""

from engine.ai.hovering import HoverPilot, HoverPiloting
from engine.ai.states import Brain, State, StateMachine, Transition
from engine.ai.targeting import Gunner, Gunnery, Target, Targeting

__all__ = [
    "Brain", "Gunner", "Gunnery", "HoverPilot", "HoverPiloting", "State", "StateMachine", "Target", "Targeting",
    "Transition",
]  # fmt: skip
