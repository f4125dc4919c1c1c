from dataclasses import dataclass, field

import msgspec
import numpy as np
import pytest

from engine import Body, EngineError, Model, System, Transform, World
from engine.physics.body import move_bodies


@dataclass
class Purse:
    coins: dict[str, int] = field(default_factory=dict)
    last: tuple[float, float] = (0, 0)


@dataclass
class Holder:
    anything: object = None


class Churning(System):
    def process(self, dt):
        world = self.world
        world.spawn(Transform(), Body(world.rng.normal(size=3)), Model("cone"), Purse({"gold": world.tick}))
        if world.rng.random() < 0.6:
            world.despawn(world.rng.choice(world.entities()))
        world.resource(Purse).last = (world.tick, 1)
        world.stats["ticks"] += 1


def busy(seed=3, ticks=40):
    world = World(seed, 256)
    world.set_resource(Purse())
    world.set_systems([Churning(), move_bodies])
    for _ in range(ticks):
        world.step()
    return world


def test_a_restored_world_goes_on_exactly_like_the_first():
    first, second = busy(), busy(seed=9, ticks=70)
    second.restore(first.snapshot())
    for _ in range(40):
        assert first.state_hash() == second.state_hash()
        first.step()
        second.step()
    assert first.entities().tolist() == second.entities().tolist()
    assert second.resource(Purse).last == (79.0, 1.0)


@pytest.mark.parametrize(
    "change",
    [
        lambda w: w.rng.random(),
        lambda w: w.get(w.first(Body), Body).velocity.__imul__(1 + 1e-15),
        lambda w: w.get(w.first(Purse), Purse).coins.update(tin=1),
        lambda w: w.resource(Purse).coins.update(tin=1),
        lambda w: w.remove(w.first(Model), Model),
        lambda w: w.spawn(),
    ],
)
def test_the_hash_notices_every_kind_of_state(change):
    world = busy()
    assert world.state_hash() == busy().state_hash()
    change(world)
    assert world.state_hash() != busy().state_hash()


def test_looking_changes_no_hash():
    world = busy()
    world.query(Holder, Body), world.each(Transform), world.columns(Holder)
    assert world.state_hash() == busy().state_hash()


def test_what_is_not_plain_data_is_named(world):
    world.spawn(Holder(print))
    with pytest.raises(EngineError, match=r"Holder\.anything"):
        world.snapshot()


def test_a_field_added_since_the_snapshot_gets_its_default():
    plain = msgspec.msgpack.decode(busy().snapshot())
    del next(table for table in plain["tables"] if table["name"] == "Model")["fields"]["detail"]
    world = busy(seed=1)
    world.restore(msgspec.msgpack.encode(plain))
    assert world.state_hash() == busy().state_hash()


def test_damage_is_refused_and_leaves_the_world_whole():
    rng, data, refused = np.random.default_rng(0), busy(ticks=6).snapshot(), 0
    for trial in range(300):
        world, broken = busy(seed=5, ticks=1), bytearray(data)
        before = world.state_hash()
        if trial % 4:
            broken[rng.integers(len(data))] = rng.integers(256)
        else:
            del broken[rng.integers(len(data)) :]
        try:
            world.restore(bytes(broken))
        except EngineError:
            refused += 1
            assert world.state_hash() == before
    assert refused > 100
