"""The screens on which a character is made: its class, its name, and its abilities, rolled or bought."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from engine.ui import Box, Canvas, Item, Menu, TextEntry, choice
from games.crawl.entries import ABILITIES
from games.crawl.gear import HIT_POINTS, edge
from games.crawl.options import LONGEST_NAME, Options
from games.crawl.rules import Rules
from games.crawl.sheet import draw_character, sheet_plate

_COSTS = {8: 0, 9: 1, 10: 2, 11: 3, 12: 4, 13: 5, 14: 6, 15: 8, 16: 10, 17: 13, 18: 16}  # in points, of each score
_USES = {
    "str": ("Strength", "A fighter's attacks and damage."),
    "dex": ("Dexterity", "Armour class, most saving throws, and a ranger's attacks."),
    "con": ("Constitution", "Hit points, now and at each level."),
    "int": ("Intelligence", "A wizard's spells."),
    "wis": ("Wisdom", "How fast mana returns, and saving throws against curses."),
    "cha": ("Charisma", "Prices."),
}


def rolled(rng: np.random.Generator, usual: Sequence[int]) -> list[int]:
    """Six times the best three of four dice, with the highest where the class has its highest."""
    scores = np.sort(np.sort(rng.integers(1, 7, (6, 4)))[:, 1:].sum(axis=1))
    return scores[np.argsort(np.argsort(usual, kind="stable"), kind="stable")].tolist()


def points(scores: Sequence[int]) -> int:
    """What they cost. One outside the range that is sold costs as the nearest inside."""
    return sum(int(_COSTS[min(max(score, 8), 18)]) for score in scores)


class Creation(Menu):
    """It changes `options`, and calls `changed` when the class has."""

    def __init__(self, rules: Rules, options: Options, rng: np.random.Generator, changed: Callable[[], object]) -> None:
        self.rules, self.options = rules, options
        self._typed: TextEntry | None = None  # the name, while it is being typed

        def reclassed() -> None:
            options.abilities = []
            changed()

        def roll() -> None:
            options.abilities = rolled(rng, self._usual)

        def start_typing() -> None:
            self._typed = TextEntry(options.name, LONGEST_NAME)

        items = [
            choice("Class", options, "hero", list(rules.heroes), lambda: rules.heroes[options.hero].text, reclassed),
            Item("Name", start_typing, "Press Enter, type it, and press Enter again.", self._name),
            Item("Roll abilities", roll, "The best three of four dice, six times. You may roll again."),
            Item("Buy abilities", self._buy, "Spend as many points as the class's usual scores cost."),
            Item("Usual abilities", partial(setattr, options, "abilities", []), "Those that suit the class."),
            Item("Done", lambda: self.stack.pop()),
        ]
        super().__init__("Hero", items, "For your next new game", aside=self._sheet)

    def press(self, name: str) -> None:
        if self._typed is None:
            super().press(name)
        elif name in ("enter", "escape") or name.startswith(("mouse:", "pad")):
            if name != "escape":
                self.options.name = self._typed.text.strip()[:LONGEST_NAME]
            self._typed = None
        else:
            self._typed.press(name, self.stack.canvas)

    def point(self) -> None:
        if self._typed is None:
            super().point()

    def type(self, text: str) -> None:
        if self._typed is not None:
            self._typed.type(text if self._typed.text else text.lstrip())

    def draw(self, canvas: Canvas) -> None:
        super().draw(canvas)
        if self._typed is not None:
            self._typed.draw(canvas, self.boxes[self.selected].place("right", 180, 32, dx=-10), 20, canvas.theme.accent)

    @property
    def _usual(self) -> Sequence[int]:
        return self.rules.heroes[self.options.hero].abilities

    def _name(self) -> str:
        return (self.options.name or "–") if self._typed is None else ""

    def _buy(self) -> None:
        options, budget = self.options, points(self._usual)
        if not options.abilities or points(options.abilities) > budget or min(options.abilities) < min(_COSTS):
            options.abilities = list(self._usual)

        def adjust(n: int, step: int) -> None:
            scores = [score + step * (m == n) for m, score in enumerate(options.abilities)]
            if scores[n] in _COSTS and points(scores) <= budget:
                options.abilities = scores
            elif scores[n] in _COSTS:
                self.stack.notify("Lower another ability first", 2.0)
            menu.subtitle = f"{budget - points(options.abilities)} of {budget} points left"

        def score(n: int) -> str:
            return str(options.abilities[n])

        uses = enumerate(_USES[ability] for ability in ABILITIES)
        items = [Item(label, None, use, partial(score, n), partial(adjust, n)) for n, (label, use) in uses]
        menu = Menu("Abilities", [*items, Item("Done", self.stack.pop)], aside=self._sheet)
        adjust(0, 0)
        self.stack.push(menu)

    def _sheet(self, canvas: Canvas, room: Box) -> None:
        rules, breed = self.rules, self.rules.heroes[self.options.hero]
        abilities = dict(zip(ABILITIES, self.options.abilities or breed.abilities))
        more = HIT_POINTS * edge(breed, abilities, "con")
        lines = {
            "Hit points": str(int(breed.hit_points) + more) if breed.hit_points.isdecimal() else breed.hit_points,
            "Armour class": str(breed.armour + edge(breed, abilities, "dex")),
            "Attack": rules.attacks[breed.attack].label,
            "Power": rules.attacks[breed.power].label,
            "Mana each second": f"{max(rules.numbers.mana_recharge + edge(breed, abilities, 'wis'), 1):g}",
        }
        title = self.options.name or breed.label
        draw_character(canvas, sheet_plate(canvas, room), rules, title, self.options.hero, abilities, lines)
