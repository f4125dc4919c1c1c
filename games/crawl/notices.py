"""What the HUD announces: a new place, a new kind of monster, a boss, and who has a quest."""

import math

from engine import World
from engine.ai import Brain
from engine.kits.combat import Health
from engine.kits.tiles import Darkness, TileMap, above, on_map, overhead
from engine.ui import Box, Canvas, faded, widgets
from games.crawl import people
from games.crawl.combat import Combatant
from games.crawl.entries import Breed
from games.crawl.mood import AT_PEACE
from games.crawl.rules import Rules
from games.crawl.spawning import Fixture, Hero

_SECONDS = 6.0  # for which a place or a monster is announced


def quest_marks(canvas: Canvas, world: World, rules: Rules) -> None:
    """Over each person who has a quest to give, or a reward."""
    for person in people.everyone(world, rules):
        name, (x, y) = world.get(person, Fixture).kind, on_map(world, person)
        if world.resource(Darkness).explored[int(y), int(x)] > 0 and people.has_news(world, rules, name):
            at = canvas.project(above((x, y), 1.65 + 0.06 * math.sin(world.time * 4)))[0]
            mark = "?" if name in people.quests(world) else "!"
            canvas.circle(at, 15, canvas.theme.accent)
            canvas.text(mark, at, 26, "#301810", "center", face="black", shadow=False)


def draw(canvas: Canvas, world: World, rules: Rules, room: Box, clear: list[Box]) -> None:
    """One at a time: a boss's bar, or else a monster that was just met, or else the place."""
    hero = world.get(world.first(Hero), Hero)
    if boss := _roused_boss(world, rules):
        room = room._replace(h=68)
        with overhead.giving_way(canvas, room, clear):
            health = world.get(boss, Health)
            breed, share = rules.breeds[world.get(boss, Combatant).kind], health.hull / health.max_hull
            canvas.cached((breed.label, share), lambda: _boss_bar(canvas, breed, share, room))
    elif hero.met and world.time - hero.last_met < _SECONDS and (met := rules.monsters.get(hero.met[-1])):
        with overhead.giving_way(canvas, room, clear):
            _announce(canvas, met.label, met.text, world.time - hero.last_met, room)
    elif world.time - hero.arrived < _SECONDS:
        given = world.resource(TileMap).properties
        with overhead.giving_way(canvas, room, [] if hero.waiting else clear):
            _announce(canvas, str(given["title"]), str(given.get("story", "")), world.time - hero.arrived, room)


def _roused_boss(world: World, rules: Rules) -> int:
    rows = world.rows(Combatant, Brain)
    kinds, states = world.columns(Combatant).kind[rows].tolist(), world.columns(Brain).state[rows].tolist()
    for entity, kind, state in zip(world.ids[rows].tolist(), kinds, states):
        if kind in rules.bosses and state not in AT_PEACE:
            return int(entity)
    return 0


def _boss_bar(canvas: Canvas, breed: Breed, share: float, room: Box) -> None:
    canvas.rect(room, faded(canvas.theme.panel, 0.8), radius=canvas.theme.radius)
    widgets.heading(canvas, breed.label, room.at("top", dy=15), 20, width=room.w - 20)
    widgets.bar(canvas, room.place("top", room.w - 24, 8, dy=31), share, breed.color)
    canvas.text(breed.text, room.at("bottom", dy=-14), 14, canvas.theme.dim, "center", width=room.w - 20)


def _announce(canvas: Canvas, title: str, words: str, age: float, room: Box) -> None:
    def draw_it() -> None:
        canvas.rect(room if words else room._replace(h=52), faded(canvas.theme.panel, 0.8), radius=canvas.theme.radius)
        widgets.heading(canvas, title, room.at("top", dy=26), 32, canvas.theme.accent, width=room.w - 20)
        canvas.text(words, room.at("bottom", dy=-20), 17, None, "center", face="italic", width=room.w - 20)

    before = canvas.opacity
    canvas.opacity *= min((_SECONDS - age) / 0.5, 1.0)
    canvas.cached((title, words), draw_it)
    canvas.opacity = before
