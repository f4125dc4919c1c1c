"""An endless world of blocks. W, A, S and D walk, Space jumps, a click digs, and a right click builds."""

import itertools
from dataclasses import dataclass, field

import numpy as np

from engine import Actions, App, Array, Camera, Model, System, Transform, World, math3d, system
from engine.collision import CollisionMesh
from engine.content import Mesh, Part, images, register_material, register_mesh
from engine.kits.nature import water
from engine.physics import Character, FirstPersonCamera, PersonCameraPlugin, Physics
from engine.scene import Environment, MaterialOverride
from engine.ui import Canvas

SIDE, TALL, SEA, REACH = 16, 56, 11.6, 6  # a chunk's size, the water's level, and the chunks shown in each direction
AIR, GRASS, EARTH, ROCK, SAND, SNOW, WOOD, LEAVES, BRICK = range(9)
COLORS = (
    np.array(
        [
            (0, 0, 0),
            (106, 168, 66),
            (134, 98, 66),
            (132, 130, 134),
            (222, 204, 146),
            (244, 248, 255),
            (104, 74, 46),
            (58, 126, 52),
            (190, 88, 66),
        ]
    )
    / 255
)
NOISE = np.dstack([np.asarray(band.resize((1024, 1024))) for band in images("noise").split()]) / 64 - 2
Chunk = tuple[int, int]


@dataclass
class Edits:
    """All that differs from the land as it is generated, by chunk and then by block. It is all that a save needs."""

    changes: dict[Chunk, dict[tuple[int, int, int], int]] = field(default_factory=dict)


def blocks_of(chunk: Chunk, edits: Edits) -> Array:
    """Its blocks as [x, y, z], with one more on every side."""
    margin = 4  # a tree in the next chunk may hang over
    x, z = np.meshgrid(*(np.arange(-margin, SIDE + margin) + SIDE * n for n in chunk), indexing="ij")
    broad, fine = NOISE[z % 1024, x % 1024], NOISE[z * 3 % 1024, x * 3 % 1024]
    tops = np.clip(
        14 + 7 * broad[..., 0] + 20 * np.square(np.maximum(broad[..., 1], 0)) + fine[..., 2], 3, TALL - 9
    ).astype(int)
    below = tops[:, None, :] - np.arange(-1, TALL + 1)[:, None]
    cover = np.select([tops < SEA + 1, tops > 35, tops > 26 + 3 * fine[..., 3]], [SAND, SNOW, ROCK], GRASS)[:, None]
    blocks = np.select([below < 0, below == 0, (below < 3) & (cover == GRASS)], [AIR, cover, EARTH], ROCK)
    has_tree = ((x * 73856093 ^ z * 19349663) % 1009 < 8 + 14 * broad[..., 2]) & (cover[:, 0] == GRASS)
    for i, k in np.argwhere(has_tree[2:-2, 2:-2]) + 2:
        y = tops[i, k] + 2
        blocks[i - 2 : i + 3, y + 3 : y + 5, k - 1 : k + 2] = blocks[i - 1 : i + 2, y + 3 : y + 5, k - 2 : k + 3] = (
            LEAVES
        )
        blocks[i - 1 : i + 2, y + 5, k - 1 : k + 2] = blocks[i, y + 6, k] = LEAVES
        blocks[i, y : y + 4, k] = WOOD
    blocks = blocks[margin - 1 : 1 - margin, :, margin - 1 : 1 - margin]
    for near in itertools.product(*(range(n - 1, n + 2) for n in chunk)):
        for (at_x, y, at_z), kind in edits.changes.get((near[0], near[1]), {}).items():
            i, k = at_x - SIDE * chunk[0] + 1, at_z - SIDE * chunk[1] + 1
            if 0 <= i < SIDE + 2 and 0 <= k < SIDE + 2:
                blocks[i, y + 1, k] = kind
    return blocks


def mesh_of(blocks: Array) -> Mesh:
    """Each face that has air before it, darker at the corners that other blocks crowd."""
    solid, inner, faces = blocks != AIR, (slice(1, -1),) * 3, []
    for axis, sign in itertools.product(range(3), (1, -1)):
        out, across, up = np.roll(np.eye(3, dtype=int), -axis, axis=0) * [[sign], [sign], [1]]
        cells = np.argwhere((solid & ~np.roll(solid, -sign, axis))[inner]) + 1
        a, b = np.array([(-1, 1, 1, -1), (-1, -1, 1, 1)])[:, :, None]
        front = (cells + out)[:, None]
        crowding = np.sum(
            [solid[tuple((front + way).T)].T for way in (a * across, b * up, a * across + b * up)], axis=0
        )
        kinds = blocks[tuple(cells.T)]
        colors = COLORS[kinds] * (0.94 + np.square((cells * (7, 13, 29)).sum(axis=1)) % 17 / 140)[:, None]
        colors = colors[:, None] * (1 - 0.13 * crowding)[..., None]
        colors[np.ix_(kinds == GRASS, (a * across + b * up)[:, 1] < 0)] = COLORS[EARTH]
        corners = cells[:, None] - 0.5 + (out + a * across + b * up) / 2
        faces.append((corners, colors, np.broadcast_to(out, corners.shape)))
    corners, colors, normals = (np.concatenate(arrays).reshape(-1, 3) for arrays in zip(*faces))
    triangles = np.arange(0, len(corners), 4)[:, None] + (0, 1, 2, 0, 2, 3)
    return Mesh([Part.of(corners, triangles, color=colors, normals=normals)])


class Land(System, phase="input"):
    """Shows the chunks round the player, one more in each tick, and digs and builds."""

    def __init__(self) -> None:
        self.shown: dict[Chunk, tuple[int, Array]] = {}
        self.spare: list[int] = []  # entities out of reach, each with a mesh's name of its own

    def process(self, dt: float) -> None:
        world, actions = self.world, self.world.resource(Actions)
        eye = world.get(world.first(Camera), Transform)
        x, z = int(eye.position[0] // SIDE), int(eye.position[2] // SIDE)
        ways = sorted(
            itertools.product(range(-REACH, REACH + 1), repeat=2), key=lambda way: way[0] * way[0] + way[1] * way[1]
        )
        wanted = [(x + dx, z + dz) for dx, dz in ways if dx * dx + dz * dz <= REACH * REACH]
        self.spare += [self.shown.pop(chunk)[0] for chunk in sorted(self.shown.keys() - set(wanted))]
        for chunk in [chunk for chunk in wanted if chunk not in self.shown][: 1 if self.shown else None]:
            self.show(chunk)
        for chunk, (entity, _) in self.shown.items():  # only those near the player need be solid
            if max(abs(chunk[0] - x), abs(chunk[1] - z)) > 1:
                world.remove(entity, CollisionMesh)
            elif not world.has(entity, CollisionMesh):
                world.add(entity, CollisionMesh())
        world.get(world.first(MaterialOverride), Transform).position = x * SIDE, SEA, z * SIDE
        if actions.pressed("dig") or actions.pressed("build"):
            self.edit(eye, builds=actions.pressed("build"))

    def show(self, chunk: Chunk) -> None:
        world = self.world
        entity = self.shown[chunk][0] if chunk in self.shown else self.spare.pop() if self.spare else world.spawn()
        self.shown[chunk] = entity, blocks_of(chunk, world.resource(Edits))
        name = register_mesh(f"chunk {entity}", mesh_of(self.shown[chunk][1]))
        world.add(entity, Transform((chunk[0] * SIDE, 0, chunk[1] * SIDE)), Model(name))

    def edit(self, eye: Transform, builds: bool) -> None:
        cells = (
            np.floor(eye.position + np.outer(np.arange(0, 6, 0.05), math3d.forward(eye.rotation))).astype(int).tolist()
        )
        for before, (x, y, z) in itertools.pairwise(cells):
            if 0 < y < TALL - 1 and self.shown[x // SIDE, z // SIDE][1][x % SIDE + 1, y + 1, z % SIDE + 1]:
                x, y, z = before if builds else (x, y, z)
                offset = np.abs(eye.position - (0, 0.7, 0) - (x + 0.5, y + 0.5, z + 0.5))
                if not (builds and (offset < (0.8, 1.39, 0.8)).all()):  # not where the player stands
                    self.world.resource(Edits).changes.setdefault((x // SIDE, z // SIDE), {})[x, y, z] = BRICK * builds
                    for chunk in sorted({((x + dx) // SIDE, (z + dz) // SIDE) for dx in (-1, 1) for dz in (-1, 1)}):
                        self.show(chunk)
                return


@system(phase="input")
def walking(eyes: FirstPersonCamera, actions: Actions, world: World) -> None:
    eyes.yaw += actions.axis("look_right", "look_left")
    eyes.pitch += actions.axis("look_down", "look_up")
    way = math3d.clamp_length((actions.axis("left", "right"), 0, actions.axis("forward", "back")), 1)
    walker = world.get(eyes.target, Character)
    walker.move = 5 * math3d.rotate(math3d.euler(eyes.yaw), way)
    walker.jump = 7.5 * actions.held("jump")


def sight(canvas: Canvas, world: World) -> None:
    canvas.circle(canvas.area.at("center"), 3, "#ffffffc0")


app = App("Blocks")
app.capture_mouse, app.hud = True, sight
app.bind(forward=["w"], back=["s"], left=["a"], right=["d"], jump=["space"], dig=["mouse:left"], build=["mouse:right"])
app.bind(look_left=["mouse:dx-"], look_right=["mouse:dx+"], look_up=["mouse:dy+"], look_down=["mouse:dy-"])
app.add(Physics(22), PersonCameraPlugin(), Land(), walking)
world = app.world
edits = world.set_resource(Edits())
world.set_resource(Environment(hour=16.5, haze_distance=135, shadow_distance=80, saturation=1.1))
sea = MaterialOverride(register_material("sea", water("#14587c", clear_depth=4, foam=0)))
world.spawn(Transform(scale=2 * REACH * SIDE), Model("plane", shadow=False), sea)
START = 44, 7
column = blocks_of(START, edits)[9, :, 9]
feet = START[0] * SIDE + 8.5, np.flatnonzero(column)[-1], START[1] * SIDE + 8.5
hero = world.spawn(Transform(feet), Character(radius=0.3))
world.spawn(Transform(feet), Camera(fov=65), FirstPersonCamera(hero, yaw=0, pitch=-0.12))
app.run()
