"""What the GPU skins must match what `Mesh.posed` works out, which is itself held to three.js."""

import math

import numpy as np
import pytest

from engine import Model, Transform, load_mesh, math3d
from engine.animation import AnimationPlugin, Animator, MorphWeights
from engine.content import Mesh, register_mesh
from engine.scene import Hidden, Light, Parent, Sprite, Sun, spawn_scene
from tests.gltf_files import arm

DARK = {"sun_intensity": 0, "ambient_sky": "black", "ambient_ground": "black"}
FACING = math3d.euler(pitch=math.pi / 2)


def picture(studio, quality, *entities):
    app = studio(quality, sun=(0.5, 0.3, 1))
    app.add(AnimationPlugin())
    app.spawn(Transform((0, 0, -2), FACING, 30), Model("plane", "grey"))  # for shadows to fall on
    for spawn in entities:
        spawn(app)
    app.step()
    return app.pixels()


def alike(a, b):
    return len(np.unique(a)) > 3 and (np.abs(a - b).max(axis=2) > 12).sum() < 25


@pytest.mark.parametrize("quality", ["low", "high"])
@pytest.mark.parametrize("as_scene", [False, True])
def test_each_character_and_its_shadow_is_at_its_own_time(studio, tmp_path, quality, as_scene):
    file, moving, still = arm(tmp_path / "arm.glb"), [], []
    for x, clip, time in ((-5, "Bend", 0.3), (0, "Bend", 0.9), (5, "Swell", 0.5)):
        name = register_mesh(f"posed {x}", load_mesh(file).posed(clip, time))
        animator, place = Animator(clip, speed=0, time=time), Transform((x, 0, 0), scale=(1.5, 2, 1.5))
        still.append(lambda app, x=x, name=name: app.spawn(Transform((x, 0, 0), scale=(1.5, 2, 1.5)), Model(name)))
        if as_scene:
            moving.append(lambda app, parts=(place, animator): spawn_scene(app.world, file, *parts))
        else:
            moving.append(lambda app, parts=(place, animator): app.spawn(Model(file), *parts))
    assert alike(picture(studio, quality, *moving), picture(studio, quality, *still))


def test_morph_weights_can_be_set_by_name(studio, tmp_path):
    fat = register_mesh("fat", load_mesh(file := arm(tmp_path / "arm.glb")).posed("Swell", 0.75))
    by_name = picture(studio, "low", lambda app: app.spawn(Transform(), Model(file), MorphWeights({"Fat": 0.75})))
    assert alike(by_name, picture(studio, "low", lambda app: app.spawn(Transform(), Model(fat))))


def test_a_turned_child_of_a_stretched_parent_is_drawn_skewed(studio):
    turn = math3d.euler(0.3, 0.2, math.pi / 4)
    skewed = Mesh([load_mesh("cube").parts[0].transformed(np.diag([8, 2, 1]) @ math3d.to_matrix(turn))])

    def child(app):
        app.spawn(Transform(), Parent(app.spawn(Transform(scale=(8, 2, 1))), rotation=turn), Model())

    baked = picture(studio, "low", lambda app: app.spawn(Transform(), Model(register_mesh("skewed", skewed))))
    assert alike(picture(studio, "low", child), baked)


def test_poses_fall_between_ticks(studio, tmp_path):
    app = studio(lighting=False)
    app.add(AnimationPlugin())
    app.spawn(Transform(), Model(arm(tmp_path / "arm.glb")), Animator("Dash", speed=20))  # 2 m in a tick
    app.frame(1 / 60)
    centres = [np.argwhere(app.pixels(alpha)[..., 0])[:, 1].mean() for alpha in (0, 0.5, 1)]
    assert centres == pytest.approx([99.5, 109.5, 119.5], abs=0.7)


def test_a_crowd_is_one_draw_and_culling_follows_the_pose(studio, tmp_path):
    app, file = studio(), arm(tmp_path / "arm.glb")
    app.add(AnimationPlugin())
    times = np.linspace(0, 1, 500)
    app.world.spawn_batch(500, Transform(), Model(file), Animator("Bend", time=times))
    app.world.spawn_batch(300, Transform((0, 0, 50)), Model(file), Animator("Bend"))
    app.spawn(
        Transform((-60, 0, 0), scale=(20, 1, 1)), Model(file), Animator("Dash", speed=0, time=0.49)
    )  # back in view
    assert (app.stats.draw_calls, app.stats.drawn, app.stats.culled) == (1, 501, 300)


def test_hidden_reaches_all_descendants(studio):
    app = studio()
    root = app.spawn(Transform())
    child = app.spawn(Transform(), Parent(root), Model())
    app.spawn(Transform(), Parent(child, (3, 0, 0)), Sprite("disc"))
    app.step()
    assert np.min(app.at((0, 0, 0.5), (3, 0, 0))) > 50
    app.world.add(root, Hidden())
    assert not app.pixels().any()


def test_a_spot_light_ends_at_its_cone_and_a_sun_entity_replaces_the_environments(studio):
    app = studio("medium", **DARK)
    app.spawn(Transform(rotation=FACING, scale=20), Model("plane"))
    app.spawn(Transform((0, 0, 4)), Light(radius=30, cone=math.pi / 4))
    inside, outside = app.at((2.5, 0, 0), (4.3, 0, 0))
    assert inside.min() > 100 and outside.max() < 5
    app.spawn(Transform(), Sun("red", 0.5))
    assert app.at((6, 0, 0)) == pytest.approx((188, 0, 0), abs=4)
