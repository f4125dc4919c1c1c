import base64
import gzip
import json
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from engine import App, EngineError
from engine.kits.tiles import overhead_camera, read_campaign, read_map, write_campaign, write_map
from engine.kits.tiles.painter import Painter

PIXELS = np.dstack([np.random.default_rng(0).integers(0, 200, (4, 8, 3)), np.full((4, 8), 255)]).astype(np.uint8)
FIRST, SECOND = PIXELS[:, :4], PIXELS[:, 4:]
TILESET = {"name": "two", "tilewidth": 4, "tileheight": 4, "tilecount": 2, "columns": 2}
IMAGE = {"image": "two.png", "imagewidth": 8, "imageheight": 4}
PUBLIC = ["outside/orthogonal-outside.tmx", "forest/forest.tmx"]
PUBLIC += [f"pytiled/map_tests/external_tileset_dif_dir/map.{ending}" for ending in ("tmx", "json")]


@pytest.fixture
def write(tmp_path):
    """Writes a map one row high, with changes to it or to its layer."""
    Image.fromarray(PIXELS).save(tmp_path / "two.png")

    def write(gids=(1, 2), layer=None, **changes):
        tiles = {"type": "tilelayer", "name": "floor", "width": len(gids), "height": 1, "data": list(gids)}
        tilemap = {"orientation": "orthogonal", "width": len(gids), "height": 1, "tilewidth": 4, "tileheight": 4}
        tilemap |= {"tilesets": [{"firstgid": 1} | TILESET | IMAGE], "layers": [tiles | (layer or {})]}
        (tmp_path / "map.tmj").write_text(json.dumps(tilemap | changes))
        return tmp_path / "map.tmj"

    return write


def pixels(path, seconds=0):
    return np.array(Painter(read_map(path), seconds).picture())


def shown(tilemap, size, height, centre):
    app = App(size=size, headless=True, quality="low")
    app.world.set_resource(tilemap)
    overhead_camera(app.world, height, centre)
    return np.array(app.screenshot())


def test_all_eight_flips(write):
    for bits in range(8):
        expected = SECOND.swapaxes(0, 1) if bits & 1 else SECOND
        assert (pixels(write([2 | bits << 29])) == expected[:: -1 if bits & 2 else 1, :: -1 if bits & 4 else 1]).all()


@pytest.mark.parametrize(("name", "pack"), [("", bytes), ("zlib", zlib.compress), ("gzip", gzip.compress)])
def test_packed_layers(write, name, pack):
    data = base64.b64encode(pack(np.array([1, 2], "<u4").tobytes())).decode()
    assert (pixels(write(layer={"data": data, "encoding": "base64", "compression": name})) == PIXELS).all()


def test_tile_objects_stand_on_their_place_and_turn_about_it(write):
    objects = [{"gid": 1, "x": 0, "y": 4}, {"gid": 2, "x": 4, "y": 0, "rotation": 90}]
    found = pixels(write(layers=[{"type": "objectgroup", "objects": objects}]))
    assert (found == np.hstack([FIRST, np.rot90(SECOND, -1)])).all()


def test_groups_pass_on_offset_and_opacity(write):
    inner = {"type": "tilelayer", "width": 2, "height": 1, "data": [1, 0], "offsetx": 1, "opacity": 0.5}
    found = pixels(write(layers=[{"type": "group", "offsetx": 3, "opacity": 0.8, "layers": [inner]}]))
    assert (found[:, :4, 3] == 0).all() and (found[:, 4:, 3] == 102).all()


def test_animation_and_the_colour_key(write, tmp_path):
    keyed = PIXELS.copy()
    keyed[0, 4] = 255, 0, 255, 255
    Image.fromarray(keyed).save(tmp_path / "two.png")
    frames = [{"id": 0, "animation": [{"tileid": 0, "duration": 100}, {"tileid": 1, "duration": 300}]}]
    path = write([1], tilesets=[{"firstgid": 1, "tiles": frames} | TILESET | IMAGE])
    assert (pixels(path, 0.45) == FIRST).all()
    assert (pixels(path, 0.2)[1:] == SECOND[1:]).all() and pixels(path, 0.2)[0, 0, 3] == 0


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"orientation": "isometric"}, "isometric maps are not supported"),
        ({"infinite": True}, "infinite maps"),
        ({"tileheight": 8}, "not square"),
        ({"width": 10**9}, "from 1 to 1024 cells"),
        ({"width": 3}, "does not hold 3x1 tiles"),
        ({"gids": [1, 7]}, r"layer 'floor': cell \(1, 0\): no tileset has tile 7"),
        ({"layer": {"type": "imagelayer"}}, "image layers"),
        ({"layer": {"compression": "zstd"}}, "Zstandard"),
        ({"layer": {"compression": "zlib", "data": base64.b64encode(zlib.compress(bytes(10**6))).decode()}}, "2x1"),
        ({"layers": [{"type": "objectgroup", "objects": [{"template": "a.tx"}]}]}, "templates"),
        ({"layers": [{"type": "objectgroup", "objects": [{"x": 0, "y": 0, "text": {"text": "a"}}]}]}, "text objects"),
        ({"tilesets": [{"firstgid": 1, "source": "gone.tsx"}]}, "'gone.tsx', and there is no such file"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(write, changes, words):
    with pytest.raises(EngineError, match=f"map.tmj: .*{words}"):
        read_map(write(**changes))


def test_damaged_maps_are_read_or_refused_in_one_line(write, tmp_path):
    write_map(read_map(write()), path := tmp_path / "full.tmj")
    rng, lines, refused = np.random.default_rng(0), path.read_text().splitlines(), 0
    for _ in range(400):
        damaged, n = list(lines), rng.integers(len(lines))
        value = rng.choice(["null", "-1", '"x"', "[]", "{}", "1e999", "0", "4000000000", "true", "0.5"])
        damaged[n] = f"{lines[n].partition(':')[0]}: {value}{',' * lines[n].endswith(',')}"
        path.write_text("\n".join(damaged))
        try:
            Painter(read_map(path)).picture((0, 0, 8, 8))
        except EngineError as error:
            refused += 1
            assert "\n" not in str(error)
    assert refused > 100


@pytest.mark.parametrize("name", PUBLIC)
def test_public_maps_are_drawn_pixel_for_pixel_and_survive_writing(testdata, tmp_path, name):
    tilemap = read_map(testdata / "tiled" / name)
    write_map(tilemap, tmp_path / "again.tmj")
    picture = Painter(tilemap).picture()
    assert Painter(again := read_map(tmp_path / "again.tmj")).picture() == picture
    assert (again.objects, again.properties) == (tilemap.objects, tilemap.properties)
    drawn = shown(tilemap, picture.size, tilemap.height, (tilemap.width / 2, tilemap.height / 2))
    solid = np.array(picture)[..., 3] == 255
    assert solid.any() and (drawn[solid] == np.array(picture)[solid, :3]).all()


def test_a_public_map_matches_its_tiles_cut_by_hand(testdata):
    folder = testdata / "tiled" / "outside"
    packed = (folder / "orthogonal-outside.tmx").read_text().split('compression="zlib">')[1].split("<")[0]
    gids = np.frombuffer(zlib.decompress(base64.b64decode(packed)), "<u4").reshape(31, 45)
    sheet, tilemap = np.array(Image.open(folder / "buch-outdoor.png").convert("RGBA")), read_map(folder / PUBLIC[0][8:])
    picture = np.array(Painter(tilemap).picture(layers=tilemap.layers[:1]))
    for (y, x), gid in np.ndenumerate(gids):
        row, column = divmod(int(gid) % 2**28 - 1, 24)
        tile = sheet[row * 16 :, column * 16 :][:16, :16][:, :: -1 if gid >> 31 else 1]
        assert (picture[y * 16 :, x * 16 :][:16, :16] == tile)[tile[..., 3] == 255].all()


def test_no_zoom_opens_a_seam(write):
    tilemap = read_map(write())
    tilemap.resize(400, 300)
    tilemap.layers[0].tiles[:] = 1
    colors = FIRST[..., :3].reshape(-1, 3) @ (1, 256, 65536)
    for height in (0.7, 3.3, 17.01, 141.3):
        assert np.isin(shown(tilemap, (97, 61), height, (192.013, 96.2)) @ (1, 256, 65536), colors).all()


def test_a_campaign_keeps_its_order_links_and_words(write, tmp_path):
    campaign = read_campaign(write())
    campaign.title, campaign.ending = 'The "Déep"', "One.\nTwo."
    campaign.maps["a.tmj"] = campaign.maps["map.tmj"]
    write_map(campaign.maps["a.tmj"], tmp_path / "a.tmj")
    write_campaign(campaign, path := tmp_path / "c.toml")
    again = read_campaign(path)
    assert (again.title, again.ending, list(again.maps)) == (campaign.title, campaign.ending, ["map.tmj", "a.tmj"])
    assert [again.after("map.tmj"), again.after("a.tmj"), again.after("a.tmj", "MAP")] == ["a.tmj", None, "map.tmj"]
    for text, words in (("version = 2", "newer version"), ("maps = []", "from 1 to"), ('maps = ["b"]', "not in its")):
        Path(path).write_text(text)
        with pytest.raises(EngineError, match=words):
            read_campaign(path)


def test_a_checkpoint_follows_each_edit_of_a_map(world):
    tilemap = world.set_resource(read_map("crawl/crypt.tmj"))
    walls = tilemap.where("wall")
    tilemap.forget_unused_tiles()
    assert (tilemap.where("wall") == walls).all() and len(tilemap.tilesets[0].tiles) < 200
    states = []
    for edit in (lambda: None, lambda: tilemap.layers[0].tiles.fill(1), lambda: tilemap.tilesets[0].tiles.clear()):
        edit()
        states.append((world.checkpoint(), world.state_hash()))
    for checkpoint, expected in states * 2:
        world.restore(checkpoint)
        assert world.state_hash() == expected
        world.resource(type(tilemap)).properties["spoilt"] = True
