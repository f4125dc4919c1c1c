import enum
import math
from dataclasses import dataclass, field
from typing import Annotated

import msgspec
import numpy as np
import pytest

from engine import Actions, App, EngineError, Playtest, Vec3, World, system
from engine.ecs import Events
from engine.input import advance, command_action
from engine.input.commands import command_types, deliver
from engine.runner import Runner
from engine.ui import Button, Menu, Panel
from tests.app.sample import Sample


class Size(enum.Enum):
    SMALL, LARGE = "small", "large"


@dataclass
class Buy:
    item: str
    count: Annotated[int, msgspec.Meta(ge=1, le=99)] = 1
    size: Size = Size.SMALL
    player: int = 1


@dataclass
class GoTo:
    place: Vec3
    speed: float = 1.0


@dataclass
class Heard:
    commands: list = field(default_factory=list)


@system
def hearing(purchases: Events[Buy], heard: Heard):
    heard.commands += purchases


class Shop(Sample):
    commands = [Buy, GoTo]
    systems = Sample.__mro__[1].systems

    def setup(self, world):
        world.set_resource(Heard())

    def plugins(self):
        return [hearing]


def test_each_reaches_systems_once_as_its_senders_and_replays():
    play = Playtest(Shop())
    play.app.runner.recording, play.app.runner.sync_test = [], True
    play.app.runner.begin()
    for _ in range(2):
        play.app.send(Buy('"剣"@2\n', 3, Size.LARGE, player=7))
    play.app.send(Buy("rope"), player=2)
    play.step(6)
    expected = [Buy('"剣"@2\n', 3, Size.LARGE)] * 2 + [Buy("rope", player=2)]
    assert play.world.resource(Heard).commands == expected
    assert play.world.resource(Actions) == Actions()
    (watcher := Runner(Shop())).play_back(play.app.runner.replay(), "it")
    while not watcher.playback_over:
        watcher.step()
    assert watcher.world.resource(Heard).commands == expected


def test_under_a_menu_the_world_runs_one_tick_for_each():
    play = Playtest(Shop())
    play.step()
    play.app.screens.push(Menu("Shop", []))
    play.app.send(Buy("rope"))
    play.app.step(10)
    assert (play.world.tick, play.world.resource(Heard).commands, play.screen) == (2, [Buy("rope")], "Shop")


def test_a_bare_app_takes_any_and_a_vector_arrives_as_an_array():
    app = App(headless=True)
    app.send(GoTo(np.array([1, 2, 3.5])))
    app.step()
    assert (app.world.events(GoTo)[0].place * 2).tolist() == [2, 4, 7]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (Heard(), "add it to the game's `commands"),
        (Buy("rope", 100), "<= 99"),
        (Buy("x" * 900), "over 800 bytes"),
        (Buy(3), "Expected `str`"),
        (GoTo((1, 2)), "3 finite numbers"),
        (GoTo((1, 2, 3), math.nan), "Expected `float`"),
        (Buy, "an instance of a dataclass"),
    ],
)
def test_one_that_could_not_arrive_is_refused_as_it_is_sent(command, words):
    with pytest.raises(EngineError, match=words):
        Playtest(Shop()).app.send(command)


@pytest.mark.parametrize(
    "text",
    [
        '!Heard {"commands":[]}', '!Buy {"item":"a","count":-1}', '!Buy {"item":"a","count":1.5}', "!Buy {}", "!Buy [",
        '!Buy {"item":"a","size":"huge"}', '!GoTo {"place":[1,2,1e300]}', '!GoTo {"place":"abc"}', "!", "!Buy \ud800",
        '!GoTo {"place":[[1],[2],[3]]}', '!GoTo {"place":' + "[" * 240 + "]" * 240 + "}",
    ],
    ids=lambda text: ascii(text)[:30],
)  # fmt: skip
def test_what_is_not_a_proper_command_is_dropped(text):
    world = Playtest(Shop()).world
    advance(world, {text: 1.0})
    assert world.events(Buy) + world.events(GoTo) + world.events(Heard) == []


def test_a_bot_sends_one_as_an_action():
    world = Playtest(Shop()).world
    advance(world, Actions.of_player(3, {command_action(Buy("rope")): 1}))
    assert world.resource(Heard).commands == [Buy("rope", player=3)]


@pytest.fixture
def driver():
    @system
    def counting(actions: Actions, world: World):
        for name in ("jump", "brake", "map", "look"):
            world.stats[name] += actions.held(name)

    app = App(headless=True)
    app.bind(map=["space"], look=["mouse:dx+"])
    app.bind_group("walking", jump=["space"])
    app.bind_group("driving", brake=["space"])
    app.add(counting)
    app.feed("space", 1)
    return app


@pytest.mark.parametrize(
    ("context", "held"), [(None, "jump brake map"), ("Driving", "brake map"), ("walking", "jump map"), ("", "map")]
)
def test_a_context_lets_through_its_own_actions_and_those_of_none(driver, context, held):
    driver.context = lambda world: context
    driver.step(2)
    assert +driver.world.stats == dict.fromkeys(held.split(), 2)


def test_a_misspelt_context_is_named(driver):
    driver.context = lambda world: "drivng"
    with pytest.raises(EngineError, match="did you mean 'driving'"):
        driver.step()


@pytest.mark.parametrize("has_focus", [False, True])
def test_the_mouse_does_not_look_round_while_it_is_the_interfaces(driver, has_focus):
    driver.ui.panels.append(Panel(Button("Eat", print)))
    if has_focus:
        driver.ui.step_focus()
    driver.controls.nudge("mouse:dx", 2)
    driver.step()
    assert driver.world.stats["look"] == (not has_focus)


def test_a_commands_text_is_foreign_even_in_a_world_without_entities():
    world = World(max_entities=8)
    world.commands = command_types([Buy])
    deliver(world, command_action(Buy("sword", 2)), player=1)
    assert world.assets.foreign.includes("sword")
