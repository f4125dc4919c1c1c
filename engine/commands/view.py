"""Shows a model's levels of detail side by side, with the shape that shots are tested against."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine import math3d
from engine.app import App
from engine.collision import CollisionMesh
from engine.content import Mesh, register_mesh
from engine.content.library import meshes
from engine.ecs import System, Vec3, World
from engine.input import Actions
from engine.runner.storage import save_picture
from engine.scene import Camera, Environment, Model, Transform
from engine.ui import Canvas, widgets

_SPACING = 2.2  # each model is scaled to a radius of 1


@dataclass
class _Turntable:
    place: Vec3
    centre: Vec3  # of the model's bounding sphere, once scaled
    yaw: float = -0.6
    pitch: float = 0.45


class _Turning(System):
    def process(self, dt: float) -> None:
        actions = self.world.resource(Actions)
        drag = 3.0 * actions.held("drag")
        for _, (table, pose) in self.world.query(_Turntable, Transform):
            table.yaw += 2 * dt * actions.axis("left", "right") + drag * actions.axis("drag_left", "drag_right")
            table.pitch += 2 * dt * actions.axis("up", "down") + drag * actions.axis("drag_up", "drag_down")
            pose.rotation = math3d.multiply(math3d.euler(pitch=table.pitch), math3d.euler(table.yaw))
            pose.position = table.place - math3d.rotate(pose.rotation, table.centre)


def _exhibits(file: str) -> list[tuple[str, Mesh]]:
    levels = [(f"Level {n}", level) for n, level in enumerate([meshes(file), *meshes(file).levels])]
    return [*levels, ("Collision shape", meshes(CollisionMesh.beside(file).mesh))]


def view(file: str, size: tuple[int, int], screenshot: Path | None) -> None:
    exhibits, (centre, radius) = _exhibits(file), meshes(file).bounds
    app, scale = App(Path(file).name, size, headless=screenshot is not None, mute=True), 1 / max(radius, 1e-12)
    app.bind(left=["left"], right=["right"], up=["up"], down=["down"], drag=["mouse:left"])
    app.bind(drag_left=["mouse:dx-"], drag_right=["mouse:dx+"], drag_up=["mouse:dy+"], drag_down=["mouse:dy-"])
    backdrop = "#1d2330"
    app.world.set_resource(Environment(ambient_ground="#808080", zenith=backdrop, horizon=backdrop, nadir=backdrop))
    app.world.add_system(_Turning())
    height = max(3.2, len(exhibits) * _SPACING * size[1] / size[0])
    app.world.spawn(Transform((0, 0, 10)), Camera(height=height))
    places = np.outer((np.arange(len(exhibits)) - (len(exhibits) - 1) / 2) * _SPACING, (1, 0, 0))
    for place, (label, mesh) in zip(places, exhibits):
        name, wire = register_mesh(label, Mesh(mesh.parts)), label == exhibits[-1][0]
        model = Model(name, app.canvas.theme.good if wire else "white", wireframe=wire)
        app.world.spawn(Transform(scale=scale), model, _Turntable(place, centre * scale))
    extent = " × ".join(f"{side:.4g}" for side in np.ptp(exhibits[0][1].triangles, axis=(0, 1)))
    reach = math3d.length(exhibits[0][1].triangles).max()

    def hud(canvas: Canvas, world: World) -> None:
        canvas.text(app.title, canvas.area.at("top left"), 30, None, "top left", width=canvas.area.w)
        facts = f"{extent} m  ·  a Collider of radius {reach:.4g} holds it"
        canvas.text(facts, canvas.area.at("top left", dy=36), 17, canvas.theme.dim, "top left", face="regular")
        for (x, y), (label, mesh) in zip(canvas.project(places - (0, 1.08, 0))[0], exhibits):
            widgets.caption(canvas, label, (x, y), "center")
            canvas.text(f"{len(mesh.triangles):,} triangles", (x, y + 22), 18, None, "center")
        widgets.hints(
            canvas, [("left right up down", "Turn, or drag"), ("Esc", "Quit")], canvas.area.at("bottom"), "bottom"
        )

    app.hud = hud
    app.step()
    if screenshot:
        save_picture(app.screenshot(), screenshot)
    else:
        app.run()
