import numpy as np
import pytest
from PIL import Image

from engine import Transform, math3d
from engine.content import register_image
from engine.scene import Sprite


@pytest.mark.parametrize("blend", ["alpha", "cutout"])
@pytest.mark.parametrize("order", [1, -1])
def test_clear_pixels_do_not_hide_the_billboard_behind(studio, blend, order):
    app = studio()
    for z, image, tint in [(1, "disc", "#c00000"), (-1, "square", "#0000c0")][::order]:
        app.spawn(Transform((0, 0, z)), Sprite(image, 8, tint, blend=blend))
    centre, corner = app.at((0, 0, 1), (3.2, 3.2, 1))
    assert centre == pytest.approx((192, 0, 0), abs=3) and corner == pytest.approx((0, 0, 192), abs=3)


def test_a_billboard_faces_the_camera_and_a_card_does_not(studio):
    app = studio()
    app.eye.position, app.eye.rotation = (10, 0, 0), math3d.euler(np.pi / 2)
    app.spawn(Transform(), sprite := Sprite("square", 4))
    assert app.pixels().any(axis=2).sum() == 40 * 40
    sprite.facing = "fixed"
    assert not app.pixels().any()


def test_a_sheet_plays_its_frames_in_turn(studio):
    sheet = register_image("lights", Image.fromarray(np.eye(3, dtype=np.uint8)[None] * 200))
    app = studio()
    app.spawn(Transform(), Sprite(sheet, 4, sheet=(3, 1), frames=3, rate=6, pixelated=True))
    app.step(5)
    assert [app.step(10) or app.at((0, 0, 0)).argmax() for _ in range(4)] == [1, 2, 0, 1]


def test_many_sprites_of_one_picture_are_one_draw(studio):
    app = studio()
    app.world.spawn_batch(900, Transform(np.random.default_rng(0).uniform(-5, 5, (900, 3))), Sprite("disc"))
    assert app.stats.draw_calls == 1
