from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from engine import App, Body, Camera, Transform, World
from engine.collision import Slider
from engine.collision.sliding import move_sliders
from engine.content import register_image
from engine.kits.tiles import (
    Darkness,
    ElasticCamera,
    Explorer,
    ExplorerPlugin,
    Figure,
    TileMap,
    Tileset,
    overhead_camera,
    read_tileset,
)
from engine.kits.tiles.figures import FigurePlugin, Held
from engine.kits.tiles.relief import dress, spanning
from engine.kits.tiles.scrolling import pull_elastic_cameras
from engine.physics.body import move_bodies
from engine.scene import Light, Sprite


def run(world, ticks):
    for _ in range(ticks):
        world.step()


def test_the_camera_trails_by_its_lag_and_comes_to_rest_without_overshoot(world):
    target = world.spawn(Transform(), Body((4, 0, 0)))
    camera = world.get(overhead_camera(world, 10, target=target), ElasticCamera)
    world.set_systems([move_bodies, pull_elastic_cameras])
    run(world, 180)
    assert 12 - camera.centre[0] == pytest.approx(4 * camera.lag, abs=0.05)
    world.remove(target, Body)
    places = [world.step() or camera.centre[0] for _ in range(180)]
    assert places == sorted(places) and places[-1] == pytest.approx(12, abs=1e-4)


def test_framing_centres_a_small_room(world):
    opaque = np.ones((20, 20), bool)
    opaque[8:11, 8:11] = False
    world.set_resource(Darkness(opaque)).explore((8.5, 8.5), 9)
    camera = world.get(overhead_camera(world, 10, target=world.spawn(Transform((8.5, 0, 8.5)))), ElasticCamera)
    camera.framing = 1
    world.set_systems([pull_elastic_cameras])
    run(world, 180)
    assert camera.centre == pytest.approx((9.5, 9.5), abs=0.03)


@pytest.mark.parametrize("place", [(0.2, 0.7), (15.3, 11.9), (29.6, 22.4), (-4.0, 25.0), (1e6, -1e6)])
def test_framing_goes_by_the_explored_floor_within_nine_cells(world, place):
    rng = np.random.default_rng(0)
    darkness = world.set_resource(Darkness(rng.random((23, 30)) < 0.3, explored=rng.random((23, 30))))
    target = world.spawn(Transform((place[0], 0, place[1])))
    camera = world.get(overhead_camera(world, 10, target=target), ElasticCamera)
    camera.framing, camera.lag = 1, 0
    world.set_systems([pull_elastic_cameras])
    run(world, 1)
    offsets = np.dstack(np.meshgrid(np.arange(30), np.arange(23))) + 0.5 - place
    weights = darkness.explored * ~darkness.opaque * np.maximum(81 - (offsets**2).sum(axis=2), 0)
    assert camera.centre - place == pytest.approx(np.tensordot(weights, offsets) / (weights.sum() + 1e-9), abs=1e-4)


@pytest.mark.parametrize("blend", ["alpha", "cutout"])
def test_the_sprite_that_is_lower_on_the_screen_is_in_front(blend):
    for red_y, expected in ((0.05, 0), (-0.05, 2)):
        app = App(size=(32, 32), headless=True, quality="low")
        overhead_camera(app.world, 4)
        for y, color in ((red_y, "red"), (0, "blue")):
            app.world.spawn(Transform((0, 0, y)), Sprite("square", 1, color, blend=blend))
        assert np.argmax(app.screenshot().getpixel((16, 16))) == expected


@pytest.mark.parametrize("quality", ["low", "high"])
@pytest.mark.filterwarnings("ignore:.*no system serves it")
def test_walls_cast_shadows_and_the_unexplored_is_veiled(quality):
    app, opaque = App(size=(120, 120), headless=True, quality=quality), np.zeros((12, 12), bool)
    opaque[5:8, 4], opaque[:, 9] = True, True
    grey = Tileset("grey", image=register_image("grey", Image.new("RGB", (16, 16), "#808080")))
    app.world.set_resource(TileMap(12, 12, tilesets=[grey])).layer("floor").tiles[:] = 1
    app.world.set_resource(Darkness(opaque, "#404040", flicker=0))
    app.world.spawn(Transform((5.5, 0, 6.5)), Light(radius=7), Explorer(30))
    app.world.spawn(Transform((11, 0, 2.5)), Sprite("square", glow=1))
    app.world.set_systems(ExplorerPlugin().systems())
    overhead_camera(app.world, 12, (6, 6))
    app.step(30)
    picture = app.screenshot().convert("L")
    lit, shaded, veiled, hidden = map(picture.getpixel, [(75, 65), (32, 65), (110, 65), (110, 25)])
    assert lit > 100 and shaded == pytest.approx(30, abs=6) and max(veiled, hidden) < 5


def test_a_figure_walks_turns_and_carries(world):
    walker = world.spawn(Transform(), Slider(velocity=(-2, 0)), Sprite(), Figure(first=8))
    sword = world.spawn(Transform(), Sprite(), Held(walker))
    world.set_systems([move_sliders, *FigurePlugin().systems()])
    assert {world.step() or world.get(walker, Sprite).frame for _ in range(60)} == {10, 11, 12, 13}
    assert world.get(walker, Sprite).size[0] < 0 and world.get(sword, Transform).position[0] == pytest.approx(-2.4)
    world.get(walker, Slider).velocity = 0, 0
    assert {world.step() or world.get(walker, Sprite).frame for _ in range(60)} == {8, 9}
    world.despawn(walker)
    world.step()
    assert not world.alive(sword)


def test_textures_span_four_cells_and_walls_show_two_of_face():
    assert spanning(10, 32, (5, 5))[[0, 3, 4]].tolist() == [
        [10, 11, 12, 13, 10],
        [106, 107, 108, 109, 106],
        [10, 11, 12, 13, 10],
    ]
    tilemap = TileMap(3, 6)
    tiles, ground = tilemap.use(read_tileset("crawl/dungeon.tsj")), tilemap.layer("ground").tiles
    ground[:], ground[4:] = tiles.gid("wall"), tiles.gid("floor")
    assert dress(tilemap) == tiles.gid("wall") + 8
    assert (tilemap.layer("faces").tiles[:, 1] > 0).tolist() == [False, False, True, True, False, False]
    assert tilemap.layer("shading").tiles[1, 1] == tiles.gid("rims") + 0b11100000


def test_a_tileset_that_has_grown_and_is_listed_again_keeps_its_classes_and_dresses_its_new_walls():
    tiles, things = read_tileset("crawl/dungeon.tsj"), read_tileset("crawl/things.tsj")
    brushes = {tile.properties.get("brush"): tile.id for tile in tiles.tiles}
    again = replace(tiles, first=1 + brushes["Night wall"])  # its first floor has the gid that this wall would have had
    tilemap = TileMap(2, 6, tilesets=[tiles, replace(things, first=1697), again])
    ground = tilemap.layer("ground").tiles
    ground[:, 0], ground[:, 1], ground[4:] = tiles.gid("wall"), again.first + brushes["Oak wall"], again.gid("floor")
    dress(tilemap)
    assert tilemap.where("wall").tolist() == [[True, True]] * 4 + [[False, False]] * 2
    assert (tilemap.layer("faces").tiles > 0).all(axis=1).tolist() == [False, False, True, True, False, False]


@pytest.mark.parametrize("quality", ["low", "high"])
def test_no_seam_shows_between_a_maps_pieces_at_any_zoom(quality):
    app, picture = App(size=(160, 160), headless=True, quality=quality), Image.new("RGB", (32, 16), "#404040")
    picture.paste("#c0c0c0", (16, 0, 32, 16))
    tiles = app.world.set_resource(
        TileMap(72, 72, tilesets=[Tileset("greys", columns=2, count=2, image=register_image("greys", picture))])
    )
    floor = tiles.layer("floor").tiles
    floor[:], floor[38:58, 38:58] = (
        2,
        1,
    )  # dark round the corner at which four pieces meet, and light at their far edges
    camera = app.world.get(overhead_camera(app.world, 10, (48.013, 48.027)), Camera)
    for camera.height in np.linspace(5, 17, 13):
        app.render()
        assert np.ptp(np.asarray(app.screenshot())) <= 2


def test_a_hash_follows_each_change_to_the_map(world):
    tilemap = world.set_resource(TileMap(4, 4))
    changes = [
        lambda: tilemap.layer("ground").tiles.fill(3),
        lambda: tilemap.layers[0].tiles.put(5, 4),
        lambda: tilemap.properties.update(depth=1),
        lambda: tilemap.properties.update(depth=1.0),
    ]
    hashes = {world.state_hash()}
    for change in changes:
        change()
        (other := World()).restore(world.snapshot())
        assert world.state_hash() == other.state_hash() not in hashes
        hashes.add(world.state_hash())
