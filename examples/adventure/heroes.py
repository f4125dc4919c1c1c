"""The travellers: what their players' actions do, and what happens when they fall."""

import math
from dataclasses import dataclass, field

from engine import Actions, Camera, Entity, Model, Transform, Vec3, World, math3d, system
from engine.animation import AnimationLayer, Animator, blended
from engine.ecs import NOBODY, With, Without
from engine.kits.combat import Health, Hit, HitFlash, Team
from engine.levels import CarriedOver
from engine.physics import Character, Ragdoll, ThirdPersonCamera
from engine.scene import BlobShadow, Cue, Jumped
from engine.scripts import Dialogue, ScriptHandle

from .fighting import Fighter
from .quest import HEROES, WEIGHTS, Pickup, Story, Usable, Used, Waystone

PACE, JUMP, USING_REACH = 5.2, 5.0, 2.4  # m/s, m/s and metres
TOO_DEEP = -1.6  # the height, in the lake or a pit, from which a hero is fished out
ON_FOOT = blended({"Idle": 0, "Walk": 1.4, "Run": 4.5})
TINTS = ("white", "#b8ffb0")


@dataclass
class Hero:
    player: int
    camera: Entity = NOBODY
    potions: int = 1
    at_hand: Entity = NOBODY  # what they could use now
    is_shopping: bool = False
    busy_until: float = 0.0  # so that the key which ends a talk does not begin another
    talk: ScriptHandle = field(default_factory=ScriptHandle)
    down_for: float = 0.0
    firm_ground: Vec3 = (0.0, 0.0, 0.0)  # where they lately stood
    waystone: Vec3 = (0.0, 0.0, 0.0)


def is_busy(world: World, hero: Hero) -> bool:
    """Whether they are talking or shopping."""
    dialogue = world.find_resource(Dialogue)
    return hero.is_shopping or (dialogue is not None and dialogue.line_for(hero.player) is not None)


def spawn_hero(world: World, player: int) -> None:
    hero = world.spawn(
        Transform(),
        Model("adventure/models/traveller.glb", TINTS[player - 1]),
        Animator(ON_FOOT),
        AnimationLayer(bone="Chest", fade=0.05),
        BlobShadow(0.7, grounded=True),
        Character(radius=0.35, height=1.5, gravity_scale=1.8, layers=HEROES, mask=~WEIGHTS),
        Fighter(),
        Health(5, remains=True),
        HitFlash(),
        Team(0),
        CarriedOver(),
    )
    follow = ThirdPersonCamera(hero, pitch=-0.28, distance=6)
    world.add(
        hero, Hero(player, world.spawn(Transform(), Camera(fov=55, player=player, active=False), follow, CarriedOver()))
    )


@system(phase="input")
def walking(
    hero: Hero,
    pose: Transform,
    walker: Character,
    fighter: Fighter,
    actions: Actions,
    story: Story,
    world: World,
    dt: float,
) -> None:
    own, camera = actions.player(hero.player), world.get(hero.camera, ThirdPersonCamera)
    if story.is_in_cutscene:
        walker.move, fighter.wants_to_strike = (0, 0, 0), False
        return
    camera.yaw += own.axis("look_right", "look_left") + own.axis("turn_right", "turn_left") * 2.6 * dt
    pitch = camera.pitch + own.axis("look_down", "look_up") + own.axis("tilt_down", "tilt_up") * 1.5 * dt
    camera.pitch = min(max(pitch, -1.2), 0.4)
    way = math3d.clamp_length((own.axis("left", "right"), 0, own.axis("forward", "back")), 1)
    way = math3d.rotate(math3d.euler(camera.yaw), way)
    walker.move = way * PACE * (1.0 if fighter.swing < 0 else 0.45)
    if math3d.length(way) > 0.1:
        pose.rotation = math3d.slerp(pose.rotation, math3d.euler(math3d.bearing(way)), 0.3)
    if own.pressed("jump") and walker.grounded:
        walker.jump = JUMP
    fighter.wants_to_strike = own.held("attack")


@system(phase="input", after=walking)
def aiming(_: With[Hero], pose: Transform, fighter: Fighter, world: World) -> None:
    """A hero who strikes turns to the nearest foe that is almost in reach."""
    nearest, way = fighter.reach + 0.8, math3d.forward(pose.rotation)
    if fighter.wants_to_strike or 0 <= fighter.swing < fighter.lands_after:
        for _foe, (team, health, theirs) in world.query(Team, Health, Transform):
            offset = theirs.position - pose.position
            if team.side != 0 and health.hull > 0 and math3d.length(offset) < nearest:
                nearest, way = math3d.length(offset), offset
        pose.rotation = math3d.slerp(pose.rotation, math3d.euler(math3d.bearing(way)), 0.5)


@system(phase="animation")
def striding(_: With[Hero], walker: Character, animator: Animator, dt: float) -> None:
    animator.clip = ON_FOOT if walker.grounded or abs(walker.rise) < 1.5 else "Jump"
    animator.blend = math3d.approach(animator.blend, math3d.length(walker.velocity * (1, 0, 1)), 30 * dt)


@system
def reaching(
    hero: Hero, pose: Transform, _: Without[Ragdoll], me: Entity, actions: Actions, story: Story, world: World
) -> None:
    nearest, hero.at_hand = USING_REACH, NOBODY
    for thing, (_usable, theirs) in world.query(Usable, Transform):
        if (distance := math3d.length(theirs.position - pose.position)) < nearest and not story.is_in_cutscene:
            nearest, hero.at_hand = distance, thing
    if is_busy(world, hero):
        hero.busy_until = world.time + 0.3
    elif hero.at_hand != NOBODY and actions.player(hero.player).pressed("use") and world.time > hero.busy_until:
        world.emit(Used(hero.at_hand, me, hero.player))


@system
def gathering(pickup: Pickup, pose: Transform, thing: Entity, story: Story, world: World) -> None:
    for _, (_hero, theirs) in world.query(Hero, Transform):
        if math3d.length(theirs.position + (0, 0.6, 0) - pose.position) < 1.3:
            story.coins += pickup.coins
            world.emit(Cue(pickup.effect, pose.position))
            world.despawn(thing)
            return


@system
def drinking(hero: Hero, health: Health, pose: Transform, actions: Actions, world: World) -> None:
    if actions.player(hero.player).pressed("drink") and hero.potions > 0 and 0 < health.hull < health.max_hull:
        hero.potions -= 1
        health.hull = health.max_hull
        world.emit(Cue("drink", pose.position + (0, 1, 0)))


@system
def keeping_safe(hero: Hero, pose: Transform, walker: Character, _: Without[Ragdoll], me: Entity, world: World) -> None:
    for _stone, (_waystone, theirs) in world.query(Waystone, Transform):
        if math3d.length(theirs.position - pose.position) < 6:
            hero.waystone = theirs.position
    if pose.position[1] < TOO_DEEP:
        pose.position = hero.firm_ground
        world.emit(Jumped(me))
        if world.get(me, Health).hull > 0.5:  # a ducking never kills
            world.emit(Hit(me, 0.5))
    elif walker.grounded and pose.position[1] > -0.2 and world.tick % 30 == 0:
        hero.firm_ground = pose.position - walker.velocity * (0.15, 0, 0.15) + (0, 0.3, 0)  # a step back from any edge


@system
def falling(hero: Hero, health: Health, pose: Transform, me: Entity, story: Story, world: World, dt: float) -> None:
    """It costs half of the purse."""
    if health.hull > 0:
        return
    if hero.down_for == 0:
        world.add(me, Ragdoll(velocity=(0, 2, 0)))
        world.stats["falls"] += 1
    hero.down_for += dt
    if hero.down_for > 3:
        world.remove(me, Ragdoll)
        hero.down_for, health.hull = 0.0, health.max_hull
        story.coins = math.ceil(story.coins / 2)
        pose.position = hero.waystone
        world.emit(Jumped(me))
