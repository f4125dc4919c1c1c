"""What the screens about the hero share: a menu that acts on the world, the character's sheet, and a comparison."""

from engine.app import GameApp
from engine.kits.combat import Health
from engine.kits.tiles import overhead
from engine.ui import Box, Canvas, Item, Menu, widgets
from games.crawl.combat import Combatant
from games.crawl.dice import modifier
from games.crawl.gear import compared
from games.crawl.inventory import Inventory
from games.crawl.rules import ABILITIES, Rules
from games.crawl.spawning import Hero


def draw_character(
    canvas: Canvas, room: Box, rules: Rules, title: str, kind: str, abilities: dict[str, int], lines: dict[str, str]
) -> None:
    box = widgets.panel(canvas, room.place("right", 340, 470), title)
    overhead.icon(canvas, rules.sheet, kind, box.place("top", 130, 130), 26)
    for name, column in zip(ABILITIES, box._replace(y=box.y + 146).columns(6)):
        widgets.readout(canvas, name, str(abilities[name]), column.at("top"), "center")
        canvas.text(f"{modifier(abilities[name]):+}", column.at("top", dy=54), 15, canvas.theme.accent, "center")
    for (label, value), row in zip(lines.items(), box.place("bottom", box.w - 16, 192).rows(6)):
        canvas.text(label, row.at("left"), 18, canvas.theme.dim, face="regular")
        canvas.text(value, row.at("right"), 18, None, "right")


class HeroMenu(Menu):
    """Its lines change the world. `action` is the one that opens it, and closes it again."""

    action = ""

    def __init__(self, app: GameApp, rules: Rules, title: str, subtitle: str = "") -> None:
        super().__init__(title, [], subtitle, aside=self._aside)
        self.app = app
        self.rules = rules
        self.hero = app.world.first(Hero)
        self.shown: list[str] = []  # the item that each line stands for, or ""
        self.refresh()

    def lines(self) -> list[tuple[Item, str]]:
        """The menu's lines as they are now, each with the name of its item, or ""."""
        raise NotImplementedError

    def refresh(self) -> None:
        lines = self.lines()
        self.items = [line for line, _ in lines]
        self.shown = [name for _, name in lines]
        self.boxes = {}
        self.selected = max(min(self.selected, len(lines) - 1), 0)

    def press(self, name: str) -> None:
        super().press("escape" if name in self.app.controls.inputs(self.action) else name)

    def act(self, action: str) -> None:
        """The world changes only in its own ticks, so it is let run for the two that an action takes."""
        screens, self.stack.all[:] = list(self.stack.all), []
        self.app.send(action)
        self.app.step(2)
        if not self.stack.all:
            self.stack.all += screens
            self.refresh()

    def _aside(self, canvas: Canvas, room: Box) -> None:
        for index, row in self.boxes.items():
            if name := self.shown[index]:
                picture = self.rules.picture(name)
                overhead.icon(canvas, self.rules.sheet, picture, row.place("left", 36, 36, dx=-40, dy=-4), 18)
        name, worn = self.shown[self.selected] if self.shown else "", self.app.world.get(self.hero, Inventory).worn
        if name and self.rules.items[name].slot and name not in worn.values():
            self._comparison(canvas, room, name, worn.get(self.rules.items[name].slot, ""))
        else:
            self._sheet(canvas, room)

    def _comparison(self, canvas: Canvas, room: Box, name: str, worn: str) -> None:
        rules, theme = self.rules, canvas.theme
        box, old = widgets.panel(canvas, room.place("right", 340, 470), "If you wore it"), rules.items.get(worn)
        overhead.icon(canvas, rules.sheet, rules.picture(name), box.place("top", 108, 108), 18)
        canvas.text(rules.items[name].label, box.at("top", dy=134), 20, theme.accent, "center", width=box.w)
        against = f"in place of {old.label}" if old else "where you wear nothing"
        canvas.text(against, box.at("top", dy=162), 16, theme.dim, "center", face="regular", width=box.w)
        for n, (words, change) in enumerate(compared(rules, rules.items[name], old) or [("No change", 0)]):
            color = theme.good if change > 0 else theme.danger if change else theme.dim
            canvas.text(words, box.at("top", dy=208 + 28 * n), 18, color, "center", width=box.w)

    def _sheet(self, canvas: Canvas, room: Box) -> None:
        world, rules = self.app.world, self.rules
        own = world.get(self.hero, Combatant)
        health = world.get(self.hero, Health)
        hero = world.get(self.hero, Hero)
        attack = rules.attacks[own.attack]
        lines = {
            "Hit points": f"{health.hull:.0f} of {health.max_hull:.0f}",
            "Armour class": str(own.armour),
            "Attack": f"{attack.label}, {own.skill(attack.ability) + 2:+}",
            "Power": rules.attacks[own.power].label,
            "Damage": f"{attack.dice}, {own.bonus(attack.ability) + own.damage:+}",
            "Experience": str(hero.experience),
        }
        title = f"{hero.name or rules.heroes[own.kind].label}, level {own.level}"
        draw_character(canvas, room, rules, title, own.kind, own.abilities, lines)
