import math

import numpy as np

from engine import App, Camera, Model, Transform, load_mesh
from engine.animation import AnimationPlugin, Animator
from engine.render.distant import distant_levels


def test_a_distant_crowd_has_fewer_triangles_and_looks_the_same():
    knight = load_mesh("examples/knight.glb")
    counts = [len(level.triangles) for level in (knight, *distant_levels(knight).levels)]
    assert len(counts) > 2 and (np.diff(counts) < 0).all()
    pictures = []
    for detail in (30, math.inf):
        app = App(size=(320, 180), headless=True, quality="low")
        app.add(AnimationPlugin())
        app.world.spawn(Transform((0, 1, 14)), Camera())
        for n in range(10):
            app.world.spawn(Transform((2 * n - 9, 0, 0)), Model("examples/knight.glb", detail=detail), Animator("Run"))
        app.step(10)
        pictures.append(np.asarray(app.screenshot()).astype(int))
    simple, whole = (np.count_nonzero((picture != picture[0, 0]).any(axis=2)) for picture in pictures)
    assert (pictures[0] != pictures[1]).any() and 0.85 < simple / whole < 1.15
