"""Shows a model's levels of detail side by side, with the shape that shots are tested against, and plays its clips."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine import math3d
from engine.animation import AnimationPlugin, Animator
from engine.app import App
from engine.collision import CollisionMesh
from engine.content import Mesh, register_mesh
from engine.content.files import naming
from engine.content.library import WITH_NODES, meshes, split_name, trees
from engine.ecs import Vec3, World, system
from engine.input import Actions
from engine.kernel import Array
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


@system
def _turn_the_table(table: _Turntable, pose: Transform, actions: Actions, dt: float) -> None:
    drag = 3.0 * actions.held("drag")
    table.yaw += 2 * dt * actions.axis("left", "right") + drag * actions.axis("drag_left", "drag_right")
    table.pitch += 2 * dt * actions.axis("up", "down") + drag * actions.axis("drag_up", "drag_down")
    pose.rotation = math3d.multiply(math3d.euler(pitch=table.pitch), math3d.euler(table.yaw))
    pose.position = table.place - math3d.rotate(pose.rotation, table.centre)


@system(phase="input")
def _choose_the_clip(animator: Animator, actions: Actions, clips: list[str]) -> None:
    step = actions.pressed("next") - actions.pressed("previous")
    animator.clip = clips[(clips.index(animator.clip) + step) % len(clips)]
    if actions.pressed("pause"):
        animator.speed = 1 - animator.speed


def _node_lines(file: str) -> list[str]:
    if Path(trees.split(file)[0]).suffix.lower() not in WITH_NODES or split_name(file):
        return []
    tree = trees(file)
    depths = list[int]()
    lines = []
    for name, parent, node in zip(tree.skeleton.names, tree.skeleton.parents.tolist(), tree.nodes):
        depths.append(depths[parent] + 1 if parent >= 0 else 0)
        holds = {"mesh": node.parts, "skin": node.joints, "camera": node.camera, "light": node.light}
        notes = ", ".join([*(word for word, held in holds.items() if held), *node.properties])
        lines.append("  " * depths[-1] + name + (f"  ({notes})" if notes else ""))
    return lines


def _bounds(mesh: Mesh, clip: str) -> tuple[Array, float]:
    """A sphere that holds the model at rest and through the clip."""
    times = np.linspace(0, next(one.duration for one in mesh.clips if one.name == clip), 8) if clip else ()
    return Mesh([*mesh.parts, *(part for time in times for part in mesh.posed(clip, time).parts)]).bounds


def _exhibits(file: str) -> list[tuple[str, Mesh]]:
    levels = [(f"Level {n}", level) for n, level in enumerate([meshes(file), *meshes(file).levels])]
    return [*levels, ("Collision shape", meshes(CollisionMesh.beside(file).mesh))]


def _draw_clip(canvas: Canvas, animator: Animator, clips: dict[str, float]) -> None:
    canvas.text(animator.clip or "At rest", canvas.area.at("top right"), 30, canvas.theme.accent, "top right")
    if animator.clip:
        number = list(clips).index(animator.clip) + 1
        words = f"clip {number} of {len(clips)}  ·  {animator.time:.2f} of {clips[animator.clip]:.2f} s"
        canvas.text(words, canvas.area.at("top right", dy=36), 17, canvas.theme.dim, "top right", face="regular")


def _draw_nodes(canvas: Canvas, nodes: list[str]) -> None:
    canvas.rect(canvas.window, (0.05, 0.06, 0.09, 0.92))
    down, across = int(canvas.area.h // 18) - 2, int(canvas.area.w // 300)
    shown = nodes if len(nodes) <= down * across else [*nodes[: down * across - 1], "The terminal lists the rest."]
    for n, line in enumerate(shown):
        place = canvas.area.at("top left", n // down * 300, n % down * 18)
        canvas.text(line, place, 15, None, "top left", face="regular", width=295)


def view(
    file: str, size: tuple[int, int], screenshot: Path | None, clip: str | None = None, seconds: float = 0.0
) -> None:
    model = meshes(file)
    exhibits = _exhibits(file)
    nodes = _node_lines(file)
    clips = {one.name: one.duration for one in model.clips}
    with naming(file):
        if clip is not None:
            model.posed(clip, 0.0)  # which refuses an unknown one
    first = model.rig.skeleton.clip(clip or 0).name if model.rig and clips else ""
    centre, radius = _bounds(model, first)
    if len(nodes) > 1 or clips:
        print("Nodes:", *nodes, sep="\n  ")
        print("Clips:", *([f"{name}  ({length:.2f} s)" for name, length in clips.items()] or ["none"]), sep="\n  ")
    app, scale = App(Path(file).name, size, headless=screenshot is not None, mute=True), 1 / max(radius, 1e-12)
    app.bind(left=["left"], right=["right"], up=["up"], down=["down"], drag=["mouse:left"])
    app.bind(drag_left=["mouse:dx-"], drag_right=["mouse:dx+"], drag_up=["mouse:dy+"], drag_down=["mouse:dy-"])
    backdrop = "#1d2330"
    app.world.set_resource(Environment(ambient_ground="#808080", zenith=backdrop, horizon=backdrop, nadir=backdrop))
    app.bind(next=["pagedown", "]"], previous=["pageup", "["], pause=["space"], nodes=["n"])
    app.add(_turn_the_table, _choose_the_clip.given(clips=[*clips, ""]), AnimationPlugin())
    height = max(3.2, len(exhibits) * _SPACING * size[1] / size[0])
    app.world.spawn(Transform((0, 0, 10)), Camera(height=height))
    places = np.outer((np.arange(len(exhibits)) - (len(exhibits) - 1) / 2) * _SPACING, (1, 0, 0))
    for place, (label, mesh) in zip(places, exhibits):
        name, wire = register_mesh(label, Mesh(mesh.parts, rig=mesh.rig and model.rig)), label == exhibits[-1][0]
        look = Model(name, app.canvas.theme.good if wire else "white", wireframe=wire)
        entity = app.world.spawn(Transform(scale=scale), look, _Turntable(place, centre * scale))
        if clips and not wire:
            app.world.add(entity, Animator(first, time=seconds))
    extent = " × ".join(f"{side:.4g}" for side in np.ptp(exhibits[0][1].triangles, axis=(0, 1)))
    reach = math3d.length(exhibits[0][1].triangles).max()

    def hud(canvas: Canvas, world: World) -> None:
        canvas.text(app.title, canvas.area.at("top left"), 30, None, "top left", width=canvas.area.w)
        facts = f"{extent} m  ·  a Collider of radius {reach:.4g} holds it"
        canvas.text(facts, canvas.area.at("top left", dy=36), 17, canvas.theme.dim, "top left", face="regular")
        for (x, y), (label, mesh) in zip(canvas.project(places - (0, 1.08, 0))[0], exhibits):
            widgets.caption(canvas, label, (x, y), "center")
            canvas.text(f"{len(mesh.triangles):,} triangles", (x, y + 22), 18, None, "center")
        hints = [("left right up down", "Turn, or drag")]
        if len(nodes) > 1:
            hints.append(("nodes", "Nodes"))
        for _, animator in world.each(Animator)[:1]:
            hints += [("previous next", "Clip"), ("pause", "Pause")]
            _draw_clip(canvas, animator, clips)
        if world.resource(Actions).held("nodes"):
            _draw_nodes(canvas, nodes)
        widgets.hints(canvas, [*hints, ("Esc", "Quit")], canvas.area.at("bottom"), "bottom")

    app.hud = hud
    app.step()
    if screenshot:
        save_picture(app.screenshot(), screenshot)
    else:
        app.run()
