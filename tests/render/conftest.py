import shutil
import subprocess

import moderngl
import numpy as np
import pytest

from engine import App, Camera, Transform
from engine.scene import Environment

BLACK = {"zenith": "black", "horizon": "black", "nadir": "black", "bloom": 0, "smooth_edges": False}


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


_validated = set()


@pytest.fixture(autouse=True)
def validated(monkeypatch, tmp_path_factory):
    """Every variant of a shader that the driver accepts in these tests must also satisfy the reference compiler."""
    made, real = [], moderngl.Context.program

    def noted(self, *sources):
        program = real(self, *sources)
        made.append(sources)
        return program

    monkeypatch.setattr(moderngl.Context, "program", noted)
    yield
    if shutil.which("glslangValidator") and (new := set(made) - _validated):
        _validated.update(new)
        folder = tmp_path_factory.mktemp("shaders")
        for n, sources in enumerate(new):
            for suffix, text in zip(("vert", "frag"), sources):
                (folder / f"{n}.{suffix}").write_text(text, "ascii")
        done = subprocess.run(["glslangValidator", *folder.iterdir()], capture_output=True, text=True)
        assert not done.returncode, done.stdout
