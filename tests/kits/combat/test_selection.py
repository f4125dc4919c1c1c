from engine import Transform
from engine.ecs import NOBODY
from engine.kits.combat import Health, Selection, Team
from engine.kits.combat.selection import select_enemies


def test_it_steps_through_the_enemies_in_range_and_falls_back_on_the_nearest(world):
    world.set_systems([select_enemies])
    world.spawn(Transform(), Team(0), Health(), selection := Selection(range=100))
    far, near, middle, _, _ = (
        world.spawn(Transform((x, 0, 0)), Team(side), Health())
        for x, side in ((90, 1), (20, 1), (50, 2), (101, 1), (5, 0))
    )

    def after(**asked):
        for name, value in asked.items():
            setattr(selection, name, value)
        world.step()
        return selection.entity

    assert [after(), after(next=True), after(), after(next=True)] == [near, middle, middle, far]
    assert after(nearest=True) == near
    world.get(near, Health).hull = 0
    assert after() == middle
    world.despawn([far, middle])
    assert after(next=True) == NOBODY
