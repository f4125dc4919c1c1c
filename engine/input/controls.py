"""Collects inputs as they come, and hands them out tick by tick as actions."""

from collections import deque
from collections.abc import Mapping

from engine.content.data import match_name
from engine.errors import EngineError, suggest
from engine.input.actions import THRESHOLD
from engine.input.bindings import Binding, device_of, under_present_names
from engine.input.layout import Layout

_BACKLOG = 4  # presses and releases of one input that may wait for their ticks


class Controls:
    def __init__(self, bindings: Mapping[str, Binding] | None = None) -> None:
        self.bindings = dict(bindings or {})
        self.changed: dict[str, list[str]] = {}  # the player's own inputs for some actions, keys as they are printed
        self.preset = ""  # the set of inputs that the player has chosen; "" is the usual one
        self.layout = Layout()
        self.device = "key"  # the one used last, so that hints can name its buttons
        self._context: str | None = None
        self._mouse_moves = True
        self._values: dict[str, float] = {}
        self._edges: dict[str, deque[float]] = {}
        self._moved: dict[str, float] = {}

    def inputs(self, action: str) -> list[str]:
        if action not in self.bindings:
            (renamed,) = under_present_names({action: None}, self.bindings)
            if (found := match_name(renamed, self.bindings)) is None:
                raise EngineError(f"unknown action {action!r}: {suggest(action, self.bindings)}")
            action = found
        if action in self.changed:
            return list(map(self.layout.place, self.changed[action]))
        usual = self.bindings[action].inputs_in(self.preset)
        if not self.changed:
            return usual
        taken = self._taken_from(self.bindings[action])
        return [name for name in usual if name not in taken]

    def _taken_from(self, binding: Binding) -> list[str]:
        """Inputs that the player has given to other actions. An update's new defaults must not use them too."""
        return [
            name
            for action, chosen in self.changed.items()
            if (other := self.bindings.get(action)) and other.may_clash_with(binding)
            for name in map(self.layout.place, chosen)
            if name not in other.inputs_in(self.preset)
        ]

    @property
    def presets(self) -> list[str]:
        """The sets of inputs that the player can choose from, with "" for the usual one."""
        return ["", *dict.fromkeys(preset for binding in self.bindings.values() for preset in binding.presets)]

    @property
    def uses_mouse_movement(self) -> bool:
        return any(name.startswith("mouse:d") for action in self.bindings for name in self.inputs(action))

    def hint(self, action: str) -> str:
        """The input to show for an action, on the device in use if it has one there."""
        names = self.inputs(action)
        for name in names:
            if device_of(name) == self.device:
                return self.layout.label(name)
        return self.layout.label(names[0]) if names else "?"

    def rebind(self, action: str, name: str) -> None:
        """Put `name` in place of the action's first input on that device. An action that had it gets the old one."""
        current = self.inputs(action)
        if name in current:
            return
        old = [other for other in current if device_of(other) == device_of(name)][:1]
        for other, binding in self.bindings.items():
            if name in self.inputs(other) and binding.may_clash_with(self.bindings[action]):
                self._change(other, old + [kept for kept in self.inputs(other) if kept != name])
        self._change(action, [name, *(kept for kept in current if kept not in old)])

    def _change(self, action: str, names: list[str]) -> None:
        self.changed[action] = list(map(self.layout.printed_name, names))

    def held(self, name: str) -> bool:
        return self._values.get(name, 0.0) > THRESHOLD

    def set(self, name: str, value: float) -> bool:
        """Note an input's new value, and say whether that presses it. Every press gets a tick of its own."""
        crossed = self.held(name) != (value > THRESHOLD)
        self._values[name] = value
        if crossed:
            self._edges.setdefault(name, deque(maxlen=_BACKLOG)).append(value)
            self.device = "key" if device_of(name) == "mouse" else device_of(name)
        return crossed and value > THRESHOLD

    def point(self, axis: str, value: float) -> None:
        """Note where the pointer is on "mouse:x" or "mouse:y"."""
        self._values[axis + "+"], self._values[axis + "-"] = max(value, 0.0), max(-value, 0.0)

    def nudge(self, axis: str, amount: float) -> None:
        """Add to a movement, such as "mouse:dx", that the next tick will use up."""
        name = f"{axis}-" if amount < 0 else f"{axis}+"
        self._moved[name] = self._moved.get(name, 0.0) + abs(amount)

    def release(self, device: str = "") -> None:
        """Let go of all of one device's inputs, or of every device's. The pointer stays where it is."""
        for name in list(self._values):
            if device in ("", device_of(name)) and not name.startswith(("mouse:x", "mouse:y")):
                del self._values[name]
                self._edges.pop(name, None)

    def discard(self) -> None:
        """Forget taps and movements that were meant for a menu."""
        self._edges.clear()
        self._moved.clear()

    def choose(self, context: str | None, *, mouse_moves: bool) -> None:
        """From now on, sample only the actions of this group and those of none; or with None, all of them."""
        if context and context != self._context:
            groups = {binding.group for binding in self.bindings.values()} - {""}
            if (found := match_name(context, groups)) is None:
                raise EngineError(f"no action is in the group {context!r}: {suggest(context, groups)}")
            context = found
        self._context, self._mouse_moves = context, mouse_moves

    def sample(self) -> dict[str, float]:
        """The actions for one tick."""
        values = self._values | self._moved | {name: edges.popleft() for name, edges in self._edges.items() if edges}
        self._moved = {}
        used = {name for name, value in values.items() if value > 0}
        if not self._mouse_moves:
            used = {name for name in used if not name.startswith("mouse:d")}
        if not used:
            return {}
        return {
            action: round(max(values[name] for name in used.intersection(names)), 4)
            for action, binding in self.bindings.items()
            if self._context is None or binding.group in ("", self._context)
            if not used.isdisjoint(names := self.inputs(action))
        }
