"""An app at a prompt: its picture, and how much is printed of what it holds."""

import io

from PIL import Image

from engine import App, Camera, Model, Playtest, Transform, load_mesh
from engine.content.library import trees
from tests.app.sample import Sample


def test_a_picture_shows_the_world_as_it_is_now():
    app = App(size=(32, 32), headless=True, quality="low")
    app.world.spawn(Transform((0, 0, 2)), Camera())
    app.world.spawn(Transform(), model := Model("cube", "red"))
    for tint, channel in (("red", 0), ("blue", 2)):
        model.tint = tint
        pixel = Image.open(io.BytesIO(app._repr_png_())).getpixel((16, 16))
        assert pixel.index(max(pixel)) == channel


def test_nothing_prints_pages_on_end():
    play = Playtest(Sample())
    play.app.runner.recording = []
    play.app.runner.begin()
    play.step(700)
    mesh = load_mesh("examples/islands.glb")
    things = mesh, trees("examples/islands.glb"), play.world, play.world.checkpoint(), play.app.runner.replay()
    assert max(len(repr(thing)) for thing in things) < 50_000
    assert "4,282 triangles" in repr(mesh)
