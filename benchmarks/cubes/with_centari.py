import pyglet

from benchmarks.cubes import FAR, FOV, SIZE, STEPS, coverage, layout
from benchmarks.trial import Trial
from engine import App, Body, Camera, Model, Transform


def cubes(scene: str) -> Trial:
    pyglet.options.vsync = False
    app, (positions, velocities) = App(size=SIZE, quality="low", mute=True), layout(scene)
    app.world.spawn(Transform(), Camera(fov=FOV, far=FAR))
    app.world.spawn_batch(len(positions), Transform(positions), Body(velocities), Model("cube"))

    def step() -> None:
        app.step()
        app.render()

    return Trial(step, lambda: coverage(app.screenshot().tobytes(), 3), STEPS)
