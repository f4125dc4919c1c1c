"""What a computer pilot's shot is worth. It is settled just after he fires, against the target that he has."""

from engine import Transform, World, math3d, system
from engine.ai import Brain
from engine.kits.combat import Formation, Projectile, Slot, Target, WeaponPlugin
from games.squad.data import Battle
from games.squad.fleet import UNLAID, Fighter, Squad
from games.squad.vessels import Vessel

_ARC = 0.7  # the cosine of the half angle that counts as ahead, or as behind


@system(phase="late", after=WeaponPlugin)
def laying_shots(shot: Projectile, pose: Transform, world: World, battle: Battle) -> None:
    if not shot.mask & UNLAID:
        return
    shot.mask -= UNLAID
    if not world.alive(shot.owner):
        return
    own, target = world.get(world.get(shot.owner, Fighter).squad, Squad), world.get(shot.owner, Target).entity
    shot.damage *= own.skill * (own.guns if world.get(shot.owner, Slot).held else 1.0)
    if world.has(target, Vessel):
        shot.damage *= own.siege
    if not world.has(target, Fighter):
        return
    home = world.get(target, Fighter).squad
    other, course = world.get(home, Squad), math3d.forward(pose.rotation)
    if own.counters == other.kind:
        shot.damage *= battle.counter
    if own.beats == other.order and world.alive(own.leader):
        shot.damage *= own.edge
    if world.has(target, Brain) and not world.get(target, Fighter).free and world.alive(other.leader):
        astern = math3d.dot(course, math3d.forward(world.get(home, Formation).frame))
        shot.damage *= other.screen[0] if astern < -_ARC else other.screen[2] if astern > _ARC else other.screen[1]
    elif math3d.dot(course, math3d.forward(world.get(target, Transform).rotation)) > 0:
        shot.damage *= battle.from_behind
