import copy
import pickle
from dataclasses import dataclass

import numpy as np
import pytest

from engine import Body, EngineError, System, Transform, World
from engine.kits.combat import Health, Hit
from engine.kits.combat.health import take_hits


@dataclass
class Ping:
    number: int


@dataclass
class Mark:
    pass


class Hitting(System):
    def process(self, dt):
        if self.world.tick < 60:
            self.world.emit(Hit(self.world.first(Health), 1.0))


class Talking(System):
    """Emits at random, before and after reading, and keeps what it hears in the world's counters."""

    def __init__(self, name):
        self.name = name

    def process(self, dt):
        self.say()
        for ping in self.world.events(Ping):
            self.world.stats[self.name, ping.number] += 1
        self.say()

    def say(self):
        world = self.world
        if world.tick < 40 and world.rng.random() < 0.5:
            world.stats["said"] += 1
            world.emit(Ping(world.stats["said"]))


class Doing(System):
    def __init__(self, action):
        self.action = action

    def process(self, dt):
        self.action(self.world)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("every", [1, 4, 7])
def test_sixty_hits_take_sixty_whatever_the_order_and_pacing(world, order, every):
    victim = world.spawn(Health(100))
    world.set_systems([Hitting(), take_hits.paced(every)][::order])
    for _ in range(70):
        world.step()
    assert world.get(victim, Health).hull == 40


def chatter(seed):
    rng, world = np.random.default_rng(seed), World(seed, 4)
    world.set_systems([Talking(name).paced(int(rng.integers(1, 6)), int(rng.integers(5))) for name in "abcd"])
    return world


TRIPS = {
    "none": lambda world, seed: world,
    "snapshot": lambda world, seed: (fresh := chatter(seed)).restore(world.snapshot()) or fresh,
    "checkpoint": lambda world, seed: (fresh := chatter(seed)).restore(world.checkpoint()) or fresh,
    "deepcopy": lambda world, seed: copy.deepcopy(world),
    "pickle": lambda world, seed: pickle.loads(pickle.dumps(world)),
}


@pytest.mark.parametrize("trip", TRIPS)
@pytest.mark.parametrize("seed", range(4))
def test_each_system_hears_each_event_exactly_once_across_any_copy(seed, trip):
    world, twin = chatter(seed), chatter(seed)
    for _ in range(50):
        world = TRIPS[trip](world, seed)
        assert world.state_hash() == twin.state_hash()
        world.step()
        twin.step()
    said = world.stats.pop("said")
    assert said > 20 and world.stats == {(name, n + 1): 1 for name in "abcd" for n in range(said)}
    assert not world._events._queues


def test_between_ticks_the_last_ticks_events_are_seen(world):
    world.add_system(Doing(lambda world: world.emit(Ping(world.tick))))
    world.emit(Ping(-1))
    assert world.events(Ping) == []
    world.step()
    assert world.events(Ping) == [Ping(-1), Ping(0)]
    world.step()
    assert world.events(Ping) == [Ping(1)]


def test_a_waiting_event_changes_the_hash(world):
    before = world.state_hash()
    world.emit(Ping(1))
    assert world.state_hash() != before


def test_a_late_reader_sees_a_place_as_it_was_when_the_event_was_emitted(world):
    pose, heard = Transform((1, 2, 3)), []
    world.spawn(pose)
    world.add_system(Doing(lambda world: heard.extend(hit.point.tolist() for hit in world.events(Hit))))
    world.emit(Hit(0, 1.0, point=pose.position))
    pose.position = (9, 9, 9)
    world.step()
    assert heard == [[1, 2, 3]]


def test_an_event_that_is_not_plain_data_is_refused_only_if_a_reader_awaits_it(world):
    class Odd:
        pass

    emitter, reader = Doing(lambda world: world.emit(Odd())), Doing(lambda world: world.events(Odd))
    world.set_systems([emitter, reader])
    world.step()
    with pytest.warns(UserWarning, match="the event Odd is left out"):
        world.snapshot()
    world.set_systems([reader, emitter])
    world.step()
    with pytest.raises(EngineError, match="the event Odd, which Doing awaits"):
        world.snapshot()


@pytest.mark.parametrize("every", [1, 3])
def test_a_system_hears_once_of_each_component_that_comes_or_goes(world, every):
    came, went = [], []

    def watch(world):
        came.extend(world.added(Mark))
        went.extend(world.removed(Mark))

    def run():
        world.restore(world.snapshot())
        for _ in range(6):
            world.step()

    world.add_system(Doing(watch).paced(every))
    first = world.spawn(Mark())
    run()
    batch, bare = world.spawn_batch(2, Mark()).tolist(), world.spawn(Transform())
    world.add(bare, Mark())
    world.add(first, Mark(), Body())  # a replacement is not news
    world.warn_of_unserved = False
    run()
    assert (came, went) == ([first, *batch, bare], [])
    world.remove(bare, Mark)
    world.despawn(batch)
    run()
    assert (len(came), went) == (4, [bare, *batch])


def test_a_system_that_has_been_renamed_gets_the_events_that_a_save_holds_for_it():
    from engine import World, system
    from engine.ecs import Events
    from tests.ecs.programs import Noted

    def hearing(notes: Events[Noted], world: World):
        world.stats["heard"] += len(notes)

    def listening(notes: Events[Noted], world: World):
        world.stats["heard"] += len(notes)

    speaking = system(phase="late")(lambda world: world.emit(Noted(1, 0.0)))
    old, new = World(), World()
    old.add_plugins(system(hearing), speaking)
    new.add_plugins(system(formerly="hearing")(listening), speaking)
    old.step()
    new.restore(old.snapshot())
    new.step()
    assert new.stats["heard"] == 1
