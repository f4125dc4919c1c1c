"""What the player's actions make the hero do."""

import numpy as np

from engine import Actions, Array, Transform, World
from engine.collision import Slider, Walls
from engine.ecs import NOBODY, code
from engine.kits.combat import Energy, Health
from engine.kits.tiles import ElasticCamera, Figure, on_map
from engine.math3d import clamp_length, normalize
from engine.navigation import into_opening, way_to
from games.crawl.battle import GOOD, tell
from games.crawl.combat import Attacked, Combatant, foes_in_sight
from games.crawl.dice import roll
from games.crawl.gear import refit
from games.crawl.inventory import Inventory
from games.crawl.prowling import Prowler
from games.crawl.rules import Rule, Rules
from games.crawl.spawning import Fixture, Hero


def orders(actions: Actions) -> list[tuple[str, str]]:
    """The actions just pressed, each split at its colon, as "use:potion" is."""
    return [action.partition(":")[::2] for action in sorted(actions.now) if actions.pressed(action)]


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
    pack = world.get(hero, Inventory)
    own = world.get(hero, Combatant)
    health = world.get(hero, Health)
    if item.slot and pack.wear(name, item.slot):
        refit(world, rules)
    elif (item.mana or (item.heal != "0" and health.hull < health.max_hull)) and pack.take(name):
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


class HeroSystem(Rule, phase="input"):
    def process(self, dt: float) -> None:
        world = self.world
        actions = self.world.resource(Actions)
        speed, seconds, rest = self.rules.numbers.dash
        for entity, (hero, own, slider) in world.query(Hero, Combatant, Slider):
            for verb, what in orders(actions):
                if verb == "pace" and what.isdecimal():
                    hero.pace = int(what)
                elif verb == "drink" or (verb == "use" and what in self.rules.items):
                    use(world, self.rules, what or "potion")
            at, facing = on_map(world, entity), world.get(entity, Figure).facing.copy()
            push = np.array([actions.axis("left", "right"), actions.axis("up", "down")], float)
            self._choose_goal(hero, push)
            engaged = bool(hero.quarry) and hero.quarry in foes_in_sight(
                world, 0, at, self.rules.attacks[own.attack].reach
            )
            way, hero.since_dash = self._way(hero, at, push, slider.size[0], engaged), hero.since_dash + dt
            if actions.pressed("dash") and hero.since_dash > rest:
                hero.since_dash, hero.dash = 0.0, normalize(way if way.any() else facing) * speed
                tell(world, at, "dash")
            slider.mask = 0 if hero.since_dash < seconds else -1
            pace = self.rules.heroes[own.kind].speed * max(1 + hero.swiftness / 100, 0.2)
            slider.velocity = way * pace * hero.pace / 100 if slider.mask else hero.dash
            if (attack := self._attack(own, world.get(entity, Energy), engaged)) or any(slider.velocity.tolist()):
                world.columns(Prowler).prey[world.rows(Prowler)] = entity  # they leave a newcomer in peace until now
            if attack:
                foes = foes_in_sight(world, 0, at, self.rules.attacks[attack].reach + 1.5)
                aim = normalize(on_map(world, hero.quarry if engaged else foes[0]) - at) if foes or engaged else facing
                world.emit(Attacked(entity, attack, aim))

    def _choose_goal(self, hero: Hero, push: Array) -> None:
        """A click names a place or a monster to go to, and steering calls that off."""
        world, actions = self.world, self.world.resource(Actions)
        if push.any():
            hero.walking, hero.quarry = False, NOBODY
        elif actions.held("walk"):
            pointer = np.array([actions.axis("point_left", "point_right"), actions.axis("point_up", "point_down")])
            hero.goal = world.each(ElasticCamera)[0][1].centre + pointer * self.rules.numbers.view / 2
            hero.walking, hero.quarry = True, next(iter(foes_in_sight(world, 0, hero.goal + (0, 0.4), 0.9)), NOBODY)
            if actions.pressed("walk"):
                tell(world, hero.goal + (0, 0.4), "marker")

    def _way(self, hero: Hero, at: Array, push: Array, size: float, engaged: bool) -> Array:
        world = self.world
        if push.any():
            return into_opening(~world.resource(Walls).solid, at, clamp_length(push, 1), size)
        if hero.quarry:
            hero.walking = world.alive(hero.quarry) and not engaged
            hero.goal = on_map(world, hero.quarry) if hero.walking else at
        way = way_to(passable(world, self.rules), at, hero.goal, size + 0.1) if hero.walking else np.zeros(2)
        hero.walking = any(way.tolist())
        return way

    def _attack(self, own: Combatant, mana: Energy, engaged: bool) -> str:
        held = self.world.resource(Actions).held
        if held("power") and own.power_cooldown <= 0 and mana.spend(self.rules.attacks[own.power].energy):
            return own.power
        return own.attack if own.cooldown <= 0 and (held("attack") or engaged) else ""
