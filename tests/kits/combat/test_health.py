import pytest

from engine import Transform
from engine.kits.combat import DamageZones, Destroyed, Health, Hit, Team
from engine.kits.combat.health import HealthPlugin


@pytest.fixture(autouse=True)
def systems(world):
    world.add_plugins(*HealthPlugin().systems())


def strike(world, *hits):
    for hit in hits:
        world.emit(hit)
    world.step()


def test_shields_take_a_hit_first_and_recharge_after_a_pause(world):
    ship = world.spawn(health := Health(100, 100, 20, 20, recharge=10, recharge_delay=1))
    strike(world, Hit(ship, 30))
    assert (health.shield, health.hull) == (0, 90)
    for seconds, shield in ((0.9, 0), (1.1, 10), (5, 20)):
        for _ in range(round(seconds * 60)):
            world.step()
        assert (health.shield, health.hull) == (pytest.approx(shield, abs=0.2), 90)


def test_two_fatal_hits_destroy_once_and_credit_the_first(world):
    ship, first, second = world.spawn(Health(10)), world.spawn(), world.spawn()
    strike(world, Hit(ship, 10, first), Hit(ship, 10, second))
    assert world.events(Destroyed) == [Destroyed(ship, first)] and not world.alive(ship)


def test_a_team_cannot_hurt_itself(world):
    ship = world.spawn(health := Health(), Team(1))
    strike(world, Hit(ship, 5, side=1), Hit(ship, 7, side=2))
    assert health.hull == 93


def test_zones_show_where_the_damage_is_and_shrink_with_repairs(world):
    ship = world.spawn(Transform(), health := Health(), zones := DamageZones())
    strike(world, Hit(ship, 10, point=(0, 0, -1)), Hit(ship, 30, point=(-1, 0, 0)))
    assert zones.lost.tolist() == [10, 0, 0, 30]
    health.hull = 80
    world.step()
    assert zones.lost.tolist() == [5, 0, 0, 15]
