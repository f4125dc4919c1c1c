"""What each event looks and sounds like, and the counts of those that are the players'."""

from engine import Body, Entity, Outcome, Transform, Vec3, World, math3d, system
from engine.ecs import Events
from engine.input import Players
from engine.kits.racing import Car, Crashed, Knocked, Landed, Passed, Race, Shifted
from engine.scene import Cue, Jumped
from games.rally.rules import Player
from games.rally.tag import Tagged

_LIGHT_TOUCH, _HARD_HIT = 3.0, 7.0  # m/s
_CONFETTI = ("#ff5a3c", "#ffd23c", "#ffffff", "#3c9cff")


@system
def count_down(race: Race, world: World, dt: float) -> None:
    left = -race.clock(world)
    if -dt / 2 < left < 4 and abs(left - round(left)) < dt / 2 and world.first(Player):
        world.emit(Cue("count" if round(left) else "go"))


@system(formerly="AnnouncerSystem")
def announce_crashes(crashes: Events[Crashed], knocks: Events[Knocked], world: World) -> None:
    for crash in crashes:
        world.stats["collisions"] += world.has(crash.car, Player) or world.has(crash.other, Player)
        velocity = world.get(crash.car, Body).velocity.copy()
        world.emit(Cue("crash" if crash.speed > _HARD_HIT else "scrape", crash.position, velocity=velocity))
    for knock in knocks:
        if knock.speed > _LIGHT_TOUCH:
            velocity = world.get(knock.car, Body).velocity.copy()
            world.emit(Cue("knock", world.get(knock.prop, Transform).position, velocity=velocity))


@system(formerly="AnnouncerSystem")
def announce_cars(
    landings: Events[Landed], shifts: Events[Shifted], jumps: Events[Jumped], tags: Events[Tagged], world: World
) -> None:
    for landing in landings:
        _cue(world, "landing", landing.car)
    for shift in shifts:
        if shift.up:
            _cue(world, "backfire", shift.car, at=(-0.45, 0.25, 2.1), way=(0.0, 0.0, 1.0))
    for jump in jumps:
        if world.tick and world.has(jump.entity, Car):
            _cue(world, "rescue", jump.entity)
    for tag in tags:
        _cue(world, "tagged", tag.car)


@system(formerly="AnnouncerSystem")
def announce_checkpoints(passes: Events[Passed], world: World) -> None:
    for passed in passes:
        outcome = world.find_resource(Outcome)
        if not world.has(passed.car, Player) or (outcome is not None and not outcome.won):
            continue
        world.stats["checkpoints"] += 1
        world.stats["laps"] += passed.lap
        world.stats["races_finished"] += passed.finished
        own = world.get(passed.car, Player).number if Players.of(world) else 0
        world.emit(Cue("finish" if passed.finished else "lap" if passed.lap else "checkpoint", player=own))
        if passed.lap:
            for color in _CONFETTI:
                _cue(world, "confetti", passed.car, at=(0.0, 4.0, -8.0), tint=color)


def _cue(
    world: World, effect: str, car: Entity, at: Vec3 = (0.0, 0.0, 0.0), way: Vec3 = (0.0, 1.0, 0.0), tint: str = "white"
) -> None:
    """`at` and `way` are in the car's frame."""
    pose, velocity = world.get(car, Transform), world.get(car, Body).velocity * (1, 0, 1)
    place = pose.position + math3d.rotate(pose.rotation, at)
    world.emit(Cue(effect, place, math3d.rotate(pose.rotation, way), velocity, tint=tint))
