"""Nothing depends on what the process did before."""

import subprocess
import sys
from pathlib import Path

import pytest

from engine import App, EngineError, Model, Transform
from engine.collision import Collider, CollisionMesh, pick, raycast


def app_with_a_wall(folder, depth):
    folder.mkdir()
    wall = f"v -1 -1 {depth}\nv 1 -1 {depth}\nv 0 1 {depth}\nf 1 2 3\n"
    for name in ("wall.obj", f"only_{folder.name}.obj"):
        (folder / name).write_text(wall)
    return App(headless=True, max_entities=8, asset_folders=[folder])


def test_a_world_keeps_its_files_when_another_app_is_made_and_used(tmp_path):
    first, second = app_with_a_wall(tmp_path / "a", -2), app_with_a_wall(tmp_path / "b", -3)
    walls = [app.world.spawn(Transform(), Model("wall.obj"), Collider(9), CollisionMesh()) for app in (first, second)]
    for _ in range(2):
        for app, other, depth in ((first, second, 2), (second, first, 3)):
            other.step()
            assert raycast(app.world, (0, 0, 0), (0, 0, -1)).distance == pytest.approx(depth)
            assert pick(app.world, (0, 0, 0), (0, 0, -1)).distance == pytest.approx(depth)
    first.world.get(walls[0], Model).mesh = "only_a.obj"
    with pytest.raises(EngineError, match="no such file"):
        first.world.get(walls[0], Model).mesh = "only_b.obj"


def test_a_prefab_names_a_kits_component_whether_or_not_the_kit_was_imported(tmp_path):
    (tmp_path / "things.toml").write_text("[crate]\nHealth = { hull = 5 }\n")
    program = "import sys; from engine.scene import read_prefabs; print(*read_prefabs(sys.argv[1]))"
    words = [sys.executable, "-c", program, tmp_path / "things.toml"]
    ran = subprocess.run(words, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert (ran.stdout, ran.stderr) == ("crate\n", "")
