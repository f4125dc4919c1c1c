"""The screen at the end of a campaign: sunrise over the mountain, with those whom the hero helped."""

import math

from engine import World
from engine.ui import Box, Canvas, Screen, faded, widgets
from games.crawl import people
from games.crawl.combat import Combatant
from games.crawl.look import draw_tile
from games.crawl.rules import Rules
from games.crawl.spawning import Hero

_DAWN = 5.0  # seconds for the sun to rise
_DEAF = 1.5  # seconds for which keys are ignored, since the player may still be fighting
_RIDGES = (("#6a4a78", 250.0, 70.0), ("#43345e", 200.0, 46.0))  # colour, and mean height and roughness in units


class Ending(Screen):
    name = "Ending"
    music = "crawl/title.ogg"

    def __init__(self, world: World, rules: Rules, words: str) -> None:
        self.rules = rules
        self.words = words
        self.hero = world.get(world.first(Hero), Combatant).kind
        self.friends = [name for name, done in people.quests(world).items() if done and name in rules.people]

    def command(self, command: str) -> None:
        if command in ("accept", "back") and self.age > _DEAF:
            self.stack.pop()

    def draw(self, canvas: Canvas) -> None:
        window, risen = canvas.window, min(self.age / _DAWN, 1.0)
        canvas.gradient(window, "#0c0a20", "#2c2450")
        canvas.gradient(window, faded("#28386c", risen), faded("#ffb070", risen))
        sun = window.at("bottom", dy=-150 - 130 * risen)
        canvas.image("blob", Box(*sun, 0, 0).place("center", 700, 500), faded("#ffd890", 0.6 * risen))
        canvas.circle(sun, 54, "#fff0c0")
        self._draw_land(canvas)
        widgets.heading(canvas, "Daylight", window.at("top", dy=76), 64, canvas.theme.accent)
        canvas.paragraph(self.words, window.place("top", 820, 200, dy=130), 21, align="center")
        x, y = window.at("bottom", dy=-112)
        for number, name in enumerate(self.friends):
            side = 1 if number % 2 else -1
            hop = 8 * abs(math.sin(self.age * 4 + number))
            draw_tile(canvas, self.rules.sheet, name, (x + side * (96 + 66 * (number // 2)), y - hop), scale=4)
        draw_tile(canvas, self.rules.sheet, self.hero, (x, y + 10), scale=6, frame=int(self.age * 2) % 2)
        if self.age > _DEAF:
            self.draw_hints(canvas, ("accept", "Go on"))

    def _draw_land(self, canvas: Canvas) -> None:
        window = canvas.window
        for color, height, roughness in _RIDGES:
            for number in range(int(window.w // 130) + 2):
                x, peak = number * 130 - height % 130, window.h - height - roughness * math.sin(number * 2.4 + height)
                canvas.polygon([(x - 230, window.h - 100), (x, peak), (x + 230, window.h - 100)], color)
        canvas.gradient(window.place("bottom", window.w, 124), "#3c5c3c", "#141c20")
