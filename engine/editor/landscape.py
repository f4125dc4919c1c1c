"""Making, sculpting and painting a level's terrain and its scatter."""

from pathlib import PurePosixPath

import numpy as np

from engine import math3d
from engine.content import meshes, read_data, write_atomically
from engine.content.terrain import TerrainMesh
from engine.content.terrain_files import SUFFIX, TerrainFile
from engine.ecs import code, row_of
from engine.editor.brushes import SCULPTING, GroundBrush
from engine.editor.level_editing import LevelEditing, corners, free_name
from engine.editor.pictures import WHITE, as_png, is_terrain
from engine.editor.poses import plain
from engine.errors import EngineError
from engine.kernel import Array
from engine.scene import Model, Scattering, Transform

_CORNERS, _PIXELS = 129, 256  # on a side of a new height map, and of a new paint or mask
_SMALL, _TOUCHING = 16.0, 0.3  # metres: the widest thing that rises with the ground, and how near to it it must be
_NEW_TERRAIN = """version = 1
size = 128 # metres on a side
heights = "{stem}-heights.png"
lowest = -16
highest = 48
paint = "{stem}-paint.png"
layers = [
    {{ color = "#4a7530", other_color = "#86a046" }},
    {{ color = "#8a6c48", other_color = "#b39468" }},
    {{ color = "#c9b888", other_color = "#e4d6a8" }},
    {{ color = "#77736e", other_color = "#a5a09a" }},
]
cliff = {{ color = "#605a58", other_color = "#948c84" }}
"""


def _new_stem(level: LevelEditing, wanted: str) -> str:
    """A name, beside the level's own, with which no file there begins."""
    taken = [file.stem.removesuffix("-heights").removesuffix("-paint") for file in level.document.file.parent.iterdir()]
    return str(PurePosixPath(level.name).with_name(free_name(f"{level.document.file.stem}-{wanted}", taken)))


def _write_beside(level: LevelEditing, name: str, data: bytes) -> None:
    write_atomically(level.document.file.with_name(PurePosixPath(name).name), data)


def add_terrain(level: LevelEditing) -> None:
    """Level ground at the height 0. Its three files are written at once."""
    stem = _new_stem(level, "ground")
    _write_beside(level, f"{stem}-heights.png", as_png(np.full((_CORNERS, _CORNERS), round(WHITE / 4), np.uint16)))
    _write_beside(level, f"{stem}-paint.png", as_png(np.zeros((_PIXELS, _PIXELS, 3), np.uint8)))
    _write_beside(level, stem + SUFFIX, _NEW_TERRAIN.format(stem=stem).encode())
    level.insert("ground", {"Model": {"mesh": stem + SUFFIX}, "CollisionMesh": True})


def terrains(level: LevelEditing) -> list[int]:
    world = level.shown.world
    codes, rows = [code(name) for name in meshes.files if is_terrain(name)], world.rows(Model)
    return world.ids[rows[np.isin(world.columns(Model).mesh[rows], codes)]].tolist()


def add_scatter(level: LevelEditing, mesh: str) -> None:
    """Over the first terrain, or else a level area. It has no copies until its mask is painted."""
    name, world = PurePosixPath(mesh).stem, level.shown.world
    mask = _new_stem(level, name) + ".png"
    _write_beside(level, mask, as_png(np.zeros((_PIXELS, _PIXELS, 3), np.uint8)))
    radius = meshes(mesh).bounds[1]  # so that a thick stroke has them about touching
    scatter = {"mesh": mesh, "mask": mask, "density": float(f"{min(0.6 / max(radius, 0.01) ** 2, 12):.2g}")}
    scatter |= {"far": round(min(30 + 40 * radius, 250)), "shadow": radius > 0.5}
    entry: dict[str, object] = {"Scattering": scatter}
    if grounds := terrains(level):
        scatter["ground"] = world.get(grounds[0], Model).mesh
        pose = world.get(grounds[0], Transform)
        entry["Transform"] = {"position": plain(pose.position), "rotation": plain(pose.rotation, 6)}
    level.insert(name, entry)


class Surface:
    """What a brush works on: a terrain, or the ground of the selected scatter."""

    def __init__(self, level: LevelEditing, brush: GroundBrush) -> None:
        self._level, self._brush, world = level, brush, level.shown.world
        chosen = [level.shown.entities[path] for path in level.selection]
        if brush.kind == "Strew":
            found = [entity for entity in chosen if world.has(entity, Scattering)]
            if not found or not (scatter := world.get(found[-1], Scattering)).mask:
                raise EngineError("Right-click a model at the lower left to strew it, or select a scatter with a mask.")
            self._ground, self._picture, self._size = scatter.ground, scatter.mask, np.array(scatter.area)
        else:
            found = sorted(terrains(level), key=lambda entity: entity in chosen)
            if not found:
                raise EngineError('Drag "terrain" from the lower left into the view.')
            self._ground = self._picture = world.get(found[-1], Model).mesh
        self._pose = level.shown.pose(level.shown.path_of(found[-1]) or "")
        if terrain := self._terrain:
            self._size = np.array(terrain.size)

    @property
    def _terrain(self) -> TerrainMesh | None:
        mesh = meshes(self._ground) if self._ground else None
        return mesh if isinstance(mesh, TerrainMesh) else None

    def _on_ground(self, points: Array) -> Array:
        heights = terrain.height_at(points[:, 0], points[:, 2]) if (terrain := self._terrain) else 0 * points[:, 1]
        return np.column_stack([points[:, 0], heights, points[:, 2]])

    def place_under(self, origin: Array, way: Array) -> Array | None:
        """Where a ray first meets it, in its own frame."""
        pose = self._pose
        start, way = (math3d.unrotate(pose.rotation, one) / pose.scale for one in (origin - pose.position, way))
        way, near, far = math3d.normalize(way), 0.0, float(math3d.length(start) + self._size.sum())
        for _ in range(2):  # roughly, and then finely
            distances = np.linspace(near, far, 1000)
            points = start + way * distances[:, None]
            is_under = (points[:, 1] <= self._on_ground(points)[:, 1]) & (abs(points[:, ::2]) <= self._size / 2).all(1)
            if not is_under[1:].any():
                return None
            first = is_under[1:].argmax() + 1
            near, far = distances[first - 1 : first + 1]
        return self._on_ground(points[first : first + 1])[0]

    def rim(self, at: Array) -> Array:
        """The brush's, on the ground and in the world's frame."""
        round_it = at + math3d.forward(math3d.euler(np.linspace(0, 2 * np.pi, 49))) * self._brush.radius
        return self._pose.position + math3d.rotate(self._pose.rotation, self._on_ground(round_it) * self._pose.scale)

    def _height_under(self, place: Array) -> float:
        """In the world's frame."""
        pose = self._pose
        own = math3d.unrotate(pose.rotation, place - pose.position) / pose.scale
        return float(pose.position[1] + self._on_ground(own[None])[0, 1] * pose.scale[1])

    def _standing_near(self, at: Array) -> dict[str, float]:
        """The small things within the brush that are on the ground, with the height of the ground under each."""
        shown, pose, found = self._level.shown, self._pose, {}
        middle = pose.position + math3d.rotate(pose.rotation, at * pose.scale)
        entities = shown.world.entities(Transform, without=Scattering)
        offsets = shown.world.columns(Transform).position[row_of(entities)] - middle
        for entity in entities[math3d.length(offsets * (1, 0, 1)) < self._brush.radius * pose.scale.max() + 1].tolist():
            if "/" not in (path := shown.paths.get(entity, "/")):
                place, box = shown.pose(path).position, corners(shown.world, entity).reshape(-1, 3)
                ground, foot = self._height_under(place), min([place[1], *box[:, 1]])
                is_small = not len(box) or np.ptp(box[:, ::2], axis=0).max() < _SMALL
                if is_small and foot - _TOUCHING < ground < place[1] + _TOUCHING:
                    found[path] = ground
        return found

    def _carry(self, standing: dict[str, float]) -> None:
        poses = {path: self._level.shown.pose(path) for path in standing}
        for path, pose in poses.items():
            pose.position[1] += self._height_under(pose.position) - standing[path]
        self._level.place(poses)

    def dab(self, at: Array, seconds: float, *, level: float = 0.0, is_reversed: bool = False) -> None:
        brush, document, name = self._brush, self._level.document, self._picture
        if brush.kind in SCULPTING:
            file, pixels = read_data(name, TerrainFile), document.pictures[name]
            weights = brush.weights(pixels.shape, self._size, at, are_corners=True)
            heights = brush.sculpted(
                file.metres(pixels / WHITE), weights, seconds, level=level, is_reversed=is_reversed
            )
            shares = np.clip((heights - file.lowest) / (file.highest - file.lowest), 0, 1)
            standing = self._standing_near(at)
            document.paint(name, np.round(shares * WHITE).astype(np.uint16))
            self._carry(standing)
            return
        if brush.kind == "Paint" and not (name := read_data(name, TerrainFile).paint):
            raise EngineError(f"{self._ground}: it names no picture under paint")
        pixels = document.pictures[name]
        weights = brush.weights(pixels.shape, self._size, at, are_corners=False)
        document.paint(name, brush.painted(pixels, weights, seconds, is_reversed=is_reversed))
