import numpy as np
import pytest

from engine import Body, EngineError, Model, Transform
from engine.render.rings import MAX_PARTICLES, ParticleRing
from engine.scene import Cue, Effect, Emitter, Particles, Sprite


def test_a_particle_follows_its_parabola_with_no_further_upload_and_then_dies(studio):
    app = studio("medium")
    thrown = Particles(1, life=(2, 2), speed=(5, 5), spread=0, acceleration=(0, -8, 0), color=("white",), image="disc")
    app.effects["throw"] = Effect([thrown])
    app.world.emit(Cue("throw", (0, 0, 0), (1, 0, 0)))
    for seconds in (0.5, 1.0):
        app.step(30)
        y, x = np.argwhere(app.pixels()[..., 0] > 99).mean(axis=0)
        assert (x, y) == pytest.approx((99.5 + 50 * seconds, 99.5 + 40 * seconds**2), abs=1)
    assert app.display.renderer.particles.uploaded == 1
    app.step(65)
    assert app.stats.particles == 0


def test_a_hundred_thousand_particles_are_one_draw(studio):
    app = studio("medium")
    bare = app.stats.draw_calls
    app.effects["dust"] = Effect([Particles(100_000, speed=(1, 9), size=(0.02,))])
    app.world.emit(Cue("dust", (0, 0, 0)))
    app.step(10)
    assert (app.stats.particles, app.stats.draw_calls) == (100_000, bare + 1)


def test_a_full_ring_grows_to_its_cap_and_then_reuses_the_oldest():
    ring, count = ParticleRing(Particles(life=(99, 99))), 100_000
    for born in range(4):
        ring.add(np.full((count, 14), born), born)
    assert ring.alive(4) == len(ring.data) == MAX_PARTICLES
    assert np.bincount(ring.data[:, 3].astype(int)).tolist() == [0, MAX_PARTICLES - 2 * count, count, count]


def test_a_trail_stays_where_it_was_left_at_its_rate(studio):
    app = studio("medium")
    app.effects["trail"] = Effect([Particles(rate=120, life=(5, 5), color=("white",))])
    app.spawn(Transform((-8, 0, 0)), Body((8, 0, 0)), Emitter("trail"))
    app.step(60)
    behind, ahead = app.at((-6, 0, 0), (3, 0, 0))
    assert app.stats.particles == 120 and behind.min() > 100 and ahead.max() < 3


def test_a_flash_and_a_shake_pass_and_never_touch_the_world(studio):
    app, twin = studio(), studio()
    for each in (app, twin):
        each.spawn(Transform(scale=4), Model())
    calm = app.pixels()
    app.effects |= {"wash": Effect(flash="#00ff0080"), "jolt": Effect(shake=1)}
    app.world.emit(Cue("wash"))
    app.step()
    assert app.pixels()[5, 5] == pytest.approx((0, 128, 0), abs=3)
    app.step(30)
    app.world.emit(Cue("jolt"))
    app.step(2)
    assert not np.array_equal(app.pixels(), calm)
    app.step(30)
    twin.step(63)
    assert np.array_equal(app.pixels(), calm) and app.world.state_hash() == twin.world.state_hash()


def test_an_unknown_effect_is_named(studio):
    app = studio()
    app.effects["blast"] = Effect()
    app.world.emit(Cue("blats"))
    with pytest.raises(EngineError, match="did you mean 'blast'"):
        app.step()


@pytest.mark.parametrize("height", [0, 20])
@pytest.mark.parametrize("kind", ["particle", "sprite"])
def test_glass_tints_what_is_behind_it_and_not_what_is_before_it(studio, kind, height):
    app = studio("medium", lighting=False)
    app.camera.height = height
    app.spawn(Transform(scale=(16, 16, 0.1)), Model("cube", (0, 0, 1, 0.5)))
    dot = Particles(1, life=(9, 9), speed=(0, 0), size=(3,), color=("red",), image="square", additive=False)
    app.effects["dot"], places = Effect([dot]), [(-3, 0, -2), (3, 0, 2)]
    for place in places:
        if kind == "sprite":
            app.spawn(Transform(place), Sprite("square", (3, 3), "red"))
        else:
            app.world.emit(Cue("dot", place))
    app.step(30)
    behind, before = app.at(*places)
    assert behind == pytest.approx((188, 0, 188), abs=8) and before[2] < 60 and before[0] > 230
