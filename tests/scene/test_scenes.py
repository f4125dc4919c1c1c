import math
import os
import subprocess
from dataclasses import dataclass

import numpy as np
import pytest

from engine import App, Body, Camera, EngineError, Entity, Model, Transform, load_mesh
from engine.animation import AnimationPlugin, Animator
from engine.ecs import NOBODY
from engine.scene import Light, Sun, descendants, find_node, find_nodes, spawn_scene
from tests.gltf_files import about_z, scene


@dataclass
class Coin:
    value: int = 1
    opens: Entity = NOBODY


@pytest.fixture
def app():
    return App(size=(64, 64), headless=True, quality="low", watch=True, max_entities=512)


def test_nodes_become_entities_that_are_found_by_name_or_path(app, tmp_path):
    house = {"name": "House", "children": [1], "translation": [1, 0, 0], "rotation": about_z(90)[0].tolist()}
    door = {"name": "Door", "mesh": 0, "translation": [2, 0, 0]}
    file = scene(tmp_path / "town.glb", house, door, {"name": "Shed", "children": [3]}, door)
    world = app.world
    root = spawn_scene(world, file, Transform((0, 0, 5)))
    assert world.get(find_node(world, root, "House/Door"), Transform).position == pytest.approx((1, 2, 5))
    assert world.get(find_node(world, root, "Shed/Door"), Transform).position == pytest.approx((2, 0, 5))
    assert len(find_nodes(world, root, "Door")) == 2
    with pytest.raises(EngineError, match="did you mean 'House'"):
        find_node(world, root, "Hous")


def test_copies_share_one_draw(app, tmp_path):
    file = scene(tmp_path / "pair.glb", {"mesh": 0}, {"mesh": 0, "translation": [2, 0, 0]})
    app.world.spawn(Transform((0, 0, 60)), Camera())
    for n in range(20):
        spawn_scene(app.world, file, Transform((0, n, 0)))
    app.render()
    assert (app.display.renderer.stats.draw_calls, app.display.renderer.stats.drawn) == (2, 40)  # one is the sky


def test_cameras_and_lights_come_too(world, tmp_path):
    lights = [
        {"type": "spot", "range": 7, "spot": {"outerConeAngle": 0.5}},
        {"type": "directional", "color": [1, 0, 0]},
    ]
    file = scene(
        tmp_path / "set.glb",
        *({"name": name, "camera": 0} for name in ("Near", "Far")),
        *({"extensions": {"KHR_lights_punctual": {"light": n}}} for n in range(2)),
        cameras=[{"type": "perspective", "perspective": {"yfov": math.pi / 4, "znear": 0.5}}],
        extensions={"KHR_lights_punctual": {"lights": lights}},
    )
    spawn_scene(world, file, camera="Far")
    assert [(lens.fov, lens.near, lens.active) for _, lens in world.each(Camera)] == [(45, 0.5, False), (45, 0.5, True)]
    assert [(light.radius, light.cone) for _, light in world.each(Light)] == [(7, 0.5)]
    assert world.get(world.first(Sun), Sun).color == pytest.approx((1, 0, 0, 1))


@pytest.mark.parametrize(
    "extras",
    [
        {"Coin": {"value": 5, "opens": "Gate"}},
        {"coin.Value": 5, "Coin.opens": "Gate"},
        {"Coin": 'value = 5, opens = "Gate"', "Body": False},
    ],
)
def test_custom_properties_become_components(world, tmp_path, extras):
    file = scene(tmp_path / "level.glb", {"name": "Prize", "extras": extras}, {"name": "Gate", "extras": {"Body": 1}})
    root = spawn_scene(world, file, components=[Coin])
    gate = find_node(world, root, "Gate")
    assert world.get(find_node(world, root, "Prize"), Coin) == Coin(5, gate) and world.entities(Body).tolist() == [gate]


@pytest.mark.parametrize(
    ("extras", "words"),
    [
        ({"Coin.valu": 5}, "did you mean 'value'"),
        ({"Coin": "value: 5"}, "cannot be read"),
        ({"Coin.opens": "X"}, "'X'"),
    ],
)
def test_a_bad_property_names_its_node_and_spawns_nothing(world, tmp_path, extras, words):
    file = scene(tmp_path / "level.glb", {"name": "Room", "children": [1]}, {"name": "Prize", "extras": extras})
    with pytest.raises(EngineError, match=rf"level\.glb: Room/Prize: .*{words}"):
        spawn_scene(world, file, components=[Coin])
    assert not len(world)


def test_an_unknown_property_warns(world, tmp_path):
    with pytest.warns(UserWarning, match="Prize: 'Coin' is not a known component"):
        spawn_scene(world, scene(tmp_path / "level.glb", {"name": "Prize", "extras": {"Coin": True}}))


def test_a_new_export_changes_only_what_was_edited(app, tmp_path, capsys):
    world, path, kept = app.world, tmp_path / "level.glb", {"name": "Kept", "mesh": 0, "extras": {"Coin.value": 1}}
    nodes = [{"name": "Taken"}, kept, {"name": "Gone"}]
    root = spawn_scene(world, scene(path, *nodes), components=[Coin])
    app.watcher.check(app.world, app._display)
    world.despawn(find_node(world, root, "Taken"))
    world.get(entity := find_node(world, root, "Kept"), Coin).value = 9
    scene(path, {"name": "Taken"}, {"name": "New"}, kept | {"translation": [0, 3, 0]})
    app.watcher.check(app.world, app._display)
    app.step()
    assert sorted(descendants(world, root)) == sorted([entity, find_node(world, root, "New")])
    assert world.get(entity, Transform).position[1] == 3 and world.get(entity, Coin).value == 9
    scene(path, kept | {"extras": {"Coin.value": "many"}})
    app.watcher.check(app.world, app._display)
    assert "Kept: Coin" in capsys.readouterr().err and len(descendants(world, root)) == 2


BLENDER_SCRIPT = """
import sys, bpy
path, height = sys.argv[-2:]
cube = bpy.data.objects["Cube"]
cube.location = 1, 2, float(height)
cube["Coin.value"], cube["Coin.opens"], cube["Body"] = 7, "Light", "spin = [0, 1, 0]"
bpy.ops.mesh.primitive_uv_sphere_add()
ball = bpy.context.object
for frame, x in ((0, 0), (24, 4)):
    ball.location.x = x
    ball.keyframe_insert("location", frame=frame)
ball.animation_data.action.name = "Roll"
bpy.ops.export_scene.gltf(filepath=path, export_extras=True, export_cameras=True, export_lights=True,
                          export_draco_mesh_compression_enable=True)
"""


@pytest.mark.slow
@pytest.mark.filterwarnings("error::UserWarning")
def test_a_level_from_real_blender(app, tmp_path):
    if not (python := os.environ.get("CENTARI_BPY")):
        pytest.skip("set CENTARI_BPY to a Python that has bpy")
    world, path = app.world, str(tmp_path / "level.glb")
    subprocess.run([python, "-c", BLENDER_SCRIPT, path, "3"], check=True)
    app.add(AnimationPlugin())
    root = spawn_scene(world, path, Animator("Roll", loop=False), components=[Coin], camera="Camera")
    cube, lamp, ball = (find_node(world, root, name) for name in ("Cube", "Light", "Sphere"))
    app.watcher.check(app.world, app._display)
    app.step(90)
    assert world.get(cube, Coin) == Coin(7, lamp) and world.has(lamp, Light)
    assert world.get(cube, Transform).position == pytest.approx((1, 3, -2))  # Blender's Z is up
    assert world.get(cube, Transform).rotation[1] == pytest.approx(math.sin(0.75), abs=0.01)
    assert world.get(ball, Transform).position == pytest.approx((4, 0, 0))
    assert np.linalg.norm(load_mesh(world.get(ball, Model).mesh).triangles, axis=2) == pytest.approx(1, abs=1e-3)
    subprocess.run([python, "-c", BLENDER_SCRIPT, path, "0.5"], check=True)
    app.watcher.check(app.world, app._display)
    app.step()
    assert world.get(cube, Transform).position[1] == pytest.approx(0.5) and len(app.screenshot().getcolors(4096)) > 5
