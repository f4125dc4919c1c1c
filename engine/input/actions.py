"""What the player is doing in this tick."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from engine.ecs import World

THRESHOLD = 0.5  # a stick or trigger counts as held beyond this


@dataclass
class Actions:
    """A resource: each action's strength, 0 to 1 for keys and sticks. Those at 0 are left out."""

    now: dict[str, float] = field(default_factory=dict)
    before: dict[str, float] = field(default_factory=dict)

    def value(self, action: str) -> float:
        """How strongly the action is held."""
        return self.now.get(action, 0.0)

    def axis(self, negative: str, positive: str) -> float:
        """Two opposite actions as one number."""
        return self.value(positive) - self.value(negative)

    def held(self, action: str) -> bool:
        """Whether the action is held."""
        return self.value(action) > THRESHOLD

    def pressed(self, action: str) -> bool:
        """Whether the action is held now and was not in the last tick."""
        return self.held(action) and self.before.get(action, 0.0) <= THRESHOLD

    def released(self, action: str) -> bool:
        """Whether the action was held in the last tick and is not now."""
        return not self.held(action) and self.before.get(action, 0.0) > THRESHOLD

    def advance(self, values: Mapping[str, float]) -> None:
        """Start a new tick with these strengths."""
        self.before, self.now = self.now, {name: float(value) for name, value in values.items() if value > 0}

    @staticmethod
    def split(negative: str, positive: str, value: float) -> dict[str, float]:
        """The actions that make `axis` give `value`, held to a stick's range: for bots and tests."""
        return {positive if value > 0 else negative: min(abs(float(value)), 1.0)}


def advance(world: World, actions: Mapping[str, float]) -> None:
    """Run one tick of the world with these actions."""
    (world.find_resource(Actions) or world.set_resource(Actions())).advance(actions)
    world.step()
