import numpy as np
import pytest

from engine import Body, Transform, math3d
from engine.collision import Collider
from engine.ecs import NOBODY
from engine.kits.combat import Gunner, Health, Stealth, Target, Team, Weapon, WeaponType
from engine.kits.combat.health import HealthPlugin
from engine.kits.combat.projectiles import sweep_shots
from engine.kits.combat.targeting import TargetPlugin, aim_guns
from engine.kits.combat.weapons import fire_weapons
from engine.physics.body import move_bodies


def test_each_picks_its_nearest_enemy(world):
    world.add_plugins(*TargetPlugin().systems())
    places, sides = world.rng.uniform(-99, 99, (200, 3)), world.rng.integers(3, size=200)
    ids = world.spawn_batch(200, Transform(places), Team(sides), Health(), Target())
    for _ in range(30):
        world.step()
    distances = np.where(sides[:, None] == sides, np.inf, np.linalg.norm(places[:, None] - places, axis=-1))
    assert world.columns(Target).entity[:200].tolist() == ids[distances.argmin(axis=1)].tolist()


def test_a_cloaked_target_is_lost_at_once(world):
    world.add_plugins(*TargetPlugin().systems())
    world.spawn(Transform(), Team(0), target := Target(interval=0))
    enemy = world.spawn(Transform((5, 0, 0)), Team(1), Health(), cloak := Stealth())
    world.step()
    assert (target.entity, target.distance) == (enemy, 5)
    cloak.on, target.interval = True, 99
    world.step()
    assert target.entity == NOBODY


@pytest.mark.parametrize(("lead", "turns", "hit"), [(1, True, True), (0, True, False), (1, False, False)])
def test_only_a_led_shot_from_within_the_cone_hits_a_crossing_target(world, lead, turns, hit):
    guns = {"gun": WeaponType(speed=200)}
    world.set_systems(
        [
            move_bodies,
            sweep_shots,
            aim_guns.given(kinds=guns),
            fire_weapons.given(kinds=guns),
            *HealthPlugin().systems(),
        ]
    )
    enemy = world.spawn(Transform((50, 0, -150)), Body((40, 10, 0)), Collider(2), health := Health())
    world.spawn(pose := Transform(), Target(enemy), Weapon("gun"), gunner := Gunner(0.02, 500, lead=lead))
    for _ in range(120):
        world.step()
        if turns:
            pose.rotation = math3d.look_rotation(gunner.aim)
    assert (health.hull < 100) == hit
