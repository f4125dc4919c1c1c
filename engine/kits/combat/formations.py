"""Places round a leader, given as data, for followers to match."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine import math3d
from engine.ai import Match, StateMachine, SteeringPlugin
from engine.ecs import NOBODY, Entity, Name, Plugin, Quat, System, Vec3, World, system
from engine.errors import EngineError, suggest
from engine.kernel import Array
from engine.scene import Transform


@dataclass
class FormationShape:
    """An entry in a catalogue: places in the leader's frame (right, up, back), in spacings."""

    slots: list[tuple[float, float, float]]
    label: str = ""

    def __post_init__(self) -> None:
        if not self.slots:
            raise ValueError("a formation needs at least one slot")

    def place(self, number: int) -> Array:
        """The place of a slot. Past the last, the shape repeats behind itself."""
        repeats, number = divmod(number, len(self.slots))
        x, y, z = self.slots[number]
        if repeats:
            z += repeats * (max(back for _, _, back in self.slots) - min(back for _, _, back in self.slots) + 1)
        return np.array((x, y, z), float)

    def places(self, numbers: Array) -> Array:
        """The place of each of several slots."""
        return np.array([self.place(number) for number in np.asarray(numbers).tolist()]).reshape(-1, 3)


@dataclass
class Formation:
    """Makes its entity a leader. The shape swings after it gently, so that the outer slots can keep up."""

    shape: Name = ""
    spacing: float = 10.0  # metres
    lag: float = 0.8  # seconds
    turn_rate: float = 0.6  # rad/s at most
    frame: Quat = (0.0, 0.0, 0.0, 1.0)  # the leader's rotation, as far as the shape has caught up
    spin: Vec3 = (0.0, 0.0, 0.0)


@dataclass
class Slot:
    """A place in `leader`'s formation. While it is `held`, it sets the entity's Match."""

    leader: Entity = NOBODY
    number: int = 0
    held: bool = True


@system(phase="ai", after=StateMachine, before=SteeringPlugin)
def swing_formations(formation: Formation, pose: Transform, dt: float) -> None:
    lag = max(formation.lag, 4 * dt)
    asked = math3d.clamp_length(math3d.turn_between(formation.frame, pose.rotation) / lag, formation.turn_rate)
    formation.spin += (asked - formation.spin) * math3d.ease(lag / 4, dt)  # critically damped
    formation.frame = math3d.turn(formation.frame, formation.spin * dt)


@system(phase="ai", after=swing_formations, before=SteeringPlugin)
def hold_slots(slot: Slot, match: Match, world: World, shapes: Mapping[str, FormationShape]) -> None:
    if not (slot.held and world.has(slot.leader, Formation)):
        return
    formation = world.get(slot.leader, Formation)
    if formation.shape not in shapes:
        raise EngineError(f"unknown formation {formation.shape!r}: {suggest(formation.shape, shapes)}")
    match.target = slot.leader
    match.point = math3d.rotate(formation.frame, shapes[formation.shape].place(slot.number) * formation.spacing)
    match.velocity = math3d.cross(formation.spin, match.point)


class FormationPlugin(Plugin):
    """Serves `Formation` and `Slot`, with these shapes by name."""

    requires = (SteeringPlugin,)
    serves = {Formation: swing_formations, Slot: hold_slots}

    def __init__(self, catalogue: Mapping[str, FormationShape]) -> None:
        self.catalogue = catalogue

    def systems(self) -> list[System]:
        return [swing_formations, hold_slots.given(shapes=self.catalogue)]
