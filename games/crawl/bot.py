"""A player for --autoplay. It keeps nothing between ticks, so it plays a loaded game as it would have played on."""

import numpy as np

from engine import Actions, Array, Body, Transform, World, math3d
from engine.collision import Slider, Walls
from engine.kits.combat import Health
from engine.kits.tiles import on_map
from engine.math3d import length, normalize
from engine.navigation import FlowField, way_to
from games.crawl.combat import Blow, Combatant, foes_in_sight
from games.crawl.hero import passable
from games.crawl.prowling import Prowler
from games.crawl.rules import Rules
from games.crawl.spawning import Hero, places_of


def _errand(world: World, rules: Rules, at: Array, hurt: bool) -> Array:
    """The way to the nearest monster or prize that can be reached, and last of all to the stairs."""
    walkable, roles = passable(world, rules), [*["shrine"] * hurt, "chest", "item"]
    monsters, far = world.columns(Transform).position[world.rows(Prowler), ::2], FlowField(walkable, at).distance
    places, far = np.vstack([monsters, *(places_of(world, rules, role) for role in roles)]), np.pad(far, 1, "edge")
    x, y = places.astype(int).T + 1
    costs = np.min([far[y, x - 1], far[y, x + 1], far[y - 1, x], far[y + 1, x]], axis=0)
    if not np.isfinite(costs).any():
        places = places_of(world, rules, "stairs")
        costs = far[tuple(places.astype(int).T[::-1] + 1)]
    return way_to(walkable, at, places[costs.argmin()], 0.7)


def _sidestep(world: World, at: Array) -> Array | None:
    """The way out of the path of a missile that is about to strike."""
    for shot, (blow, body) in world.query(Blow, Body):
        if blow.side and not blow.target:
            way, offset = normalize(body.velocity[::2]), at - on_map(world, shot)
            if 0 < math3d.dot(offset, way) < 2.5 and abs(math3d.dot(offset, aside := way[::-1] * (-1, 1))) < 0.7:
                return aside * np.copysign(1, math3d.dot(offset, aside))
    return None


def play(world: World, rules: Rules) -> dict[str, float]:
    if not world.has(hero := world.first(Hero), Slider):
        return {}
    own, health, at = world.get(hero, Combatant), world.get(hero, Health), on_map(world, hero)
    attack, share, dodge = rules.attacks[own.attack], health.hull / health.max_hull, _sidestep(world, at)
    foes, crowd = (foes_in_sight(world, 0, at, min(rules.attacks[n].reach, 4.5)) for n in (own.attack, own.power))
    way = dodge if dodge is not None else np.zeros(2) if foes else _errand(world, rules, at, share < 0.8)
    if dodge is None and foes and attack.kind != "melee" and length(at - on_map(world, foes[0])) < 2.4:
        way = FlowField(~world.resource(Walls).solid, on_map(world, foes[0]), 5).directions(at, away=True)[0]
    wishes = {"attack": bool(foes), "power": len(crowd) > 2 or any(world.get(foe, Health).hull > 50 for foe in crowd)}
    wishes |= {"dash": dodge is not None and share < 0.7, "drink": share < 0.4 and world.tick % 2 == 0}
    moves = Actions.split("left", "right", way[0]) | Actions.split("up", "down", way[1])
    return moves | {action: float(wished) for action, wished in wishes.items()}
