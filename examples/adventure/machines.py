"""The vault's gates, lamps, plates and blades."""

from dataclasses import dataclass

from engine import Body, Entity, Model, Transform, World, math3d, script, system
from engine.animation import Tween, tween_end
from engine.ecs import Events
from engine.kits.combat import Health, Hit
from engine.navigation import NavObstacle
from engine.scene import Cue, Emitter, Hidden, Jumped
from engine.scripts import until

from .heroes import Hero
from .quest import Usable, Used, Wanted

BLADE_LENGTH = 4.5
LAMP_SECONDS = 15.0


@dataclass
class ColdLamp:
    flame: Entity
    burns_for: float = 0.0  # seconds more


@dataclass
class Crate:
    home: Entity  # to which the lever sends it back


@dataclass
class Plate:
    """Only a crate is heavy enough for it."""

    is_pressed: bool = False


@dataclass
class ResetLever:
    pass


@dataclass
class Blade:
    phase: float = 0.0
    rate: float = 1.9  # radians a second

    def angle_at(self, seconds: float) -> float:
        return float(0.85 * math3d.sin(self.rate * seconds + self.phase))


@system
def kindling(lamp: ColdLamp, pose: Transform, entity: Entity, uses: Events[Used], world: World, dt: float) -> None:
    if any(use.entity == entity for use in uses):
        lamp.burns_for = LAMP_SECONDS
        world.remove(entity, Usable, Wanted)
        world.remove(lamp.flame, Hidden)
        world.emit(Cue("drink", pose.position + (0, 1.3, 0)))
    elif lamp.burns_for > 0:
        lamp.burns_for -= dt
        world.get(lamp.flame, Emitter).strength = min(lamp.burns_for / LAMP_SECONDS + 0.2, 1.0)
        if lamp.burns_for <= 0:
            world.add(entity, Usable("Light"), Wanted())
            world.add(lamp.flame, Hidden())


@script
async def lighting_all(world: World) -> None:
    for entity in world.entities(ColdLamp).tolist():
        world.add(entity, Usable("Light"), Wanted())
    await until(lambda: all(lamp.burns_for > 0 for _, lamp in world.each(ColdLamp)))
    for entity, lamp in list(world.each(ColdLamp)):
        world.get(lamp.flame, Emitter).strength = 1.0
        world.remove(entity, ColdLamp)


@system
def weighing(plate: Plate, pose: Transform, model: Model, world: World) -> None:
    is_pressed = False
    for _, (_crate, theirs) in world.query(Crate, Transform):
        x, _y, z = theirs.position - pose.position
        is_pressed = is_pressed or max(abs(x), abs(z)) < 0.7
    if is_pressed and not plate.is_pressed:
        world.emit(Cue("found", pose.position))
    plate.is_pressed = is_pressed
    model.tint = (0.35, 1.0, 0.8, 1.0) if is_pressed else (1.0, 0.55, 0.25, 1.0)


@system
def resetting(uses: Events[Used], world: World) -> None:
    for use in uses:
        if world.has(use.entity, ResetLever):
            for entity, (crate, pose, body) in world.query(Crate, Transform, Body):
                pose.position, body.velocity = world.get(crate.home, Transform).position + (0, 1.5, 0), (0, 0, 0)
                world.emit(Jumped(entity))
                world.emit(Cue("vanish", pose.position))


@system
def scything(blade: Blade, pose: Transform, entity: Entity, world: World) -> None:
    pose.rotation = math3d.euler(0.0, 0.0, blade.angle_at(world.time))
    edge = pose.position + math3d.rotate(pose.rotation, (0, -BLADE_LENGTH, 0))
    for hero, (_, theirs, health) in world.query(Hero, Transform, Health):
        x, y, z = theirs.position + (0, 0.8, 0) - edge
        if abs(x) < 1.2 and abs(y) < 1.2 and abs(z) < 0.45 and health.since_hit > 0.8:
            world.emit(Hit(hero, 1, entity, side=1))


@script
async def opening(world: World, gate: Entity) -> None:
    world.emit(Cue("gate", world.get(gate, Transform).position))
    world.add(gate, Tween("Transform.position[1]", -4.7, seconds=1.5, easing="in_quad", relative=True))
    await tween_end(gate)
    world.remove(gate, NavObstacle)
