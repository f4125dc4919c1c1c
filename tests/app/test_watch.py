from dataclasses import dataclass

from PIL import Image

from engine import App, Camera, Model, Transform, load_mesh
from engine.app import GameApp
from engine.content import read_data, register_mesh
from engine.content.library import meshes
from engine.scene import Environment
from tests.app.sample import Sample

SHADER = "void surface(inout vec4 color, inout vec3 glow, vec3 place, inout vec3 normal, vec2 uv) {{ color.rgb = {}; }}"


def watching(mesh):
    app = App(size=(64, 64), headless=True, watch=True, quality="low")
    app.world.set_resource(Environment(lighting=False))
    app.world.spawn(Transform((0, 0, 3)), Camera())
    app.world.spawn(Transform(), Model(mesh))
    return app


def strongest_colour(app):
    app.watcher.check(app.world, app._display)
    app.render()
    red, green, blue = app.screenshot().getpixel((32, 40))
    return "rgb"[[red, green, blue].index(max(red, green, blue))]


def test_a_texture_reloads_and_a_broken_model_keeps_the_last_good_one(tmp_path, capsys):
    (tmp_path / "a.obj").write_text("mtllib a.mtl\nusemtl m\nv -1 -1 0\nv 1 -1 0\nv 0 1 0\nf 1 2 3")
    (tmp_path / "a.mtl").write_text("newmtl m\nmap_Kd a.png")
    Image.new("RGB", (1, 1), "red").save(tmp_path / "a.png")
    app = watching(tmp_path / "a.obj")
    assert strongest_colour(app) == "r"
    Image.new("RGB", (9, 9), "green").save(tmp_path / "a.png")
    assert strongest_colour(app) == "g"
    (tmp_path / "a.obj").write_text("f 1 2 3")
    assert strongest_colour(app) == "g" and "a.obj" in capsys.readouterr().err


def test_a_shader_reloads_and_a_broken_one_keeps_the_last_good_one(tmp_path, capsys):
    (path := tmp_path / "paint.glsl").write_text(SHADER.format("vec3(1, 0, 0)"))
    app = watching(register_mesh("painted", load_mesh("cube").with_material(shader=str(path))))
    assert strongest_colour(app) == strongest_colour(app) == "r"
    path.write_text(SHADER.format("vec3(0, 0.5, 0)"))
    assert strongest_colour(app) == "g"
    path.write_text(SHADER.format("oops"))
    assert strongest_colour(app) == "g" and "paint.glsl" in capsys.readouterr().err
    del meshes.registered["painted"]


def test_data_reloads_and_a_broken_edit_changes_nothing(tmp_path, capsys):
    @dataclass
    class Rules:
        lives: int

    class Ruled(Sample):
        def load(self):
            self.rules = None
            self.rules = read_data(tmp_path / "rules.toml", Rules)

    (tmp_path / "rules.toml").write_text("lives = 3")
    app = GameApp(game := Ruled(), headless=True, watch=True)
    app.runner.begin()
    for text, lives in (("lives = 3", 3), ("lives = 10", 10), ("livs = 100", 10)):
        (tmp_path / "rules.toml").write_text(text)
        app.watcher.check(app.world, app._display)
        assert game.rules.lives == lives
    assert "did you mean 'lives'" in capsys.readouterr().err
