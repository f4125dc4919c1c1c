"""A player for --autoplay. It knows what the screen and the map show, and no more.

It keeps nothing between ticks, so it plays a loaded game as it would have played on.
"""

import numpy as np

from engine import Actions, Array, Body, Transform, World, math3d
from engine.collision import Slider, Walls
from engine.ecs import row_of
from engine.input import command_action
from engine.kernel import kernel
from engine.kits.combat import Health
from engine.kits.tiles import Darkness, ElasticCamera, Journal, on_map
from engine.math3d import length, normalize
from engine.navigation import FlowField, line_of_sight, way_to
from games.crawl import feats, people, torches
from games.crawl.bosses import Mark
from games.crawl.combat import Blow, Combatant, foes_in_sight
from games.crawl.fixtures import SEALED
from games.crawl.hero import passable
from games.crawl.inventory import Inventory
from games.crawl.orders import Buy, FinishQuest, Learn, TakeQuest, Use
from games.crawl.rules import Rules
from games.crawl.spawning import Fixture, Hero, places_of

_NARROWEST = 4 / 3  # of windows, in width for its height
_WAYS = normalize(np.array([(x, y) for x in (-1.0, 0.0, 1.0) for y in (-1.0, 0.0, 1.0) if x or y]))
_CHASE = 10.0  # cells that it will walk to a monster
_SEARCH, _EACH_PLACE = 25.0, 6.0  # seconds for which it looks for a boss, and heads for one place while it does
_POTIONS = 8  # as many as it buys


def _on_screen(world: World, rules: Rules, entities: list[int]) -> list[int]:
    if not entities:
        return entities
    (middle_x, middle_y), half = world.each(ElasticCamera)[0][1].centre.tolist(), rules.numbers.view / 2
    places, explored = world.columns(Transform).position[row_of(np.array(entities))], world.resource(Darkness).explored
    return [
        entity
        for entity, (x, _, y) in zip(entities, places.tolist())
        if abs(x - middle_x) <= _NARROWEST * half and abs(y - middle_y) <= half and explored[int(y), int(x)] > 0
    ]


def _foes(world: World, rules: Rules, at: Array, reach: float) -> list[int]:
    return _on_screen(world, rules, foes_in_sight(world, 0, at, reach))


@kernel(lean=True)
def _nearest(far: Array, explored: Array, places: Array, chased: int) -> tuple[float, float, float]:
    """The walk to the nearest of some explored places or of the cells beside the unknown, and where that is.

    The first `chased` places count only within a short walk.
    """
    (height, width), best = far.shape, (np.inf, 0.0, 0.0)
    for n in range(len(places)):
        x, y = int(places[n, 0]), int(places[n, 1])
        steps = min(far[y, max(x - 1, 0)], far[y, min(x + 1, width - 1)])
        steps = min(steps, far[max(y - 1, 0), x], far[min(y + 1, height - 1), x])
        if explored[y, x] > 0 and steps < best[0] and (n >= chased or steps < _CHASE):
            best = steps, places[n, 0], places[n, 1]
    for y in range(height):
        for x in range(width):
            if far[y, x] < best[0]:
                least = min(explored[y, max(x - 1, 0)], explored[y, min(x + 1, width - 1)])
                if min(least, explored[max(y - 1, 0), x], explored[min(y + 1, height - 1), x]) <= 0:
                    best = far[y, x], x + 0.5, y + 0.5
    return best


def goal(world: World, rules: Rules, at: Array, hurt: bool, far: Array) -> Array:
    """The nearest monster in sight, known prize or edge of the unknown. When there is none, the stairs.

    `far[y, x]` is the length of the walk to each cell, over those that are explored.
    """
    torch, explored = world.get(world.first(Hero), Hero).torch, world.resource(Darkness).explored
    if torch < torches.LOW and (fire := _nearest_fire(world, far)) is not None:
        return fire
    monsters = [on_map(world, foe)[None] for foe in _foes(world, rules, at, _CHASE + 1)]
    roles = ["chest", "item", "switch", *(["cold"] if torch > 0 else []), *(["shrine"] if hurt else [])]
    prizes = [places_of(world, rules, role) for role in roles]
    prizes += [on_map(world, one)[None] for one in people.everyone(world, rules) if _dealings(world, rules, one)]
    places = np.ascontiguousarray(np.concatenate([*monsters, *prizes]))
    steps, x, y = _nearest(far, explored, places, len(monsters))
    return np.array([x, y]) if steps < np.inf else _way_out(world, rules, at, far)


def _nearest_fire(world: World, far: Array) -> Array | None:
    """Of those on the explored part of the map."""
    fires, explored = torches.fires(world), world.resource(Darkness).explored
    walks = [
        far[max(y - 1, 0) : y + 2, max(x - 1, 0) : x + 2].min() if explored[y, x] > 0 else np.inf
        for x, y in fires.astype(int).tolist()
    ]
    return fires[np.argmin(walks)] if min(walks, default=np.inf) < np.inf else None


def _dealings(world: World, rules: Rules, person: int) -> list[object]:
    """What it would ask of a person: a quest, a reward, or a potion."""
    name, pack = world.get(person, Fixture).kind, world.get(world.first(Hero), Inventory)
    if people.has_news(world, rules, name):
        return [FinishQuest() if name in people.quests(world) else TakeQuest()]
    can_buy = "potion" in rules.people[name].sells and pack.count("gold") >= people.cost(world, rules, "potion")
    return [Buy("potion")] if can_buy and pack.count("potion") < _POTIONS else []


def _way_out(world: World, rules: Rules, at: Array, far: Array) -> Array:
    """The stairs that it has taken least. It roams if they were sealed just now, or if it has yet to step off them."""
    stairs = [
        (fixture.taken, far[int(y), int(x)], fixture.wait, x, y)
        for entity, fixture in world.each(Fixture)
        for x, y in [on_map(world, entity)]
        if rules.role(fixture.kind) == "stairs" and np.isfinite(far[int(y), int(x)])
    ]
    lines = (world.find_resource(Journal) or Journal()).lines
    sealed = any(text == SEALED and world.time - time < _SEARCH for time, text, _ in lines)
    if stairs and not sealed and min(stairs)[2] != np.inf:
        return np.array(min(stairs)[3:])
    floor = np.argwhere(np.isfinite(far))[:, ::-1] + 0.5
    return floor[int(world.time / _EACH_PLACE) * 7919 % len(floor)] if len(floor) else at  # a prime, to scatter them


def _sidestep(world: World, at: Array) -> Array | None:
    """The way out of the path of a missile that is about to strike."""
    for shot, (blow, body) in world.query(Blow, Body):
        if blow.side and not blow.target:
            way, offset = normalize(body.velocity[::2]), at - on_map(world, shot)
            if 0 < math3d.dot(offset, way) < 2.5 and abs(math3d.dot(offset, aside := way[::-1] * (-1, 1))) < 0.7:
                return aside * np.copysign(1, math3d.dot(offset, aside))
    return None


def _off_the_marks(world: World, at: Array) -> Array | None:
    """If it stands in or by a mark on the floor, the way to the nearest place that is clear of them all."""
    if not len(rows := world.rows(Mark)):
        return None
    marks, radii = world.columns(Transform).position[rows, ::2], world.columns(Mark).radius[rows] + 0.35
    if not (length(marks - at) < radii).any():
        return None
    places = np.vstack([at + _WAYS * cells for cells in (0.6, 1.2, 1.8, 2.4, 3.0)])
    unmarked = (length(places[:, None] - marks) > radii).all(axis=1)
    free = unmarked & line_of_sight(~world.resource(Walls).solid, at, places, 0.6)
    return _WAYS[free.argmax() % len(_WAYS)] if free.any() else None


def _from_the_menus(world: World, rules: Rules) -> list[str]:
    """A feat that is owed, from those that it has least of, dearer equipment, and any dealings with a person."""
    entity, hero = world.each(Hero)[0]
    pack, offered = world.get(entity, Inventory), [n for n in feats.offered(world, rules) if not rules.feats[n].spell]
    prices = {slot: rules.items[name].price for slot, name in pack.worn.items()}
    dearer = [n for n in sorted(pack.items) if (item := rules.items[n]).slot and item.price > prices.get(item.slot, -1)]
    commands: list[object] = [*map(Learn, sorted(offered, key=hero.feats.count)[:1]), *map(Use, dearer[:1])]
    if person := people.within_earshot(world, rules):
        commands += _dealings(world, rules, person)
    return [command_action(command) for command in commands]


def _can_be_wounded(world: World, foe: int) -> bool:
    own = world.get(foe, Combatant)
    return own.lit or not own.shrouded


def play(world: World, rules: Rules) -> dict[str, float]:
    if not world.has(hero := world.first(Hero), Slider):
        return {}
    own = world.get(hero, Combatant)
    health = world.get(hero, Health)
    at = on_map(world, hero)
    attack, share = rules.attacks[own.attack], health.hull / health.max_hull
    dodge = away if (away := _off_the_marks(world, at)) is not None else _sidestep(world, at)
    foes, crowd = (_foes(world, rules, at, min(rules.attacks[n].reach, 4.5)) for n in (own.attack, own.power))
    foes, crowd = ([foe for foe in some if _can_be_wounded(world, foe)] for some in (foes, crowd))
    known = world.resource(Darkness).explored > 0
    if dodge is not None:
        way = dodge
    elif not foes:
        walkable = passable(world, rules) & known
        way = way_to(walkable, at, goal(world, rules, at, share < 0.8, FlowField(walkable, at).distance), 0.7)
    elif attack.kind != "melee" and length(at - on_map(world, foes[0])) < 2.4:
        way = FlowField(~world.resource(Walls).solid & known, on_map(world, foes[0]), 5).directions(at, away=True)[0]
    else:
        way = np.zeros(2)
    breeds = [rules.breeds[world.get(foe, Combatant).kind] for foe in crowd]
    boss = any(breed.boss or breed.guards for breed in breeds)
    wishes = {"attack": bool(foes), "power": len(crowd) > 2 or boss}
    wishes |= {"dash": dodge is not None and share < 0.7, "drink": share < 0.5 and world.tick % 2 == 0}
    wishes |= dict.fromkeys(_from_the_menus(world, rules) if world.tick % 30 == 0 else (), True)
    moves = Actions.split("left", "right", way[0]) | Actions.split("up", "down", way[1])
    return moves | {action: float(wished) for action, wished in wishes.items()}
