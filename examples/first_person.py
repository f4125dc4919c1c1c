"""Walk with W, A, S and D, look with the mouse, and jump onto the blocks with Space."""

from dataclasses import dataclass

from engine import Actions, App, Body, Camera, Model, Transform, World, math3d, system
from engine.collision import Collider, Contact, Solid, SolidPlugin
from engine.ecs import Events
from engine.scene import Environment, Parent


@dataclass
class Walker:
    yaw: float = 0.0
    pitch: float = 0.0


@system
def walking(walker: Walker, neck: Parent, actions: Actions, world: World) -> None:
    walker.yaw += actions.axis("look_right", "look_left")
    walker.pitch = min(max(walker.pitch + actions.axis("look_down", "look_up"), -1.5), 1.5)
    neck.rotation = math3d.euler(walker.yaw, walker.pitch)
    way = math3d.clamp_length((actions.axis("left", "right"), 0, actions.axis("forward", "back")), 1)
    world.get(neck.entity, Body).velocity[::2] = 6 * math3d.rotate(math3d.euler(walker.yaw), way)[::2]


@system
def jumping(contacts: Events[Contact], actions: Actions, world: World) -> None:
    for contact in contacts:
        if actions.held("jump") and contact.normal[1] > 0.7:
            world.get(contact.entity, Body).velocity[1] = 8


app = App("First person")
app.capture_mouse = True
app.bind(forward=["w"], back=["s"], left=["a"], right=["d"], jump=["space"])
app.bind(look_left=["mouse:dx-"], look_right=["mouse:dx+"], look_up=["mouse:dy+"], look_down=["mouse:dy-"])
app.add(SolidPlugin(), walking, jumping)
world = app.world
world.set_resource(
    Environment(zenith="#3f7fd0", horizon="#cfe4f2", nadir="#cfe4f2", haze_color="#cfe4f2", haze_distance=70)
)
feet = world.spawn(Transform((0, 3, 34)), Body(gravity=20), Collider(0.5), Solid(mass=70))
world.spawn(Transform(), Parent(feet, (0, 1.2, 0)), Camera(fov=70), Walker())
world.spawn(Transform((0, -1, 0), scale=(900, 2, 900)), Model("cube", "#6d9b5b"), Collider(0, (450, 1, 450)), Solid())
sizes, places = world.rng.uniform((2, 1, 2), (5, 7, 5), (80, 3)), world.rng.uniform((-30, 0, -30), (30, 0, 30), (80, 3))
world.spawn_batch(80, Transform(places, scale=sizes), Model("cube", sizes / 14 + 0.45), Collider(0, sizes / 2), Solid())
app.run()
