import pytest

from engine import Playtest, Transform, math3d
from engine.animation import AnimationLayer, Animator
from engine.physics import Ragdoll, ThirdPersonCamera
from examples.swordplay.swordplay import Door, Fighter, Swordplay

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def test_the_knight_attacks_while_strafing():
    play = Playtest(Swordplay())
    world = play.world
    knight = world.get(world.first(ThirdPersonCamera), ThirdPersonCamera).target
    play.hold("left", "attack")
    play.step(20)
    assert world.get(knight, Animator).blend == pytest.approx(-1, abs=0.01)
    assert world.get(world.get(knight, Fighter).arms, AnimationLayer).playing == "Slash"
    assert math3d.forward(world.get(knight, Transform).rotation) == pytest.approx((0, 0, -1))


def test_guards_open_the_doors_and_fall_and_a_save_in_the_fight_goes_on_exactly():
    play = Playtest(Swordplay())
    world = play.world
    assert play.until(lambda: all(door.angle < -1.5 for _, door in world.each(Door)), 6)
    play.hold("attack")
    assert play.until(lambda: len(world.rows(Ragdoll)), 20)
    play.step(5)
    saved = world.snapshot()
    play.step(40)
    ending = world.state_hash()
    world.restore(saved)
    play.step(40)
    assert world.state_hash() == ending
