"""An Entity for each cube, moved by the game's update function. They are left unlit, which is Ursina's default."""

from ursina import Entity, Ursina, Vec3, camera, color, window

from benchmarks.cubes import DT, FOV, SIZE, STEPS, layout
from benchmarks.cubes.with_panda3d import window_coverage
from benchmarks.trial import Trial


def cubes(scene: str) -> Trial:
    app = Ursina(size=SIZE, vsync=False, development_mode=False, fullscreen=False, editor_ui_enabled=False)
    window.color, camera.position = color.black, (0, 0, 0)
    entities = [
        (Entity(model="cube", position=(x, y, -z)), Vec3(u, v, -w) * DT)
        for (x, y, z), (u, v, w) in zip(*(values.tolist() for values in layout(scene)))
    ]

    def update() -> None:
        camera.perspective_lens.setMinFov(FOV)
        for entity, by in entities:
            entity.position += by

    Entity(update=update)
    return Trial(app.step, lambda: window_coverage(app), STEPS)
