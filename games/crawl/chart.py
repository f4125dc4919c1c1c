"""The map that fills the screen."""

from engine.app import GameApp
from engine.kits.tiles import Darkness, TileMap, on_map, overhead
from engine.ui import Box, Canvas, Screen, faded, widgets
from games.crawl import people
from games.crawl.combat import Combatant
from games.crawl.rules import Rules
from games.crawl.spawning import Fixture, Hero

_ICON = 40.0  # canvas units
_LEFT_OUT = ("trap", "pot", "prop")


class Chart(Screen):
    """All that has been explored, with what is still to be opened or picked up there."""

    name = "Map"

    def __init__(self, app: GameApp, rules: Rules) -> None:
        self.app, self.rules = app, rules

    def press(self, name: str) -> None:
        super().press("escape" if name in self.app.controls.inputs("map") else name)

    def draw(self, canvas: Canvas) -> None:
        world = self.app.world
        rules = self.rules
        theme = canvas.theme
        hero = self.app.world.first(Hero)
        canvas.rect(canvas.window, faded(theme.panel, 1.12))
        title = str(world.resource(TileMap).properties["title"])
        widgets.heading(canvas, title, canvas.area.at("top", dy=22), 34, theme.accent)
        room = canvas.area.inset(0, 60)
        at, explored = overhead.chart(canvas, world, room._replace(w=room.w - 220)), world.resource(Darkness).explored
        kinds: dict[str, None] = {}
        for entity, fixture in sorted(world.each(Fixture), key=lambda found: on_map(world, found[0])[1]):
            x, y = on_map(world, entity)
            if explored[int(y), int(x)] > 0 and rules.role(fixture.kind) not in _LEFT_OUT:
                self._icon(canvas, fixture.kind, at((x, y)))
                kinds[fixture.kind] = None
        here, own = at(on_map(world, hero)), world.get(hero, Combatant).kind
        canvas.circle(here, 21 + 4 * abs(canvas.time * 2 % 2 - 1), "white", outline=2.5)
        self._icon(canvas, own, here)
        labels = {own: "You"} | {kind: rules.label(kind) for kind in sorted(kinds, key=rules.role)}
        for n, (kind, label) in enumerate(list(labels.items())[: int(room.h // 44)]):
            x, y = room.at("top right", -180, 24 + n * 44)
            self._icon(canvas, kind, (x, y))
            canvas.text(label, (x + 30, y), 17, face="regular", width=150)
        here_now = [world.get(person, Fixture).kind for person in people.everyone(world, rules)]
        for n, name in enumerate(name for name in here_now if people.quests(world).get(name) is False):
            if quest := getattr(rules.people.get(name), "quest", None):
                words = f"{rules.label(name)}. {people.told(world, rules, quest)}"
                canvas.text(words, canvas.area.at("bottom left", dy=-40 - 22 * n), 17, theme.accent, face="regular")
        self.draw_hints(canvas, ("back", "Back"))

    def _icon(self, canvas: Canvas, kind: str, at: tuple[float, float]) -> None:
        overhead.icon(
            canvas, self.rules.sheet, self.rules.picture(kind), Box(*at, 0, 0).place("center", _ICON, _ICON, dy=-4), 26
        )
