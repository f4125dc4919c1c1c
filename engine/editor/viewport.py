"""The view in the middle: its camera, what is marked in it, and what the pointer does there."""

import itertools
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from imgui_bundle import imgui, imguizmo

from engine import math3d
from engine.collision import pick
from engine.ecs import World, row_of
from engine.editor.browser import Browser
from engine.editor.brush_tool import BrushTool
from engine.editor.inspectors import Later
from engine.editor.level_editing import LevelEditing, corners
from engine.editor.lists import select
from engine.editor.poses import matrix_of, moved_with, pose_of
from engine.kernel import Array
from engine.math3d import matrices
from engine.render.view import View
from engine.scene import Camera, Environment, Model, Transform
from engine.ui import Canvas

gizmo = imguizmo.im_guizmo
TOOLS = {  # with the key that chooses it, and the step to which it snaps
    "Move": (gizmo.OPERATION.translate, imgui.Key.w, 0.5),
    "Turn": (gizmo.OPERATION.rotate, imgui.Key.e, 15.0),
    "Scale": (gizmo.OPERATION.scale, imgui.Key.r, 0.25),
}
BRUSH = "Brush"
_MOST_MARKS = 1000  # rings, for entities that have no model
_EDGES = [(a, b) for a, b in itertools.combinations(range(8), 2) if (a ^ b).bit_count() == 1]
_FLYING = ((imgui.Key.a, imgui.Key.d), (imgui.Key.q, imgui.Key.e), (imgui.Key.w, imgui.Key.s))
_NAMED = 50  # pixels from the pointer, within which a ring shows its name
_NEAR = 8  # pixels, within which a click finds an entity that has no model


@dataclass
class Eye:
    """It looks at a point, from so far away."""

    target: Array = field(default_factory=lambda: np.zeros(3))
    distance: float = 28.0
    yaw: float = 0.5
    pitch: float = -0.55

    @property
    def rotation(self) -> Array:
        return math3d.euler(self.yaw, self.pitch)

    @property
    def position(self) -> Array:
        return self.target - math3d.forward(self.rotation) * self.distance

    def view(self, size: tuple[int, int], now: float) -> View:
        camera = Camera(fov=50, near=self.distance / 200, far=max(self.distance * 50, 2000))
        return View(camera, self.position, self.rotation, (0, 0, *size), now, 1.0)

    def frame(self, points: Array) -> None:
        self.target = (points.min(axis=0) + points.max(axis=0)) / 2
        self.distance = max(float(math3d.length(np.ptp(points, axis=0))) * 1.3, 4.0)

    def steer(self) -> None:
        """The right button looks about and flies, the middle one slides, Alt with the left orbits."""
        io, position = imgui.get_io(), self.position
        right, down = io.mouse_delta
        self.distance = min(max(self.distance * 0.85**io.mouse_wheel, 0.2), 1e5)
        if imgui.is_mouse_down(1) or (io.key_alt and imgui.is_mouse_down(0)):
            self.yaw -= right / 200
            self.pitch = min(max(self.pitch - down / 200, -math.pi / 2), math.pi / 2)
        if imgui.is_mouse_down(1):
            way = np.array([imgui.is_key_down(more) - imgui.is_key_down(less) for less, more in _FLYING], float)
            speed = max(self.distance, 5) * (3 if io.key_shift else 0.8) * io.delta_time
            self.target = position + math3d.rotate(self.rotation, way * speed - (0, 0, self.distance))
        elif imgui.is_mouse_down(2):
            self.target = self.target + math3d.rotate(self.rotation, (-right, down, 0)) * self.distance / 700


@contextmanager
def work_light(world: World) -> Iterator[None]:
    """Plain daylight and clear air for a while, in place of a sky that may be dark or foggy."""
    own = world.resource(Environment)
    world.set_resource(Environment(ambient_sky="#b0b8c8", ambient_ground="#808088", shadow_distance=0))
    try:
        yield
    finally:
        world.set_resource(own)


def mark(canvas: Canvas, world: World, entities: list[int]) -> None:
    """With a box round each of their models."""
    if entities:
        boxes = np.concatenate([corners(world, entity) for entity in entities])
        canvas.segments(boxes[:, _EDGES].reshape(-1, 2, 3), "#ffb040")


def draw_path(canvas: Canvas, places: Array | list[list[float]], color: str) -> None:
    if len(places) > 1:
        canvas.segments(np.stack([places[:-1], places[1:]], axis=1), color)


def pointer(corner: Array) -> Array:
    return np.array(tuple(imgui.get_mouse_pos())) - corner


class LevelView:
    def __init__(self, browser: Browser, later: Later) -> None:
        self.tool = "Move"  # one of the `TOOLS`, or `BRUSH`
        self.snaps = False
        self.is_local = False
        self.has_work_light = False
        self.brush_tool = BrushTool(later)
        self._browser = browser
        self._later = later
        self._pressed_at: Array | None = None
        self._held: tuple[gizmo.Matrix16, Transform, dict[str, Transform]] | None = None  # since a handle was taken

    def work(self, level: LevelEditing, view: View, corner: Array, *, is_hovered: bool) -> None:
        """Call it straight after the picture's own widget."""
        at, world = pointer(corner), level.shown.world
        if imgui.begin_drag_drop_target():
            if imgui.accept_drag_drop_payload_py_id("thing") and (thing := self._browser.dragged):
                self._later(partial(thing.drop, level, *_what_is_under(level, view, at)))
            imgui.end_drag_drop_target()
        if self.tool == BRUSH:
            self.brush_tool.work(level, view, at, is_hovered=is_hovered)
            return
        bare = _on_screen(level, view, world.entities(Transform, without=Model)[:_MOST_MARKS])
        for name, place in bare.items():
            imgui.get_window_draw_list().add_circle(imgui.ImVec2(*(place + corner)), 5, 0xFFFFFFFF, 0, 1.5)
            if np.abs(place - at).max() < _NAMED or name in level.selection[-1:]:
                imgui.get_window_draw_list().add_text(imgui.ImVec2(*(place + corner + (9, -9))), 0xFFFFFFFF, name)
        is_on_handle = bool(level.selection) and self._handles(level, view, corner)
        if is_hovered and imgui.is_mouse_clicked(0) and not is_on_handle and not imgui.get_io().key_alt:
            self._pressed_at = at
        if (start := self._pressed_at) is None:
            return
        low, high = np.minimum(start, at), np.maximum(start, at)
        is_box = (high - low).max() > 4
        if imgui.is_mouse_down(0):
            box = imgui.ImVec2(*(low + corner)), imgui.ImVec2(*(high + corner))
            imgui.get_window_draw_list().add_rect_filled(*box, 0x4040B0FF)
            return
        self._pressed_at = None
        if is_box:
            entities = world.entities(Transform)
            places, depths = view.project(world.columns(Transform).position[row_of(entities)])
            inside = entities[((places >= low) & (places <= high)).all(axis=1) & (depths > 0)].tolist()
            select(level, [level.shown.paths[entity] for entity in inside if entity in level.shown.paths])
        elif near := [path for path, place in bare.items() if np.abs(place - at).max() < _NEAR]:
            select(level, near[:1])
        else:
            _, path = _what_is_under(level, view, at)
            if path and (top := path.partition("/")[0]) not in [one.partition("/")[0] for one in level.selection]:
                path = top  # the whole thing at first, and its part at a second click
            select(level, [path] if path else [])

    def _handles(self, level: LevelEditing, view: View, corner: Array) -> bool:
        """Says whether the pointer is on one."""
        (operation, _, step), (width, height) = TOOLS[self.tool], view.pixels[2:]
        if self._held is None or not gizmo.is_using():
            matrix = matrix_of(level.shown.pose(level.selection[-1]))
            poses = {path: level.shown.pose(path) for path in level.outermost} if imgui.is_mouse_down(0) else {}
            self._held = gizmo.Matrix16(matrix.ravel().tolist()), pose_of(matrix), poses
        handle, before, poses = self._held
        looking = np.linalg.inv(matrix_of(Transform(view.eye, view.rotation, np.ones(3))))
        lens = matrices.perspective(view.camera.fov, width / height, view.camera.near, view.camera.far)
        gizmo.set_drawlist()
        gizmo.set_rect(corner[0], corner[1], width, height)
        gizmo.set_gizmo_size_clip_space(0.16)
        mode = gizmo.MODE.local if self.is_local else gizmo.MODE.world
        snap = gizmo.Matrix3([step] * 3) if self.snaps else None
        camera = [gizmo.Matrix16(one.ravel().tolist()) for one in (looking, lens)]
        if gizmo.manipulate(camera[0], camera[1], operation, mode, handle, None, snap):
            after = pose_of(np.array(handle.values, float).reshape(4, 4))
            after.scale = after.scale if self.tool == "Scale" else before.scale
            after.rotation = after.rotation if self.tool == "Turn" else before.rotation
            self._later(partial(level.place, {path: moved_with(pose, before, after) for path, pose in poses.items()}))
        return gizmo.is_over() or gizmo.is_using()


def _on_screen(level: LevelEditing, view: View, entities: Array) -> dict[str, Array]:
    """The pixels of those that are the level's own, and in front of the camera."""
    places, depths = view.project(level.shown.world.columns(Transform).position[row_of(entities)])
    paths = map(level.shown.paths.get, entities.tolist())
    return {path: place for path, place, depth in zip(paths, places, depths) if path and depth > 0}


def _what_is_under(level: LevelEditing, view: View, pixel: Array) -> tuple[Array, str | None]:
    """A point on a model and its entity's path; or else a point on the height 0, or ten metres ahead."""
    origin, way = view.ray(pixel)
    if hit := pick(level.shown.world, origin, way):
        return np.asarray(hit.point), level.shown.path_of(hit.entity)
    return origin + way * (-origin[1] / way[1] if origin[1] * way[1] < 0 else 10), None
