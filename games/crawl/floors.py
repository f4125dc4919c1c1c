"""Generated floors. Each is put through the editor's checks, and is drawn again until it passes them."""

import numpy as np

from engine import Array, EngineError
from engine.kits.tiles import Campaign, TileMap
from games.crawl import maps
from games.crawl.building import GRID, Builder, Room
from games.crawl.entries import Region
from games.crawl.rules import Rules

TITLE = "The Deeps"
_ROOMS, _MONSTERS = (4, 7), (3, 6)  # on a floor, and before the builder adds to them in a room; the upper is left out
_TRIES = 200


def campaign(rules: Rules, seed: int) -> Campaign:
    """One floor for each treasure of each region."""
    places = [(region, n) for region in rules.floors.regions.values() for n in range(len(region.treasure))]
    built = {}
    for depth, (region, n) in enumerate(places, 1):
        built[f"floor{depth}"] = tilemap = _floor(rules, region, n, np.random.default_rng([seed, depth]))
        tilemap.properties["title"] = f"Floor {depth} of {len(places)}"
    return Campaign(TITLE, rules.floors.ending, built)


def _floor(rules: Rules, region: Region, n: int, rng: np.random.Generator) -> TileMap:
    for _ in range(_TRIES):
        rooms = _rooms(region, n, rng)
        rooms[0].people = rules.floors.trader if n % 2 else ""
        tilemap = Builder(rules, region, rng, _clouds).build(rooms)
        if not (problems := maps.faults(rules, tilemap)):
            return tilemap
    raise EngineError(f"crawl/floors.toml: no floor of {region.title} can be finished: {problems[0].text}")


def _layout(rng: np.random.Generator) -> list[tuple[int, int]]:
    """Places on the grid, each beside an earlier one. The way into the last runs north or south, as a gate needs."""
    while True:
        places = [(int(rng.integers(GRID)), int(rng.integers(GRID)))]
        for _ in range(rng.integers(*_ROOMS) - 1):
            free = [(x, y) for x in range(GRID) for y in range(GRID) if (x, y) not in places and _beside(places, x, y)]
            places.append(free[rng.integers(len(free))])
        if _beside(places, *places[-1])[-1][0] == places[-1][0]:
            return places


def _beside(places: list[tuple[int, int]], x: int, y: int) -> list[tuple[int, int]]:
    return [place for place in places if abs(place[0] - x) + abs(place[1] - y) == 1]


def _rooms(region: Region, n: int, rng: np.random.Generator) -> list[Room]:
    """The last room is behind a gate. Its key and the floor's treasure are in chests on the way."""
    rooms = [
        Room(x, y, str(rng.choice(region.styles)), " ".join(rng.choice(region.monsters, rng.integers(*_MONSTERS))))
        for x, y in _layout(rng)
    ]
    metal, (with_key, with_treasure) = rng.choice(["brass", "silver"]), 1 + rng.permutation(len(rooms) - 2)[:2]
    rooms[with_key].chest, rooms[with_treasure].chest = f"{metal}_key, potion", f"{region.treasure[n]}, gold"
    rooms[0].monsters, rooms[-1].gate = " ".join(rooms[0].monsters.split()[:3]), f"{metal}_door"
    if region.boss and n == len(region.treasure) - 1:
        rooms[-1].style, rooms[-1].monsters = region.lair, " ".join([region.boss, *rooms[-1].monsters.split()[:2]])
    return rooms


def _clouds(rng: np.random.Generator, shape: tuple[int, ...], feature: float) -> Array:
    """Random numbers on a coarse lattice, blended with arithmetic that is the same on every machine."""
    (y, down), (x, across) = (np.divmod(indices / (feature / 2), 1) for indices in np.indices(shape))
    y, x = y.astype(int), x.astype(int)
    lattice = rng.random((y.max() + 2, x.max() + 2))
    upper, lower = (lattice[row, x] * (1 - across) + lattice[row, x + 1] * across for row in (y, y + 1))
    return upper * (1 - down) + lower * down
