"""What a level does with no settings at all."""

import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from engine import Body, Camera, EngineError, Transform
from engine.collision import Collider, CollisionMesh, raycast
from engine.physics import (
    Character,
    Joint,
    PersonCameraPlugin,
    Physics,
    RigidBody,
    Terrain,
    ThirdPersonCamera,
    Trigger,
    TriggerEntered,
    TriggerLeft,
    Visitor,
    apply_impulse,
    static_triangles,
)
from engine.scene import Parent


@pytest.fixture(autouse=True)
def physics(world):
    world.add_plugins(Physics())


@pytest.mark.parametrize("shape", [Collider(0, (0.5, 0.5, 0.5)), CollisionMesh("cube"), CollisionMesh("plane")])
@pytest.mark.parametrize("thickness", [1, 0])
def test_a_lone_shape_stops_bodies_characters_and_rays(world, run, shape, thickness):
    top = 0 if getattr(shape, "mesh", "") == "plane" else thickness / 2
    world.spawn(Transform((0, -top, 0), scale=(20, thickness, 20)), shape)
    world.spawn(ball := Transform((0, 2, 0)), Collider(), RigidBody())
    world.spawn(feet := Transform((3, 1, 0)), Character())
    run(2)
    assert (ball.position[1], feet.position[1]) == pytest.approx((0.5, 0), abs=0.02)
    assert raycast(world, (6, 5, 1), (0, -1, 0)).distance == pytest.approx(5)
    assert static_triangles(world)[..., 1].max() == pytest.approx(0)


def test_a_shape_with_a_body_or_a_parent_stops_nothing(world, run):
    world.spawn(Transform(), Collider(3), Body())
    world.spawn(Transform(), Collider(3), Parent(world.spawn(Transform())))
    world.spawn(ball := Transform((0, 5, 0)), Collider(), RigidBody())
    run(2)
    assert ball.position[1] < -10 and not len(static_triangles(world))


@pytest.mark.parametrize("speed", [5, 30, 300])
def test_thin_triggers_notice_each_fast_passer_once(world, speed):
    gates = [world.spawn(Transform((x, 0, 0)), Collider(0, (0.01, 3, 9)), Trigger()) for x in (3.03, 3.2)]
    ball = world.spawn(Transform(), Collider(0.05), RigidBody(gravity_scale=0), Body(velocity=(speed, 0, 0)))
    hero = world.spawn(Transform((0, 0, 4)), Character(0.1, move=(speed, 0, 0), gravity_scale=0))
    entered, left = [], []
    for _ in range(60):
        world.step()
        entered += [(event.trigger, event.entity) for event in world.events(TriggerEntered)]
        left += [(event.trigger, event.entity) for event in world.events(TriggerLeft)]
    assert sorted(entered) == sorted(left) == [(gate, passer) for gate in gates for passer in (ball, hero)]


def test_a_trigger_notices_a_visitor_on_its_layers(world, run):
    world.spawn(Transform((0, 1, 0)), Collider(), trigger := Trigger(mask=2))
    seen = world.spawn(Transform((0.7, 0, 0)), Visitor(layers=2))
    world.spawn(Transform((0.7, 0, 0)), Visitor())
    world.spawn(Transform((1, 0, 0)), Visitor(layers=2))
    run(0.1)
    assert trigger.inside == (seen,)


def test_a_blow_turns_a_body_about_its_centre_of_mass(world, run):
    post = world.spawn(Transform(), RigidBody(gravity_scale=0))
    world.spawn(Transform(), Parent(post, (0, 1, 0)), Collider(0.5))
    apply_impulse(world, post, (1, 0, 0), (0, 1.25, 0))
    world.step()
    assert world.get(post, Body).spin == pytest.approx((0, 0, -0.25 / (0.4 * 0.5**2)), abs=1e-3)


def test_a_slow_motor_keeps_going_and_a_fast_spin_is_kept(world, run):
    motor = Joint("slider", axis=(1, 0, 0), speed=0.02, strength=500)
    world.spawn(gate := Transform(), Collider(), RigidBody(), motor)
    world.spawn(Transform((0, 0, 5)), Collider(), RigidBody(), top := Body(spin=(0, 200, 0)))
    run(5)
    assert (gate.position[0], top.spin[1]) == pytest.approx((0.1, 200), rel=0.02)


@pytest.mark.parametrize(
    ("parts", "words"),
    [([Collider(layers=1 << 32)], "lowest 32 layers"), ([Collider(), Joint("hinge", low=-4, high=4)], "beyond π")],
)
def test_what_rapier_cannot_honour_is_refused(world, parts, words):
    world.spawn(Transform(), RigidBody(), *parts)
    with pytest.raises(EngineError, match=words):
        world.step()


def test_a_blow_past_the_speed_limit_is_told_of(world):
    apply_impulse(world, world.spawn(Transform(), Collider(), RigidBody()), (900, 0, 0))
    with pytest.warns(UserWarning, match="limit of 400"):
        world.step()


def test_flat_terrain_kicks_nothing_up(world):
    Terrain("flat ground", np.zeros((33, 33)), 32).spawn(world)
    world.spawn(crate := Transform((-14, 0.5, 0.3)), CollisionMesh("cube"), RigidBody(friction=0), Body((12, 0, 1)))
    assert max((world.step(), crate.position[1])[1] for _ in range(100)) < 0.52


@pytest.mark.parametrize("kind", ["rgb", "rgba", "float"])
def test_a_height_map_keeps_its_depth(tmp_path, kind):
    ramp = np.tile(np.linspace(0, 1, 600), (2, 1))
    if kind == "float":
        Image.fromarray(ramp.astype(np.float32)).save(path := tmp_path / "heights.tif")
    else:
        rows = np.repeat((ramp * 65535).round().astype(">u2")[..., None], len(kind), 2)
        head = struct.pack(">IIBBBBB", 600, 2, 16, 2 if kind == "rgb" else 6, 0, 0, 0)
        chunks = b"IHDR" + head, b"IDAT" + zlib.compress(b"".join(b"\0" + row.tobytes() for row in rows)), b"IEND"
        framed = (struct.pack(">I", len(one) - 4) + one + struct.pack(">I", zlib.crc32(one)) for one in chunks)
        (path := tmp_path / "heights.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))
    x = np.arange(600) - 299.5
    assert Terrain("ramp", path, (599, 1), height=100).height_at(x, 0 * x) == pytest.approx(100 * ramp[0], abs=0.002)


def test_the_follow_camera_looks_through_people_but_not_through_walls(world, run):
    world.add_plugins(PersonCameraPlugin())
    hero, other = (world.spawn(Transform((0, 0, z)), Character(gravity_scale=0)) for z in (0, 2))
    for owner in (hero, other):
        world.spawn(Transform(), Parent(owner, (0, 1.4, 0)), Collider(0.25))
    world.spawn(Transform((0, 0, 4.5)), Collider(0, (5, 5, 0.5)))
    world.spawn(eye := Transform(), Camera(), ThirdPersonCamera(hero, pitch=0))
    run(1)
    assert eye.position[2] == pytest.approx(4 - 0.25, abs=0.01)
