"""The Warden, who sweeps with its fist, and slams the floor into rings of fire that must be jumped."""

from dataclasses import dataclass

from engine import Entity, Model, Transform, World, math3d, script, system
from engine.animation import AnimationLayer, Animator
from engine.ecs import Lifetime
from engine.kits.combat import Health, Hit, HitFlash, Team
from engine.navigation import NavAgent
from engine.physics import Character
from engine.scene import Cue
from engine.scripts import until, wait

from .fighting import Fighter
from .foes import Foe, wake
from .heroes import Hero
from .quest import FOES, Wanted

RING_SPEED, RING_HEIGHT = 7.0, 0.35


@dataclass
class Warden:
    pass


@dataclass
class Ring:
    radius: float = 1.0


@system
def spreading(ring: Ring, pose: Transform, entity: Entity, world: World, dt: float) -> None:
    ring.radius += RING_SPEED * dt
    pose.scale = (ring.radius, RING_HEIGHT, ring.radius)
    for hero, (_, theirs, health) in world.query(Hero, Transform, Health):
        x, y, z = theirs.position - pose.position
        if abs(math3d.hypot(x, z) - ring.radius) < 0.25 and y < RING_HEIGHT and health.since_hit > 0.8:
            world.emit(Hit(hero, 1, entity, side=1))


@script
async def slamming(world: World, warden: Entity) -> None:
    await until(lambda: world.get(warden, Fighter).swing < 0)
    world.get(warden, Foe).is_held = True
    world.get(warden, Animator).play("Slam", loop=False, restart=True)
    await wait(1.15)
    place = world.get(warden, Transform).position.copy()
    world.emit(Cue("slam", place))
    ring = Model("adventure/models/ring.glb", shadow=False), Ring(), Lifetime(2.4)
    world.spawn(Transform(place, scale=(1, RING_HEIGHT, 1)), *ring)
    await wait(0.85)
    world.get(warden, Animator).play("Idle")
    world.get(warden, Foe).is_held = False


@script
async def guarding(world: World, warden: Entity) -> None:
    """With each third of its strength that it loses, it calls for help, and slams once more in a row."""
    health = world.get(warden, Health)
    for slams, helpers in enumerate(["", "first helpers", "second helpers"], 1):
        if helpers:
            wake(world, helpers)
        while health.hull > health.max_hull * (3 - slams) / 3:
            await wait(5)
            for _ in range(slams):
                await slamming(world, warden)


def rouse(world: World, warden: int) -> None:
    foe = Foe("warden", sight=22, pace=2.6, strikes_within=3.0, rests=1.1, gait="Walk")
    fist = Fighter("Club", damage=1.5, reach=3.3, lands_after=0.65, lasts=1.1, is_steady=True)
    strength = 45 + 30 * len(world.entities(Hero))
    world.add(warden, foe, fist, Health(strength, remains=True), Team(1), HitFlash(glow=0.15), Wanted())
    world.add(warden, Character(radius=0.9, height=3.4, layers=FOES), NavAgent(radius=0.9, turn_rate=4))
    world.add(warden, AnimationLayer(bone="Chest"))
