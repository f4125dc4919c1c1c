"""What a character carries and wears."""

from dataclasses import dataclass, field

from engine.ecs import stored


@stored(formerly=["engine.gameplay.inventory.Inventory"])
@dataclass
class Inventory:
    """How many there are of each item, by name, and which of them is `worn` in each slot."""

    items: dict[str, int] = field(default_factory=dict)
    worn: dict[str, str] = field(default_factory=dict)

    def count(self, item: str) -> int:
        """How many are carried."""
        return self.items.get(item, 0)

    def spare(self, item: str) -> int:
        """How many are carried and not worn."""
        return self.count(item) - (item in self.worn.values())

    def add(self, item: str, count: int = 1) -> None:
        """Carry some more."""
        self.items[item] = self.count(item) + count

    def take(self, item: str, count: int = 1) -> bool:
        """Give some up if there are enough, and say whether there were. The last one comes off if it was worn."""
        if self.count(item) < count:
            return False
        self.add(item, -count)
        if not self.items[item]:
            del self.items[item]
            self.worn = {slot: worn for slot, worn in self.worn.items() if worn != item}
        return True

    def wear(self, item: str, slot: str) -> bool:
        """Put an item on in place of whatever is in the slot, and say whether it was carried."""
        if self.count(item):
            self.worn[slot] = item
        return bool(self.count(item))
