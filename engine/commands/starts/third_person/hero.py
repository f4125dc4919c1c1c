"""A hero who is seen from behind, by a camera that the mouse turns."""

from engine import Actions, Camera, Model, Transform, World, math3d, system
from engine.animation import Animator, blended
from engine.levels import CarriedOver
from engine.physics import Character, ThirdPersonCamera
from engine.scene import BlobShadow

PACE, JUMP = 5.0, 5.5  # m/s
TURN_RATE = 2.5  # radians a second, by a stick
NEEDS_THE_MOUSE = True
KEYS = [("forward left back right", "Walk"), ("jump", "Jump")]


def spawn_hero(world: World) -> None:
    looks = Model("examples/robot.glb"), Animator(blended({"Idle": 0, "Walk": 1.4, "Run": 4})), BlobShadow(0.7)
    hero = world.spawn(Transform(), Character(radius=0.35, height=1.5), *looks, CarriedOver())
    world.spawn(Transform(), Camera(fov=55), ThirdPersonCamera(hero, distance=6), CarriedOver())


@system(phase="input")
def walking(camera: ThirdPersonCamera, actions: Actions, world: World, dt: float) -> None:
    camera.yaw += actions.axis("look_right", "look_left") + actions.axis("turn_right", "turn_left") * TURN_RATE * dt
    camera.pitch += actions.axis("look_down", "look_up")
    way = math3d.clamp_length((actions.axis("left", "right"), 0, actions.axis("forward", "back")), 1)
    walker = world.get(camera.target, Character)
    walker.move = PACE * math3d.rotate(math3d.euler(camera.yaw), way)
    if actions.pressed("jump") and walker.grounded:
        walker.jump = JUMP
    pose, speed = world.get(camera.target, Transform), math3d.length(walker.move)
    world.get(camera.target, Animator).blend = speed
    if speed > 0.5:
        pose.rotation = math3d.slerp(pose.rotation, math3d.euler(math3d.bearing(walker.move)), 0.25)
