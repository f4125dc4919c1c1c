import numpy as np

from engine import App, Camera, Model, Transform
from engine.content import Mesh, Part, register_mesh


def test_a_thin_fading_beam_never_darkens_what_is_behind_it():
    app = App(size=(96, 96), headless=True, quality="high", max_entities=8)
    app.world.spawn(Transform((0, 0, 10)), Camera())
    app.render()
    plain = np.asarray(app.screenshot(), int)
    colors = np.array([(1.0, 1, 1, 0), (1, 1, 1, 0), (1, 1, 1, 1)])
    beam = Mesh([Part.of([(-4, -1, 0), (4, 1, 0), (0, 0.06, 0)], color=colors)])
    app.world.spawn(Transform(), Model(register_mesh("thin beam", beam), additive=True))
    app.render()
    added = np.asarray(app.screenshot(), int) - plain
    assert added.min() >= -1 and added.max() > 20
