import numpy as np
import pytest

from engine import Body, Transform, math3d
from engine.collision import Collider
from engine.kits.combat import Fired, Health, Hit, Team, Turret, Weapon, WeaponType
from engine.kits.combat.projectiles import sweep_shots
from engine.kits.combat.turrets import aim_turrets
from engine.kits.combat.weapons import fire_weapons
from engine.physics.body import move_bodies
from engine.scene import Parent
from engine.scene.hierarchy import follow_parents

GUNS = {"gun": WeaponType(speed=300, interval=0.1)}


def tail_gun(world, **turret):
    """On a ship that faces and flies along -X."""
    world.set_systems(
        [
            move_bodies,
            sweep_shots,
            aim_turrets.given(kinds=GUNS),
            follow_parents,
            fire_weapons.given(kinds=GUNS),
        ]
    )
    ship = world.spawn(Transform(rotation=math3d.euler(np.pi / 2)), Body((-50, 0, 0)), Team(0), Health())
    rest, pose = math3d.euler(np.pi), Transform()
    mount = Turret(rest, arc=1.0, turn_rate=2.0, cone=0.002, **turret)
    world.spawn(pose, Parent(ship, rotation=rest), Weapon("gun", owner=ship), mount)
    return pose


def ship(world, place, velocity=(-50, 0, 0), side=1, hull=100):
    return world.spawn(Transform(place), Body(velocity), Team(side), Health(hull), Collider(2.0))


def events(world, cls, ticks=90):
    return [event for _ in range(ticks) for event in world.step() or world.events(cls)]


def test_it_leads_and_hits_the_nearest_enemy_in_its_arc(world):
    tail_gun(world)
    ship(world, (-60, 0, 0)), ship(world, (60, 30, 0), side=0), ship(world, (250, -90, 0))
    crossing = ship(world, (150, 20, -40), (-40, 0, 60))
    struck = [hit.target for hit in events(world, Hit)]
    assert len(struck) > 5 and set(struck) == {crossing}


@pytest.mark.parametrize(
    ("place", "hull"), [((-100, 0, 0), 100), ((50, 90, 0), 100), ((320, 0, 0), 100), ((90, 0, 0), 0)]
)
def test_it_rests_with_nothing_living_in_its_arc_and_range(world, place, hull):
    pose = tail_gun(world)
    ship(world, place, hull=hull)
    assert not events(world, Fired) and math3d.forward(pose.rotation) == pytest.approx((1, 0, 0))


def test_one_that_is_not_automatic_swings_at_its_rate_but_does_not_fire(world):
    pose = tail_gun(world, automatic=False)
    ship(world, (100, 100, 0))
    events(world, Fired, 15)
    assert math3d.forward(pose.rotation) == pytest.approx((np.cos(0.5), np.sin(0.5), 0))
    assert not events(world, Fired) and math3d.forward(pose.rotation) == pytest.approx(math3d.normalize((1, 1, 0)))


def test_barrels_that_lie_far_apart_converge_on_the_target(world):
    tail_gun(world)
    world.get(world.first(Turret), Weapon).muzzle = (9, 4, 0)
    ship(world, (120, 10, 0))
    assert len(events(world, Hit)) > 8
