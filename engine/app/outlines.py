"""What F3 draws in the world: shapes, the navigation mesh, AI states, and the `debug_lines` of any component."""

import functools
import itertools

import numpy as np

from engine import math3d
from engine.ai import Brain
from engine.collision import Collider, CollisionMesh
from engine.collision.meshes import mesh_codes
from engine.collision.shapes import sizes_of
from engine.content import Mesh, meshes
from engine.content.edges import creases
from engine.ecs import Color, World, name_of
from engine.kernel import Array
from engine.navigation import NavMesh
from engine.scene import Transform
from engine.ui import Canvas

_MOST = 60  # of each kind, nearest first
_MOST_EDGES = 3000  # of one mesh
_CORNERS = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))
_EDGES = np.array([(a, b) for a, b in itertools.combinations(_CORNERS, 2) if np.count_nonzero(a != b) == 1])
_TURN = np.linspace(0, 2 * np.pi, 17)
_RING = np.column_stack([np.cos(_TURN), np.sin(_TURN), 0 * _TURN])
_RINGS = np.concatenate([np.roll(np.stack([_RING[:-1], _RING[1:]], axis=1), n, axis=2) for n in range(3)])


def _nearest(canvas: Canvas, world: World, cls: type) -> Array:
    rows = world.rows(cls, Transform)
    places = world.columns(Transform).position[rows]
    order = np.argsort(math3d.length(places - canvas.views[0].eye))
    return rows[order[canvas.project(places[order])[1] > 0][:_MOST]]


@functools.lru_cache(_MOST)
def _edges(mesh: Mesh) -> Array:
    return np.concatenate([part.positions[creases(part)] for part in mesh.parts])


def _closest(segments: Array, eye: Array) -> Array:
    return segments[np.argsort(math3d.length(segments[:, 0] - eye))[:_MOST_EDGES]]


def _draw_segments(canvas: Canvas, segments: Array, color: Color) -> None:
    points, depth = canvas.project(np.reshape(segments, (-1, 2, 3)))
    points = points[(depth > canvas.views[0].camera.near).all(axis=1)]
    canvas.lines(points[:, 0], points[:, 1], color, 1.2)


def draw_outlines(canvas: Canvas, world: World) -> None:
    if not canvas.views:
        return
    pose, eye = world.columns(Transform), canvas.views[0].eye
    for row in _nearest(canvas, world, Collider):
        (radius,), (box,) = sizes_of(world, np.array([row]))
        shape = _EDGES * (box + radius) if box.any() else _RINGS * radius
        _draw_segments(canvas, pose.position[row] + math3d.rotate(pose.rotation[row], shape), canvas.theme.good)
    rows = world.rows(CollisionMesh, Transform, without=Collider)
    rows = rows[np.argsort(math3d.length(pose.position[rows] - eye))[:_MOST]]
    for row, name in zip(rows, mesh_codes(world, rows).tolist()):
        edges = pose.position[row] + math3d.rotate(pose.rotation[row], _edges(meshes(name_of(name))) * pose.scale[row])
        _draw_segments(canvas, _closest(edges, eye), canvas.theme.good)
    if navmesh := world.find_resource(NavMesh):
        sides = np.stack([navmesh.outlines, np.roll(navmesh.outlines, 1, axis=1)], axis=2).reshape(-1, 2, 3)
        _draw_segments(canvas, _closest(sides, eye), (0.3, 0.7, 1.0, 0.6))
    for cls in world.component_types():
        if hasattr(cls, "debug_lines"):
            for entity in world.entities(cls)[:_MOST].tolist():
                _draw_segments(canvas, world.get(entity, cls).debug_lines(world, entity), canvas.theme.accent)
    rows = _nearest(canvas, world, Brain)
    for (x, y), state in zip(canvas.project(pose.position[rows])[0], world.columns(Brain).state[rows].tolist()):
        canvas.text(name_of(state), (x, y - 22), 13, canvas.theme.warning, "center")
