"""A character that idles, walks and runs by one number, waves on a layer, and carries a torch in its hand."""

from engine import Actions, App, Body, Camera, Model, Transform, math3d, system
from engine.animation import AnimationLayer, AnimationPlugin, Animator, Bone, blended
from engine.scene import BlobShadow, CameraRigPlugin, Environment, OrbitCamera, Parent
from engine.ui import widgets

ON_FOOT = blended({"Idle": 0, "Walk": 1.4, "Run": 4})  # each at the speed, in m/s, that it was made for


@system(phase="drive")
def walking(
    transform: Transform, body: Body, animator: Animator, layer: AnimationLayer, actions: Actions, dt: float
) -> None:
    wanted = actions.value("forward") * (4 if actions.held("run") else 1.4)
    animator.blend = math3d.approach(animator.blend, wanted, 8 * dt)
    body.velocity = math3d.forward(transform.rotation) * animator.blend
    body.spin[1] = 3 * actions.axis("right", "left")
    layer.clip = "Wave" if actions.held("wave") else ""


app = App("Animated character")
app.add(AnimationPlugin(), CameraRigPlugin(), walking)
app.bind(forward=["w", "up"], left=["a", "left"], right=["d", "right"], run=["lshift"], wave=["space"])
hints = [("forward left right", "Walk"), ("run", "Run"), ("wave", "Wave")]
app.hud = lambda canvas, world: widgets.hints(canvas, hints, canvas.area.at("bottom"), "bottom")

world = app.world
robot = world.spawn(Transform(), Body(), Model("examples/robot.glb"), BlobShadow(0.6))
world.add(robot, Animator(ON_FOOT), AnimationLayer(bone="Arm.L"))
world.spawn(Transform(), Parent(robot), Bone("Hand.R"), Model("examples/torch.glb"))
world.spawn(Transform(), Camera(fov=45), OrbitCamera(robot, distance=4.5, yaw=2.6, centre=(0, 0.8, 0)))
for x in range(-20, 21):
    for z in range(-20, 21):
        world.spawn(Transform((2 * x, 0, 2 * z), scale=2), Model("plane", "#6fae6a" if (x + z) % 2 else "#62a060"))
PALE = "#cfe4f5"
world.set_resource(Environment(zenith="#4f8fdc", horizon=PALE, nadir=PALE, haze_color=PALE, haze_distance=28))
app.run()
