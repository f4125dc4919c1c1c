"""When each lesson makes sense, and which tune suits the race."""

from engine import Outcome, World
from engine.kits.racing import Car, Footing, Race, Racer
from games.rally.codriver import calls
from games.rally.data import Stage
from games.rally.rules import Player
from games.rally.tag import Tagger

CALM, BATTLE = "rally/sounds/cruise.ogg", "rally/sounds/race.ogg"
_DUEL = 30.0  # metres between two cars that are fighting for a place
_SETTLED = 25.0  # seconds into a race, before which only the pedals and the wheel are taught


def tune_for(world: World) -> str:
    """The fast one plays while a rival is close, up to the last checkpoint of a race, and all through tag."""
    race = world.resource(Race)
    if race.clock(world) < 0 or world.find_resource(Outcome) is not None:
        return CALM
    for _, (_, mine) in world.query(Player, Racer):
        close = sum(abs(racer.progress - mine.progress) < _DUEL for _, racer in world.each(Racer)) > 1
        if close or len(mine.splits) == race.laps * mine.checkpoints - 1:
            return BATTLE
    return BATTLE if world.first(Tagger) else CALM


def lesson_fits(name: str, world: World, stage: Stage) -> bool:
    if len(world.rows(Player)) > 1:
        return False  # the HUD shows two players their keys
    entity, time = world.first(Player), world.resource(Race).clock(world)
    car, footing = world.get(entity, Car), world.get(entity, Footing)
    grade = min(
        (note.grade for note in calls(stage.notes, stage.road, footing.along, car.speed) if note.grade), default=7
    )
    match name:
        case "steer":
            return time > 0
        case "brake":
            return grade <= 5 and car.speed > 15
        case "rescue":
            return time > 6 and abs(car.speed) < 4 and not footing.on_road
        case "gears":
            return car.manual and time > 0
        case "handbrake":
            return time > _SETTLED and grade <= 3
        case "camera":
            return time > _SETTLED and grade > 4
    return True
