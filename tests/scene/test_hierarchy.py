import itertools

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from engine import EngineError, Transform
from engine.ecs import NOBODY, Lifetime
from engine.ecs.lifetime import count_down_lifetimes
from engine.scene import Jumped, Movable, Parent, descendants, set_parent
from engine.scene.hierarchy import follow_parents, skews


def test_a_chain_follows_in_one_tick_whatever_the_order_of_rows(world):
    world.add_system(follow_parents)
    turns, offsets = Rotation.random(5, random_state=1), np.random.default_rng(1).normal(size=(5, 3))
    entities = world.spawn_batch(5, Transform()).tolist()[::-1]
    world.add(entities[0], Transform(offsets[0], turns[0].as_quat(), 2))
    position, turn = offsets[0], turns[0]
    for n in range(1, 5):
        world.add(entities[n], Parent(entities[n - 1], offsets[n], turns[n].as_quat()))
        position, turn = position + turn.apply(2 * offsets[n]), turn * turns[n]
    world.step()
    last = world.get(entities[-1], Transform)
    assert last.position == pytest.approx(position) and last.scale.tolist() == [2, 2, 2]
    assert Rotation.from_quat(last.rotation).approx_equal(turn)


def test_children_go_with_their_parent_even_if_its_row_is_reused(world):
    world.add_system(follow_parents)
    root = world.spawn(Transform())
    world.spawn(Transform(), Parent(world.spawn(Transform(), Parent(root))))
    world.despawn(root)
    stranger = world.spawn(Transform())
    world.step()
    assert world.entities().tolist() == [stranger]


def test_a_loop_of_parents_is_an_error(world):
    world.add_system(follow_parents)
    first = world.spawn(Transform())
    world.add(first, Parent(world.spawn(Transform(), Parent(first))))
    with pytest.raises(EngineError, match="loop of parents"):
        world.step()


@pytest.mark.parametrize("seed", range(3))
def test_a_long_chain_is_placed_in_one_tick_in_any_order_of_spawning(world, seed):
    world.add_system(follow_parents)
    chain = np.random.default_rng(seed).permutation(world.spawn_batch(300, Transform())).tolist()
    for parent, child in itertools.pairwise(chain):
        world.add(child, Parent(parent, (1, 0, 0)))
    world.step()
    assert [world.get(entity, Transform).position[0] for entity in chain] == list(range(300))
    world.despawn(chain[100])
    world.step()
    assert sorted(world.entities().tolist()) == sorted(chain[:100])


def matrix(place, skew=None):
    linear = Rotation.from_quat(place.rotation).as_matrix() @ (np.eye(3) if skew is None else skew.T) * place.scale
    return np.block([[linear, np.reshape(place.position, (3, 1))], [np.eye(4)[3:]]])


def random_place(rng):
    return rng.normal(size=3), Rotation.random(random_state=rng).as_quat(), rng.choice([-2, -1, 0.5, 1, 3], 3)


@pytest.mark.parametrize("seed", range(8))
def test_stretched_and_mirrored_ancestors_give_the_product_of_their_matrices(world, seed):
    world.add_system(follow_parents)
    rng = np.random.default_rng(seed)
    entity = world.spawn(root := Transform(*random_place(rng)))
    expected = matrix(root)
    for _ in range(3):
        entity = world.spawn(Transform(), local := Parent(entity, *random_place(rng)))
        expected = expected @ matrix(local)
    world.step()
    assert matrix(world.get(entity, Transform), skews(world)[1][-1]) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(8))
def test_a_new_parent_keeps_the_world_pose(world, seed):
    world.add_system(follow_parents)
    rng = np.random.default_rng(seed)
    parent = world.spawn(Transform(), Parent(world.spawn(Transform(*random_place(rng))), *random_place(rng)))
    child = world.spawn(pose := Transform(*random_place(rng)))
    before = matrix(pose)
    for holder in (parent, NOBODY):
        world.step()
        set_parent(world, child, holder)
        world.step()
        assert matrix(pose) == pytest.approx(before) and (child in descendants(world, parent)) == bool(holder)
    with pytest.raises(EngineError, match="loop of parents"):
        set_parent(world, world.get(parent, Parent).entity, parent)


def test_teleports_and_despawns_reach_all_descendants_in_the_same_tick(world):
    world.set_systems([follow_parents, count_down_lifetimes])
    root, stranger = world.spawn(Transform()), world.spawn(Transform())
    child = world.spawn(Transform(), Parent(root))
    grandchild = world.spawn(Transform(), Parent(child))
    world.emit(Jumped(root))
    world.step()
    assert {child, grandchild} <= {event.entity for event in world.events(Jumped)}
    world.add(root, Lifetime(0.001))
    world.step()
    assert world.entities().tolist() == [stranger] and not world.events(Jumped)


def test_a_movable_child_keeps_what_is_done_to_its_transform(world):
    world.add_system(follow_parents)
    parent = world.spawn(frame := Transform(rotation=Rotation.from_euler("y", 1).as_quat(), scale=2))
    world.spawn(pose := Transform(), Parent(parent), Movable())
    world.step()
    pose.position += 1, 2, 3
    pose.rotation = 0, 0, 0, 1
    frame.position += 10, 0, 0
    world.step()
    assert pose.position == pytest.approx((11, 2, 3)) and pose.rotation == pytest.approx((0, 0, 0, 1))
