import importlib.util
import sys

import numpy as np
import pytest

from engine.commands.new import new_project
from engine.editor.editor import BAR, LEFT, Editor
from engine.platform import events
from engine.platform.display import Display

SIZE = (1100, 600)
LEVEL = """# The island.
prefabs = ["isle/prefabs.toml"]

[entities]
floor = { Transform = { position = [0, -1, 0], scale = [22, 1, 22] }, Model.mesh = "cube" } # wide
crate = { Model.mesh = "cube", Model.tint = "red", Transform.position = [3, 0, 0] }
hut = { like = "house", Transform.position = [-5, 0, 0], angles = [90, 0, 0] }

# It glows.
[entities.lamp]
Transform.position = [0, 4, 0] # high
Light.intensity = 2
"""
PREFABS = """[house]
Model.mesh = "cube"
Transform.scale = 2
children.roof = { Model.mesh = "cone", Transform.position = [0, 1, 0] }
"""


class Desk:
    """The editor in a hidden picture, worked with the events that a window would give."""

    def __init__(self, game):
        self.editor = Editor(game, Display(SIZE, "low", None))
        self.editor.open("isle/island.toml")
        self.level = self.editor.level
        self.frames(2)

    def frames(self, count=1):
        for _ in range(count):
            self.editor.frame(1 / 60 + 1e-9)

    def send(self, *happened):
        for event in happened:
            self.editor.take(event)
            self.frames()

    def move(self, point):
        self.send(events.PointerPlaced(*np.divide(point, SIZE)))

    def keys(self, *names):
        self.send(*(events.InputChanged(name, value) for value in (1, 0) for name in names[:: value or -1]))

    def click(self, point):
        self.move(point)
        self.keys("mouse:left")

    def drag(self, start, end):
        self.move(start)
        self.send(events.InputChanged("mouse:left", 1))
        for share in (0.4, 1, 1):
            self.move(np.add(start, np.subtract(end, start) * share))
        self.send(events.InputChanged("mouse:left", 0))
        self.frames()

    def found(self, thing):
        """Search the browser for it, and say where it then is."""
        self.click((40, BAR + (SIZE[1] - BAR) * 0.45 + 18))
        self.keys("lctrl", "a")
        self.send(events.TextTyped(thing))
        self.keys("enter")
        return self.editor.browser.places[thing]

    def hold(self, point, frames, *keys):
        self.move(point)
        self.send(*(events.InputChanged(name, 1) for name in (*keys, "mouse:left")))
        self.frames(frames - 1)
        self.send(*(events.InputChanged(name, 0) for name in ("mouse:left", *keys)))

    def pixel_of(self, place):
        return self.editor.eye.view(self.editor.app.display.size, 0).project(np.array(place, float))[0] + (LEFT, BAR)


@pytest.fixture
def project(tmp_path):
    new_project(tmp_path / "isle")
    (tmp_path / "isle/assets/isle/island.toml").write_text(LEVEL)
    (tmp_path / "isle/assets/isle/prefabs.toml").write_text(PREFABS)
    return tmp_path / "isle"


@pytest.fixture
def desk(project, monkeypatch):
    spec = importlib.util.spec_from_file_location("game", project / "game.py")
    monkeypatch.setitem(sys.modules, "game", module := importlib.util.module_from_spec(spec))
    spec.loader.exec_module(module)
    yield (desk := Desk(module.Gems()))
    desk.editor.close()
