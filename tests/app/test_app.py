import os
import subprocess
import sys
from dataclasses import dataclass

import esper
import pytest

from engine import Actions, App, Body, Camera, EngineError, Model, Transform
from engine.scene import Environment
from engine.ui import Screen


@dataclass
class Rise:
    speed: float = 1.0


class Rising(esper.Processor):
    def process(self, dt):
        for _, (transform, rise) in esper.get_components(Transform, Rise):
            transform.position[1] += rise.speed * dt


def demo(tint="white"):
    app = App("Demo", size=(320, 180), headless=True, seed=1, quality="low")
    app.world.add_system(Rising())
    app.world.set_resource(Environment())
    app.world.spawn(Transform(position=(0, 0, 10)), Camera(fov=60.0, far=1000.0))
    return app, app.world.spawn(Transform(scale=(2, 2, 2)), Body(velocity=(1, 0, 0)), Model("cube", tint), Rise())


def python(code, **env):
    return subprocess.run([sys.executable, "-c", code], env=os.environ | env, capture_output=True, text=True)


def test_two_apps_step_and_draw_in_turn():
    (red, cube), (blue, _) = demo("red"), demo("blue")
    for _ in range(30):
        for app in (red, blue, red):
            app.step()
    red.render(), blue.render()
    assert red.world.get(cube, Transform).position == pytest.approx((1, 1, 0))
    assert red.screenshot().getpixel((170, 80))[2] == blue.screenshot().getpixel((170, 80))[0] == 0
    red.world.despawn(cube)
    red.render()
    assert len(red.screenshot().getcolors()) == 1


def test_ticks_follow_the_clock_and_a_slow_frame_runs_a_bounded_number():
    app, _ = demo()
    for _ in range(50):
        app.frame(0.0101)
    assert app.world.tick == 30
    app.frame(60)
    assert app.world.tick == 35


def test_bound_keys_become_actions_and_none_sticks_after_focus_is_lost():
    app, _ = demo()
    app.bind(jump=["space"])
    app.feed("space", 1)
    app.step(2)
    assert app.world.resource(Actions).held("jump")
    app.lose_focus()
    app.step()
    assert app.world.resource(Actions).released("jump")


def test_a_program_may_drive_the_loop_itself_after_a_run():
    app, _ = demo()
    app.run(ticks=5)
    app.frame(2.5 / 60)
    assert app.world.tick == 7


def test_the_world_waits_under_a_screen():
    app, _ = demo()
    app.screens.push(Screen())
    app.run(ticks=5)
    assert (app.ticks, app.world.tick) == (5, 0)


@pytest.mark.parametrize(("options", "words"), [({"size": (0, 9)}, "from 1 to"), ({"quality": "hihg"}, "'high'")])
def test_wrong_arguments_are_named(options, words):
    with pytest.raises(EngineError, match=words):
        App(**options)


@pytest.mark.skipif(sys.platform != "linux", reason="it hides the display and GL in Linux's way")
def test_with_no_display_or_gl_it_simulates_and_says_what_it_lacks():
    code = """
import sys, engine
engine.App(headless=True).step()
assert "pyglet" not in sys.modules
for show in (engine.App().run, engine.App(headless=True).render):
    try:
        show()
    except engine.EngineError as error:
        print(error)
"""
    ran = python(code, DISPLAY="", MESA_GL_VERSION_OVERRIDE="2.1")
    assert "no display" in ran.stdout and "OpenGL 3.3 is not available" in ran.stdout, ran.stderr
