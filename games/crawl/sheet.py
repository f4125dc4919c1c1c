"""The character's sheet, and pictures of people and things, for menus and panels."""

from collections.abc import Callable

from engine import World
from engine.app import GameApp
from engine.kits.combat import Health
from engine.kits.tiles import overhead
from engine.ui import Box, Canvas, Widget, widgets
from games.crawl.combat import Combatant
from games.crawl.dice import modifier
from games.crawl.entries import ABILITIES
from games.crawl.rules import Rules
from games.crawl.spawning import Hero

_HEIGHT = 446.0
_FIGURE_PIXELS = 26  # of a creature's tile that are not empty


def sheet_plate(canvas: Canvas, room: Box) -> Box:
    """Draws a plate at the right of a menu, and returns the room on it for a sheet."""
    return widgets.panel(canvas, room.place("right", 340, _HEIGHT + 24))


def draw_character(
    canvas: Canvas, box: Box, rules: Rules, title: str, kind: str, abilities: dict[str, int], lines: dict[str, str]
) -> None:
    canvas.text(title, box.at("top"), 16, None, "top", width=box.w)
    overhead.icon(canvas, rules.sheet, kind, box.place("top", 130, 130, dy=18), _FIGURE_PIXELS)
    for name, column in zip(ABILITIES, box._replace(y=box.y + 164).columns(6)):
        widgets.readout(canvas, name, str(abilities[name]), column.at("top"), "center")
        canvas.text(f"{modifier(abilities[name]):+}", column.at("top", dy=54), 15, canvas.theme.accent, "center")
    for (label, value), row in zip(lines.items(), box.place("bottom", box.w - 16, 192).rows(6)):
        written = canvas.text(label, row.at("left"), 18, canvas.theme.dim, face="regular")
        canvas.text(value, row.at("right"), 18, None, "right", width=row.w - written.w - 8)


def draw_hero(canvas: Canvas, box: Box, world: World, rules: Rules) -> None:
    entity, hero = world.each(Hero)[0]
    own = world.get(entity, Combatant)
    health = world.get(entity, Health)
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
    draw_character(canvas, box, rules, title, own.kind, own.abilities, lines)


class HeroSheet(Widget):
    focusable = False

    def __init__(self, app: GameApp, rules: Rules) -> None:
        self.app = app
        self.rules = rules

    def height(self, canvas: Canvas, width: float) -> float:
        return _HEIGHT

    def draw(self, canvas: Canvas, focused: bool, hovered: bool) -> None:
        draw_hero(canvas, self.box, self.app.world, self.rules)


class Portrait(Widget):
    """So many `pixels` of the tile that `kind()` names, enlarged to a square of this `side`."""

    focusable = False

    def __init__(
        self, rules: Rules, kind: Callable[[], str], *, side: float = 130, pixels: int = _FIGURE_PIXELS
    ) -> None:
        self.rules = rules
        self.kind = kind
        self.side = side
        self.pixels = pixels

    def height(self, canvas: Canvas, width: float) -> float:
        return self.side

    def draw(self, canvas: Canvas, focused: bool, hovered: bool) -> None:
        if kind := self.kind():
            overhead.icon(canvas, self.rules.sheet, kind, self.box.place("top", self.side, self.side), self.pixels)
