"""A map made in code, a box that slides along its walls (arrow keys), and a camera on elastic.

For a map drawn in Tiled, use `engine.kits.tiles.read_map("level.tmx")` in place of `cave`.
"""

import numpy as np
from PIL import Image

from engine import Actions, App, Transform, World, system
from engine.collision import Slider, SliderPlugin, Walls
from engine.content import register_image
from engine.kits.tiles import ElasticCameraPlugin, Tile, TileMap, Tileset, overhead_camera
from engine.scene import Sprite


def cave(world: World) -> TileMap:
    colors = np.repeat([(92, 140, 84), (70, 62, 76)], 16, axis=0) + world.rng.integers(-8, 8, (16, 32, 1))
    sheet = register_image("cave tiles", Image.fromarray(colors.astype(np.uint8)))
    tiles = Tileset("cave", image=sheet, columns=2, count=2, tiles=[Tile(0, "grass"), Tile(1, "rock")])
    level, rocky = TileMap(48, 48, tilesets=[tiles]), world.rng.random((48, 48)) < 0.2
    rocky[22:27, 22:27] = False
    level.layer("ground").tiles[:] = np.where(rocky, tiles.gid("rock"), tiles.gid("grass"))
    return level


@system(phase="input")
def walking(slider: Slider, actions: Actions) -> None:
    slider.velocity = 6 * actions.axis("left", "right"), 6 * actions.axis("up", "down")


app = App("Tile map")
app.bind(left=["left"], right=["right"], up=["up"], down=["down"])
app.add(walking, SliderPlugin(), ElasticCameraPlugin())
level = app.world.set_resource(cave(app.world))
app.world.set_resource(Walls(level.where("rock")))
hero = app.world.spawn(Transform((24.5, 0.1, 24.5)), Sprite("square", 1, "gold"), Slider(size=1))
overhead_camera(app.world, 18, (24.5, 24.5), hero)
app.run()
