"""Aiming with the mouse. It moves a mark, and the craft turns to that no faster than it could by the keys."""

from engine import Actions, system
from engine.kits.flight import Hover
from games.krk.craft import Pilot
from games.krk.data import Match
from games.krk.rules import drive_craft

_FURTHEST = 0.55  # radians by which the mark can lead the nose, which keeps it in view
_RESPONSE = 0.08  # seconds
_THERE = 0.0005  # radians


@system(phase="input", after=drive_craft)
def aim_with_mouse(pilot: Pilot, hover: Hover, actions: Actions, dt: float, match: Match) -> None:
    moved = actions.player(pilot.number).axis("aim_right", "aim_left") * match.mouse_turn
    if hover.steer or not (moved or pilot.aim):  # a key or a stick takes over
        pilot.aim = 0.0
        return
    rate = hover.turning * hover.turn_rate
    pilot.aim = min(max(pilot.aim + moved - rate * dt, -_FURTHEST), _FURTHEST)
    coasting = rate * Hover.TURN_LAG  # how much further it would turn if it let go now
    hover.steer = min(max((pilot.aim - coasting) / (hover.turn_rate * _RESPONSE), -1.0), 1.0)
    if abs(pilot.aim) < _THERE and abs(coasting) < _THERE:
        pilot.aim = 0.0
