"""What makes a tile map a dungeon that can be played, and the editor's palette."""

from collections import Counter
from functools import partial

from PIL import ImageColor

from engine import Array
from engine.kits.tiles import Campaign, MapObject, TileMap
from engine.kits.tiles.editor import Brush, Palette, Problem
from games.crawl.entries import Furniture
from games.crawl.locales import has_dark_ambient
from games.crawl.locks import within_reach
from games.crawl.rules import Rules, listed

PROPERTIES: dict[str, int | str] = {"title": "Untitled", "ambient": "#7c7ca0", "level": 1, "kit": ""}
FLOORS = "floor", "carpet", "ice", "mire"  # the classes of tile that can be walked on
_GAPS = "water", "lava", "chasm"  # and of those that can only be seen and shot across
_GROUPS = {"prop": "Props", "monster": "Monsters", "item": "Items", "person": "People"}
_TAB = 40  # brushes that the editor has room for
_NOTHING = Furniture(solid=False)


def grids(tilemap: TileMap) -> tuple[Array, Array]:
    """Which cells stop feet, and which stop light and missiles."""
    opaque = tilemap.where("wall") | ~tilemap.where(*FLOORS, *_GAPS)
    return opaque | tilemap.where(*_GAPS), opaque


def _fault(rules: Rules, found: MapObject, solid: Array) -> str:
    (x, y), on_wall = found.cell, rules.furniture.get(found.kind, _NOTHING).on_wall
    if found.kind not in (*rules.furniture, *rules.monsters, *rules.items):
        return f"there is no such thing as {found.kind!r}"
    if not (0 <= x < solid.shape[1] and 0 <= y < solid.shape[0]) or (solid[y, x] and not on_wall):
        return f"the {found.kind} is not on a floor"
    if unknown := [name for name in listed(found.properties.get("holds", "")) if name not in rules.items]:
        return f"there is no item {unknown[0]!r}"
    if unknown := [name for name in listed(found.properties.get("wakes", "")) if name not in rules.monsters]:
        return f"there is no monster {unknown[0]!r}"
    return ""


def _out_of_reach(rules: Rules, things: list[MapObject], start: MapObject, solid: Array) -> list[Problem]:
    kinds = [(found.cell, rules.furniture.get(found.kind, _NOTHING)) for found in things]
    locks = {cell: kind.key for cell, kind in kinds if kind.key}
    held = [(found.cell, name) for found in things for name in (found.kind, *listed(found.properties.get("holds", "")))]
    for (x, y), kind in kinds:
        solid[y, x] |= kind.solid and kind.role not in ("door", "pot")
    near, bosses = within_reach(~solid, start.cell, locks, held), [n for n, b in rules.monsters.items() if b.boss]
    needed = "stairs", *locks.values(), *bosses, *(name for name, kind in rules.furniture.items() if kind.task)
    missed = [(cell, name) for cell, name in held if name in needed and not near[cell[::-1]]]
    problems = [
        Problem(f"the {name.replace('stairs', 'exit').replace('_', ' ')} is out of reach", cell)
        for cell, name in missed
    ]
    return problems + [Problem("this gate has no key", c) for c, key in locks.items() if all(key != n for _, n in held)]


def faults(rules: Rules, tilemap: TileMap) -> list[Problem]:
    """Why a map cannot be played, whatever campaign it is in."""
    given = PROPERTIES | tilemap.properties
    solid, things = grids(tilemap)[0], [found for found in tilemap.objects if found.kind]
    misplaced = [Problem(text, found.cell) for found in things if (text := _fault(rules, found, solid))]
    starts = [found for found in things if found.kind == "start"]
    problems = misplaced or (_out_of_reach(rules, things, starts[0], solid) if starts else [])
    problems += [Problem("there is a second start", found.cell) for found in starts[1:]]
    if not starts:
        problems.append(Problem("there is no start"))
    if all(found.kind != "stairs" for found in things):
        problems.append(Problem("there is no exit: place stairs"))
    if given["level"] not in range(1, 31):
        problems.append(Problem("the level must be from 1 to 30"))
    problems += [Problem(f"there is no item {n!r} for the kit") for n in listed(given["kit"]) if n not in rules.items]
    try:
        ImageColor.getrgb(str(given["ambient"]))
    except ValueError:
        problems.append(Problem("the ambient light is not a colour"))
    else:
        problems += _lack_of_fire(rules, things) if has_dark_ambient(tilemap) else []
    return problems


def _lack_of_fire(rules: Rules, things: list[MapObject]) -> list[Problem]:
    """With no fire that is always there, a torch that went out would leave a dark map's stairs sealed for ever."""
    if any(rules.furniture.get(found.kind, _NOTHING).is_fire for found in things):
        return []
    needs_light = [name for name, kind in rules.furniture.items() if kind.task and kind.role == "cold"]
    needs_light += [name for name, breed in rules.monsters.items() if breed.boss and breed.shrouded]
    stranded = [found for found in things if found.kind in needs_light]
    return [Problem(f"the {found.kind} needs a fire on its map, to light a torch at", found.cell) for found in stranded]


def _exits(rules: Rules, tilemap: TileMap) -> list[tuple[MapObject, str]]:
    """Each flight of stairs, with its link."""
    stairs = [found for found in tilemap.objects if rules.role(found.kind) == "stairs"]
    return [(found, str(found.properties.get("to", "")).strip()) for found in stairs]


def broken_links(rules: Rules, campaign: Campaign, name: str) -> list[Problem]:
    return [
        Problem(f"the campaign has no map {link!r}", found.cell)
        for found, link in _exits(rules, campaign.maps[name])
        if link and not campaign.named(link)
    ]


def dead_end(rules: Rules, campaign: Campaign, name: str) -> list[Problem]:
    """A problem if no way from this map leads to the ending. One without stairs has a problem of its own."""
    reached = [name]
    for here in reached:  # the list grows as it is walked
        onward = [campaign.after(here, link) for _, link in _exits(rules, campaign.maps[here])]
        if None in onward or not onward:
            return []
        reached += [there for there in dict.fromkeys(onward) if there and there not in reached]
    words = "these stairs lead only to their own map" if reached == [name] else "no way from here leads to the ending"
    return [Problem(words, _exits(rules, campaign.maps[name])[0][0].cell)]


def check(rules: Rules, campaign: Campaign, name: str) -> list[Problem]:
    """All that is wrong with one of a campaign's maps."""
    return faults(rules, campaign.maps[name]) + broken_links(rules, campaign, name) + dead_end(rules, campaign, name)


def palette(rules: Rules) -> Palette:
    brushes = Brush.all_in(rules.tiles, "Ground")
    for name in (*rules.furniture, *rules.monsters, *rules.plain_items):
        role, tile = rules.role(name), rules.sheet.gid(name) - rules.sheet.first
        group = _GROUPS.get(role, "Fittings")
        brushes.append(brush := Brush(name.replace("_", " ").title(), group, rules.sheet, tile, "things", kind=name))
        brush.unique, holds = role == "start", rules.furniture.get(name, _NOTHING).holds
        brush.properties = {"to": ""} if role == "stairs" else {"holds": holds} if holds or role == "monster" else {}
        if role in ("chest", "cold", "switch"):
            brush.properties["wakes"] = ""
    on_tab = Counter[str]()
    for brush in brushes:
        on_tab[brush.group] += 1
        if on_tab[brush.group] > _TAB:
            brush.group = f"{brush.group} 2"
    return Palette(brushes, next(b for b in brushes if b.label == "Flagstones"), partial(check, rules), PROPERTIES)
