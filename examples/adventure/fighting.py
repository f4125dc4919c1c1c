"""Blows, and what comes of them."""

from dataclasses import dataclass

from engine import Entity, Transform, Vec3, World, math3d, system
from engine.animation import AnimationLayer
from engine.ecs import Events, Without
from engine.kits.combat import Health, Hit, Team
from engine.navigation import NavAgentPlugin
from engine.physics import Character, Ragdoll, RigidBody
from engine.scene import Cue

SHOVE = 7.0  # m/s, with which a blow throws back whoever it hits


@dataclass
class Fighter:
    clip: str = "Slash"
    damage: float = 1.0
    reach: float = 2.0
    lands_after: float = 0.18  # seconds
    lasts: float = 0.42
    is_steady: bool = False  # no blow stops or moves it
    wants_to_strike: bool = False
    swing: float = -1.0  # seconds into a blow; below 0 there is none
    reeling: float = 0.0  # seconds for which it cannot strike
    shove: Vec3 = (0.0, 0.0, 0.0)


@dataclass
class Strikable:
    """A blow pushes this rigid body."""

    impulse: float = 640.0  # N s


def is_in_reach(fighter: Fighter, pose: Transform, place: Vec3) -> bool:
    x, y, z = math3d.unrotate(pose.rotation, place - pose.position)
    return bool(math3d.hypot(x, z) < fighter.reach and z < 0.3 and abs(y) < 1.8)


@system(phase="drive")
def swinging(
    fighter: Fighter,
    pose: Transform,
    team: Team,
    arms: AnimationLayer,
    _: Without[Ragdoll],
    me: Entity,
    world: World,
    dt: float,
) -> None:
    fighter.reeling = max(fighter.reeling - dt, 0.0)
    if fighter.swing < 0:
        if fighter.wants_to_strike and fighter.reeling == 0:
            fighter.swing = 0.0
            arms.play(fighter.clip, loop=False, restart=True)
        return
    fighter.swing += dt
    if fighter.swing - dt < fighter.lands_after <= fighter.swing:
        world.emit(Cue("swing", pose.position))
        for other, (their_team, theirs, health) in world.query(Team, Transform, Health):
            if their_team.side != team.side and health.hull > 0 and is_in_reach(fighter, pose, theirs.position):
                world.emit(Hit(other, fighter.damage, me, side=team.side))
        for _thing, (strikable, body, theirs) in world.query(Strikable, RigidBody, Transform):
            if is_in_reach(fighter, pose, theirs.position):
                body.impulse = math3d.forward(pose.rotation) * strikable.impulse
                world.emit(Cue("hit", theirs.position))
    if fighter.swing >= fighter.lasts:
        fighter.swing = -1.0


@system(phase="response")
def reeling(hits: Events[Hit], world: World) -> None:
    for hit in hits:
        if not world.has(hit.target, Fighter):
            continue
        fighter, place = world.get(hit.target, Fighter), world.get(hit.target, Transform).position
        world.emit(Cue("hit" if hit.side == 0 else "hurt", place + (0, 1, 0)))
        if not fighter.is_steady:
            fighter.swing, fighter.reeling = -1.0, 0.3
            world.get(hit.target, AnimationLayer).play("Flinch", loop=False, restart=True)
            if world.has(hit.source, Transform):
                away = (place - world.get(hit.source, Transform).position) * (1, 0, 1)
                fighter.shove = math3d.normalize(away) * SHOVE


@system(phase="drive", after=NavAgentPlugin)
def staggering(fighter: Fighter, walker: Character, dt: float) -> None:
    if math3d.length(fighter.shove) > 0.5:
        walker.move = fighter.shove
        fighter.shove *= 1 - 9 * dt
