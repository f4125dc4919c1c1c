"""Which music and which lessons suit the moment."""

from engine import Outcome, World
from engine.collision import SolidMesh, radius_of
from engine.kits.combat import Health
from games.spacecombat.data import CAPITAL, Data
from games.spacecombat.instruments import Instruments
from games.spacecombat.spawning import Player
from games.spacecombat.state import Unaware, Wingman
from games.spacecombat.victory import is_watching_grave

STEERING_LESSONS = ("mouse_steering", "steer")
_NEAR = 1100.0  # metres within which an enemy is a fight


def music(world: World, data: Data) -> str:
    seen = Instruments(world, data)
    near, step = seen.enemies[seen.distances < _NEAR], seen.objective
    at_ease = bool(step and step.optional)
    racing = bool(step and step.aim == "fly")
    over = world.find_resource(Outcome) is not None or seen.health.hull <= 0
    if over or at_ease or len(world.rows(Unaware)):
        return "spacecombat/calm.ogg"
    capital = any(radius_of(world, ship) > CAPITAL for ship in seen.enemies.tolist())
    if capital or racing or (len(near) and seen.health.hull < seen.health.max_hull / 3):
        return "spacecombat/peril.ogg"
    return "spacecombat/battle.ogg" if len(near) else "spacecombat/calm.ogg"


def _is_flying(world: World) -> bool:
    is_over = world.find_resource(Outcome) is not None or is_watching_grave(world)
    return world.get(world.first(Player), Health).hull > 0 and not is_over


def steering_lesson_fits(name: str, world: World, has_gamepad: bool) -> bool:
    """A player is taught the mouse, or else the keys or the stick."""
    has_mouse = world.get(world.first(Player), Player).mouse and not has_gamepad
    return _is_flying(world) and has_mouse == (name == "mouse_steering")


def lesson_fits(name: str, world: World, data: Data) -> bool:
    if not _is_flying(world):
        return False
    seen = Instruments(world, data)
    near = seen.enemies[seen.distances < 700]
    match name:
        case "gun" | "missile" | "switch":
            return len(near) > 0 and not len(world.rows(Unaware))
        case "target":
            return len(seen.enemies) > 1
        case "mission_target":
            return bool(seen.marked.any() and not seen.marked.all())
        case "orders":
            return len(world.rows(Wingman)) > 0
        case "strafe":
            return bool(world.has(near, SolidMesh).any())
        case "roll" | "view":
            return not len(near)
    return True
