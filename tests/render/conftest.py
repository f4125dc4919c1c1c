import numpy as np
import pytest

from engine import App, Camera, Transform
from engine.scene import Environment

BLACK = {"zenith": "black", "horizon": "black", "nadir": "black", "bloom": 0}


class Studio(App):
    """A small black scene, seen from 10 m up +Z with a right angle of view: 10 pixels to a metre at the origin."""

    def __init__(self, quality="low", **environment):
        super().__init__(size=(200, 200), headless=True, quality=quality, max_entities=1 << 14)
        self.spawn, self.eye, self.camera = self.world.spawn, Transform((0, 0, 10)), Camera(fov=90)
        self.spawn(self.eye, self.camera)
        self.environment = self.world.set_resource(Environment(**BLACK | environment))

    def pixels(self, alpha=1.0):
        self.render(alpha)
        return np.asarray(self.screenshot()).astype(int)

    def at(self, *places):
        """The colours at places in the world."""
        pixels = self.pixels()
        found = [pixels[int(y), int(x)] for x, y in self.canvas.views[0].project(np.array(places, float))[0]]
        return found if len(found) > 1 else found[0]

    @property
    def stats(self):
        self.render()
        return self.display.renderer.stats


@pytest.fixture
def studio():
    return Studio
