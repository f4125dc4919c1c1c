"""What the pack and the shop share: a screen of three columns, with slots, the chosen item and the hero's sheet."""

from collections.abc import Callable, Sequence
from functools import partial

from engine.app import GameApp
from engine.kits.tiles import overhead
from engine.ui import Box, Canvas, Column, Grid, Panel, RichText, Row, Slot, Text, Widget, escaped
from games.crawl.gear import compared, gains
from games.crawl.hero_screen import HeroScreen
from games.crawl.inventory import Inventory
from games.crawl.rules import Rules
from games.crawl.sheet import HeroSheet, Portrait
from games.crawl.spawning import Hero

_COLUMNS = 4
_ITEM_PIXELS = 18  # of an item's tile that are not empty


class ItemSlot(Slot):
    """It shows whichever item `item()` names, with a tile for its icon. A click calls `choose(name)`."""

    def __init__(
        self,
        rules: Rules,
        item: Callable[[], str],
        choose: Callable[[str], object] | None = None,
        *,
        corner: Callable[[str], str] = lambda name: "",
    ) -> None:
        super().__init__(
            lambda: rules.items[item()].label if item() else "",
            lambda: choose(item()) if choose and item() else None,
            icon=item,
            count=lambda: corner(item()) if item() else "",
        )
        self.rules = rules
        self.item = item

    def draw_icon(self, canvas: Canvas, box: Box) -> None:
        if name := self.item():
            overhead.icon(canvas, self.rules.sheet, self.rules.picture(name), box.inset(box.w * 0.1), _ITEM_PIXELS)


class ItemGrid(Grid):
    """A slot for each of `items`, and empty ones up to so many `rows`. `corner(name)` is written on each."""

    def __init__(
        self, rules: Rules, choose: Callable[[str], object], *, corner: Callable[[str], str], rows: int
    ) -> None:
        super().__init__(columns=_COLUMNS)
        self.items: list[str] = []
        self.slots: list[ItemSlot] = []
        self._new_slot = partial(ItemSlot, rules, choose=choose, corner=corner)
        self._least = rows * _COLUMNS
        self.show([])

    def show(self, items: Sequence[str]) -> None:
        """The slots stay as their items change, so that the focus does too."""
        self.items = list(items)
        while len(self.slots) < max(len(items), self._least) or len(self.slots) % _COLUMNS:
            self.slots.append(self._new_slot(partial(self._item, len(self.slots))))
        self.children = list(self.slots)

    def _item(self, number: int) -> str:
        return self.items[number] if number < len(self.items) else ""


class ItemScreen(HeroScreen):
    """`slots` is at the left. The middle tells of the item that has the focus, which follows the pointer."""

    def __init__(self, app: GameApp, rules: Rules, title: str, slots: Widget, *, closed_by: str) -> None:
        self.rules = rules
        self.chosen = ""
        self._change = Column()
        details = Column(
            Portrait(rules, lambda: rules.picture(self.chosen), side=90, pixels=_ITEM_PIXELS),
            Text(self._heading, size=20, color=app.game.theme.accent, align="center"),
            RichText(self._description, size=16),
            self._change,
        )
        panel = Panel(Row(slots, Inset(details), HeroSheet(app, rules)), title=title, width=900)
        super().__init__(app, panel, closed_by=closed_by)

    @property
    def pack(self) -> Inventory:
        return self.app.world.get(self.app.world.first(Hero), Inventory)

    def refresh(self) -> None:
        focus = self.interface.carried or self.interface.focus
        self.chosen = focus.item() if isinstance(focus, ItemSlot) else ""
        self._change.children = self._comparison()

    def offer(self) -> str:
        """Rich text on what choosing the item would do."""
        raise NotImplementedError

    def _heading(self) -> str:
        return self.rules.items[self.chosen].label if self.chosen else ""

    def _description(self) -> str:
        """The item's text, what its quality adds, and the offer."""
        if not self.chosen:
            return ""
        item, plain = self.rules.items[self.chosen], self.rules.items[self.rules.picture(self.chosen)]
        about = " ".join([item.text, *(f"{words}." for words, _ in gains(item, plain))])
        return f"{escaped(about)}\n{self.offer()}".strip()

    def _comparison(self) -> list[Widget]:
        """What would change if the item were put on."""
        item, theme = self.rules.items.get(self.chosen), self.app.canvas.theme
        if item is None or not item.slot or self.chosen in self.pack.worn.values():
            return []
        old = self.rules.items.get(self.pack.worn.get(item.slot, ""))
        against = f"in place of {old.label}" if old else "where you wear nothing"
        lines: list[Widget] = [Text(f"If you wore it\n{against}", size=16, color=theme.dim, align="center")]
        for words, change in compared(self.rules, item, old) or [("No change", 0)]:
            color = theme.good if change > 0 else theme.danger if change else theme.dim
            lines.append(Text(words, size=16, color=color, align="center"))
        return lines


class Inset(Column):
    """A column with a margin at each side."""

    MARGIN = 14.0

    def height(self, canvas: Canvas, width: float) -> float:
        return super().height(canvas, width - 2 * self.MARGIN)

    def place(self, canvas: Canvas, box: Box) -> None:
        super().place(canvas, box.inset(self.MARGIN, 0))
