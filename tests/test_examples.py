"""Runs each example with no window, holding a few keys, and looks at what it drew."""

import runpy
from pathlib import Path

import numpy as np
import pytest

import engine
from engine import Body, Camera, Model, Transform
from engine.ai import Brain
from engine.animation import AnimationLayer, Animator
from engine.collision import Collider, Slider
from engine.physics import Character
from engine.render import pass_order

EXAMPLES = Path(__file__).parents[1] / "examples"


class Unseen(engine.App):
    def __init__(self, title, **more):
        super().__init__(title, (320, 180), headless=True, quality="low", **more)

    def run(self, ticks=None):
        for name in ("right", "w", "space"):
            self.feed(name, 1)
        super().run(ticks or 310)


def parts(app, cls, *others):
    return [found[0] for _, found in app.world.query(cls, *others)]


CHECKS = {
    "spinning_shape": lambda app: parts(app, Transform, Model)[0].rotation[3] != 1,
    "two_kinds_of_system": lambda app: np.ptp([pose.position[1] for pose in parts(app, Transform, Model)]) > 3,
    "flock": lambda app: 5 < np.median([np.linalg.norm(pose.position) for pose in parts(app, Transform, Body)]) < 50,
    "state_machine": lambda app: {brain.state for brain in parts(app, Brain)} == {"rest", "roam", "bolt"},
    "swept_shots": lambda app: all(model.glow > 0 for model in parts(app, Model, Collider)),
    "particles": lambda app: app.display.renderer.stats.particles > 3000,
    "tile_map": lambda app: parts(app, Transform, Slider)[0].position[0] > 25,
    "first_person": lambda app: (
        parts(app, Transform, Character)[0].position[2] < 8 and parts(app, Transform, Camera)[0].position[1] > 1.6
    ),
    "animated_character": lambda app: (
        parts(app, Animator)[0].blend == pytest.approx(1.4) and parts(app, AnimationLayer)[0].playing == "Wave"
    ),
    "crowd": lambda app: app.display.renderer.stats.drawn > 200 and app.display.renderer.stats.draw_calls < 12,
    "custom_material": lambda app: (np.diff(np.asarray(app.screenshot()).astype(int))[:90, :, 0] < -100).sum() > 50,
    "custom_pass": lambda app: (
        pass_order(app.world)[-6:-4] + pass_order(app.world)[-2:] == ["blobs", "see-through", "Vignette", "HUD"]
    ),
    "lakeside": lambda app: app.display.renderer.stats.strewn > 500,
    "lamplit_room": lambda app: (
        np.asarray(app.screenshot())[..., 0].mean() > 1.5 * np.asarray(app.screenshot())[..., 2].mean()
    ),
    "blocks": lambda app: (
        parts(app, Transform, Character)[0].position[2] < 110 and app.display.renderer.stats.drawn > 20
    ),
    "side_view": lambda app: "7 coins to find" not in dict(app.canvas.texts),
    "live_arrays": lambda app: app.display.renderer.stats.drawn == 2,
    "inventory": lambda app: "Wanderer carries 9 things." in dict(app.canvas.texts),
    "save_and_replay": lambda app: "Replayed to the same hash" in dict(app.canvas.texts),
}


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(
    "path", sorted([*EXAMPLES.glob("*.py"), *EXAMPLES.glob("custom_*/*.py")]), ids=lambda path: path.stem
)
def test_an_example_does_what_it_says(path, monkeypatch):
    monkeypatch.setattr(engine, "App", Unseen)
    app = runpy.run_path(str(path))["app"]
    assert len(app.screenshot().getcolors(1 << 20)) > 2
    assert CHECKS[path.stem](app)
