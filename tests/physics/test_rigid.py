import copy
import importlib.util
import pickle

import numpy as np
import pytest
from PIL import Image

from engine import Body, EngineError, Model, Transform, World, math3d
from engine.collision import Collider, CollisionMesh, Contact, raycast
from engine.content import meshes, register_mesh
from engine.physics import (
    Character,
    Joint,
    Physics,
    RigidBody,
    Terrain,
    Trigger,
    TriggerEntered,
    TriggerLeft,
    apply_impulse,
)
from engine.physics.solver import SolverState
from engine.scene import Parent
from tools.modelling import box, hull

G = 9.81
pytestmark = pytest.mark.usefixtures("floor")


def crate(world, place, *more, **settings):
    return world.spawn(Transform(place), Collider(0, (0.5, 0.5, 0.5)), RigidBody(**settings), *more)


def where(world, entity):
    return world.get(entity, Transform).position


def test_a_body_falls_by_gravity_and_tells_of_its_landing(world, floor, run):
    entity = crate(world, (0, 5.5, 0))
    run(0.5)
    assert where(world, entity)[1] == pytest.approx(5.5 - G / 8, abs=0.02)
    assert world.get(entity, Body).velocity == pytest.approx((0, -G / 2, 0), abs=1e-3)
    first = run(3, Contact)[0]
    assert (first.entity, first.other, first.speed) == (entity, floor, pytest.approx((10 * G) ** 0.5, abs=0.3))
    assert first.normal == pytest.approx((0, 1, 0), abs=1e-4) and abs(first.point[1]) < 0.2
    assert where(world, entity)[1] == pytest.approx(0.5, abs=0.01) and world.get(entity, RigidBody).asleep


@pytest.mark.parametrize("can_sleep", [True, False])
def test_a_stack_of_ten_stands_for_a_minute(world, run, can_sleep):
    boxes = [crate(world, (0, 0.5 + n, 0), can_sleep=can_sleep) for n in range(10)]
    run(60)
    assert where(world, boxes[-1]) == pytest.approx((0, 9.5, 0), abs=0.05)


@pytest.mark.parametrize(
    ("parts", "scale", "height"),
    [
        ([Collider(0.3)], 1, 0.3),
        ([Collider(0.3)], 5, 1.5),
        ([Collider(0.2, (1, 0, 0))], 1, 0.2),
        ([Collider(0.2, (1, 0.4, 1))], 1, 0.6),
        ([Model("cylinder"), CollisionMesh()], (2, 0.8, 2), 0.4),
        ([CollisionMesh("cube")], (-2, 0.6, 2), 0.3),
        ([CollisionMesh("cone")], 2, 1),
        ([CollisionMesh("tent", convex=True)], 2, 0.4),
        ([CollisionMesh("tent")], 2, 0.4),
    ],
)
def test_each_shape_rests_at_its_own_height(world, run, parts, scale, height):
    register_mesh("tent", hull([(-1, -0.2, -1), (1, -0.2, -1), (1, -0.2, 1), (-1, -0.2, 1), (0, 1, 0)], "red").mesh)
    entity = world.spawn(Transform((0, height + 0.3, 0), scale=scale), RigidBody(), *copy.deepcopy(parts))
    run(1.5)
    assert where(world, entity)[1] == pytest.approx(height, abs=0.04)


def test_children_are_parts_of_a_compound_and_a_change_to_one_counts(world, run):
    table = world.spawn(Transform((0, 2, 0), scale=2), RigidBody(mass=8), Collider(0, (1, 0.05, 1)))
    legs = [world.spawn(Transform(), Parent(table, (x, -0.5, z)), Collider(0.125)) for x in (-1, 1) for z in (-1, 1)]
    run(3)
    assert where(world, table)[1] == pytest.approx(1.25, abs=0.01)
    world.despawn(legs)
    run(2)
    assert where(world, table)[1] == pytest.approx(0.1, abs=0.01)


def test_a_dynamic_child_falls_from_its_place_in_its_parent_and_sleeps(world, run):
    entity = crate(world, (0, 0, 0), Parent(world.spawn(Transform((5, 1, 0), math3d.euler(0.7), 2)), (0, 1, 0)))
    run(4)
    assert where(world, entity) == pytest.approx((5, 1, 0), abs=0.02) and world.get(entity, RigidBody).asleep


def test_triangles_and_height_fields_are_solid_where_rays_find_them(world, run, tmp_path):
    heights = np.random.default_rng(0).integers(0, 65535, (40, 70), np.uint16)
    Image.fromarray(heights).save(tmp_path / "hills.png")
    terrain = Terrain("hills", tmp_path / "hills.png", (70, 40), height=0.5)
    terrain.spawn(world, Transform((0, 2, 0)))
    world.spawn(
        Transform((0, 0, 40), scale=(4, 1, 4)),
        CollisionMesh(register_mesh("slab", box(2, "red").mesh)),
        RigidBody("static"),
    )
    places = np.random.default_rng(1).uniform((-30, 3, -18), (30, 3, 18), (10, 3))
    pins = [world.spawn(Transform(place), Collider(0.02), RigidBody(lock_position="xz")) for place in places]
    on_slab = crate(world, (0, 3, 40))
    run(2)
    for (x, _, z), pin in zip(places, pins):
        assert raycast(world, (x, 9, z), (0, -1, 0), ignore=pin).point[1] == pytest.approx(2 + terrain.height_at(x, z))
        assert where(world, pin)[1] == pytest.approx(2.02 + terrain.height_at(x, z), abs=0.015)
    assert terrain.height_at(-35, 20) == pytest.approx(heights[-1, 0] / 65535 / 2)
    assert where(world, on_slab)[1] == pytest.approx(1.5, abs=0.01)
    piece = meshes("hills 0")
    assert [len(level.triangles) for level in (piece, *piece.levels)] == [2 * n * n + 8 * n for n in (32, 16, 8, 4)]
    assert np.linalg.det(piece.triangles - piece.bounds[0] + (0, 5, 0))[-256:].min() > 0  # its skirt faces outward


def test_friction_bounce_damping_forces_and_impulses_follow_their_formulas(world, run):
    sliding = crate(world, (0, 0.5, 0), Body((4, 0, 0)), friction=0.3)
    ball = world.spawn(Transform((0, 4.5, 5)), Collider(0.5), RigidBody(bounce=0.5))
    damped = crate(world, (0, 9, 10), Body((2, 0, 0)), gravity_scale=0, damping=1)
    pushed = crate(world, (0, 9, 15), mass=4, force=(2, 4 * G, 0))
    struck = crate(world, (0, 9, 20), mass=6, gravity_scale=0)
    locked = crate(world, (0, 9, 25), torque=(1, 1, 1), force=(1, 0, 0), lock_position="yz", lock_rotation="XZ")
    apply_impulse(world, struck, (3, 0, 0), (0, 9, 20.5))
    run(1)
    assert world.get(damped, Body).velocity[0] == pytest.approx(2 / np.e, rel=0.02)
    assert world.get(pushed, Body).velocity == pytest.approx((0.5, 0, 0), abs=1e-3)
    assert (*world.get(struck, Body).velocity, *world.get(struck, Body).spin) == pytest.approx(
        (0.5, 0, 0, 0, 1.5, 0), abs=1e-3
    )
    assert (*where(world, locked), *world.get(locked, Body).spin) == pytest.approx((0.5, 9, 25, 0, 6, 0), abs=0.01)
    assert max((world.step(), where(world, ball)[1])[1] for _ in range(50)) == pytest.approx(1.5, abs=0.12)
    assert where(world, sliding)[0] == pytest.approx(16 / (2 * 0.4 * G), rel=0.03)


@pytest.mark.filterwarnings("ignore:a RigidBody is slowed")
def test_layers_let_bodies_pass_and_a_fast_one_never_tunnels(world, run):
    ghost = crate(world, (0, 1, 0), mask=2)
    wall = world.spawn(Transform((20, 5, 0)), Collider(0, (0.02, 3, 3)), RigidBody(mass=1e3, gravity_scale=0))
    bullet = world.spawn(Transform((0, 5, 0)), Collider(0.05), RigidBody(continuous=True), Body((900, 0, 0)))
    with pytest.warns(UserWarning, match="limit of 400 m/s"):
        world.step()
    assert where(world, bullet)[0] == pytest.approx(400 / 60, rel=0.01)
    run(1)
    assert where(world, ghost)[1] < -3 and where(world, bullet)[0] < where(world, wall)[0]


def test_writing_a_component_moves_and_wakes_the_body(world, floor, run):
    entity = crate(world, (0, 0.5, 0))
    for change, check in [
        (lambda: where(world, entity).put(0, 7), lambda: where(world, entity)[0] == pytest.approx(7, abs=0.01)),
        (lambda: world.get(entity, Body).velocity.put(1, 5), lambda: where(world, entity)[1] > 1.5),
        (lambda: where(world, floor).put(1, -9), lambda: where(world, entity)[1] < -0.4),
        (lambda: world.despawn(floor), lambda: where(world, entity)[1] < -8.9),
    ]:
        run(4)
        assert world.get(entity, RigidBody).asleep
        change()
        run(0.5)
        assert check()


def test_a_kinematic_platform_carries_a_crate(world, run):
    platform = world.spawn(Transform((0, 1, 0)), Collider(0, (2, 0.2, 2)), RigidBody("kinematic"), Body((1, 0, 0)))
    entity = crate(world, (0, 1.7, 0))
    run(3)
    assert where(world, platform) == pytest.approx((3, 1, 0)) and where(world, entity)[:2] == pytest.approx(
        (2.9, 1.7), abs=0.03
    )


def test_a_trigger_tells_of_each_visit_once(world, run):
    region = world.spawn(Transform((0, 0, 0)), Collider(0, (1, 4, 1)), trigger := Trigger())
    entity, hero = crate(world, (0, 6, 0)), world.spawn(Transform((-4, 0, 0.95)), Character(move=(0, 0, 0)))
    assert run(4, TriggerEntered) == [TriggerEntered(region, entity)] and trigger.inside == (entity,)
    world.despawn(entity)
    world.get(hero, Character).move = 4, 0, 0
    assert run(2, TriggerLeft) == [TriggerLeft(region, entity), TriggerLeft(region, hero)]


def busy(world):
    rng = np.random.default_rng(0)
    boxes = [crate(world, place) for place in rng.uniform((-1.5, 1, -1.5), (1.5, 14, 1.5), (25, 3))]
    world.add(boxes[0], Joint("ball", boxes[1]))
    world.spawn(Transform((-5, 0, 0)), Character(move=(2, 0, 0)))
    world.spawn(Transform(), Collider(2.0), Trigger())
    return boxes


def test_a_snapshot_a_checkpoint_and_a_twin_go_on_exactly(world, run):
    boxes = busy(world)
    run(1)
    world.despawn(boxes[5])
    saved, kept, twins = world.snapshot(), world.checkpoint(), [copy.deepcopy(world), pickle.loads(pickle.dumps(world))]
    (fresh := World(max_entities=99)).add_plugins(Physics())
    fresh.restore(saved)
    run(2)
    expected = world.state_hash()
    for other, back in [(world, saved), (world, kept), (world, kept), *((twin, None) for twin in (fresh, *twins))]:
        if back:
            other.restore(back)
        for _ in range(120):
            other.step()
        assert other.state_hash() == expected


def test_a_save_opens_from_its_components_when_rapiers_own_bytes_cannot_be_used(world, run):
    busy(world)
    run(0.3)
    saved = world.snapshot()
    run(0.1)
    expected = world.columns(Transform).position[world.rows(Transform)]
    world.restore(saved)
    world.resource(SolverState).saved = world.resource(SolverState).saved[::-1]
    run(0.1)
    assert np.median(np.abs(world.columns(Transform).position[world.rows(Transform)] - expected)) < 0.01


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ([RigidBody(), Collider(0, (1, 0, 1))], "Collider has no volume"),
        ([RigidBody("static"), Collider(-1)], "Collider has no volume"),
        ([RigidBody(), CollisionMesh("plane")], "plane, has no volume"),
        ([RigidBody()], "has no shape"),
        ([RigidBody(mass=0), Collider()], "mass must be above 0"),
        ([RigidBody(friction=-1), Collider()], "friction"),
        ([RigidBody(), Collider(), Body((1e30, 0, 0))], "Body is NaN, or"),
        ([RigidBody(), Collider(), Joint("hinge", 12345)], "entity 12345"),
        ([RigidBody(), Collider(), Joint("hinge", axis=(0, 0, 0))], "axis of no length"),
        ([RigidBody(), Collider(), Joint("hinge", speed=2)], "no strength"),
        ([Character(radius=0)], "needs a radius"),
        ([Character(), RigidBody()], "both"),
    ],
)
def test_what_rapier_could_not_take_is_refused_by_name_and_play_can_go_on(world, run, parts, words):
    good, bad = crate(world, (0, 2, 9)), world.spawn(Transform((0, 3, 0)), *parts)
    with pytest.raises(EngineError, match=f"entity {bad}: .*{words}"):
        world.step()
    world.despawn(bad)
    run(1.5)
    assert where(world, good)[1] == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize(
    ("cls", "field"),
    [(Transform, "position"), (Transform, "scale"), (Body, "spin"), (RigidBody, "force"), (Collider, "box")],
)
def test_nan_that_is_written_later_is_refused(world, cls, field):
    entity = crate(world, (0, 2, 0))
    world.step()
    getattr(world.get(entity, cls), field)[0] = np.nan
    with pytest.raises(EngineError, match=f"{cls.__name__}.{field} of entity {entity} is .nan"):
        world.step()


@pytest.mark.parametrize("walked", [0, 200])
def test_a_save_from_before_the_terrain_changed_has_the_new_ground_and_nobody_under_it(walked):
    heights, world = np.zeros((33, 33)), World(max_entities=64)
    world.add_plugins(Physics())
    Terrain("changing land", heights, size=32).spawn(world)
    hero = world.spawn(Transform((0, 0, 0)), Character(move=(3, 0, 0)))
    box = crate(world, (12, 0.5, 5))
    for _ in range(walked + 5):
        world.step()
    saved = world.snapshot()
    heights[:, 20:] = np.minimum(np.linspace(0, 6, 13), 2)
    land = Terrain("changing land", heights, size=32)
    world.restore(saved)
    for _ in range(235 - walked):
        world.step()
    x, y, z = where(world, hero)
    assert x > 10 and y == pytest.approx(2, abs=0.05) and land.height_at(x, z) == 2
    assert where(world, box)[1] == pytest.approx(2.5, abs=0.05)


def test_without_rapier_the_plugin_says_what_is_missing(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(EngineError, match="needs the package rapier3d"):
        Physics()
