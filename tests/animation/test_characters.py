"""Fitting, retargeting, layers, states, inverse kinematics and ragdolls, on humanoids."""

import copy
import math
from dataclasses import dataclass

import numpy as np
import pytest

from engine import EngineError, Model, Transform, load_mesh, math3d
from engine.animation import (
    AnimationEnded,
    AnimationLayer,
    AnimationState,
    AnimationStates,
    AnimationTransition,
    Animator,
    Bone,
    BonePose,
    LookAt,
    PlantFeet,
    Reach,
    RootMotion,
    blended,
    borrowed,
)
from engine.collision import Collider, pick
from engine.content import fitted
from engine.physics import Character, PlantFeetPlugin, Ragdoll, RagdollPlugin, RigidBody
from engine.scene import Parent, find_node, spawn_scene
from tools.glb import Writer

KNIGHT = fitted("examples/knight.glb", turn=math.pi)
RIGS = {
    "mixamo": "mixamorig:Hips mixamorig:Spine mixamorig:Head mixamorig:{S}Arm mixamorig:{S}ForeArm mixamorig:{S}Hand "
    "mixamorig:{S}UpLeg mixamorig:{S}Leg mixamorig:{S}Foot",
    "unreal": "pelvis spine_01 head upperarm_{s} lowerarm_{s} hand_{s} thigh_{s} calf_{s} foot_{s}",
    "vrm": "J_Bip_C_Hips J_Bip_C_Spine J_Bip_C_Head J_Bip_{L}_UpperArm J_Bip_{L}_LowerArm J_Bip_{L}_Hand "
    "J_Bip_{L}_UpperLeg J_Bip_{L}_LowerLeg J_Bip_{L}_Foot",
    "unknown": "a b c d{L} e{L} f{L} g{L} h{L} i{L}",
}


@pytest.fixture(autouse=True)
def plugins(world):
    world.add_plugins(RagdollPlugin(), PlantFeetPlugin())


def run(world, ticks):
    for _ in range(ticks):
        world.step()


def marker(world, entity, bone):
    return world.get(world.spawn(Transform(), Parent(entity), Bone(bone)), Transform)


def person(path, rig, *, loose_feet=False, clip=()):
    """It faces +Z in centimetres, with its arms out, legs of 80 cm, and each bone turned at random. Returns names."""
    writer, rng, placed = Writer(), np.random.default_rng(0), {}

    def bone(name, parent, at):
        above, above_at, above_turn = placed[parent]
        turn, node = math3d.normalize(rng.normal(size=4)), len(writer.root["nodes"])
        own = (
            math3d.unrotate(above_turn, np.subtract(at, above_at)),
            math3d.multiply(math3d.conjugate(above_turn), turn),
        )
        writer.add("nodes", {"name": name, "translation": own[0].tolist(), "rotation": own[1].tolist()})
        writer.root["nodes"][above].setdefault("children", []).append(node)
        placed[name] = node, at, turn

    top = {"name": "Top", "scale": [0.01] * 3, "mesh": writer.mesh(load_mesh("cube").parts)}
    placed["Top"] = writer.add("nodes", top), (0, 0, 0), (0, 0, 0, 1)
    for side, x in (("Right", -1), ("Left", 1)):
        names = RIGS[rig].format(S=side, s=side[0].lower(), L=side[0]).split()
        places = (0, 95, 0), (0, 120, 0), (0, 160, 0), (20 * x, 140, 0), (50 * x, 140, 0), (80 * x, 140, 0)
        places += (10 * x, 90, 0), (10 * x, 50, 0), (10 * x, 10, 0)
        for name, parent, at in zip(names, (-1, 0, 1, 1, 3, 4, 0, 6, -1 if loose_feet else 7), places):
            if name not in placed:
                bone(name, "Top" if parent < 0 else names[parent], at)
    hips = writer.root["nodes"][1]
    writer.clip("Own", [(1, *channel(hips)) for channel in clip] or [(1, "translation", [0], [hips["translation"]])])
    writer.save(path)
    return names


def test_a_fit_turns_scales_moves_and_hides():
    whole = load_mesh("examples/knight.glb")
    fit = load_mesh(fitted("examples/knight.glb", turn=math.pi / 2, scale=2, offset=(0, 1, 0)))
    for own, other in ((whole, fit), (whole.posed("Run", 0.2), fit.posed("Run", 0.2))):
        assert other.triangles == pytest.approx(2 * own.triangles[..., ::-1] * (1, 1, -1) + (0, 1, 0), abs=1e-6)
    weapons = sum(len(load_mesh(f"examples/knight.glb#{name}").triangles) for name in ("Axe", "Shield"))
    assert len(load_mesh("examples/knight.glb?Hide=Axe, Shield").triangles) == len(whole.triangles) - weapons
    assert load_mesh("cube?offset=0,0.5,0").triangles[..., 1].min() == 0
    for name, words in (("hide=Ax", "did you mean"), ("tun=1", "did you mean"), ("scale=0", "above 0")):
        with pytest.raises(EngineError, match=words):
            load_mesh(f"examples/knight.glb?{name}")


def test_a_fitted_scene_is_posed_as_its_model_is(world):
    model, root = world.spawn(Transform(), Model(KNIGHT), Animator("Run")), spawn_scene(world, KNIGHT, Animator("Run"))
    hand = marker(world, model, "Hand.R")
    run(world, 10)
    assert hand.position[0] > 0.2
    assert world.get(find_node(world, root, "Hand.R"), Transform).position == pytest.approx(hand.position)


@pytest.mark.parametrize(
    ("rig", "loose_feet"), [("mixamo", False), ("unreal", True), ("vrm", False), ("unknown", False)]
)
def test_a_borrowed_clip_points_each_limb_as_its_own_model_does(world, tmp_path, rig, loose_feet):
    names = person(path := tmp_path / "person.glb", rig, loose_feet=loose_feet)
    other_foot = RIGS[rig].format(S="Right", s="r", L="R").split()[-1]
    theirs = ["Hips", "Chest", "Head", "Arm.L", "Forearm.L", "Hand.L", "Thigh.L", "Shin.L", "Foot.L"]
    pairs = dict(zip(theirs, names)) | {a.replace(".L", ".R"): b.replace("L", "R") for a, b in zip(theirs, names)}
    clip = borrowed("examples/robot.glb#Run", pairs) if rig == "unknown" else "examples/robot.glb#Run"
    source = world.spawn(Transform(), Model("examples/robot.glb"), Animator("Run"))
    target = world.spawn(Transform(), Model(fitted(path, turn=math.pi)), Animator(clip))
    a, b = ([marker(world, entity, name) for name in bones] for entity, bones in ((source, theirs), (target, names)))
    feet = [a[8], marker(world, source, "Foot.R")], [b[8], marker(world, target, other_foot)]
    for _ in range(8):
        run(world, 4)
        for start, end in ((3, 4), (4, 5), (6, 7), (7, 8)):
            ways = [math3d.normalize(one[end].position - one[start].position) for one in (a, b)]
            assert ways[1] == pytest.approx(ways[0], abs=0.06)
        assert math3d.length(b[8].position - b[7].position) == pytest.approx(0.4, abs=0.005)
        lifts = [min(foot.position[1] for foot in pair) - 0.1 for pair in feet]
        assert lifts[1] == pytest.approx(lifts[0] * 1.3 / 0.835, abs=0.02)  # as their shoulders are over their ankles


def test_root_motion_walks_a_character_up_a_step_and_turns_it(world, tmp_path):
    times = np.linspace(0, 1, 31)
    arc = np.column_stack([1 - np.cos(times), 0 * times, np.sin(times)]) * 200  # a radian of a circle of 2 m
    clip = (
        lambda hips: ("translation", times, arc + hips["translation"]),
        lambda hips: ("rotation", times, math3d.multiply(math3d.euler(times), hips["rotation"])),
    )
    person(path := tmp_path / "person.glb", "unreal", clip=clip)
    world.spawn(Transform((0, -0.5, 0)), Collider(0, (9, 0.5, 9)))
    world.spawn(Transform((4, 0.1, 0)), Collider(0, (2, 0.1, 9)))
    parts = Model(str(path)), Animator("Own"), RootMotion("pelvis", turns=True), Character()
    hand = marker(world, world.spawn(pose := Transform(), *parts), "hand_l")
    run(world, 180)
    assert pose.position == pytest.approx((2 - 2 * math.cos(3), 0.2, 2 * math.sin(3)), abs=0.1)
    assert math3d.heading(pose.rotation) == pytest.approx(3, abs=0.01)
    assert math3d.unrotate(pose.rotation, hand.position - pose.position) == pytest.approx((0.8, 1.4, 0), abs=0.01)


def posed(world, *parts, bones=("Hand.L", "Hand.R", "Foot.L")):
    entity = world.spawn(Transform(), Model(KNIGHT), *parts)
    return entity, [marker(world, entity, bone).position for bone in bones]


def test_layers_go_over_each_other_in_order_and_fade_out_at_their_ends(world):
    (entity, layered), (_, running), (_, jumping) = (posed(world, Animator(clip)) for clip in ("Run", "Run", "Jump"))
    world.spawn(AnimationLayer("Jump", bone="Hips", without="Chest", order=2, model=entity))
    top = world.spawn(AnimationLayer("Slash", loop=False, bone="Arm.R, Thigh.L", order=1, model=entity))
    run(world, 20)
    assert layered[0] == pytest.approx(running[0]) and math3d.length(layered[1] - running[1]) > 0.2
    assert math3d.length(layered[2] - jumping[2]) < 0.15 < math3d.length(layered[2] - running[2])
    ends = [event for _ in range(30) for event in (world.step(), world.events(AnimationEnded))[1]]
    assert ends == [AnimationEnded(entity, "Slash")] and layered[1] == pytest.approx(running[1])
    world.despawn(entity)
    run(world, 1)
    assert not world.alive(top)


def test_an_additive_layer_adds_its_change_to_any_clip(world):
    turns = []
    for clip in ("Idle", "Run"):
        parts = [], [AnimationLayer("Flinch", additive=True)]
        plain, bent = (marker(world, posed(world, Animator(clip), *more)[0], "Chest") for more in parts)
        run(world, 6)
        turns.append(math3d.multiply(math3d.conjugate(plain.rotation), bent.rotation))
    assert np.abs(turns) == pytest.approx(np.abs([math3d.euler(*np.radians((12, 28, 0)))] * 2), abs=1e-4)


def test_a_blend_in_two_dimensions_is_each_clip_at_its_place_and_two_between_them(world):
    ways = blended({"Run": (0, 1), "Back": (0, -1), "Left": (-1, 0), "Right": (1, 0)})
    pairs = (
        (Animator(ways, blend=-1), Animator("Left")),
        (Animator(ways, blend=0.5, blend_y=0.5), Animator(blended({"Run": 0, "Right": 1}), blend=0.5)),
    )
    poses = [[posed(world, animator)[1] for animator in pair] for pair in pairs]
    run(world, 17)
    for a, b in poses:
        assert np.array(a) == pytest.approx(np.array(b))


@dataclass
class Mood:
    pace: float = 0.0
    name: str = "calm"


def test_states_follow_fields_and_clips_ends(world):
    states = {"move": AnimationState(blended({"Idle": 0, "Run": 4}), blend="Mood.pace")}
    states["cut"] = AnimationState("Slash", loop=False)
    rules = [
        AnimationTransition("*", "cut", "Mood.name == 'cross' and not Mood.pace > 3"),
        AnimationTransition("cut", "move"),
    ]
    posed(world, animator := Animator(), machine := AnimationStates(states, rules), mood := Mood(3.5, "cross"))
    run(world, 3)
    assert (machine.state, animator.blend) == ("move", 3.5)
    mood.pace = 1
    run(world, 1)
    mood.name = "calm"
    run(world, 35)
    assert (machine.state, animator.clip) == ("cut", "Slash")
    run(world, 2)
    assert machine.state == "move"
    with pytest.raises(EngineError, match="cannot be read"):
        AnimationTransition("a", "b", "Mood.pace > 1 or Mood.pace < 0")


@pytest.mark.parametrize("seed", range(5))
def test_a_hand_reaches_a_point_with_its_bones_whole(world, seed):
    rng = np.random.default_rng(seed)
    entity, (shoulder, elbow, hand) = posed(world, Animator("Run", 0), bones=("Arm.R", "Forearm.R", "Hand.R"))
    world.add(entity, Transform(rng.normal(size=3), math3d.euler(*rng.normal(size=3)), 2))
    run(world, 1)
    way = math3d.random_directions(rng, 1)[0]
    world.spawn(reach := Reach("Hand.R", model=entity))
    for far in (0.2, 0.7, 3):
        reach.point = shoulder + way * far
        run(world, 1)
        assert hand == pytest.approx(shoulder + way * min(far, 0.8), abs=1e-5)
        assert math3d.length([elbow - shoulder, hand - elbow]) == pytest.approx((0.38, 0.42))


def test_a_head_looks_up_to_its_limit_and_code_moves_a_bone(world):
    entity = world.spawn(Transform(), Model("examples/robot.glb"), Animator(), look := LookAt("Head", (3, 2.02, -4)))
    head, hand = (marker(world, entity, bone) for bone in ("Head", "Hand.R"))
    world.add(entity, BonePose("Arm.R", math3d.euler(roll=math.pi / 2)))
    run(world, 1)
    assert math3d.forward(head.rotation) == pytest.approx(math3d.normalize((3, 1, -4)))
    assert hand.position == pytest.approx((0.69, 0.93, 0), abs=1e-6)
    assert pick(world, (0.69, 0.93, 5), (0, 0, -1)) and not pick(world, (0.29, 0.53, 5), (0, 0, -1))
    look.point = 5, 1.02, 0
    run(world, 1)
    assert math3d.heading(head.rotation) == pytest.approx(-1.2)


def test_each_foot_stands_on_its_own_step(world):
    world.spawn(Transform((0, -0.5, 0)), Collider(0, (9, 0.5, 9)))
    world.spawn(Transform((2, 0.075, 0)), Collider(0, (2, 0.075, 9)))
    entity, (left, right) = posed(world, Animator("Idle"), PlantFeet(), bones=("Foot.L", "Foot.R"))
    for height in (0, 0.15):
        world.get(entity, Transform).position[1] = height
        run(world, 40)
        assert np.array([left, right]) == pytest.approx(np.array([(-0.12, 0.1, 0), (0.12, 0.25, 0)]), abs=1e-3)


def test_a_ragdoll_falls_in_one_piece_is_saved_and_gets_up(world):
    world.spawn(Transform((0, -0.5, 0)), Collider(0, (9, 0.5, 9)))
    entity, bones = posed(world, Animator("Run"), Character(height=1.5), bones=("Head", "Thigh.L", "Shin.L"))
    run(world, 10)
    before = np.array(bones)
    world.add(entity, Ragdoll(velocity=(0, 1, 3)))
    run(world, 1)
    assert np.array(bones) == pytest.approx(before, abs=0.08)
    run(world, 20)
    twin = copy.deepcopy(world)
    for one in (world, twin):
        run(one, 160)
    assert world.state_hash() == twin.state_hash()
    assert 0 < bones[0][1] < 0.45 and math3d.length(bones[1] - bones[2]) == pytest.approx(0.22, abs=0.02)
    pose = world.get(entity, Transform)
    toward_head = math3d.dot(bones[0] - pose.position, math3d.forward(pose.rotation))
    assert pose.position[2] > 0.5 and toward_head * (-1 if world.get(entity, Ragdoll).face_up else 1) > 0.2
    world.remove(entity, Ragdoll)
    run(world, 40)
    assert bones[0][1] > 0.9 and not len(world.rows(RigidBody)) and not len(world.rows(BonePose))


@pytest.mark.parametrize(
    "part",
    [
        LookAt("head"),
        AnimationLayer("Run", without="chest"),
        AnimationStates({"a": AnimationState("Run"), "b": AnimationState("run")}),
    ],
)
def test_a_misspelt_name_is_refused_in_the_first_tick_though_nothing_is_drawn(world, part):
    entity = world.spawn(Transform(), Model(KNIGHT), Animator(), part)
    with pytest.raises(EngineError, match=f"entity {entity}.*did you mean"):
        world.step()
