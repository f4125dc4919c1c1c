"""The inventory screen, with the character's sheet beside it."""

from functools import partial

from engine.app import GameApp
from engine.kits.combat import Health
from engine.kits.tiles import overhead
from engine.ui import Box, Canvas, Item, Menu, widgets
from games.crawl.combat import Combatant
from games.crawl.dice import modifier
from games.crawl.inventory import Inventory
from games.crawl.rules import ABILITIES, Rules
from games.crawl.spawning import Hero


class Pack(Menu):
    def __init__(self, app: GameApp, rules: Rules) -> None:
        super().__init__("Pack", [], "Choose something to drink or wear", aside=self._sheet)
        self.app, self.rules, self.hero = app, rules, app.world.first(Hero)
        self._list()

    def press(self, name: str) -> None:
        super().press("escape" if name in self.app.controls.inputs("inventory") else name)

    def _list(self) -> None:
        pack = self.app.world.get(self.hero, Inventory)
        self.names, self.items = [name for name in self.rules.items if pack.count(name)], []
        for name in self.names:
            item, note = self.rules.items[name], "Worn" if name in pack.worn.values() else f"× {pack.count(name)}"
            self.items.append(Item(item.label, partial(self._use, name), item.text, partial(str, note)))
        self.select(min(self.selected, len(self.items) - 1))

    def _use(self, name: str) -> None:
        """The world changes only in its own ticks, so it is let run for the two that an action takes."""
        self.app.send(f"use:{name}")
        self.stack.pop()
        self.app.step(2)
        if not self.stack.all:
            self.stack.all.append(self)
            self._list()

    def _sheet(self, canvas: Canvas, room: Box) -> None:
        world, rules, own = self.app.world, self.rules, self.app.world.get(self.hero, Combatant)
        attack, health = rules.attacks[own.attack], world.get(self.hero, Health)
        for index, row in self.boxes.items():
            overhead.icon(canvas, rules.sheet, self.names[index], row.place("left", 36, 36, dx=-40, dy=-4), 18)
        box = widgets.panel(canvas, room.place("right", 340, 470), f"{rules.heroes[own.kind].label}, level {own.level}")
        overhead.icon(canvas, rules.sheet, own.kind, box.place("top", 130, 130), 26)
        for name, column in zip(ABILITIES, box._replace(y=box.y + 146).columns(6)):
            widgets.readout(canvas, name, str(own.abilities[name]), column.at("top"), "center")
            canvas.text(
                f"{modifier(own.abilities[name]):+}", column.at("top", dy=54), 15, canvas.theme.accent, "center"
            )
        lines = {"Hit points": f"{health.hull:.0f} of {health.max_hull:.0f}", "Armour class": str(own.armour)}
        lines |= {
            "Attack": f"{attack.label}, {own.skill(attack.ability) + 2:+}",
            "Power": rules.attacks[own.power].label,
        }
        lines["Damage"] = f"{attack.dice}, {own.bonus(attack.ability):+}"
        lines["Experience"] = str(world.get(self.hero, Hero).experience)
        for (label, value), row in zip(lines.items(), box.place("bottom", box.w - 16, 192).rows(6)):
            canvas.text(label, row.at("left"), 18, canvas.theme.dim, face="regular")
            canvas.text(value, row.at("right"), 18, None, "right")
