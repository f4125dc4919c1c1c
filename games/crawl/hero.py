"""What the player's actions make the hero do."""

import numpy as np

from engine import Actions, Array, Entity, Transform, World, math3d, system
from engine.collision import Slider, Walls
from engine.ecs import NOBODY, code, uncompiled
from engine.kits.combat import Energy, Health
from engine.kits.tiles import ElasticCamera, Figure, on_map
from engine.math3d import clamp_length, normalize
from engine.navigation import into_opening, way_to
from games.crawl.battle import GOOD, tell
from games.crawl.combat import Attacked, Combatant, foes_in_sight
from games.crawl.dice import roll
from games.crawl.gear import refit
from games.crawl.inventory import Inventory
from games.crawl.locales import ICE, MIRE, footing_at
from games.crawl.prowling import Prowler
from games.crawl.rules import Rules
from games.crawl.spawning import Fixture, Hero

_AT_REST = 0.25  # cells a second at which a slide on ice ends


def passable(world: World, rules: Rules) -> Array:
    """Where the hero can walk, counting the doors and pots that will give way."""
    walkable, pack = ~world.resource(Walls).solid, world.get(world.first(Hero), Inventory)
    rows = world.rows(Fixture)
    yielding = [
        code(n) for n, f in rules.furniture.items() if f.role in ("door", "pot") and (not f.key or pack.count(f.key))
    ]
    rows = rows[(world.columns(Fixture).kind[rows, None] == yielding).any(axis=1)]
    x, y = world.columns(Transform).position[rows, ::2].astype(int).T
    walkable[y, x] = True
    return walkable


def use(world: World, rules: Rules, name: str) -> None:
    """Drink an item or put it on."""
    hero, item = world.first(Hero), rules.items[name]
    health = world.get(hero, Health)
    is_of_use = item.slot or item.mana or (item.heal != "0" and health.hull < health.max_hull)
    if is_of_use and world.get(hero, Inventory).count(name):
        _use(world, rules, hero, name)


def _use(world: World, rules: Rules, hero: Entity, name: str) -> None:
    item, pack = rules.items[name], world.get(hero, Inventory)
    if item.slot:
        pack.wear(name, item.slot)
        refit(world, rules)
        return
    pack.take(name)
    own, health = world.get(hero, Combatant), world.get(hero, Health)
    healed = min(roll(world.rng, item.heal, 1 + own.level // 3), health.max_hull - health.hull)
    health.hull += healed
    world.get(hero, Energy).level += item.mana
    tell(world, on_map(world, hero), "drink", gain := f"+{healed or item.mana:.0f}", f"{item.label}: {gain}", GOOD)


def give(world: World, rules: Rules, name: str, count: int = 1) -> bool:
    """Add to the pack, unless it is for another class.

    Plain equipment is put on if it is better than what is worn. A piece with a quality is the player's to weigh up.
    """
    pack, item = world.get(world.first(Hero), Inventory), rules.items[name]
    if item.user not in ("", world.get(world.first(Hero), Combatant).kind):
        return False
    pack.add(name, count)
    worn = rules.items.get(worn_name := pack.worn.get(item.slot, ""))
    better = not worn or item.armour + item.magic > worn.armour + worn.magic
    if item.slot and better and "+" not in name + worn_name:
        use(world, rules, name)
    return True


@system(phase="input")
def control_hero(
    hero: Hero,
    own: Combatant,
    slider: Slider,
    figure: Figure,
    mana: Energy,
    entity: Entity,
    actions: Actions,
    world: World,
    dt: float,
    rules: Rules,
) -> None:
    at = on_map(world, entity)
    push = np.array([actions.axis("left", "right"), actions.axis("up", "down")])
    if push.any():  # steering calls off a click
        hero.walking, hero.quarry = False, NOBODY
    elif actions.held("walk"):
        _choose_goal(world, rules, hero, actions)
    engaged = hero.quarry != NOBODY and hero.quarry in foes_in_sight(world, 0, at, rules.attacks[own.attack].reach)
    if push.any():
        way = into_opening(world.resource(Walls).solid, at, clamp_length(push, 1), slider.size[0], inverted=True)
    elif hero.walking or hero.quarry:
        way = _way_to_goal(world, rules, hero, at, slider.size[0], engaged)
    else:
        way = np.zeros(2)

    speed, seconds, rest = rules.numbers.dash
    hero.since_dash += dt
    if actions.pressed("dash") and hero.since_dash > rest:
        hero.since_dash = 0.0
        hero.dash = normalize(way if way.any() else figure.facing) * speed
        tell(world, at, "dash")
    if hero.since_dash < seconds:
        slider.mask, slider.velocity = 0, hero.dash
    else:
        pace = rules.heroes[own.kind].speed * max(1 + hero.swiftness / 100, 0.2)
        slider.mask, slider.velocity = -1, way * pace * hero.pace / 100
        footing = footing_at(world, at[0], at[1])
        if footing == MIRE:
            slider.velocity *= rules.numbers.mire_pace
        elif footing == ICE:
            slider.velocity = hero.drift + (slider.velocity - hero.drift) * min(rules.numbers.ice_grip * dt, 1.0)
    hero.drift = slider.velocity if math3d.length(slider.velocity) > _AT_REST or way.any() else np.zeros(2)

    attack = ""
    if actions.held("power") and own.power_cooldown <= 0 and mana.spend(rules.attacks[own.power].energy):
        attack = own.power
    elif own.cooldown <= 0 and (actions.held("attack") or engaged):
        attack = own.attack
    if attack:
        foes = [hero.quarry] if engaged else foes_in_sight(world, 0, at, rules.attacks[attack].reach + 1.5)
        aim = normalize(on_map(world, foes[0]) - at) if foes else figure.facing.copy()
        world.emit(Attacked(entity, attack, aim))
    if attack or slider.velocity.any():  # the monsters leave a newcomer in peace until now
        hero.waiting = False
        for _, prowler in world.each(Prowler):
            prowler.prey = entity


@uncompiled
def _choose_goal(world: World, rules: Rules, hero: Hero, actions: Actions) -> None:
    """A click names a place or a monster to go to."""
    pointer = np.array([actions.axis("point_left", "point_right"), actions.axis("point_up", "point_down")])
    hero.goal = world.get(world.first(ElasticCamera), ElasticCamera).centre + pointer * rules.numbers.view / 2
    foes = foes_in_sight(world, 0, hero.goal + (0, 0.4), 0.9)
    hero.walking, hero.quarry = True, foes[0] if foes else NOBODY
    if actions.pressed("walk"):
        tell(world, hero.goal + (0, 0.4), "marker")


@uncompiled
def _way_to_goal(world: World, rules: Rules, hero: Hero, at: Array, size: float, engaged: bool) -> Array:
    if hero.quarry:
        hero.walking = world.alive(hero.quarry) and not engaged
        hero.goal = on_map(world, hero.quarry) if hero.walking else at
    way = way_to(passable(world, rules), at, hero.goal, size + 0.1) if hero.walking else np.zeros(2)
    hero.walking = bool(way.any())
    return way
