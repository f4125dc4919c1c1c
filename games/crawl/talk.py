"""The screens for talking to a person, and for trading."""

from functools import partial

from engine.app import GameApp
from engine.kits.tiles import overhead
from engine.ui import Box, Canvas, Item, widgets
from games.crawl import people
from games.crawl.inventory import Inventory
from games.crawl.pack import about
from games.crawl.rules import Rules
from games.crawl.sheet import HeroMenu


class Talk(HeroMenu):
    action = "talk"

    def __init__(self, app: GameApp, rules: Rules, person: str) -> None:
        self.who, self.person = person, rules.people[person]
        super().__init__(app, rules, "Talk", self.person.label)
        self.aside = self._words

    def lines(self) -> list[tuple[Item, str]]:
        world = self.app.world
        rules = self.rules
        quest = self.person.quest
        items = []
        if self.person.sells:
            items += [Item(title, partial(self._trade, title)) for title in ("Buy", "Sell")]
        if quest and not (done := people.quests(world).get(self.who)):
            reward = ", ".join([f"{quest.experience} experience", *(rules.items[name].label for name in quest.reward)])
            hint = f"{people.told(world, rules, quest)}. Reward: {reward}."
            if done is None:
                items.append(Item("I will do it", partial(self.act, "quest:take"), hint))
            elif people.progress(world, quest) == quest.count:
                items.append(Item("It is done", partial(self.act, "quest:finish"), hint))
            else:
                items.append(Item("Not yet", self.app.screens.pop, hint))
        return [(item, "") for item in (*items, Item("Farewell", self.app.screens.pop))]

    def _trade(self, title: str) -> None:
        self.stack.push(Trade(self.app, self.rules, title, self.who))

    def _words(self, canvas: Canvas, room: Box) -> None:
        box, said = widgets.panel(canvas, room.place("right", 340, 470), self.person.label), [self.person.says]
        overhead.icon(canvas, self.rules.sheet, self.who, box.place("top", 130, 130), 26)
        if quest := self.person.quest:
            said.append(quest.thanks if people.quests(self.app.world).get(self.who) else quest.asks)
        canvas.paragraph("\n\n".join(said), Box(box.x + 8, box.y + 146, box.w - 16, box.h - 146), 18)


class Trade(HeroMenu):
    """Its title is "Buy" or "Sell"."""

    action = "talk"

    def __init__(self, app: GameApp, rules: Rules, title: str, person: str) -> None:
        self.who = person
        super().__init__(app, rules, title)

    def lines(self) -> list[tuple[Item, str]]:
        world = self.app.world
        rules = self.rules
        buying = self.title == "Buy"
        gold, lines = world.get(self.hero, Inventory).count("gold"), []
        prices = {name: people.cost(world, rules, name) for name in people.stock(world, rules, self.who)}
        for name, price in (prices if buying else people.offers(world, rules)).items():
            deal = partial(self._deal, name, price - gold if buying else 0)
            hint = f"{about(rules, name)} You have {world.get(self.hero, Inventory).count(name)}."
            lines.append((Item(rules.items[name].label, deal, hint, partial(str, f"{price} gold")), name))
        self.subtitle = f"You have {gold} gold"
        return [*lines, (Item("Back", self.app.screens.pop), "")]

    def _deal(self, name: str, lacking: int) -> None:
        if lacking > 0:
            self.stack.notify(f"You need {lacking} more gold", 2.0)
        else:
            self.act(f"{self.title.lower()}:{name}")
