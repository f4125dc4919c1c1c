import pytest

from engine import Transform
from engine.kits.combat import Energy, Health, Stealth, Supply, Team
from engine.kits.combat.energy import EnergyPlugin


def run(world, seconds):
    world.set_systems([*EnergyPlugin().systems()])
    for _ in range(round(seconds * 60)):
        world.step()


def test_spending_is_all_or_nothing():
    energy = Energy(10)
    assert (energy.spend(6), energy.spend(6), energy.level) == (True, False, 4)


def test_recharge_is_linear_up_to_capacity(world):
    world.spawn(energy := Energy(0, 25, recharge=10))
    run(world, 2)
    assert energy.level == pytest.approx(20)
    run(world, 2)
    assert energy.level == 25


def test_a_cloak_drains_its_store_then_drops(world):
    world.spawn(energy := Energy(15), cloak := Stealth(True, cost=10))
    run(world, 1)
    assert cloak.on and energy.level == pytest.approx(5)
    run(world, 0.6)
    assert not cloak.on and energy.level >= 0


@pytest.mark.parametrize(("x", "side", "hull", "served"), [(9, 0, 50, 1), (11, 0, 50, 0), (0, 1, 50, 0), (0, 0, 0, 0)])
def test_a_supply_serves_only_its_living_side_within_reach(world, x, side, hull, served):
    world.spawn(Transform(), Supply(radius=10, energy=20, repair=5))
    world.spawn(Transform((x, 0, 0)), Team(side), health := Health(hull, 100), energy := Energy(0))
    run(world, 2)
    assert (health.hull, energy.level) == pytest.approx((hull + 10 * served, 40 * served))


def test_a_supply_fills_no_further_than_full(world):
    world.spawn(Transform(), Supply())
    world.spawn(Transform(), Team(), health := Health(99, 100), energy := Energy(99))
    run(world, 1)
    assert (health.hull, energy.level) == (100, 100)


def test_a_supply_runs_down_and_refills_only_once_it_is_left(world):
    world.spawn(Transform(), supply := Supply(energy=10, repair=5, drain=0.5, refill=0.25))
    world.spawn(pose := Transform(), Team(), health := Health(50, 100), energy := Energy(0))
    run(world, 5)
    assert (health.hull, energy.level, supply.charge) == pytest.approx((60, 20, 0), abs=0.2)
    pose.position[0] = 11
    run(world, 2)
    assert supply.charge == pytest.approx(0.5)


@pytest.mark.parametrize(("since_hit", "hull"), [(0.9, 50), (1.0, 55)])
def test_a_supply_recharges_under_fire_but_does_not_repair(world, since_hit, hull):
    world.spawn(Transform(), Supply(delay=1))
    world.spawn(Transform(), Team(), health := Health(50, 100, since_hit=since_hit), energy := Energy(0))
    run(world, 1)
    assert (health.hull, energy.level) == pytest.approx((hull, 20))


def test_health_starts_full_unless_it_is_told_its_maximum():
    assert (Health(30).max_hull, Health(30, 100).max_hull, Health(shield=5).max_shield) == (30, 100, 5)
