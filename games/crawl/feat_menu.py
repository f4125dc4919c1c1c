"""The menu of feats and spells."""

from collections import Counter
from functools import partial

from engine.app import GameApp
from engine.ui import Box, Canvas, Item, Menu
from games.crawl import feats
from games.crawl.combat import Combatant
from games.crawl.entries import Feat
from games.crawl.gear import gains
from games.crawl.orders import Learn, Ready
from games.crawl.rules import Rules
from games.crawl.sheet import draw_hero, sheet_plate
from games.crawl.spawning import Hero


def _told(feat: Feat) -> str:
    lines = [feat.text, *(f"{words}." for words, _ in gains(feat))]
    if feat.hit_points:
        lines.append(f"Hit points {feat.hit_points:+}.")
    return " ".join(lines).strip()


class FeatMenu(Menu):
    """Those to choose from while one is owed. Otherwise the powers to change between, and the feats so far."""

    def __init__(self, app: GameApp, rules: Rules) -> None:
        super().__init__("Feats", [], aside=self._sheet)
        self.app = app
        self.rules = rules
        self._refresh()

    def update(self, dt: float) -> None:
        if self.app.world.tick != self._tick:  # a command has had its tick
            self._refresh()
        super().update(dt)

    def press(self, name: str) -> None:
        super().press("escape" if name in self.app.controls.inputs("feats") else name)

    def _refresh(self) -> None:
        world, rules = self.app.world, self.rules
        self._tick = world.tick
        if offered := sorted(feats.offered(world, rules), key=lambda name: not rules.feats[name].spell):
            self.subtitle = f"Choose {feats.owed(world)}"
            self.items = [self._offered(name) for name in offered]
        else:
            self.subtitle = "Each level brings another"
            self.items = [*map(self._power, feats.powers(world, rules)), *self._taken()]
        self.boxes = {}
        self.selected = max(min(self.selected, len(self.items) - 1), 0)

    def _offered(self, name: str) -> Item:
        feat = self.rules.feats[name]
        note = "Spell" if feat.spell else "Feat"
        return Item(feat.label, partial(self.app.send, Learn(name)), _told(feat), lambda: note)

    def _power(self, name: str) -> Item:
        world, attack = self.app.world, self.rules.attacks[name]
        note = "Ready" if name == world.get(world.first(Hero), Combatant).power else "Power"
        hint = f"{attack.dice}, for {attack.energy:.0f} mana. Choose it to make it your power."
        return Item(attack.label, partial(self.app.send, Ready(name)), hint, lambda: note)

    def _taken(self) -> list[Item]:
        world, items = self.app.world, []
        for name, times in Counter(world.get(world.first(Hero), Hero).feats).items():
            if not (feat := self.rules.feats[name]).spell:
                items.append(Item(feat.label, None, _told(feat), partial(str, f"× {times}")))
        return items

    def _sheet(self, canvas: Canvas, room: Box) -> None:
        draw_hero(canvas, sheet_plate(canvas, room), self.app.world, self.rules)
