import numpy as np
import pytest

from engine import Body, Model, Transform, math3d
from engine.collision import Collider, Colliders, CollisionMesh, broad_phase, overlap, raycast, sweep, sweeps
from engine.physics import Character, RigidBody, Trigger
from engine.scene import Parent


def test_what_is_kept_never_changes_an_answer(world, monkeypatch):
    rng, count = np.random.default_rng(0), 3000
    boxes = rng.uniform(0, 1, (count, 3)) * (rng.random((count, 1)) < 0.5)
    ids = world.spawn_batch(count, Transform(rng.uniform(-40, 40, (count, 3))), Collider(0.5, boxes))
    world.spawn(Transform((0, -500, 0)), Collider(450.0))
    pose, collider = world.columns(Transform), world.columns(Collider)
    edits = [
        lambda rows: None,
        lambda rows: pose.position.__setitem__(rows, rng.uniform(-40, 40, (len(rows), 3))),
        lambda rows: pose.rotation.__setitem__(rows, math3d.euler(1, 2)),
        lambda rows: collider.radius.__setitem__(rows, 2.0),
        lambda rows: collider.layers.__setitem__(rows, 0),
        lambda rows: [world.add(entity, Body((90, 0, 0))) for entity in world.ids[rows].tolist()],
        lambda rows: world.despawn(world.ids[rows]),
        lambda rows: world.spawn_batch(50, Transform(rng.uniform(-40, 40, (50, 3))), Collider()),
    ]
    monkeypatch.setattr(sweeps, "_WORTH_SORTING", 100)
    for edit in edits:
        edit(rng.choice(world.rows(Collider)[: len(ids) - 100], 100, replace=False))
        starts, moves = rng.uniform(-60, 60, (300, 3)), rng.normal(size=(300, 3)) * 10 ** rng.uniform(0, 3, (300, 1))
        kept = sweep(world, starts, moves, 0.2, dt=1 / 60)
        with monkeypatch.context() as plain:
            plain.setattr(broad_phase, "WORTH_KEEPING", 10**9)  # then its cells are as large as the paths
            fresh = sweep(world, starts, moves, 0.2, dt=1 / 60)
        assert len(kept.entity) > 50 and all(map(np.array_equal, kept, fresh))


def test_queries_see_rigid_meshes_and_characters_but_not_triggers(world):
    level = world.spawn(Transform(), RigidBody("static"))
    wall = world.spawn(Transform((0, 0, -9), scale=(4, 4, 2)), Parent(level), Model("cube"), CollisionMesh())
    hero = world.spawn(Transform((0, -1, -5)), Character(radius=0.4))
    world.spawn(Transform((0, 0, -2)), Collider(), Trigger())
    assert raycast(world, (0, 0, 0), (0, 0, -1))[:2] == (hero, pytest.approx(4.6))
    assert Colliders(world).raycast((0, 0, 0), (0, 0, -1), ignore=hero)[:2] == (wall, pytest.approx(8))
    assert [overlap(world, (0, 0, -6), radius).tolist() for radius in (0.5, 0.7, 2.1)] == [[], [hero], [wall, hero]]


def test_a_collider_follows_the_scale(world):
    world.spawn(Transform(scale=(1, 1, 6)), Collider(0, (0.5, 0.5, 0.5)))
    assert raycast(world, (0, 0, 10), (0, 0, -1)).distance == pytest.approx(7)
