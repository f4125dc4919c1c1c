"""A small world with bodies, a joint, a character, an agent, an animator and tweens, all in the middle of moving."""

from engine import Body, Model, Transform, World
from engine.animation import AnimationPlugin, Animator, Sequence, Timer, Tween, TweenPlugin, Wait
from engine.collision import Collider, CollisionMesh
from engine.navigation import NavAgent, NavAgentPlugin, NavMesh
from engine.physics import Character, Joint, Physics, RigidBody, Trigger, static_triangles


def new_yard():
    world = World(seed=5, max_entities=64)
    world.add_plugins(Physics(), NavAgentPlugin(), AnimationPlugin(), TweenPlugin())
    return world


def fill_yard(world):
    world.spawn(Transform((0, -0.5, 0), scale=(30, 1, 30)), Model("cube"), CollisionMesh(), RigidBody("static"))
    world.spawn(Transform((0, 0.5, 0), scale=(1, 1, 6)), Model("cube"), CollisionMesh(), RigidBody("static"))
    world.set_resource(NavMesh.bake(static_triangles(world)))
    for level in range(3):
        world.spawn(Transform((-10, 1 + 1.5 * level, -10)), Model("cube"), CollisionMesh(), RigidBody(mass=5))
    pendulum = Joint("hinge", anchor=(-2, 0, 0), axis=(0, 0, 1))
    world.spawn(Transform((10, 5, -10)), Body(), Collider(radius=0.5), RigidBody(), pendulum)
    world.spawn(Transform((-5, 0, 10)), Character(move=(2, 0, 0)))
    world.spawn(Transform((-3.5, 1, 10)), Collider(radius=1), Trigger())
    world.spawn(Transform((-4, 0, 0)), NavAgent((6, 0, 0), 3), Model("examples/robot.glb"), Animator("Run"))
    world.spawn(Transform((5, 3, 5)), Tween("Transform.position[1]", 6, seconds=2), Timer(1.0, repeat=True))
    steps = [Wait(0.5), Tween("Transform.position", (9, 3, 9), seconds=1)]
    world.spawn(Transform((7, 3, 7)), Sequence(steps, repeat=3))
