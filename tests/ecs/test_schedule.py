import itertools
import warnings
from dataclasses import dataclass

import esper
import pytest

from engine import App, Body, EngineError, Plugin, System, Transform, World
from engine.ecs import LifetimeSystem
from engine.kits.combat import DamageSystem, GunnerPlugin, Health, HealthPlugin, Weapon, WeaponPlugin
from engine.physics import MovementPlugin, MovementSystem
from engine.scene import CameraRigPlugin, CameraRigSystem, HierarchySystem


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
    assert names(app.world) == ["MovementSystem", "Bee", "Mole", "HierarchySystem", "LifetimeSystem"]
    assert app.world.resource(Hive).cells == 6


@pytest.mark.parametrize("order", [1, -1])
def test_a_plugin_that_is_given_takes_the_place_of_one_that_was_only_needed(world, order):
    for plugin in [Garden(), Bees().paced(2)][::order]:
        world.add_plugins(plugin)
    assert "Bee (every 2 ticks)" in str(world.schedule) and names(world).count("Bee") == 1


def test_add_system_keeps_the_order_of_its_calls_unless_the_maker_declared_a_place():
    world = App(headless=True, max_entities=4).world
    for system in (CameraRigSystem(), Mole(), DamageSystem(), Bee(), Zebra()):
        world.add_system(system)
    world.add_system(Idle(), before=MovementSystem)
    assert names(world)[:7] == ["Zebra", "Idle", "MovementSystem", "CameraRigSystem", "Mole", "DamageSystem", "Bee"]


def test_a_system_added_by_hand_runs_before_a_plugins_camera():
    app = App(headless=True, max_entities=4)
    app.add(CameraRigPlugin())
    app.world.add_system(Mole())
    assert names(app.world).index("Mole") < names(app.world).index("CameraRigSystem")


def test_set_systems_runs_exactly_its_list_and_a_plugin_fits_in_afterwards(world):
    world.add_plugins(Garden())
    world.set_systems(exact := [Ant(), Mole(), MovementSystem(), LifetimeSystem(), HierarchySystem()])
    assert list(world.systems) == exact
    world.add_plugins(Zebra())
    assert list(world.systems[1:]) == exact


def test_a_processor_that_takes_no_dt_is_given_none(world):
    class Plain(esper.Processor):
        def process(self):
            self.world.stats["runs"] += 1

    world.add_system(Plain())
    world.step()
    assert world.stats["runs"] == 1


def test_an_unserved_component_warns_once_and_names_its_plugin(world):
    world.spawn(Transform(), Weapon())
    with pytest.warns(UserWarning, match="Weapon, but no system serves it: add WeaponPlugin") as caught:
        world.step()
        world.step()
    assert len(caught) == 1


@pytest.mark.parametrize("server", [HealthPlugin, DamageSystem, lambda: type("Own", (Idle,), {}, serves=Health)()])
def test_a_served_component_is_quiet(world, server):
    world.spawn(Health())
    world.despawn(world.spawn(Body()))
    world.add_plugins(server())
    with warnings.catch_warnings(action="error"):
        world.step()


def test_requirements_are_met_within_one_call_in_any_order(world):
    world.add_plugins(GunnerPlugin({}), WeaponPlugin({}))
    assert names(world) == [
        "TargetSystem", "GunnerSystem", "HomingSystem", "ProjectileSystem", "DamageSystem", "WeaponSystem",
    ]  # fmt: skip
