"""A crowd of the Khronos Fox, each at its own time in the clip Run, beside a Panda3D `Actor` for each."""

import json
import os
import shutil
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.cubes import DT, FAR, FOV, SIZE, coverage
from benchmarks.trial import Skipped, Trial

SCALE, STEPS = 0.02, 10


def _layout(count: int) -> tuple[Path, list[list[float]], list[float]]:
    """The file; places in a wall that faces a camera at the origin; and the seconds into the clip."""
    path = Path(os.environ.get("CENTARI_TESTDATA", "")) / "anim/Fox/Fox.gltf"
    if not path.is_file():
        raise Skipped("CENTARI_TESTDATA does not name a folder with anim/Fox/Fox.gltf")
    rows, columns = np.divmod(np.arange(count), 40)
    places = np.column_stack([(columns - 19.5) * 2.4, (rows - 12.5) * 2.1, np.full(count, -52.0)])
    return path, places.tolist(), np.random.default_rng(0).uniform(0, 1.1, count).tolist()


def frozen(count: int) -> Trial:
    """The same triangles with no skinning: what painting alone costs."""
    return centari(count, animated=False)


def centari(count: int, animated: bool = True) -> Trial:
    import pyglet

    from engine import App, Camera, Model, Transform, load_mesh
    from engine.animation import AnimationPlugin, Animator
    from engine.content import register_mesh
    from engine.scene import Environment

    pyglet.options.vsync = False
    app, (path, places, times) = App(size=SIZE, quality="low", mute=True), _layout(count)
    app.add(AnimationPlugin())
    app.world.set_resource(Environment(ambient_sky="white", ambient_ground="white"))
    app.world.spawn(Transform(), Camera(fov=FOV, far=FAR))
    fox = load_mesh(path)
    register_mesh("fox", fox if animated else fox.posed("Run", 0.3))
    for place, time in zip(places, times):
        animator = [Animator("Run", time=time)] if animated else []
        app.world.spawn(Transform(place, scale=SCALE), Model("fox"), *animator)

    def step() -> None:
        app.step()
        app.render()

    return Trial(step, lambda: coverage(app.screenshot().tobytes(), 3), STEPS)


def _for_panda3d(path: Path, folder: str) -> str:
    """A copy without `byteStride` on its skin and clips, which panda3d-gltf 1.3 misreads."""
    shutil.copytree(path.parent, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    root = json.loads(path.read_text())
    vertex_views = {
        root["accessors"][n]["bufferView"] for n in root["meshes"][0]["primitives"][0]["attributes"].values()
    }
    for n, view in enumerate(root["bufferViews"]):
        if n not in vertex_views:
            view.pop("byteStride", None)
    Path(folder, path.name).write_text(json.dumps(root))
    return str(Path(folder, path.name))


def panda3d(count: int) -> Trial:
    from direct.actor.Actor import Actor
    from direct.showbase.ShowBase import ShowBase
    from panda3d.core import ClockObject, Filename, loadPrcFileData

    from benchmarks.cubes.with_panda3d import window_coverage

    loadPrcFileData("", f"win-size {SIZE[0]} {SIZE[1]}\nsync-video 0\naudio-library-name null")
    base, (path, places, times) = ShowBase(), _layout(count)
    base.clock.setMode(ClockObject.MNonRealTime)
    base.clock.setDt(DT)
    base.disableMouse()
    base.setBackgroundColor(0, 0, 0)
    base.camLens.setMinFov(FOV)
    base.camLens.setNearFar(0.1, FAR)
    with tempfile.TemporaryDirectory() as folder:
        fox, actors = Actor(Filename.fromOsSpecific(_for_panda3d(path, folder))), []
    for (x, y, z), time in zip(places, times):
        actors.append(actor := Actor(other=fox))
        actor.reparentTo(base.render)
        actor.setPosHprScale((x, -z, y), (0, 0, 0), (SCALE,) * 3)
        actor.pose("Run", time * actor.getFrameRate("Run"))
        actor.loop("Run", restart=False)

    def work() -> float:
        return window_coverage(base) if actors else 0.0  # which also keeps the actors alive

    return Trial(base.taskMgr.step, work, STEPS)
