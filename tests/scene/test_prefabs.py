import pytest

from engine import EngineError, Model, Transform
from engine.scene import Light, OrbitCamera, find_node, read_prefabs, spawn_prefab
from tests.gltf_files import scene

LAMPS = """
[lamp]
Model = { mesh = "cylinder", glow = 0.5 }
angles = [90, 0, 0]

[lamp.children.bulb]
Transform.position = [0, 2, -1]
Light = { radius = 6, intensity = 2 }

[red_lamp]
like = "lamp"
children.bulb.Light.color = "red"

[street.children.first]
like = "red_lamp"
Transform.position = [10, 0, 0]
"""


def prefabs(tmp_path, text=LAMPS):
    (tmp_path / "prefabs.toml").write_bytes(text.encode())
    return read_prefabs(tmp_path / "prefabs.toml")


@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n").replace("Light", "LIGHT")])
def test_a_prefab_may_be_like_another_and_hold_others(world, tmp_path, save):
    bulb = find_node(world, spawn_prefab(world, prefabs(tmp_path, save(LAMPS))["street"]), "first/bulb")
    assert world.get(bulb, Transform).position == pytest.approx((9, 2, 0))
    assert (world.get(bulb, Light).radius, world.get(bulb, Light).color.tolist()) == (6, [1, 0, 0, 1])


def test_overrides_change_one_copy_and_only_the_fields_that_they_give(world, tmp_path):
    lamp = prefabs(tmp_path)["lamp"]
    changes = {"Model": {"tint": (0, 1, 0)}, "children": {"bulb": {"Light": {"radius": 1}}}}
    first, second = spawn_prefab(world, lamp, Transform((0, 5, 0)), **changes), spawn_prefab(world, lamp)
    assert [(light.radius, light.intensity) for _, light in world.each(Light)] == [(1, 2), (6, 2)]
    assert [(world.get(one, Model).tint[0], world.get(one, Model).glow) for one in (first, second)] == [
        (0, 0.5),
        (1, 0.5),
    ]
    assert world.get(find_node(world, first, "bulb"), Transform).position == pytest.approx((0, 7, -1))


def test_a_prefab_may_hold_a_scene(world, tmp_path):
    file = scene(tmp_path / "hut.glb", {"name": "Roof", "mesh": 0, "translation": [0, 2, 0]})
    hut = spawn_prefab(world, prefabs(tmp_path, f"[hut]\nscene = '{file}'")["hut"], Transform((1, 0, 0)))
    assert world.get(find_node(world, hut, "Roof"), Transform).position == pytest.approx((1, 2, 0))


def test_each_copy_of_a_scene_in_a_prefab_refers_to_its_own_nodes(world, tmp_path):
    file = scene(tmp_path / "hut.glb", {"name": "Eye", "extras": {"OrbitCamera.target": "Roof"}}, {"name": "Roof"})
    text = f"[street.children]\nRoof = {{}}\nleft.scene = '{file}'\nright.scene = '{file}'"
    street = spawn_prefab(world, prefabs(tmp_path, text)["street"])
    for side in ("left", "right"):
        hut = find_node(world, street, side)
        assert world.get(find_node(world, hut, "Eye"), OrbitCamera).target == find_node(world, hut, "Roof")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[a.children.b]\nLigt = {}", "a/b: 'Ligt'.*did you mean 'Light'"),
        ("[a]\nLight.radius = 'far'", "a: Light: radius"),
        ("[a]\nlike = 'b'\n[b]\nlike = 'a'", "itself"),
        ("[a.children.b]\nlike = 'a'", "itself"),
        ("a = 3", "expected a table"),
    ],
)
def test_a_mistake_is_refused_as_the_file_is_read(tmp_path, text, words):
    with pytest.raises(EngineError, match=rf"prefabs\.toml: .*{words}"):
        prefabs(tmp_path, text)
