"""What F3 draws in the world: shapes, the navigation mesh, AI states, and the `debug_lines` of any component."""

import numpy as np

from engine import math3d
from engine.ai import Brain
from engine.collision import Collider, CollisionMesh
from engine.collision.meshes import mesh_codes
from engine.collision.shapes import sizes_of
from engine.content import Mesh, meshes, per_mesh
from engine.content.edges import creases
from engine.ecs import World, name_of
from engine.kernel import Array
from engine.navigation import NavMesh, walkable_in
from engine.scene import Transform
from engine.scene.gizmos import BOX, SPHERE
from engine.ui import Canvas

_MOST = 60  # of each kind, nearest first
_MOST_EDGES = 3000  # of one mesh


def _nearest(canvas: Canvas, world: World, cls: type) -> Array:
    rows = world.rows(cls, Transform)
    places = world.columns(Transform).position[rows]
    order = np.argsort(math3d.length(places - canvas.views[0].eye))
    return rows[order[canvas.project(places[order])[1] > 0][:_MOST]]


@per_mesh
def _edges(mesh: Mesh) -> Array:
    return np.concatenate([part.positions[creases(part)] for part in mesh.parts])


def _closest(segments: Array, eye: Array) -> Array:
    return segments[np.argsort(math3d.length(segments[:, 0] - eye))[:_MOST_EDGES]]


def draw_navigation(canvas: Canvas, world: World) -> None:
    if navmesh := world.find_resource(NavMesh) and walkable_in(world):
        sides = np.stack([navmesh.outlines, np.roll(navmesh.outlines, 1, axis=1)], axis=2).reshape(-1, 2, 3)
        canvas.segments(_closest(sides, canvas.views[0].eye), (0.3, 0.7, 1.0, 0.6))


def draw_outlines(canvas: Canvas, world: World) -> None:
    if not canvas.views:
        return
    pose, eye = world.columns(Transform), canvas.views[0].eye
    for row in _nearest(canvas, world, Collider):
        (radius,), (box,) = sizes_of(world, np.array([row]))
        shape = BOX * (box + radius) if box.any() else SPHERE * radius
        canvas.segments(pose.position[row] + math3d.rotate(pose.rotation[row], shape), canvas.theme.good)
    rows = world.rows(CollisionMesh, Transform, without=Collider)
    rows = rows[np.argsort(math3d.length(pose.position[rows] - eye))[:_MOST]]
    for row, name in zip(rows, mesh_codes(world, rows).tolist()):
        edges = pose.position[row] + math3d.rotate(pose.rotation[row], _edges(meshes(name_of(name))) * pose.scale[row])
        canvas.segments(_closest(edges, eye), canvas.theme.good)
    draw_navigation(canvas, world)
    for cls in world.component_types():
        if hasattr(cls, "debug_lines"):
            for entity in world.entities(cls)[:_MOST].tolist():
                canvas.segments(world.get(entity, cls).debug_lines(world, entity), canvas.theme.accent)
    rows = _nearest(canvas, world, Brain)
    for (x, y), state in zip(canvas.project(pose.position[rows])[0], world.columns(Brain).state[rows].tolist()):
        canvas.text(name_of(state), (x, y - 22), 13, canvas.theme.warning, "center")
