"""What is drawn over play, and the panel of the smith's wares."""

import math
from collections.abc import Callable
from functools import partial

from engine import Transform, World
from engine.app import GameApp
from engine.kits.combat import Health
from engine.ui import Box, Button, Canvas, Panel, faded, widgets

from .fighting import Fighter
from .foes import Foe
from .heroes import Hero, is_busy
from .quest import Story, Usable, Wanted
from .villagers import WARES, Buy, LeaveShop, has_room_for
from .warden import Warden

_HEART = [(0, 10), (-10, 0), (-11, -5), (-8, -9), (-3, -9), (0, -5), (3, -9), (8, -9), (11, -5), (10, 0)]
_KEYS = [("forward left back right", "Walk"), ("jump", "Jump"), ("attack", "Strike"), ("drink", "Drink")]


def hero_of(world: World, player: int) -> int:
    """A spectator follows the first."""
    return next((entity for entity, hero in world.each(Hero) if hero.player == player), world.first(Hero))


def draw_hud(canvas: Canvas, world: World, player: int) -> None:
    story, entity = world.resource(Story), hero_of(world, player)
    if story.is_in_cutscene:
        for side in ("top", "bottom"):
            canvas.rect(canvas.window.place(side, canvas.window.w, 64), "black")
        return
    hero = world.get(entity, Hero)
    health = world.get(entity, Health)
    shown = health.hull, health.max_hull, hero.potions, story.coins, canvas.theme
    canvas.cached(shown, lambda: _draw_purse(canvas, health, hero, story))
    _draw_goal(canvas, world, story)
    _draw_foes(canvas, world)
    if is_busy(world, hero):
        return
    if world.has(hero.at_hand, Usable):
        prompt = [("use", world.get(hero.at_hand, Usable).prompt)]
        widgets.hints(canvas, prompt, canvas.area.at("bottom", dy=-90), "bottom", plate=True)
    widgets.hints(canvas, _KEYS, canvas.area.at("bottom"), "bottom", plate=True)


def _draw_purse(canvas: Canvas, health: Health, hero: Hero, story: Story) -> None:
    room = widgets.panel(canvas, canvas.area.place("top left", max(26 * health.max_hull + 24, 210), 80))
    for n in range(math.ceil(health.max_hull)):
        outline = [(room.x + 12 + 26 * n + x, room.y + 12 + y) for x, y in _HEART]
        canvas.polygon(outline, faded(canvas.theme.text, 0.2))
        if health.hull > n:
            canvas.polygon(outline if health.hull >= n + 1 else outline[:6], canvas.theme.danger)
    for x, color, words in ((0, "#ffcf40", f"{story.coins}"), (74, "#ff4a6a", f"{hero.potions} cordial")):
        canvas.circle((room.x + x + 11, room.y + 45), 8, color)
        canvas.text(words, (room.x + x + 26, room.y + 45), 18)


def _draw_goal(canvas: Canvas, world: World, story: Story) -> None:
    if not story.goal:
        return
    lines = canvas.wrap(story.goal, 300, 18)
    room = widgets.panel(canvas, canvas.area.place("top right", 330, 26 + 28 * len(lines)))
    canvas.paragraph(story.goal, room, 18, canvas.theme.accent if world.time - story.goal_since < 3 else None)
    places = [pose.position + (0, 1, 0) for one, (_, pose) in world.query(Wanted, Transform) if not world.has(one, Foe)]
    if places:
        widgets.markers(canvas, places, canvas.theme.accent)
        points, depths = canvas.project([place + (0, 1.0, 0) for place in places])
        for x, y in points[depths > 0] + (0, 4 * math.sin(4 * canvas.time)):
            canvas.polygon([(x - 13, y - 23), (x + 13, y - 23), (x, y + 2)], "#402800")
            canvas.polygon([(x - 9, y - 20), (x + 9, y - 20), (x, y - 2)], canvas.theme.accent)


def _draw_foes(canvas: Canvas, world: World) -> None:
    for entity, (_, health, pose) in world.query(Foe, Health, Transform):
        share = health.hull / health.max_hull
        if world.has(entity, Warden):
            widgets.bar(canvas, Box(canvas.window.w / 2 - 170, 56, 340, 12), share, canvas.theme.danger, "The Warden")
        elif share < 1 or world.has(entity, Wanted):
            widgets.bars_over(canvas, [pose.position + (0, 1.6, 0)], [share], canvas.theme.danger)


class Shop(Panel):
    """It shows for as long as the world says that this player is shopping."""

    keeps_focus = True

    def __init__(self, app: GameApp) -> None:
        self.app = app
        self.buttons = {
            name: Button(f"{ware.title}: {ware.price} coins", self._sending(Buy(name)), tooltip=ware.words)
            for name, ware in WARES.items()
        }
        leave = Button("That is all", self._sending(LeaveShop()))
        super().__init__(*self.buttons.values(), leave, title="Hale's stall", anchor="right", width=340)

    def _sending(self, command: object) -> Callable[[], None]:
        return partial(self.app.send, command)

    def refresh(self) -> None:
        world = self.app.world
        entity = hero_of(world, self.app.player)
        hero, health, fighter = world.get(entity, Hero), world.get(entity, Health), world.get(entity, Fighter)
        self.visible = hero.is_shopping
        for name, button in self.buttons.items():
            can_pay = world.resource(Story).coins >= WARES[name].price
            button.enabled = can_pay and has_room_for(name, hero, health, fighter)
