"""Actions that are misspelt, or written in another letter case."""

import warnings

import pytest

from engine import Actions, App, Body, EngineError, System, World, system
from engine.input import Binding, advance
from engine.input.controls import Controls


class Asks(System):
    def __init__(self, action):
        self.action, self.answers = action, []

    def process(self, dt):
        actions = self.world.resource(Actions)
        self.answers.append((actions.held(self.action), actions.pressed(self.action), actions.released(self.action)))


def asking(action):
    world = World(max_entities=4)
    world.add_system(Asks(action))
    return world


@pytest.mark.parametrize(("asked", "bound"), [("fier", "fire")])
def test_an_unknown_action_warns_once_and_changes_no_state(asked, bound):
    told, untold = asking(asked), asking(asked)
    with pytest.warns(UserWarning, match=f"the action '{asked}'.*did you mean '{bound}'") as caught:
        for _ in range(3):
            advance(told, {bound: 1}, [bound, "jump"])
            advance(untold, {bound: 1})
    assert len(caught) == 1 and told.snapshot() == untold.snapshot()


@system
def brake(body: Body, actions: Actions):
    body.drag = actions.player(2).value("braek")


def test_a_compiled_system_is_warned_too(world):
    world.warn_of_unserved = False
    world.spawn(Body())
    world.add_system(brake)
    with pytest.warns(UserWarning, match="'braek'.*did you mean 'brake'"):
        advance(world, {}, ["brake"])


def test_a_further_players_action_answers_under_its_full_name_and_warns_under_neither():
    full, short = asking("jump@2"), asking("jump")
    with warnings.catch_warnings(action="error"):
        for held in (1, 1, 0, 0):
            advance(full, {"jump@2": held}, ["jump@2"])
            advance(short, {"jump@2": held}, ["jump@2"])
    assert full.systems[0].answers == [(1, 1, 0), (1, 0, 0), (0, 0, 1), (0, 0, 0)]
    assert short.systems[0].answers == [(0, 0, 0)] * 4


def test_shortcuts_and_hints_find_an_action_in_any_case_and_name_a_misspelt_one():
    controls = Controls({"Menu": Binding(["m"])})
    assert (controls.inputs("menu"), controls.hint("menu")) == (["m"], "M")
    with pytest.raises(EngineError, match="unknown action 'mneu': did you mean 'Menu'"):
        controls.inputs("mneu")


def test_an_app_knows_the_actions_that_it_has_bound():
    app = App(headless=True)
    app.bind(leap=["space"])
    app.add(Asks("laep"))
    with pytest.warns(UserWarning, match="'laep'.*did you mean 'leap'"):
        app.step()
