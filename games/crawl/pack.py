"""The screen of what the hero carries and wears."""

from functools import partial

from engine.app import GameApp
from engine.ui import Column, Row, Scroll, Text
from games.crawl.item_screen import ItemGrid, ItemScreen, ItemSlot
from games.crawl.orders import Use
from games.crawl.rules import Rules

_PLACES = {"weapon": "Weapon", "armour": "Armour", "ring": "Ring", "neck": "Amulet"}


class Pack(ItemScreen):
    """An item is used by choosing it. Equipment can also be dragged to its place."""

    def __init__(self, app: GameApp, rules: Rules) -> None:
        self.carried = ItemGrid(rules, self._use, corner=self._count, rows=4)
        self.worn = {place: ItemSlot(rules, partial(self._worn_at, place)) for place in _PLACES}
        for place, slot in self.worn.items():
            slot.count = partial(self._name_if_empty, place)
            slot.dropped = partial(self._put_on, place)
        slots = Column(
            Scroll(self.carried, height=300),
            Text("Worn", size=16, color=app.game.theme.dim),
            Row(*self.worn.values()),
            Text(self._how_to_move, size=14, color=app.game.theme.dim),
        )
        super().__init__(app, rules, "Pack", slots, closed_by="inventory")

    def refresh(self) -> None:
        self.carried.show([name for name in self.rules.items if self.pack.spare(name)])
        for slot in self.carried.slots:
            is_equipment = slot.item() and self.rules.items[slot.item()].slot
            slot.payload = slot.item() if is_equipment else None
        super().refresh()

    def offer(self) -> str:
        item = self.rules.items[self.chosen]
        if self.chosen in self.pack.worn.values():
            return "[color=dim]You are wearing this.[/color]"
        if item.slot:
            return "[color=accent]Choose it to put it on.[/color]"
        if item.mana or item.heal != "0":
            return "[color=accent]Choose it to drink it.[/color]"
        return ""

    def _worn_at(self, place: str) -> str:
        return self.pack.worn.get(place, "")

    def _name_if_empty(self, place: str) -> str:
        return "" if place in self.pack.worn else _PLACES[place]

    def _count(self, name: str) -> str:
        spare = self.pack.spare(name)
        return str(spare) if spare > 1 else ""

    def _how_to_move(self) -> str:
        if self.app.controls.device.startswith("pad"):
            return "X picks up equipment, and puts it down."
        return "Drag equipment to its place, or carry it with Space."

    def _use(self, name: str) -> None:
        self.send(Use(name))

    def _put_on(self, place: str, name: str) -> None:
        if self.rules.items[name].slot == place:
            self._use(name)
        else:
            self.stack.notify(f"{self.rules.items[name].label} does not go there", seconds=2.0)
