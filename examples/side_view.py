"""A short platformer. Run with the arrow keys, jump with Space, and drop through a plank with Down."""

from dataclasses import dataclass

import numpy as np

from engine import Actions, App, Array, Camera, Entity, Transform, World, math3d, system
from engine.collision import SideSlider, SideSliderPlugin
from engine.content import register_image
from engine.ecs import With, rgba
from engine.kits.tiles import Tile, TileMap, Tileset
from engine.scene import CameraLimits, Environment, PixelScale, Sprite
from engine.ui import Canvas

LEVEL = [
    r"................................................",
    r"..........................o.....................",
    r"........................====..........o.o.......",
    r"..................o..................====.......",
    r"................====.....====...................",
    r".........o..........................====......o.",
    r"......../###L..====..........o..............####",
    r"......./%%%%%L............./####...####L.../%%%%",
    r"#######%%%%%%%#######...###%%%%%...%%%%%###%%%%%",
    r"%%%%%%%%%%%%%%%%%%%%%...%%%%%%%%...%%%%%%%%%%%%%",
    r"%%%%%%%%%%%%%%%%%%%%%...%%%%%%%%...%%%%%%%%%%%%%",
]
START = 2.5, 3, 0
SIGNS = "#%=/L"


@dataclass
class Coin:
    pass


def painted(*layers: tuple[Array, str]) -> Array:
    """A picture of 16 by 16 pixels, from where each colour goes."""
    picture = np.zeros((16, 16, 4))
    for where, color in layers:
        picture[where] = rgba(color)
    return picture


def draw_art(world: World) -> Tileset:
    y, x = np.mgrid[:16, :16]
    specks, ragged = world.rng.random((16, 16)) < 0.08, world.rng.integers(3, 6, 16)

    def ground(depth: Array) -> Array:
        earth = (depth >= 0, "#8a5a3c"), ((depth >= 0) & specks, "#6e4530")
        return painted(*earth, ((depth >= 0) & (depth < ragged), "#4f9c3c"), ((depth >= 0) & (depth < 2), "#8fd45c"))

    plank = painted((y < 5, "#7a4c2c"), ((y < 3) & (x % 8 < 7), "#d8a060"))
    register_image("sheet", np.hstack([ground(y), ground(y + 16), plank, ground(x + y - 15), ground(y - x)]))
    disc = math3d.hypot(x - 7.5, y - 7.5)
    register_image("coin", painted((disc < 5, "#b87818"), (disc < 4, "#ffd040"), ((disc < 3) & (x == 7), "#fff4b0")))
    body = (abs(x - 7.5) + abs(y - 7.5) < 11) & (abs(x - 7.5) < 6) & (y > 1) & (y < 14)
    eyes, feet = np.isin(x, (8, 11)) & (abs(y - 6) < 2), (y > 13) & np.isin(x, (4, 5, 6, 9, 10, 11))
    register_image(
        "runner", painted((body, "#f05a50"), (body & (y > 10), "#c83c48"), (eyes, "white"), (feet, "#402838"))
    )
    slopes = [Tile(3 + n, "slope", properties={"left": n, "right": 1 - n}) for n in range(2)]
    return Tileset(
        "sheet",
        image="sheet",
        columns=5,
        count=5,
        tiles=[Tile(0, "solid"), Tile(1, "solid"), Tile(2, "one way"), *slopes],
    )


@system(phase="input")
def running(runner: SideSlider, sprite: Sprite, pose: Transform, actions: Actions, dt: float) -> None:
    way = actions.axis("left", "right")
    runner.velocity[0] = math3d.approach(runner.velocity[0], 7 * way, 50 * dt)
    runner.drop = actions.held("down")
    if runner.grounded and actions.held("jump"):
        runner.velocity[1] = 13
    if way:
        sprite.size[0] = 1 if way > 0 else -1
    if pose.position[1] < -3:
        pose.position, runner.velocity = START, (0, 0)


@system(phase="response")
def collecting(_: With[Coin], pose: Transform, entity: Entity, world: World) -> None:
    if math3d.length(world.get(world.first(SideSlider), Transform).position + (0, 0.5, 0) - pose.position) < 0.8:
        world.despawn(entity)


@system(phase="camera")
def following(_: With[Camera], pose: Transform, world: World, dt: float) -> None:
    goal = world.get(world.first(SideSlider), Transform).position + (0, 1, 10)
    pose.position += (goal - pose.position) * math3d.ease(0.15, dt)


def score(canvas: Canvas, world: World) -> None:
    left = len(world.rows(Coin))
    canvas.text(
        f"{left} coins to find" if left else "You found them all!", canvas.area.at("top left"), 28, None, "top left"
    )


app = App("Side view")
app.bind(left=["left"], right=["right"], down=["down"], jump=["space"])
app.add(SideSliderPlugin(), running, collecting, following)
app.hud, world = score, app.world
world.set_resource(Environment(zenith="#6cb4ec", horizon="#6cb4ec", nadir="#6cb4ec", bloom=0))
level = world.set_resource(TileMap(len(LEVEL[0]), len(LEVEL), tilesets=[draw_art(world)], upright=True))
level.layer("ground").tiles[:] = [[SIGNS.find(sign) + 1 for sign in line] for line in LEVEL]
world.set_resource(level.platforms())
for row, column in np.argwhere(np.array([list(line) for line in LEVEL]) == "o"):
    world.spawn(Transform((column + 0.5, level.height - row - 0.5, 0)), Sprite("coin", pixelated=True), Coin())
world.spawn(Transform(START), SideSlider((0.7, 0.85)), Sprite("runner", pivot=(0.5, 0), pixelated=True))
limits = CameraLimits((0, 0, 0), (level.width, 99, 0))
world.spawn(Transform((0, 5, 10)), Camera(height=11), PixelScale(16), limits)
app.run()
