import numpy as np
import pytest

from engine.kits.racing import CAR_PARTS, CarDamage, Crashed, Handling, damage_car
from engine.kits.racing.collisions import part_cars
from engine.kits.racing.damage import damage_cars
from engine.scene import Emitter
from tests.kits.racing.rigs import bare_car, pad, run


@pytest.mark.parametrize(
    ("place", "heading", "part"), [((0, 8), 0.0, "brakes"), ((0, -8), np.pi, "engine"), ((8, 0), np.pi / 2, "steering")]
)
def test_a_hit_harms_the_part_where_it_lands_by_its_speed(place, heading, part):
    world = pad(part_cars, damage_cars)
    struck = bare_car(world)
    world.add(struck, CarDamage(frailty=2.0))
    bare_car(world, place, 15.0, heading)
    (crash,) = run(world, 2, lambda: world.events(Crashed), Crashed)
    harms = {name: getattr(world.get(struck, CarDamage), name) for name in CAR_PARTS}
    assert harms == pytest.approx(dict.fromkeys(CAR_PARTS, 0) | {part: 0.024 * (crash.speed - 2)})


def test_a_ruined_car_is_slower_and_smokes_and_a_mended_one_is_as_new():
    world = pad()
    car = bare_car(world)
    world.add(car, CarDamage(), Emitter(strength=0.0))
    for part in CAR_PARTS * 3:
        damage_car(world, car, part, 0.4)
    handling = world.get(car, Handling)
    assert (handling.acceleration, handling.grip, handling.braking) == pytest.approx((7.8, 16.575, 11))
    assert world.get(car, Emitter).strength == 1
    for part in CAR_PARTS:
        damage_car(world, car, part, -1.0)
    assert {name: getattr(handling, name) for name in vars(Handling())} == pytest.approx(vars(Handling()))
    assert world.get(car, Emitter).strength == 0
