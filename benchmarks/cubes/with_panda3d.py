"""A node for each cube, moved by a task."""

from typing import Any

from direct.showbase.ShowBase import ShowBase
from panda3d.core import AmbientLight, DirectionalLight, NodePath, Vec3, loadPrcFileData

from benchmarks.cubes import DT, FAR, FOV, SIZE, STEPS, coverage, layout
from benchmarks.trial import Trial


def window_coverage(base: Any) -> float:
    return coverage(base.win.getScreenshot().getRamImageAs("RGB"), 3)


def open_window() -> tuple[Any, NodePath]:
    """With a camera and lights. Also returns a cube to copy."""
    loadPrcFileData("", f"win-size {SIZE[0]} {SIZE[1]}\nsync-video 0\naudio-library-name null")
    base = ShowBase()
    base.disableMouse()
    base.setBackgroundColor(0, 0, 0)
    base.camLens.setMinFov(FOV)
    base.camLens.setNearFar(0.1, FAR)
    ambient = AmbientLight("ambient")
    ambient.setColor((0.4, 0.4, 0.4, 1))
    for light in (ambient, DirectionalLight("sun")):
        base.render.setLight(base.render.attachNewNode(light))
    cube = base.loader.loadModel("models/box")
    cube.setTextureOff(1)
    cube.setPos(-0.5, -0.5, -0.5)
    cube.flattenStrong()
    return base, cube.find("**/+GeomNode")


def cubes(scene: str) -> Trial:
    (base, shape), nodes = open_window(), []
    for (x, y, z), (u, v, w) in zip(*(values.tolist() for values in layout(scene))):
        node: NodePath = shape.copyTo(base.render)
        node.setPos(x, -z, y)
        nodes.append((node, Vec3(u, -w, v) * DT))
    base.render.setTextureOff(1)

    def move(task: Any) -> Any:
        for node, by in nodes:
            node.setPos(node.getPos() + by)
        return task.cont

    base.taskMgr.add(move, "move")
    return Trial(base.taskMgr.step, lambda: window_coverage(base), STEPS)
