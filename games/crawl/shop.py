"""The screen for trading with a person."""

from engine.app import GameApp
from engine.ui import Button, Column, RichText, Scroll, Tabs
from games.crawl import people
from games.crawl.item_screen import ItemGrid, ItemScreen
from games.crawl.orders import Buy, Sell
from games.crawl.rules import Rules


class Shop(ItemScreen):
    """It opens at the `page` "Buy" or "Sell". Each slot has its price in its corner."""

    def __init__(self, app: GameApp, rules: Rules, person: str, page: str) -> None:
        self.person = person
        self.wares = ItemGrid(rules, self._buy, corner=lambda name: str(self._cost(name)), rows=4)
        self.goods = ItemGrid(rules, self._sell, corner=lambda name: str(self._offers[name]), rows=4)
        self.tabs = Tabs({"Buy": Scroll(self.wares, height=300), "Sell": Scroll(self.goods, height=300)})
        self.tabs.chosen = page
        self._offers: dict[str, int] = {}
        purse = RichText(lambda: f"You have [color=accent][b]{self.pack.count('gold')} gold[/b][/color]")
        slots = Column(self.tabs, purse, Button("Back", app.screens.pop))
        super().__init__(app, rules, "Shop", slots, closed_by="talk")
        self.interface.focus = (self.wares if page == "Buy" else self.goods).slots[0]

    def refresh(self) -> None:
        self._offers = people.offers(self.app.world, self.rules)
        self.wares.show(people.stock(self.app.world, self.rules, self.person))
        self.goods.show(list(self._offers))
        super().refresh()

    def offer(self) -> str:
        owned = f"You have {self.pack.count(self.chosen)}."
        if self.tabs.chosen == "Sell":
            return f"[color=accent]Sell it for {self._offers.get(self.chosen, 0)} gold.[/color] {owned}"
        cost = self._cost(self.chosen)
        color = "accent" if cost <= self.pack.count("gold") else "danger"
        return f"[color={color}]Buy it for {cost} gold.[/color] {owned}"

    def _cost(self, name: str) -> int:
        return people.cost(self.app.world, self.rules, name)

    def _buy(self, name: str) -> None:
        lacking = self._cost(name) - self.pack.count("gold")
        if lacking > 0:
            self.stack.notify(f"You need {lacking} more gold", seconds=2.0)
        else:
            self.send(Buy(name))

    def _sell(self, name: str) -> None:
        self.send(Sell(name))
