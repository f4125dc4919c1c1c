import itertools

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from engine import EngineError, Transform
from engine.scene import HierarchySystem, Parent


def test_a_chain_follows_in_one_tick_whatever_the_order_of_rows(world):
    world.add_system(HierarchySystem())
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
    world.add_system(HierarchySystem())
    root = world.spawn(Transform())
    world.spawn(Transform(), Parent(world.spawn(Transform(), Parent(root))))
    world.despawn(root)
    stranger = world.spawn(Transform())
    world.step()
    assert world.entities().tolist() == [stranger]


def test_a_loop_of_parents_is_an_error(world):
    world.add_system(HierarchySystem())
    first = world.spawn(Transform())
    world.add(first, Parent(world.spawn(Transform(), Parent(first))))
    with pytest.raises(EngineError, match="loop of parents"):
        world.step()


@pytest.mark.parametrize("seed", range(3))
def test_a_long_chain_is_placed_in_one_tick_in_any_order_of_spawning(world, seed):
    world.add_system(HierarchySystem())
    chain = np.random.default_rng(seed).permutation(world.spawn_batch(300, Transform())).tolist()
    for parent, child in itertools.pairwise(chain):
        world.add(child, Parent(parent, (1, 0, 0)))
    world.step()
    assert [world.get(entity, Transform).position[0] for entity in chain] == list(range(300))
    world.despawn(chain[100])
    world.step()
    assert sorted(world.entities().tolist()) == sorted(chain[:100])
