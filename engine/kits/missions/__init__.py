"""What a mission tells its player: a briefing before it, and during it objectives, announcements and the radio."""

from engine.kits.missions.briefing import Briefing
from engine.kits.missions.messages import draw_announcement, draw_radio
from engine.kits.missions.objective_list import HealthBar, draw_objectives
from engine.kits.missions.objectives import ObjectiveState, ObjectiveStatus, countdown, mission_state

__all__ = [
    "Briefing", "HealthBar", "ObjectiveState", "ObjectiveStatus", "countdown", "draw_announcement", "draw_objectives",
    "draw_radio", "mission_state",
]  # fmt: skip
