"""Each part of Tiled's format is read as it is meant, and is still there after the map is written."""

import base64
import copy
import json
import shutil
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from engine import EngineError
from engine.kits.tiles import LayerGroup, MapObject, read_map, write_map
from engine.kits.tiles.json_text import rewritten
from engine.kits.tiles.painter import Painter

SAMPLES = Path(__file__).parents[2] / "samples"
HEAD = '<map orientation="orthogonal" width="2" height="1" tilewidth="4" tileheight="4">'


@pytest.fixture(autouse=True)
def picture(tmp_path):
    Image.new("RGBA", (8, 4), "white").save(tmp_path / "two.png")


@pytest.fixture(params=["keep.tmx", "keep.tmj"])
def path(request, tmp_path):
    """One map in both formats."""
    return Path(shutil.copy(SAMPLES / request.param, tmp_path))


def written(tilemap, folder):
    write_map(tilemap, folder / "out.tmj")
    return json.loads((folder / "out.tmj").read_text("utf-8"))


def by_name(entry):
    return {found["name"]: found for found in entry["properties"]}


def test_ids_classes_colours_and_every_type_of_property_are_read(path):
    tilemap = read_map(path)
    (lever, gate), floor = tilemap.objects, tilemap.layers[0]
    assert tilemap.properties == {"fog": "#a0b0c040", "music": "", "story": "One.\nTwo, déjà vu.", "unset": ""}
    assert (tilemap.kind, tilemap.background, tilemap.new_id()) == ("Dungeon", "#10203080", 40)
    assert (lever.id, lever.kind, lever.properties) == (21, "lever", {"pulls": 3, "opens": 7})
    assert tilemap.find_object(lever.properties["opens"]) is gate and (gate.width, gate.height) == (0, 1)
    loot = {"gem": {"cut": True}, "gold": 75}
    assert repr(gate.properties) == repr({"facing": "North", "flags": 5, "loot": loot, "nothing": {}, "weight": 2.0})
    assert (tilemap.tilesets[0].kind, tilemap.tilesets[0].properties) == ("Stone", {"author": "Ada"})
    assert tilemap.groups == [LayerGroup(9, "Below", "Storey", {"depth": -1}), LayerGroup(10, "Later", group=9)]
    assert (floor.id, floor.kind, floor.group, floor.tiles.tolist()) == (3, "Walkable", 9, [[1, 1], [2, 1]])
    assert Painter(tilemap).picture().getpixel((7, 7)) == (128, 128, 0, 64)  # both tints, their alpha and the opacity


def test_a_map_that_is_written_unchanged_is_the_same_document(path, tmp_path):
    assert written(read_map(path), tmp_path) == json.loads((SAMPLES / "keep.tmj").read_text("utf-8"))


def test_only_what_was_changed_is_written(path, tmp_path):
    tilemap, expected = read_map(path), json.loads((SAMPLES / "keep.tmj").read_text("utf-8"))
    (lever, gate), (below, things) = tilemap.objects, expected["layers"]
    tilemap.layers[0].tiles[0, 0] = 2
    below["layers"][0]["data"] = base64.b64encode(zlib.compress(np.array([2, 1, 2, 1], "<u4").tobytes())).decode()
    tilemap.properties |= {"fog": "#01020304", "unset": "#0a0b0c", "music": "a.ogg"}
    for name, value in {"fog": "#04010203", "unset": "#ff0a0b0c", "music": "a.ogg"}.items():
        by_name(expected)[name]["value"] = value
    gate.properties["loot"]["gold"], gate.properties["facing"], lever.y = 80, "South", 2
    given = by_name(things["objects"][1])
    given["loot"]["value"]["gold"], given["facing"]["value"], things["objects"][0]["y"] = 80, "South", 8
    del gate.properties["flags"]
    things["objects"][1]["properties"].remove(given["flags"])
    tilemap.groups[0].name = below["name"] = "Cellar"
    assert written(tilemap, tmp_path) == expected


def test_new_and_copied_objects_get_ids_that_were_never_used(path, tmp_path):
    tilemap = read_map(path)
    lever, gate = tilemap.objects
    tilemap.layers[1].objects = [MapObject("rat"), gate, replace(gate), replace(lever, id=0)]
    tilemap.layer("roof")
    document = written(tilemap, tmp_path)
    objects = document["layers"][1]["objects"]
    assert ([found["id"] for found in objects], document["nextobjectid"]) == ([40, 7, 41, 42], 43)
    assert list(by_name(objects[3])) == ["opens"]  # and not its tile's
    assert ([layer["id"] for layer in document["layers"]], document["nextlayerid"]) == ([9, 5, 12], 13)


@pytest.mark.parametrize("change", [{"opacity": 1.0}, {"offset": (0, 0)}, {"tint": "#ffffff"}, {"visible": False}])
def test_a_layer_looks_as_it_was_told_to_whatever_its_group_says(path, tmp_path, change):
    tilemap = read_map(path)
    tilemap.layers[0] = replace(tilemap.layers[0], **change)
    written(tilemap, tmp_path)
    again = read_map(tmp_path / "out.tmj")
    assert repr(replace(again.layers[0], group=9)) == repr(tilemap.layers[0]) and again.groups == tilemap.groups


def test_layers_keep_their_order_when_it_splits_a_group(path, tmp_path):
    tilemap = read_map(path)
    tilemap.layers.append(replace(tilemap.layers[0], name="twin"))
    written(tilemap, tmp_path)
    looks = [(layer.name, layer.opacity, layer.offset) for layer in read_map(tmp_path / "out.tmj").layers]
    assert looks == [("floor", 0.5, (2, 0)), ("things", 1, (0, 0)), ("twin", 0.5, (2, 0))]


def test_a_map_keeps_it_all_through_a_snapshot_and_into_another_folder(path, tmp_path, world):
    world.set_resource(tilemap := read_map(path))
    world.restore(world.snapshot())
    expected = json.loads((SAMPLES / "keep.tmj").read_text("utf-8"))
    expected["tilesets"][0]["image"] = "../two.png"
    assert written(world.resource(type(tilemap)), tmp_path / "under") == expected


def test_one_painted_cell_changes_one_character_of_the_file(tmp_path):
    document = json.loads((SAMPLES / "keep.tmj").read_text("utf-8")) | {"unheard_of": [1.50, {"a": None}]}
    floor = document["layers"][0]["layers"][0]
    floor["data"] = [1, 1, 2, 1]
    del floor["encoding"], floor["compression"]
    text = json.dumps(document, indent="\t", separators=(" ,", " :")).replace("\n", "\r\n").encode()
    (path := tmp_path / "map.tmj").write_bytes(text)
    tilemap = read_map(path)
    tilemap.layers[0].tiles[1, 1] = 2
    write_map(tilemap, path)
    assert [(a, b) for a, b in zip(text, path.read_bytes(), strict=True) if a != b] == [(ord("1"), ord("2"))]


def test_rewritten_text_always_means_the_new_value():
    rng = np.random.default_rng(0)

    def value(depth):
        pick, count = rng.integers(7 if depth else 4), rng.integers(4)
        if pick < 4:
            return [int(count), bool(count), '{"é,]'[count:], None][pick]
        parts = [value(depth - 1) if pick < 6 else int(rng.integers(3)) for _ in range(count)]
        return dict(zip(rng.permutation(["id", "name", "x"]).tolist(), parts)) if pick == 4 else parts

    for _ in range(1500):
        old = [value(3) for _ in range(3)]
        new = [part if rng.random() < 0.4 else value(3) for part in copy.deepcopy(old)][rng.integers(2) :]
        assert repr(json.loads(rewritten(json.dumps(old, indent=[None, 1][rng.integers(2)]), new))) == repr(new)


def test_the_oldest_xml_has_no_ids_counts_sizes_or_encoding(tmp_path):
    (path := tmp_path / "old.tmx").write_text(
        HEAD + '<tileset firstgid="1" name="t" tilewidth="4" tileheight="4"><image source="two.png" trans="ff0000"/>'
        '</tileset><layer name="a"><data><tile gid="2"/><tile/></data></layer><objectgroup><object gid="1"/>'
        '<object x="4"><properties><property name="n" value="5"/></properties></object></objectgroup></map>'
    )
    tilemap = read_map(path)
    assert (tilemap.tilesets[0].columns, tilemap.tilesets[0].count, tilemap.tilesets[0].key) == (2, 2, "#ff0000")
    assert tilemap.layers[0].tiles.tolist() == [[2, 0]]
    assert [(found.id, found.x, found.properties) for found in tilemap.objects] == [(1, 0, {}), (2, 1, {"n": "5"})]


def test_json_from_before_1_2_has_tables_in_place_of_lists(tmp_path):
    tileset = {"firstgid": 1, "tilewidth": 4, "tileheight": 4, "image": "two.png", "tiles": {"1": {"type": "wall"}}}
    tileset |= {"tileproperties": {"0": {"glow": "#80ff0000"}}, "tilepropertytypes": {"0": {"glow": "color"}}}
    document = {"orientation": "orthogonal", "width": 2, "height": 1, "tilewidth": 4, "tileheight": 4, "version": 1}
    document |= {"properties": {"fog": "#ff102030"}, "propertytypes": {"fog": "color"}, "tilesets": [tileset]}
    (path := tmp_path / "old.json").write_text(json.dumps(document))
    for _ in range(2):
        tilemap = read_map(path)
        assert tilemap.properties == {"fog": "#102030"}
        assert (tilemap.tile(1)[1].properties, tilemap.tile(2)[1].kind) == ({"glow": "#ff000080"}, "wall")
        write_map(tilemap, path)


def test_the_class_of_1_9_and_the_lists_and_capsules_of_1_12(tmp_path):
    (path := tmp_path / "new.tmx").write_text(
        HEAD + '<objectgroup mode="add"><object id="4" class="orc" opacity="0.5"><capsule/><properties>'
        '<property name="route" type="list"><item type="object" value="4"/><item type="color" value="#80000000"/>'
        "</property></properties></object></objectgroup></map>"
    )
    tilemap = read_map(path)
    (orc,) = tilemap.objects
    assert (orc.kind, orc.shape, orc.properties) == ("orc", "capsule", {"route": [4, "#00000080"]})
    orc.kind = "ogre"
    (layer,) = written(tilemap, tmp_path)["layers"]
    assert (layer["mode"], layer["objects"][0]["opacity"], layer["objects"][0]["class"]) == ("add", 0.5, "ogre")
    assert read_map(tmp_path / "out.tmj").objects == [orc]


def test_a_value_that_cannot_be_read_or_written_is_named(path, tmp_path):
    tilemap = read_map(path)
    tilemap.properties["when"] = {1, 2}
    with pytest.raises(EngineError, match=r"out\.tmj: the property 'when' holds a set"):
        written(tilemap, tmp_path)
    path.write_text(path.read_text("utf-8").replace("#40a0b0c0", "mauve"), "utf-8")
    with pytest.raises(EngineError, match="the property 'fog': 'mauve' is not a colour"):
        read_map(path)
    path.write_text("")
    with pytest.raises(EngineError, match="it is empty"):
        read_map(path)
