import copy
import math

import numpy as np
import pytest

from engine import EngineError, Model, Transform, math3d
from engine.animation import (
    AnimationEnded,
    AnimationLayer,
    AnimationMark,
    AnimationPlugin,
    Animator,
    Bone,
    Mark,
    Marks,
    RootMotion,
    blended,
)
from engine.animation.motions import Motions
from engine.scene import Parent, find_node, spawn_scene
from tests.gltf_files import arm, scene

PACES = blended({"Stroll": 1, "Dash": 6})


@pytest.fixture
def actor(world, tmp_path):
    """Spawns the arm, and returns the live position of a thing in its hand."""
    world.add_plugins(AnimationPlugin())

    def spawn(*components, file=None, pose=None):
        entity = world.spawn(pose or Transform(), Model(file or arm(tmp_path / "arm.glb")), *components)
        return world.get(world.spawn(Transform(), Parent(entity), Bone("Hand")), Transform).position

    return spawn


def run(world, ticks, cls=AnimationMark):
    """Each event of the class, with the count of ticks by which it came."""
    return [(world.tick, event) for _ in range(ticks) for event in (world.step(), world.events(cls))[1]]


@pytest.mark.parametrize(
    ("settings", "ticks", "degrees"),
    [
        ({}, 20, 30),
        ({}, 80, 30),
        ({"loop": False}, 80, 90),
        ({"speed": 2}, 20, 60),
        ({"speed": -1}, 20, 60),
        ({"speed": -1, "loop": False}, 20, 60),
        ({"time": 0.5}, 10, 60),
    ],
)
def test_a_clip_plays_by_its_speed_and_loop(world, actor, settings, ticks, degrees):
    hand = actor(Animator("Bend", **settings))
    run(world, ticks)
    assert hand == pytest.approx((-math.sin(math.radians(degrees)), 1 + math.cos(math.radians(degrees)), 0), abs=1e-6)


def test_a_cross_fade_is_half_done_at_half_its_time_and_never_jumps_when_interrupted(world, actor):
    hand = actor(animator := Animator(fade=0.5))
    world.step()
    animator.play("Lift")
    run(world, 15)
    assert hand[1] == pytest.approx(3)
    heights = [hand[1]]
    for clip, ticks in (("", 10), ("Lift", 40)):
        animator.play(clip)
        heights += [(world.step(), hand[1])[1] for _ in range(ticks)]
    assert np.abs(np.diff(heights)).max() < 0.11 and heights[-1] == pytest.approx(4)


@pytest.mark.parametrize(("blend", "seconds", "stride"), [(0, 1, 1), (3.5, 0.75, 2), (9, 0.5, 3)])
def test_a_blend_keeps_its_clips_in_step(world, actor, blend, seconds, stride):
    hand = actor(Animator(PACES, blend=blend))
    run(world, 15)
    assert hand[0] == pytest.approx(stride * 0.25 / seconds)


@pytest.mark.parametrize(("bone", "weight", "height"), [("Elbow", 1, 1), ("Elbow", 0.5, 1 + 0.5**0.5), ("Hand", 1, 2)])
def test_a_layer_plays_on_its_own_part_of_the_skeleton(world, actor, bone, weight, height):
    hand = actor(Animator("Lift"), AnimationLayer("Bend", loop=False, bone=bone, weight=weight, hold=True))
    run(world, 70)
    assert hand[1] == pytest.approx(2 + height)


@pytest.mark.parametrize(("speed", "ticks"), [(1, [1, 31, 61, 91]), (-1, [1, 31, 61, 91]), (2, [*range(1, 100, 15)])])
def test_each_mark_is_told_once_in_each_lap(world, actor, speed, ticks):
    actor(Animator("Bend", speed), Marks([Mark("Bend", 0, "left"), Mark("Bend", 0.5, "right"), Mark("Dash", 0, "no")]))
    assert [(tick, event.name) for tick, event in run(world, 100)] == list(zip(ticks, ["left", "right"] * 4))


def test_the_end_is_told_once_and_again_after_a_restart(world, actor):
    actor(animator := Animator("Dash", loop=False))
    assert [(tick, event.clip) for tick, event in run(world, 50, AnimationEnded)] == [
        (30, "Dash")
    ] and animator.finished
    animator.play("Dash", loop=False, restart=True)
    assert [tick for tick, _ in run(world, 50, AnimationEnded)] == [80]


def test_root_motion_carries_the_entity_through_laps_and_the_bone_stays(world, actor):
    hand = actor(
        Animator("Dash"), root := RootMotion("Hip"), pose=(pose := Transform(rotation=math3d.euler(math.pi / 2)))
    )
    run(world, 100)
    assert pose.position == pytest.approx((0, 0, -10)) and root.velocity == pytest.approx((0, 0, -6))
    assert hand - pose.position == pytest.approx((0, 2, 0))


def test_a_clip_from_another_file_plays_on_the_same_skeleton_only(world, actor, tmp_path):
    bare, moves = arm(tmp_path / "bare.glb", clips=False), arm(tmp_path / "moves.glb")
    hand = actor(animator := Animator(f"{moves}#Bend", loop=False), file=bare)
    run(world, 60)
    assert hand == pytest.approx((-1, 1, 0), abs=1e-6)
    animator.play(arm(tmp_path / "other.glb", lambda writer: writer.root["nodes"][1].update(name="Knee")) + "#Bend")
    with pytest.raises(EngineError, match=r"another skeleton.*Knee"):
        world.step()


def test_the_nodes_of_a_scene_follow_its_animator(world, actor, tmp_path):
    root = spawn_scene(world, arm(tmp_path / "arm.glb"), Transform((5, 0, 0)), Animator("Bend", loop=False))
    run(world, 60)
    assert world.get(find_node(world, root, "Hand"), Transform).position == pytest.approx((4, 1, 0), abs=1e-6)


def test_a_save_or_a_copy_in_the_middle_of_a_fade_goes_on_exactly(world, actor):
    actor(animator := Animator(PACES, blend=2), RootMotion("Hip"), AnimationLayer("Bend", bone="Elbow"))
    run(world, 7)
    animator.play("Lift")
    run(world, 3)
    saved, twin = world.snapshot(), copy.deepcopy(world)
    run(world, 30), run(twin, 30)
    expected = world.state_hash()
    world.restore(saved)
    run(world, 30)
    assert world.state_hash() == twin.state_hash() == expected


@pytest.mark.parametrize(
    ("components", "words"),
    [
        ([Animator("Bent")], "did you mean 'Bend'"),
        ([Animator("Bend"), Marks([Mark("Dsh", 0, "")])], "did you mean 'Dash'"),
        ([Animator(), RootMotion("Hips")], "did you mean 'Hip'"),
        ([AnimationLayer()], "needs an Animator"),
    ],
)
def test_a_mistake_is_named(world, actor, components, words):
    actor(*components)
    with pytest.raises(EngineError, match=words):
        world.step()


def test_a_still_model_cannot_be_animated(world, actor, tmp_path):
    world.spawn(Transform(), Model(scene(tmp_path / "rock.glb", {"mesh": 0})), Animator("Roll"))
    with pytest.raises(EngineError, match=r"rock\.glb has no nodes that can move"):
        world.step()


def test_the_clip_of_a_mark_is_looked_for_only_once(world, actor, monkeypatch):
    found, find = [], Motions.find
    monkeypatch.setattr(Motions, "find", lambda self, name: found.append(name) or find(self, name))
    actor(animator := Animator("Bend"), Marks([Mark("Dash", 0.1, "step")]))
    run(world, 5)
    animator.play("Dash", loop=False)
    assert [event.name for _, event in run(world, 20)] == ["step"]
    assert found == ["Bend", "Dash"]
