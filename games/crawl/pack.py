"""The screens of what the hero carries, and of what it has learnt."""

from functools import partial

from engine.app import GameApp
from engine.ui import Item
from games.crawl import feats
from games.crawl.combat import Combatant
from games.crawl.gear import gains
from games.crawl.inventory import Inventory
from games.crawl.rules import Feat, Rules
from games.crawl.sheet import HeroMenu
from games.crawl.spawning import Hero


def about(rules: Rules, name: str) -> str:
    """An item's text, and what its quality adds."""
    item, plain = rules.items[name], rules.items[rules.picture(name)]
    return " ".join([item.text, *(f"{words}." for words, _ in gains(item, plain))])


def _told(feat: Feat) -> str:
    lines = [f"{words}." for words, _ in gains(feat)] + (
        [f"Hit points {feat.hit_points:+}."] if feat.hit_points else []
    )
    return " ".join([feat.text, *lines]).strip()


class Pack(HeroMenu):
    action = "inventory"

    def __init__(self, app: GameApp, rules: Rules) -> None:
        super().__init__(app, rules, "Pack", "Choose something to drink or wear")

    def lines(self) -> list[tuple[Item, str]]:
        pack, lines = self.app.world.get(self.hero, Inventory), []
        for name in (name for name in self.rules.items if pack.count(name)):
            note = "Worn" if name in pack.worn.values() else f"× {pack.count(name)}"
            use = partial(self.act, f"use:{name}")
            lines.append((Item(self.rules.items[name].label, use, about(self.rules, name), partial(str, note)), name))
        return lines


class Feats(HeroMenu):
    """Those to choose from while one is owed. Otherwise the powers to change between, and the feats so far."""

    action = "feats"

    def __init__(self, app: GameApp, rules: Rules) -> None:
        super().__init__(app, rules, "Feats")

    def lines(self) -> list[tuple[Item, str]]:
        world, rules = self.app.world, self.rules
        if offered := sorted(feats.offered(world, rules), key=lambda name: not rules.feats[name].spell):
            self.subtitle = f"Choose {feats.owed(world)}"
            return [(self._feat(name, "Spell" if rules.feats[name].spell else "Feat", True), "") for name in offered]
        self.subtitle, taken, items = "Each level brings another", world.get(self.hero, Hero).feats, []
        for power in feats.powers(world, rules):
            attack, note = rules.attacks[power], "Ready" if power == world.get(self.hero, Combatant).power else "Power"
            hint = f"{attack.dice}, for {attack.energy:.0f} mana. Choose it to make it your power."
            items.append(Item(attack.label, partial(self.act, f"ready:{power}"), hint, partial(str, note)))
        items += [self._feat(n, f"× {taken.count(n)}", False) for n in dict.fromkeys(taken) if not rules.feats[n].spell]
        return [(item, "") for item in items]

    def _feat(self, name: str, note: str, offered: bool) -> Item:
        feat = self.rules.feats[name]
        return Item(
            feat.label, partial(self.act, f"learn:{name}") if offered else None, _told(feat), partial(str, note)
        )
