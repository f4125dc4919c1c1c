"""Imps, who club, and slingers, who throw fire. A level holds them as lairs, which the story wakes."""

from dataclasses import dataclass
from typing import Literal

from engine import Body, Entity, Model, Transform, World, math3d, system
from engine.animation import AnimationLayer, Animator
from engine.ecs import NOBODY, Events, Lifetime
from engine.kits.combat import Destroyed, Health, Hit, HitFlash, Team
from engine.navigation import NavAgent
from engine.physics import Character, Ragdoll
from engine.scene import BlobShadow, Cue, Emitter, Hidden

from .fighting import Fighter
from .heroes import Hero
from .quest import FOES, Pickup, Story, Wanted

FIRE_SPEED = 9.0


@dataclass
class Lair:
    """It becomes a foe when its group is woken."""

    group: str = ""
    kind: Literal["imp", "slinger"] = "imp"


@dataclass
class Foe:
    group: str = ""
    sight: float = 13.0
    pace: float = 3.4
    strikes_within: float = 1.5
    rests: float = 0.7  # seconds between blows
    gait: str = "Run"
    is_held: bool = False  # by a script


@dataclass
class Slinger:
    pass


@dataclass
class Fireball:
    pass


def wake(world: World, group: str, *, is_wanted: bool = True) -> None:
    """Those that are wanted come looking for the heroes, from however far."""
    for entity, lair in list(world.each(Lair)):
        if lair.group != group:
            continue
        foe, fighter = (
            Foe(group, sight=40 if is_wanted else 13),
            Fighter("Club", reach=1.9, lands_after=0.65, lasts=1.1),
        )
        if lair.kind == "slinger":
            foe.strikes_within, foe.rests, fighter.reach = 9.0, 1.8, 0.0
            world.add(entity, Slinger())
        if world.has(entity, Hidden):
            world.emit(Cue("vanish", world.get(entity, Transform).position))
        world.remove(entity, Lair, Hidden)
        world.add(entity, foe, fighter, Health(3, remains=True), Team(1), HitFlash(), BlobShadow(0.7, grounded=True))
        world.add(entity, Character(radius=0.35, height=1.2, layers=FOES), NavAgent(), Animator("Idle"))
        world.add(entity, AnimationLayer(bone="Chest", fade=0.05))
        if is_wanted:
            world.add(entity, Wanted())


def is_beaten(world: World, group: str) -> bool:
    return not any(foe.group == group for _, foe in world.each(Foe))


@system(phase="ai")
def hunting(
    foe: Foe, agent: NavAgent, fighter: Fighter, pose: Transform, animator: Animator, story: Story, world: World
) -> None:
    nearest, agent.target = foe.sight, NOBODY
    for hero, (_, theirs, health) in world.query(Hero, Transform, Health):
        if (distance := math3d.length(theirs.position - pose.position)) < nearest and health.hull > 0:
            nearest, agent.target = distance, hero
    fighter.wants_to_strike, agent.speed = False, 0.0
    if foe.is_held or story.is_in_cutscene:
        return
    if fighter.swing >= fighter.lands_after:
        fighter.reeling = fighter.lasts - fighter.swing + foe.rests
    elif agent.target != NOBODY and nearest < foe.strikes_within:
        fighter.wants_to_strike = True
        if fighter.swing < fighter.lands_after / 2:  # from then on, the blow can be stepped away from
            way = world.get(agent.target, Transform).position - pose.position
            pose.rotation = math3d.slerp(pose.rotation, math3d.euler(math3d.bearing(way)), 0.2)
    elif agent.target != NOBODY and fighter.swing < 0:
        agent.speed = foe.pace
    animator.clip = foe.gait if agent.speed > 0 else "Idle"


@system
def slinging(_: Slinger, fighter: Fighter, agent: NavAgent, pose: Transform, world: World, dt: float) -> None:
    if fighter.swing - dt < fighter.lands_after <= fighter.swing and agent.target != NOBODY:
        way = math3d.normalize(world.get(agent.target, Transform).position - pose.position)
        ball = Model("sphere", "#ffb040", glow=3), Emitter("trail"), Fireball(), Lifetime(1.6)
        world.spawn(Transform(pose.position + (0, 0.9, 0), scale=0.3), Body(way * FIRE_SPEED), *ball)


@system
def burning(_: Fireball, pose: Transform, ball: Entity, world: World) -> None:
    for hero, (_hero, theirs) in world.query(Hero, Transform):
        if math3d.length(theirs.position + (0, 0.8, 0) - pose.position) < 0.65:
            world.emit(Hit(hero, 0.5, ball, side=1))
            world.despawn(ball)
            return


@system
def dying(deaths: Events[Destroyed], world: World) -> None:
    for death in deaths:
        if not world.has(death.entity, Foe):
            continue
        place, blow = world.get(death.entity, Transform).position, world.get(death.entity, Fighter).shove
        world.remove(death.entity, Foe, Wanted, NavAgent, Fighter, BlobShadow)
        world.add(death.entity, Ragdoll(velocity=blow * 0.6 + (0, 2.5, 0)), Lifetime(4))
        world.emit(Cue("vanish", place))
        world.spawn(Transform(place + (0, 0.6, 0)), Model("adventure/models/coin.glb"), Body(spin=(0, 4, 0)), Pickup(2))
        world.stats["foes"] += 1
