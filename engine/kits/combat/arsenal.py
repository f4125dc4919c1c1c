"""Weapon groups: a ship carries several weapons for each trigger, and fires the selected one."""

from dataclasses import dataclass, field

from engine.ecs import NOBODY, Entity, World
from engine.kits.combat.weapons import Weapon


@dataclass
class Arsenal:
    """Each group lists the entities that hold its Weapons. A group may be empty."""

    groups: dict[str, list[int]]
    selected: dict[str, int] = field(default_factory=dict)  # a place in each group; the first if left out

    def active(self, group: str) -> int:
        """The entity of the group's selected weapon, or `NOBODY`."""
        return self.groups[group][self.selected.get(group, 0)] if self.groups[group] else NOBODY

    def switch(self, group: str) -> None:
        """Select the group's next weapon, or after its last the first."""
        self.selected[group] = (self.selected.get(group, 0) + 1) % max(len(self.groups[group]), 1)

    def pull(self, world: World, group: str, trigger: bool, target: Entity = NOBODY) -> None:
        """Set the trigger of the group's selected weapon, and let go of the others."""
        for entity in self.groups[group]:
            weapon = world.get(entity, Weapon)
            weapon.trigger, weapon.target = trigger and entity == self.active(group), target
