"""What is drawn over the dungeon."""

import math
from functools import partial

import numpy as np

from engine import Array, Outcome, Transform, World
from engine.kernel import kernel
from engine.kits.combat import Energy, Health
from engine.kits.tiles import Darkness, on_map, overhead
from engine.ui import Box, Canvas, widgets
from games.crawl import aims, feats, notices, people, torches
from games.crawl.combat import Blow, Combatant
from games.crawl.inventory import Inventory
from games.crawl.locales import is_dark
from games.crawl.prowling import Prowler
from games.crawl.rules import Rules
from games.crawl.spawning import Fixture, Hero, places_of

_MAP_WIDTH = 184
_MARKS = {"stairs": "#7ae8f2", "door": "#c08a52", "chest": "#ffd35a", "shrine": "#7ab0ff", "person": "#90e878"}
_MARKS |= {"cold": "#8088b0", "switch": "#ff70c0"}


@kernel(lean=True)
def _unveiled(rows: Array, position: Array, explored: Array, eye: Array, reach: float, found: Array) -> int:
    """List the rows of those that are near the eye and not under the veil. Returns how many."""
    (height, width), count = explored.shape, 0
    for row in rows:
        x, y = position[row, 0], position[row, 2]
        near = max(abs(x - eye[0]), abs(y - eye[2])) < reach
        if near and explored[min(max(int(y), 0), height - 1), min(max(int(x), 0), width - 1)] > 0:
            found[count], count = row, count + 1
    return count


def threats(canvas: Canvas, world: World, rules: Rules) -> list[Box]:
    """Where the monsters and their missiles are on the canvas. Those under the veil are left out."""
    rows = world.rows(Prowler)
    shots = world.rows(Blow)
    position = world.columns(Transform).position
    rows = np.concatenate([rows, shots[world.columns(Blow).side[shots] != 0]])
    cell, explored = canvas.window.h / rules.numbers.view, world.resource(Darkness).explored
    reach = max(canvas.window.w, canvas.window.h) / 2 / cell + 2
    rows = rows[: _unveiled(rows, position, explored, canvas.views[0].eye, reach, rows) if canvas.views else 0]
    boxes = []
    kinds = world.columns(Combatant).kind
    is_shot = world.present(Blow)
    for row, (x, y) in zip(rows.tolist(), canvas.project(position[rows])[0].tolist()):
        half = cell * (0.5 if is_shot[row] else 1.3 if kinds.item(row) in rules.bosses else 0.7)
        boxes.append(Box(x - half, y - 1.9 * half, 2 * half, 2 * half))
    return boxes


def _status(canvas: Canvas, world: World, rules: Rules, entity: int, room: Box) -> None:
    hero = world.get(entity, Hero)
    own = world.get(entity, Combatant)
    health = world.get(entity, Health)
    pack = world.get(entity, Inventory)
    box, steps = widgets.panel(canvas, room), [0, *rules.numbers.experience, math.inf]
    x, width, earned = box.x + 58, box.w - 58, hero.experience - steps[own.level - 1]
    gold = canvas.text(f"{pack.count('gold')} gold", box.at("top right", dy=7), 15, canvas.theme.accent, "right")
    name = hero.name or rules.heroes[own.kind].label
    canvas.text(f"{name} {own.level}", (x, box.y + 7), 18, width=width - gold.w - 10)
    widgets.bar(canvas, life := Box(x, box.y + 21, width, 18), health.hull / health.max_hull, "#d8434a")
    canvas.text(f"{health.hull:.0f} / {health.max_hull:.0f}", life.at(), 15, None, "center")
    widgets.bar(canvas, Box(x, box.y + 43, width, 8), world.get(entity, Energy).level / 100, "#5890f0")
    widgets.bar(canvas, Box(x, box.y + 55, width, 4), earned / max(steps[own.level] - steps[own.level - 1], 1))
    overhead.icon(canvas, rules.sheet, own.kind, box.place("left", 52, 52), 26)
    for n, key in enumerate(name for name in sorted(pack.items) if name.endswith("_key")):
        overhead.icon(canvas, rules.sheet, key, Box(room.x + n * 36, room.y + room.h + 36, 48, 48), 16)


def _torch(canvas: Canvas, rules: Rules, share: float, is_lit: bool, room: Box) -> None:
    canvas.rect(room, canvas.theme.panel, radius=canvas.theme.radius)
    overhead.icon(
        canvas, rules.sheet, "torch", room.place("left", 40, 40, dx=2, dy=3), 22, "white" if share else "gray"
    )
    inside = Box(room.x + 44, room.y + 12, room.w - 56, 8)
    if share:
        widgets.bar(canvas, inside, share, "#ffa050" if share > torches.LOW else canvas.theme.danger)
    else:
        canvas.text("Find a fire" if is_lit else "In the dark!", inside.at("left"), 15, canvas.theme.danger)


def _slots(canvas: Canvas, world: World, rules: Rules, hero: int, clear: list[Box]) -> None:
    pack, power = world.get(hero, Inventory), rules.attacks[world.get(hero, Combatant).power]
    slots = {
        "attack": ("Attack", rules.picture(pack.worn["weapon"]), True),
        "power": (power.label, "power", world.get(hero, Energy).level >= power.energy),
        "dash": ("Dash", "boots", world.get(hero, Hero).since_dash > rules.numbers.dash[2]),
        "drink": (f"Heal ×{pack.count('potion')}", "potion", pack.count("potion") > 0),
        "inventory": ("Pack", "pack", True),
    }
    room = canvas.area.place("bottom right", _slots_width(canvas), 74)
    shown = *slots.values(), *map(canvas.controls.hint, slots)
    with overhead.giving_way(canvas, room.inset(0, -10), clear):
        canvas.cached(shown, lambda: _draw_slots(canvas, rules, slots, room))


def _status_width(canvas: Canvas) -> float:
    return 310 + 160 * (canvas.text_size - 1)


def _notice_room(canvas: Canvas) -> Box:
    """Between the hero's bars and the small map, or under them in a narrow window."""
    area, left = canvas.area, _status_width(canvas) + 12
    free = area.w - left - _MAP_WIDTH - 12
    if free < 560:
        return area.place("top", 620, 84, dy=166)
    return Box(area.x + left, area.y, free, 84).place("top", min(free, 640), 84)


def _slots_width(canvas: Canvas) -> float:
    return 420 + 260 * (canvas.text_size - 1)


def _draw_slots(canvas: Canvas, rules: Rules, slots: dict[str, tuple[str, str, bool]], room: Box) -> None:
    boxes = room.columns(len(slots), 4)
    for (action, (label, _, ready)), box in zip(slots.items(), boxes):
        widgets.panel(canvas, box)
        widgets.keycap(canvas, canvas.controls.hint(action), box.at("top"), "center")
        color = None if ready else canvas.theme.dim
        canvas.text(label, box.at("bottom", dy=-13), 15, color, "center", width=box.w - 4)
    for (_, picture, ready), box in zip(slots.values(), boxes):
        overhead.icon(canvas, rules.sheet, picture, box.place("top", 36, 36, dy=14), 18, "white" if ready else "gray")


def _minimap(canvas: Canvas, world: World, rules: Rules, room: Box) -> None:
    """It is drawn again only when the hero comes to another cell, more is explored, or a fixture or a monster goes."""
    at = tuple(side // 1 + 0.5 for side in on_map(world, world.first(Hero)).tolist())

    def draw() -> None:
        marks = [(places_of(world, rules, role), color) for role, color in _MARKS.items()]
        if is_dark(world):
            marks.insert(0, (torches.fires(world), "#ff7838"))
        overhead.minimap(canvas, world, widgets.panel(canvas, room), at, [*marks, (at, "white")])
        widgets.keycap(canvas, key, room.at("bottom left", 6, -14))
        words = aims.aim(world, rules)
        plate = room.place("bottom right", canvas.measure(words, 15) + 20, 28, dy=32)
        canvas.rect(plate, canvas.theme.panel, radius=canvas.theme.radius)
        canvas.text(words, plate.at(), 15, canvas.theme.accent, "center")

    known, key = (world.resource(Darkness).explored > 0).tobytes(), canvas.controls.hint("map")
    fixtures = world.columns(Fixture).kind[world.rows(Fixture)].tobytes()
    canvas.cached((at, key, known, fixtures, world.stats["kills"]), draw)


def draw(canvas: Canvas, world: World, rules: Rules) -> None:
    """Each piece turns faint while a monster is behind it."""
    entity, hero = world.each(Hero)[0]
    area = canvas.area
    clear = threats(canvas, world, rules)
    overhead.health_bars(canvas, world, Hero)
    notices.quest_marks(canvas, world, rules)
    overhead.callouts(canvas, world)
    overhead.journal(canvas, world, area.place("bottom left", area.w - _slots_width(canvas) - 14, 100), clear)
    mana, carried = world.get(entity, Energy).level // 2, tuple(sorted(world.get(entity, Inventory).items.items()))
    health, own = world.get(entity, Health), world.get(entity, Combatant)
    shown = hero.name, own.kind, own.level, health.hull, health.max_hull, mana, hero.experience, carried
    with overhead.giving_way(canvas, room := area.place("top left", _status_width(canvas), 84), clear):
        canvas.cached(shown, lambda: _status(canvas, world, rules, entity, room))
    if is_dark(world):
        share = math.ceil(hero.torch * 50) / 50
        with overhead.giving_way(canvas, room := area.place("top left", 190, 32, dy=88), clear):
            canvas.cached(("torch", share, own.lit), lambda: _torch(canvas, rules, share, own.lit, room))
    _slots(canvas, world, rules, entity, clear)
    with overhead.giving_way(canvas, room := area.place("top right", _MAP_WIDTH, 126), clear):
        _minimap(canvas, world, rules, room)
    if outcome := world.find_resource(Outcome):
        widgets.banner(canvas, outcome.title, 1, color=canvas.theme.accent if outcome.won else canvas.theme.danger)
    else:
        notices.draw(canvas, world, rules, _notice_room(canvas), clear)
        _prompts(canvas, world, rules, clear)


def _prompts(canvas: Canvas, world: World, rules: Rules, clear: list[Box]) -> None:
    """Over the bar: what can be done now, besides fighting."""
    device, rows = canvas.controls.device, []
    if feats.offered(world, rules):
        rows.append([("feats", "Choose a feat or a spell")])
    if person := people.within_earshot(world, rules):
        rows.append([("talk", f"Talk to {rules.label(world.get(person, Fixture).kind)}")])
    for n, row in enumerate(rows):
        foot = canvas.area.at("bottom right", -193, -106 - 36 * n)
        with overhead.giving_way(canvas, Box(*foot, 0, 0).place("center", 386, 32), clear):
            key = n, device, *row, canvas.controls.hint(row[0][0].split()[0])
            canvas.cached(key, partial(widgets.hints, canvas, row, foot, "center", plate=True))
