"""A hero through whose eyes the player looks."""

from engine import Actions, Camera, Transform, World, math3d, system
from engine.levels import CarriedOver
from engine.physics import Character, FirstPersonCamera

PACE, JUMP = 5.0, 5.5  # m/s
TURN_RATE = 2.5  # radians a second, by a stick
NEEDS_THE_MOUSE = True
KEYS = [("forward left back right", "Walk"), ("jump", "Jump")]


def spawn_hero(world: World) -> None:
    hero = world.spawn(Transform(), Character(), CarriedOver())
    world.spawn(Transform(), Camera(fov=70), FirstPersonCamera(hero), CarriedOver())


@system(phase="input")
def walking(camera: FirstPersonCamera, actions: Actions, world: World, dt: float) -> None:
    camera.yaw += actions.axis("look_right", "look_left") + actions.axis("turn_right", "turn_left") * TURN_RATE * dt
    camera.pitch += actions.axis("look_down", "look_up")
    way = math3d.clamp_length((actions.axis("left", "right"), 0, actions.axis("forward", "back")), 1)
    walker = world.get(camera.target, Character)
    walker.move = PACE * math3d.rotate(math3d.euler(camera.yaw), way)
    if actions.pressed("jump") and walker.grounded:
        walker.jump = JUMP
