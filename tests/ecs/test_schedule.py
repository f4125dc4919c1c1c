import itertools
import warnings
from dataclasses import dataclass

import esper
import pytest

from engine import App, Body, EngineError, Plugin, System, Transform, World, system
from engine.ecs import Resource, With
from engine.ecs.lifetime import count_down_lifetimes
from engine.kits.combat import GunnerPlugin, Health, HealthPlugin, Weapon, WeaponPlugin
from engine.kits.combat.health import recharge_shields, take_hits
from engine.physics import MovementPlugin
from engine.physics.body import move_bodies
from engine.scene import CameraRigPlugin
from engine.scene.hierarchy import follow_parents
from engine.scene.rigs import place_chase_cameras


class Idle(System):
    def process(self, dt):
        pass


class Zebra(Idle, phase="input"):
    pass


class Mole(Idle):
    pass


class Ant(Idle, after=Mole):
    pass


class Yak(Idle, before=Mole):
    pass


class Bee(Idle):
    pass


class Wasp(Idle, phase="cleanup"):
    pass


@dataclass
class Hive:
    cells: int = 0


class Bees(Plugin):
    def __init__(self, cells=6):
        self.cells = cells

    def systems(self):
        return [Bee()]

    def resources(self):
        return [Hive(self.cells)]


class Garden(Plugin):
    requires = (Bees, MovementPlugin)

    def systems(self):
        return [Mole()]


def names(world):
    return [type(system).__name__ for system in world.systems]


def test_every_order_of_adding_gives_one_order_of_running():
    for order in itertools.permutations([Zebra, Mole, Ant, Yak, Bee]):
        world = World(max_entities=1)
        for cls in order:
            world.add_plugins(cls())
        assert names(world) == ["Zebra", "Bee", "Yak", "Mole", "Ant"]


def test_the_order_prints_by_phase(world):
    world.add_plugins(Wasp(), Ant().paced(3), Mole(), Zebra())
    assert str(world.schedule).splitlines() == [
        "input      Zebra",
        "update     Mole",
        "           Ant (every 3 ticks)",
        "cleanup    Wasp",
    ]


def test_a_circle_is_refused_by_name_and_changes_nothing(world):
    world.add_plugins(Mole(), Ant(), Zebra())
    with pytest.raises(EngineError, match="circle: Mole runs after Yak runs after Ant runs after Mole"):
        world.add_plugins(Yak().placed(after=Ant))
    assert names(world) == ["Zebra", "Mole", "Ant"]


@pytest.mark.parametrize(
    ("misuse", "words"),
    [
        (lambda w: w.add_plugins(Wasp().placed(before=Zebra), Zebra()), "Wasp .*'cleanup'.* cannot run before Zebra"),
        (lambda w: Bee().placed("movment"), "did you mean 'movement'"),
        (lambda w: Bee().placed(after="Mole"), "not a system"),
        (lambda w: w.add_plugins(Bees), "pass an instance"),
        (lambda w: w.add_plugins(Bees(), Bees()), "Bees is added twice"),
        (lambda w: w.add_system(Bees()), "app.add"),
        (
            lambda w: w.add_plugins(type("Guns", (Plugin,), {"requires": (WeaponPlugin,)})()),
            r"WeaponPlugin\(catalogue\)",
        ),
    ],
)
def test_bad_use_is_named(world, misuse, words):
    with pytest.raises(EngineError, match=words):
        misuse(world)
    assert world.systems == ()


def test_a_plugin_brings_what_it_needs_once():
    app = App(headless=True, max_entities=4)
    app.add(Garden())
    assert names(app.world) == ["move_bodies", "Bee", "Mole", "follow_parents", "count_down_lifetimes"]
    assert app.world.resource(Hive).cells == 6


@pytest.mark.parametrize("order", [1, -1])
def test_a_plugin_that_is_given_takes_the_place_of_one_that_was_only_needed(world, order):
    for plugin in [Garden(), Bees().paced(2)][::order]:
        world.add_plugins(plugin)
    assert "Bee (every 2 ticks)" in str(world.schedule) and names(world).count("Bee") == 1


def test_add_system_keeps_the_order_of_its_calls_unless_a_place_is_declared():
    world = App(headless=True, max_entities=4).world
    for one in (place_chase_cameras, Mole(), take_hits, Bee(), Zebra()):
        world.add_system(one)
    world.add_system(Idle(), before=move_bodies)
    assert names(world)[:7] == ["Zebra", "Idle", "move_bodies", "take_hits", "Mole", "Bee", "place_chase_cameras"]


def test_a_system_added_by_hand_runs_before_a_plugins_camera():
    app = App(headless=True, max_entities=4)
    app.add(CameraRigPlugin())
    app.world.add_system(Mole())
    assert names(app.world).index("Mole") < names(app.world).index("place_chase_cameras")


def test_set_systems_runs_exactly_its_list_and_a_plugin_fits_in_afterwards(world):
    world.add_plugins(Garden())
    world.set_systems([Ant(), Mole(), move_bodies, count_down_lifetimes, follow_parents])
    listed = ["Ant", "Mole", "move_bodies", "count_down_lifetimes", "follow_parents"]
    assert names(world) == listed
    world.add_plugins(Zebra())
    assert names(world)[1:] == listed


def test_a_processor_that_takes_no_dt_is_given_none(world):
    class Plain(esper.Processor):
        def process(self):
            self.world.stats["runs"] += 1

    world.add_system(Plain())
    world.step()
    assert world.stats["runs"] == 1


def test_an_unserved_component_warns_once_and_names_its_plugin():
    world = World()
    world.spawn(Transform(), Weapon())
    with pytest.warns(UserWarning, match="Weapon, but no system serves it: add WeaponPlugin") as caught:
        world.step()
        world.step()
    assert len(caught) == 1


@pytest.mark.parametrize(
    "server", [HealthPlugin, lambda: recharge_shields, lambda: type("Own", (Idle,), {}, serves=Health)()]
)
def test_a_served_component_is_quiet(world, server):
    world.spawn(Health())
    world.despawn(world.spawn(Body()))
    world.add_plugins(server())
    with warnings.catch_warnings(action="error"):
        world.step()


def test_requirements_are_met_within_one_call_in_any_order(world):
    world.add_plugins(GunnerPlugin({}), WeaponPlugin({}))
    assert names(world) == [
        "choose_targets", "measure_to_targets", "aim_guns", "home_in", "sweep_shots", "recharge_shields",
        "take_hits", "mend_damage_zones", "fire_weapons",
    ]  # fmt: skip


class Chores(Plugin):
    def systems(self):
        return [Zebra(), Mole(), Bee()]


def test_both_ways_of_adding_give_a_declared_system_one_place():
    added, by_hand = App(headless=True, max_entities=4), App(headless=True, max_entities=4)
    added.add(take_hits, Zebra(), place_chase_cameras)
    for one in (place_chase_cameras, Zebra(), take_hits):
        by_hand.world.add_system(one)
    assert names(added.world) == names(by_hand.world)


@pytest.mark.parametrize("named_by_class", [True, False])
def test_a_system_runs_before_or_after_all_of_a_plugin(world, named_by_class):
    class Aardvark(Idle):
        pass

    class Zorro(Idle):
        pass

    chores = Chores()
    plugin = Chores if named_by_class else chores
    world.add_plugins(Aardvark().placed(after=plugin), Zorro().placed(before=plugin), chores)
    assert (names(world)[0], names(world)[-1], len(names(world))) == ("Zorro", "Aardvark", 5)


def test_with_a_phase_of_its_own_it_is_ordered_among_the_plugins_systems_there(world):
    world.add_plugins(Idle().placed("input", after=Chores), Chores())
    assert names(world)[:2] == ["Zebra", "Idle"]
    with pytest.raises(EngineError, match="cannot run before"):
        world.add_plugins(Idle().placed("cleanup", before=Chores))
    assert len(names(world)) == 4


def test_a_system_or_a_plugin_can_be_removed_and_added_again(world):
    @system
    def counting(world: World):
        world.stats["runs"] += 1

    world.add_plugins(Chores(), counting, idle := Idle())
    world.step()
    for gone in (counting, Chores, idle):
        world.remove_system(gone)
    world.step()
    assert (names(world), world.plugins, world.stats["runs"]) == ([], (), 1)
    with pytest.raises(EngineError, match="not in this world"):
        world.remove_system(Chores)
    world.add_plugins(Chores())
    world.remove_system(Mole)
    assert names(world) == ["Zebra", "Bee"]


def test_a_parameter_that_could_be_a_resource_or_a_component_is_refused(world):
    @dataclass
    class Wind:
        speed: float

    @system
    def either(body: Body, wind: Wind):
        body.velocity[0] += wind.speed

    @system
    def both(body: Body, own: With[Wind], shared: Resource[Wind]):
        body.velocity[1] += own.speed + shared.speed

    blown, sheltered = world.spawn(Body(), Wind(1)), world.spawn(Body())
    world.warn_of_unserved = False
    world.add_plugins(either, both)
    world.set_resource(Wind(10))
    with pytest.raises(EngineError, match=r"either takes a Wind, .* write Resource\[Wind\] or With\[Wind\]"):
        world.step()
    assert world.get(blown, Body).velocity.tolist() == [0, 11, 0] and not world.get(sheltered, Body).velocity.any()


def test_of_two_copies_of_a_system_only_the_one_that_is_named_is_removed(world):
    @system
    def adding(world: World, amount: int = 0):
        world.stats["sum"] += amount

    world.add_plugins(small := adding.given(amount=1), adding.given(amount=10))
    world.remove_system(small)
    world.step()
    assert world.stats["sum"] == 10
    with pytest.raises(EngineError, match="whole numbers"):
        adding.paced(2.5)
    with pytest.raises(EngineError, match="write phase='movement'"):
        adding.placed(before="movement")


def test_a_class_runs_only_while_an_entity_has_what_it_needs():
    ticks = []

    class Noting(System, needs=Transform):
        def process(self, dt):
            ticks.append(self.world.tick)

    world = World()
    world.add_plugins(Noting())
    for tick in range(8):
        if tick == 3:
            entity = world.spawn(Transform())
        if tick == 5:
            world.despawn(entity)
        world.step()
    assert ticks == [3, 4]
