"""A champion's entrance: the fight slows, and the view leaves the cockpit to watch each of them arrive."""

import math
from dataclasses import dataclass

from engine import Array, Body, Color, Entity, Model, Transform, World, math3d, script
from engine.animation import Animator
from engine.collision import Collider, raycast
from engine.ecs import Name, TimeScale
from engine.kits.combat import Projectile
from engine.kits.flight import Hover
from engine.scene import Cue, Hidden, RideCamera
from engine.scripts import wait
from games.krk.craft import LOOK_DOWN, SEAT, Pilot
from games.krk.data import FENCE, SCENERY

SECONDS = 3.6  # for each champion
ARRIVES = 1.2  # seconds into that
_TICKS, _ARRIVAL = round(SECONDS * 60), round(ARRIVES * 60)
_SLOWED = 0.15
_FROM = {"dive": (0.0, 110.0, 60.0), "rise": (0.0, -24.0, 0.0), "charge": (0.0, 0.0, 170.0), "appear": (0.0, 0.0, 0.0)}


@dataclass
class Entering:
    """A champion who has yet to join the fight."""

    kind: Name = ""
    style: Name = "dive"
    color: Color = "white"
    began: float = math.inf  # the world time at which the view came to it


def on_show(world: World) -> Entering | None:
    """The champion whose entrance is being watched."""
    shown = [entering for _, entering in world.each(Entering) if entering.began <= world.time]
    return max(shown, key=lambda entering: entering.began, default=None)


def present(world: World, champions: list[Entity]) -> None:
    """Start the entrances of these, each of which has an `Entering`."""
    player = world.first(Pilot)
    world.despawn([shot for shot, projectile in world.each(Projectile) if projectile.side != 0])
    world.start(presenting, player, champions, owner=world.get(player, Pilot).nose)  # which goes if the player falls


@script
async def presenting(world: World, player: Entity, champions: list[Entity]) -> None:
    dolly = world.spawn(Transform())
    world.set_resource(TimeScale(_SLOWED))
    for champion in champions:
        world.add(champion, Hidden())
    try:
        for champion in champions:
            if world.alive(champion):
                _watch_from(world, player, dolly)
                await entering(world, champion, dolly)
    finally:
        for champion in champions:
            if world.alive(champion):
                world.remove(champion, Entering, Hidden)
        world.set_resource(TimeScale(1.0))
        _watch_from(world, player, player)
        world.despawn(dolly)


@script
async def entering(world: World, champion: Entity, dolly: Entity) -> None:
    spot = world.get(champion, Transform).position.copy()
    side = _clear_side(world, champion)
    world.get(champion, Entering).began = world.time
    for tick in range(_TICKS):
        if not world.alive(champion):
            return
        _move_champion(world, champion, spot, tick)
        _move_dolly(world, dolly, champion, spot, side + 0.3 * (tick / _TICKS - 0.5))
        await wait()


def _watch_from(world: World, player: Entity, mount: Entity) -> None:
    pilot = world.get(player, Pilot)
    if world.alive(pilot.nose):
        ride, is_seated = world.get(pilot.eye, RideCamera), mount == player
        ride.target = mount
        ride.offset = SEAT if is_seated else (0, 0, 0)
        ride.pitch = -LOOK_DOWN if is_seated else 0.0
        ride.settled = False
        world.get(pilot.nose, Model).visible = is_seated


def _distance(world: World, champion: Entity) -> float:
    return 12 + 2.8 * world.get(champion, Collider).radius


def _clear_side(world: World, champion: Entity) -> float:
    """The bearing from the champion of a place for the camera: before it, with nothing in between."""
    pose, distance = world.get(champion, Transform), _distance(world, champion) + 6
    bearings = [math3d.heading(pose.rotation) + turn for turn in (0.5, -0.5, 0.0, 1.1, -1.1, 1.8, -1.8)]
    for bearing in bearings:
        way = math3d.forward(math3d.euler(bearing))
        if raycast(world, pose.position, way, distance, radius=6, mask=SCENERY | FENCE) is None:
            return float(bearing)
    return float(bearings[0])


def _move_champion(world: World, champion: Entity, spot: Array, tick: int) -> None:
    pose, entrance = world.get(champion, Transform), world.get(champion, Entering)
    spot[1] = world.get(champion, Hover).height
    left = max(1 - tick / _ARRIVAL, 0.0)
    pose.position = spot + math3d.rotate(pose.rotation, _FROM[entrance.style]) * left * left
    world.get(champion, Body).velocity = 0, 0, 0
    if entrance.style == "appear" and left > 0 and tick % 12 < 12 * left:  # it flickers, ever more solid
        world.add(champion, Hidden())
    else:
        world.remove(champion, Hidden)
    if tick == 0:
        world.emit(Cue("herald", spot.copy(), tint=entrance.color))
    if tick == _ARRIVAL:
        world.emit(Cue("arrival", spot - (0, 3, 0), tint=entrance.color))
        if world.has(champion, Animator):
            world.get(champion, Animator).clip = "attack"


def _move_dolly(world: World, dolly: Entity, champion: Entity, spot: Array, bearing: float) -> None:
    pose = world.get(dolly, Transform)
    pose.position = spot + math3d.forward(math3d.euler(bearing)) * _distance(world, champion) + (0, 6, 0)
    subject = world.get(champion, Transform).position.copy()
    subject[1] = max(subject[1], spot[1])
    pose.rotation = math3d.look_rotation(subject - pose.position)
