"""The names of physical inputs, and which of them trigger each action."""

import string
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from engine.errors import suggest

T = TypeVar("T")

_SYMBOLS = {
    "semicolon": ";", "apostrophe": "'", "comma": ",", "period": ".", "slash": "/", "backslash": "\\",
    "bracketleft": "[", "bracketright": "]", "minus": "-", "equal": "=", "grave": "`",
}  # fmt: skip
_PAD = {
    "a": "A", "b": "B", "x": "X", "y": "Y", "back": "Back", "start": "Start",
    "leftshoulder": "LB", "rightshoulder": "RB", "lefttrigger": "LT", "righttrigger": "RT",
    "leftstick": "L-click", "rightstick": "R-click",
    "left": "D-pad ←", "right": "D-pad →", "up": "D-pad ↑", "down": "D-pad ↓",
    "leftx-": "L-stick ←", "leftx+": "L-stick →", "lefty+": "L-stick ↑", "lefty-": "L-stick ↓",
    "rightx-": "R-stick ←", "rightx+": "R-stick →", "righty+": "R-stick ↑", "righty-": "R-stick ↓",
}  # fmt: skip
_ARROWS = {"x-": "←", "x+": "→", "y+": "↑", "y-": "↓"}

# Every input, with the words that show it to a player. "mouse:x+" is how far right of the window's centre the
# pointer is, in half heights of the window; "mouse:dx+" is how far right it has moved since the last tick.
INPUTS: dict[str, str] = {
    **{key: key.upper() for key in string.ascii_lowercase + string.digits},
    **{f"f{n}": f"F{n}" for n in range(1, 13)},
    **{key: key.title() for key in ["space", "enter", "tab", "backspace", "delete", "insert", "home", "end"]},
    **{"escape": "Esc", "pageup": "PgUp", "pagedown": "PgDn", "left": "←", "right": "→", "up": "↑", "down": "↓"},
    **{"lshift": "Shift", "lctrl": "Ctrl", "lalt": "Alt", "rshift": "R-Shift", "rctrl": "R-Ctrl", "ralt": "R-Alt"},
    **_SYMBOLS,
    **{f"num_{n}": f"Num {n}" for n in range(10)},
    **{"num_add": "Num +", "num_subtract": "Num -", "num_multiply": "Num *", "num_divide": "Num /"},
    **{"mouse:left": "Click", "mouse:right": "R-click", "mouse:middle": "M-click"},
    **{"mouse:wheel+": "Wheel ↑", "mouse:wheel-": "Wheel ↓"},
    **{f"mouse:{kind}{axis}": f"Mouse {arrow}" for axis, arrow in _ARROWS.items() for kind in ("", "d")},
    **{f"pad:{name}": words for name, words in _PAD.items()},
    **{f"pad2:{name}": f"Pad 2 {words}" for name, words in _PAD.items()},
}
_TYPED = {symbol: name for name, symbol in _SYMBOLS.items()}


def key_typing(text: str) -> str:
    """The name of the input that is written so, as "comma" for ","."""
    return _TYPED.get(text, text.lower())


def device_of(name: str) -> str:
    """ "key", "mouse", "pad" or "pad2"."""
    return name.partition(":")[0] if ":" in name else "key"


@dataclass
class Binding:
    """An action's entry in `controls.toml`. One with no label is left off the controls screen."""

    inputs: list[str] = field(default_factory=list)
    label: str = ""
    group: str = ""  # actions in different groups, such as walking and driving, may share an input
    formerly: str = ""  # the name that older settings and replays have for the action
    presets: dict[str, list[str]] = field(default_factory=dict)  # its inputs in each other set that a player may choose

    def __post_init__(self) -> None:
        self.inputs = _checked(self.inputs)
        self.presets = {preset.lower(): _checked(names) for preset, names in self.presets.items()}

    def inputs_in(self, preset: str) -> list[str]:
        """Its inputs in a preset, which are the usual ones unless it lists others."""
        return self.presets.get(preset, self.inputs)

    def may_clash_with(self, other: "Binding") -> bool:
        """Whether the two can be in use at the same time."""
        return self.group == other.group or "" in (self.group, other.group)


def _checked(typed: list[str]) -> list[str]:
    names = [key_typing(name.strip()) for name in typed]
    for name in names:
        if name not in INPUTS:
            raise ValueError(f"unknown input {name!r}; {suggest(name, INPUTS)}")
    return names


def under_present_names(named: Mapping[str, T], bindings: Mapping[str, Binding]) -> dict[str, T]:
    """The same, with each action that has been renamed under the name that it has now."""
    renamed = {binding.formerly: action for action, binding in bindings.items() if binding.formerly}
    return {renamed.get(action, action): value for action, value in named.items()}
