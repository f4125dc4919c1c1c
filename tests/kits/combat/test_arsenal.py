from engine import Transform
from engine.ecs import NOBODY
from engine.kits.combat import Fired, Weapon, WeaponType
from engine.kits.combat.arsenal import Arsenal
from engine.kits.combat.weapons import fire_weapons


def test_each_group_fires_only_its_selected_weapon(world):
    world.set_systems([fire_weapons.given(kinds={name: WeaponType(interval=0.001) for name in "abc"})])
    a, b, c = (world.spawn(Transform(), Weapon(name)) for name in "abc")
    world.spawn(arsenal := Arsenal({"guns": [a, b], "missiles": [c], "mines": []}))

    def fired(*pulled):
        for group in arsenal.groups:
            arsenal.pull(world, group, group in pulled, target=a)
        world.step()
        return "".join(event.weapon for event in world.events(Fired))

    assert [fired(), fired("guns"), fired("guns", "missiles", "mines")] == ["", "a", "ac"]
    for expected in "ba":
        arsenal.switch("guns")
        assert fired("guns") == expected
    arsenal.switch("mines")
    assert arsenal.active("mines") == NOBODY and world.get(c, Weapon).target == a
