"""A hero who runs left and right along the line on which Z is 0, and is seen from the side."""

from engine import Actions, Camera, Model, Transform, World, math3d, system
from engine.animation import Animator, blended
from engine.levels import CarriedOver
from engine.physics import Character
from engine.scene import OrbitCamera

PACE, JUMP = 6.0, 8.0  # m/s
NEEDS_THE_MOUSE = False
KEYS = [("left right", "Run"), ("jump", "Jump")]


def spawn_hero(world: World) -> None:
    looks = Model("examples/robot.glb"), Animator(blended({"Idle": 0, "Run": 4}))
    hero = world.spawn(Transform(), Character(radius=0.35, height=1.5, gravity_scale=2), *looks, CarriedOver())
    follow = OrbitCamera(hero, distance=14, pitch=-0.12, turn_rate=0)
    world.spawn(Transform(), Camera(fov=35), follow, CarriedOver())


@system(phase="input")
def walking(walker: Character, pose: Transform, animator: Animator, actions: Actions) -> None:
    way = actions.axis("left", "right")
    walker.move = (PACE * way, 0, -5 * pose.position[2])  # and back to the line, if anything has pushed it off
    animator.blend = PACE * abs(way)
    if way != 0:
        pose.rotation = math3d.slerp(pose.rotation, math3d.euler(math3d.bearing((way, 0, 0))), 0.3)
    if actions.pressed("jump") and walker.grounded:
        walker.jump = JUMP
