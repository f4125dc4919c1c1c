"""Widgets during play and in a screen, picking, and the inspector's fields."""

import numpy as np
import pytest

from engine import Actions, App, Camera, EngineError, Model, Playtest, Transform, math3d
from engine.collision import pick
from engine.ui import Button, Panel, PanelScreen, Row, ScrollList, Slider, Text, TextField, Toggle
from tests.app.sample import Sample


class Shop(Sample):
    def panels(self):
        self.log = []
        self.name_field = TextField("Name", entered=self.log.append, longest=8)
        self.wares = ScrollList([f"Ware {n}" for n in range(30)], chosen=self.log.append, rows=4)
        self.size, self.wrapped = Slider("Size", 2, low=0, high=10, step=1), Toggle("Wrapped")
        buttons = [Button(label, lambda label=label: self.log.append(label)) for label in ("Buy", "Sell")]
        return [
            Panel(Text("Welcome"), self.name_field, self.wares, self.size, self.wrapped, Row(*buttons), title="Shop")
        ]


@pytest.fixture
def shop():
    return Shop()


@pytest.fixture
def play(shop):
    return Playtest(shop)


def test_the_mouse_works_each_widget(shop, play):
    for label in ("Sell", "Wrapped", "Ware 20", "Ware 20", "Name"):
        play.click(label)
    play.type("Ada Lovelace")
    play.press("backspace", "home", "delete", "enter")
    play.click(shop.size.box.at("right", -57))
    assert (shop.log, shop.wrapped.value, shop.size.value) == (["Sell", 20, "da Lov"], True, 10)
    with pytest.raises(EngineError, match=r"Bye.*Buy"):
        play.click("Bye")


@pytest.mark.parametrize("device", [("tab", "", "enter"), ("pad:back", "pad:", "pad:a")])
def test_keys_and_a_gamepad_work_them_too(shop, play, device):
    start, prefix, accept = device
    down, right = prefix + "down", prefix + "right"
    play.press(start, down, down, accept, *[down] * 29, right, down, accept, down, right, accept)
    assert (shop.log, shop.size.value, shop.wrapped.value) == ([1, "Sell"], 3, True)
    assert shop.wares.first == 26


def test_what_a_panel_takes_does_not_reach_the_game():
    app = App(headless=True)
    app.bind(fire=["mouse:left"], walk=["w"])
    app.ui.panels.append(Panel(TextField("Name")))

    def reaches(name, action):
        app.feed(name, 1.0)
        app.step()
        held = app.world.resource(Actions).held(action)
        app.feed(name, 0.0)
        app.step()
        return held

    app.point(0.5, 0.5)
    assert [reaches("w", "walk"), reaches("mouse:left", "fire"), reaches("w", "walk")] == [True, False, False]
    app.point(0.1, 0.1)
    assert [reaches("mouse:left", "fire"), reaches("w", "walk")] == [True, True]


@pytest.mark.parametrize("width", [200, 340, 700])
def test_a_panel_holds_its_widgets_apart(shop, play, width):
    panel = play.app.ui.panels[0]
    panel.width, panel.children[0].label = width, "word " * 40
    boxes = [widget.box for widget in play.app.ui.widgets()]
    for n, box in enumerate(boxes):
        assert panel.box.contains(box.at("top left")) and panel.box.contains(box.at("bottom right"))
        assert not any(box.contains(other.at()) for other in boxes[n + 1 :])
    assert {"SHOP", "Buy", "Ware 3"} <= set(play.texts()) and "Ware 4" not in play.texts()


def test_a_screen_of_panels_stops_the_world_until_it_is_left(play):
    play.app.screens.push(PanelScreen(Panel(field := TextField("Name"), toggle := Toggle("Hard"), title="New game")))
    tick = play.world.tick
    play.type("Bo")
    play.press("backspace", "down", "enter")
    assert (field.value, toggle.value, play.screen, play.world.tick) == ("B", True, "New game", tick)
    play.press("escape")
    assert play.screen == ""


@pytest.fixture
def scene():
    app = App(size=(400, 300), headless=True, quality="low")
    app.world.spawn(Transform((0, 10, 10), math3d.euler(pitch=-np.pi / 4)), Camera(fov=90))
    return app


@pytest.mark.parametrize("height", [0, 30])
def test_the_pointer_finds_the_place_that_is_drawn_under_it(scene, height):
    scene.world.get(scene.world.first(Camera), Camera).height = height
    ball = scene.world.spawn(Transform((4, 0, -2), scale=2), Model("sphere"))
    scene.render()
    point, beside = scene.canvas.project([(4, 0, -2), (6, 0, -2)])[0].tolist()
    assert scene.ground_point(point=point) == pytest.approx((4, 0, -2), abs=1e-4)
    assert scene.pick(point).entity == ball and scene.pick(beside) is None


def test_a_ray_meets_triangles_and_passes_what_is_hidden(world):
    far = world.spawn(Transform((0, 0, -9), scale=4), Model("cube"))
    cone = world.spawn(Transform(scale=2), Model("cone"))
    world.spawn(Transform((0, 0, 3), scale=3), Model("cube", visible=False))
    assert pick(world, (0, 0, 9), (0, 0, -1))[:2] == (cone, pytest.approx(8.5, abs=0.02))
    assert pick(world, (0.8, 0.8, 9), (0, 0, -1))[:2] == (far, pytest.approx(16))


def test_the_inspector_selects_by_a_click(scene):
    scene.world.spawn(Transform((9, 0, 0)), Model())
    cube = scene.world.spawn(Transform(scale=3), Model())

    def press(*names):
        for name in names:
            scene.feed(name, 1.0)
            scene.feed(name, 0.0)
            scene.render()

    press("f3")
    scene.point(0.5, 0.5)
    press("mouse:left")
    assert scene.inspector.entity == cube
    assert "position" in dict(scene.canvas.texts)
