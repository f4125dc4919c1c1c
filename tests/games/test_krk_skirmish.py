import numpy as np
import pytest

from engine import Body, EngineError, Transform, math3d
from engine.ai import Brain, State, Transition
from engine.collision import Collider
from engine.kits.combat import Gunner, Health, Target, Team, Weapon, WeaponType
from engine.kits.combat.targeting import TargetPlugin, aim_guns
from engine.kits.flight import Hover, HoverPilot
from engine.kits.flight.hover import drive_hovercraft
from engine.kits.flight.hover_pilot import pilot_hovercraft
from engine.physics.body import move_bodies
from games.krk.skirmish import Skirmisher, SkirmisherSystem

ENEMY = np.array([100.0, 1, 0])


def fight(world, states, seconds):
    guns = aim_guns.given(kinds={"gun": WeaponType()})
    world.set_systems(
        [*TargetPlugin().systems(), SkirmisherSystem(states), guns, pilot_hovercraft, drive_hovercraft, move_bodies]
    )
    world.spawn(Transform(ENEMY), Team(0), Health())
    mind = Skirmisher(stand_off=40, far=150), Brain(), Target(interval=0), Gunner(), HoverPilot()
    craft = world.spawn(Transform((0, 1, 0)), Body(), Hover(), Collider(), Team(1), Health(), Weapon("gun"), *mind)
    for _ in range(round(seconds * 60)):
        world.step()
    return craft


def test_an_attacker_closes_to_its_stand_off_and_fires(world):
    craft = fight(world, {"attack": State(values={"throttle": 0.5})}, 12)
    assert world.get(craft, Target).distance == pytest.approx(40, abs=1)
    assert world.get(craft, Weapon).trigger


def test_an_attacker_comes_round_cover_instead_of_halting_behind_it(world):
    rock = ENEMY - (20, 0, 0)
    world.spawn(Transform(rock), Collider(8))
    craft = fight(world, {"attack": State(values={"throttle": 0.5})}, 12)
    line = np.linspace(world.get(craft, Transform).position, ENEMY)
    assert math3d.length(line - rock).min() > 8 and world.get(craft, Weapon).trigger


@pytest.mark.parametrize("state", ["evade", "retreat"])
def test_it_flees_straight_away_and_holds_fire(world, state):
    craft = fight(world, {state: State(values={"throttle": 1})}, 6)
    away = math3d.normalize(world.get(craft, Transform).position - ENEMY)
    assert world.get(craft, Body).velocity == pytest.approx(away * 40, abs=2)
    assert not world.get(craft, Gunner).free


def test_a_turn_is_steady(world):
    craft = fight(world, {"turn": State(values={"swerve": 60})}, 2)
    rate = world.get(craft, Skirmisher).swerve
    assert 0 < abs(rate) <= np.radians(60)
    assert world.get(craft, HoverPilot).heading == pytest.approx(rate * 2)


@pytest.mark.parametrize(
    ("when", "change"),
    [("near", {"stand_off": 101}), ("far", {"far": 99}), ("hurt", {"hurt": 1})],
)
def test_conditions(world, when, change):
    craft = fight(world, {"stop": State(transitions=[Transition(when, "turn")]), "turn": State()}, 0.1)
    world.get(craft, Health).since_hit = 0
    world.step()
    assert world.get(craft, Brain).state == "stop"
    world.add(craft, Skirmisher(**change))
    world.step()
    assert world.get(craft, Brain).state == "turn"


def test_a_misspelt_value_is_refused():
    with pytest.raises(EngineError, match="throtle"):
        SkirmisherSystem({"attack": State(values={"throtle": 1})})
