from types import SimpleNamespace

import pytest

from engine import Actions
from engine.input import Binding
from engine.input.controls import Controls
from engine.platform.gamepads import Gamepads


@pytest.fixture
def controls():
    inputs = {
        "fire": ["Space", "pad:a"],
        "left": ["a", "pad:leftx-"],
        "right": ["d", "pad:leftx+"],
        "look": ["mouse:dx+"],
    }
    return Controls({action: Binding(names) for action, names in inputs.items()})


def test_each_tap_shorter_than_a_tick_gets_a_press_of_its_own(controls):
    for value in (1, 0, 1, 0):
        controls.set("space", value)
    actions = Actions()
    seen = [actions.advance(controls.sample()) or (actions.pressed("fire"), actions.released("fire")) for _ in range(5)]
    assert seen == [(True, False), (False, True)] * 2 + [(False, False)]


def test_letting_go_of_one_device_leaves_the_others(controls):
    controls.set("space", 1), controls.set("pad:leftx+", 0.75)
    controls.release("key")
    assert controls.sample() == {"right": 0.75}


def test_mouse_movement_adds_up_and_is_used_once(controls):
    controls.nudge("mouse:dx", 0.25), controls.nudge("mouse:dx", 0.5)
    assert [controls.sample(), controls.sample()] == [{"look": 0.75}, {}]


def test_rebinding_to_a_key_in_use_swaps_the_two(controls):
    controls.rebind("fire", "a")
    assert (controls.inputs("fire"), controls.inputs("left")) == (["a", "pad:a"], ["space", "pad:leftx-"])


def test_an_axis_is_the_inverse_of_split():
    assert Actions(Actions.split("left", "right", -0.4)).axis("left", "right") == -0.4
    assert Actions.split("left", "right", 7) == {"right": 1}


def test_a_gamepad_has_a_dead_zone_and_lets_go_when_unplugged(controls):
    class Pad:
        open = push_handlers = remove_handlers = staticmethod(lambda *_: None)

    pads, pad = Gamepads(controls.set, controls.release), Pad()
    pads.connect(pad)
    pads.on_stick_motion(pad, "leftstick", SimpleNamespace(x=0.1, y=0.1))
    assert controls.sample() == {}
    pads.on_stick_motion(pad, "leftstick", SimpleNamespace(x=-1, y=0))
    pads.on_button_press(pad, "a")
    assert controls.sample() == {"fire": 1, "left": 1} and controls.hint("fire") == "A"
    pads.disconnect(pad)
    assert controls.sample() == {}


def test_a_failure_in_gamepad_support_is_only_a_warning(monkeypatch):
    monkeypatch.setattr("pyglet.input", None)
    with pytest.warns(UserWarning, match="gamepads cannot be used"):
        Gamepads(print, print).watch()


class Plugged:
    """As pyglet's controllers, it cannot be opened twice."""

    is_open = False
    push_handlers = remove_handlers = staticmethod(lambda *_: None)

    def open(self):
        assert not self.is_open
        self.is_open = True

    def close(self):
        self.is_open = False


def test_gamepads_come_and_go_and_a_third_waits_for_a_seat(controls):
    pads, (first, second, third) = Gamepads(controls.set, controls.release), (Plugged() for _ in range(3))
    for pad in (first, first, second, third):
        pads.connect(pad)
    pads.on_button_press(third, "a")
    assert pads.devices == {first: "pad", second: "pad2"} and controls.sample() == {}
    pads.disconnect(first)
    pads.connect(first)
    pads.disconnect(second)
    pads.on_button_press(second, "a")
    assert pads.devices == {third: "pad", first: "pad2"}


def test_a_gamepad_that_fails_during_play_is_told_of_once(monkeypatch):
    monkeypatch.setattr("pyglet.app", SimpleNamespace(platform_event_loop=SimpleNamespace(step=lambda _: 1 / 0)))
    pads = Gamepads(print, print)
    with pytest.warns(UserWarning, match="a gamepad has failed") as told:
        pads.poll()
        pads.poll()
    assert len(told) == 1
