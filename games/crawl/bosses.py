"""Bosses' patterns: the order of their moves in each phase, and the moves that take time."""

from dataclasses import dataclass, replace

import numpy as np

from engine import Array, Entity, Transform, math3d
from engine.collision import Slider, Walls
from engine.ecs import NOBODY, Lifetime, Name, Vec2, code
from engine.kits.combat import Health
from engine.kits.tiles import CROUCHING, Figure, above, on_map
from engine.math3d import length, normalize
from engine.scene import Cue, Sprite
from games.crawl.battle import BAD, AftermathSystem, tell
from games.crawl.combat import Attack, Attacked, Blow, Combatant, CombatSystem, in_sight
from games.crawl.prowling import Prowler
from games.crawl.rules import Rule, Rules
from games.crawl.spawning import FLAT, Hero

_POWER_REACH = 7.0  # cells from which a boss begins a move
_STEP = 0.09  # seconds between the shots of a spiral, and between the marks of an eruption
_DAZE = 1.6  # seconds for which a charge into a wall stops it
_SCATTER = 3.2  # cells from the hero, at most, of an eruption's other marks


@dataclass
class Boss:
    phase: int = -1
    step: int = 0  # in that phase's moves
    move: Name = ""  # the one that is under way
    age: float = 0.0  # seconds since it began
    way: Vec2 = (0.0, 0.0)
    dazed: float = 0.0  # seconds left


@dataclass
class Mark:
    """A ring on the floor that fills as its time comes. Then `attack`, if it has one, strikes a hero who is in it."""

    radius: float
    fuse: float  # seconds in all
    attack: Name = ""
    by: Name = ""
    skill: int = 0
    bonus: int = 0
    age: float = 0.0
    fill: Entity = NOBODY


class PatternSystem(Rule, after=AftermathSystem):
    """Gives each boss its next move as its power, once it has used the last or has come to a new phase."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self._kinds = rules, {code(name) for name, breed in rules.monsters.items() if breed.phases}

    def process(self, dt: float) -> None:
        world, rows = self.world, self.world.rows(Combatant, Prowler)
        kinds = world.columns(Combatant).kind[rows].tolist()
        if self._kinds.isdisjoint(kinds):
            return
        for entity in [world.ids.item(row) for row, kind in zip(rows.tolist(), kinds) if kind in self._kinds]:
            if not world.has(entity, Boss):
                world.add(entity, Boss())
                world.get(entity, Prowler).power_reach = _POWER_REACH
            boss = world.get(entity, Boss)
            own = world.get(entity, Combatant)
            health = world.get(entity, Health)
            phases = self.rules.monsters[own.kind].phases
            boss.step += any(event.entity == entity and event.attack == own.power for event in world.events(Attacked))
            now = max(sum(health.hull <= phase.below * health.max_hull for phase in phases) - 1, 0)
            if now != boss.phase and health.hull > 0:
                boss.phase, boss.step = now, 0
                if cry := phases[now].cry:
                    tell(world, on_map(world, entity), "notice", cry, cry, BAD)
            own.power = phases[now].moves[boss.step % len(phases[now].moves)]


class MoveSystem(Rule, phase="drive", after=CombatSystem):
    """Carries out eruptions, charges and spirals."""

    def process(self, dt: float) -> None:
        world, hero = self.world, self.world.first(Hero)
        for entity, mark in world.each(Mark):
            self._burn(entity, mark, hero, dt)
        for event in world.events(Attacked):
            if world.has(event.entity, Boss):
                self._begin(event, self.rules.attacks[event.attack], on_map(world, hero))
        for entity, (boss, own, slider) in world.query(Boss, Combatant, Slider):
            if boss.move or boss.dazed > 0:
                slider.velocity, boss.dazed = (0, 0), max(boss.dazed - dt, 0)
                own.cooldown, own.power_cooldown = max(own.cooldown, 0.4), max(own.power_cooldown, 0.4)
            if boss.move:
                attack, boss.age = self.rules.attacks[boss.move], boss.age + dt
                going = self._charge if attack.kind == "charge" else self._spiral
                boss.move = boss.move if going(entity, boss, attack, hero, dt) else ""

    def _begin(self, event: Attacked, attack: Attack, prey: Array) -> None:
        world = self.world
        boss = self.world.get(event.entity, Boss)
        at = on_map(self.world, event.entity)
        way, blow = normalize(prey - at), self._blow(event.entity, event.attack)
        if attack.kind in ("charge", "spiral"):
            boss.move = event.attack
            boss.age = 0.0
            boss.way = way
        if attack.kind == "charge":  # its marks only show where it will run
            for cells in np.arange(1.0, attack.reach, attack.blast):
                self._mark(at, at + way * cells, Mark(attack.blast, attack.warning + cells / attack.speed), attack)
        for n in range(attack.count if attack.kind == "eruption" else 0):
            scattered = prey + world.rng.uniform(-_SCATTER, _SCATTER, 2) * (n > 0)
            place = scattered if attack.arc else at + way * attack.reach * (n + 1) / attack.count
            mark = Mark(attack.blast, attack.warning + n * _STEP, blow.attack, blow.by, blow.skill, blow.bonus)
            self._mark(prey if attack.arc else at, place, mark, attack)

    def _blow(self, entity: int, name: str) -> Blow:
        own, ability = self.world.get(entity, Combatant), self.rules.attacks[name].ability
        return Blow(name, own.kind, 1, own.skill(ability) + 2, own.bonus(ability) + own.damage)

    def _mark(self, origin: Array, at: Array, mark: Mark, attack: Attack) -> None:
        """None is made behind a wall."""
        if in_sight(self.world, origin, at):
            pose, ring = Transform((at[0], FLAT / 4, at[1])), Sprite("ring", 2.3 * mark.radius, attack.color, 0.8)
            mark.fill = self.world.spawn(replace(pose), Sprite("disc", 0, attack.color, 0.6), Lifetime(mark.fuse + 0.1))
            self.world.get(mark.fill, Sprite).tint[3] = 0.35
            self.world.spawn(pose, ring, mark)

    def _burn(self, entity: int, mark: Mark, hero: int, dt: float) -> None:
        world, at = self.world, on_map(self.world, entity)
        mark.age += dt
        world.get(mark.fill, Sprite).size[:] = 2 * mark.radius * mark.age / mark.fuse
        if mark.age >= mark.fuse:
            world.despawn([entity, mark.fill])
            if mark.attack:
                attack = self.rules.attacks[mark.attack]
                world.emit(Cue(attack.end_effect, above(at), tint=attack.color, scale=mark.radius))
                if self._can_strike(hero, at, mark.radius):
                    world.emit(Blow(mark.attack, mark.by, 1, mark.skill, mark.bonus, hero))

    def _can_strike(self, hero: int, at: Array, radius: float) -> bool:
        """Not one who is dead, or in a dash."""
        world = self.world
        return world.has(hero, Slider) and bool(
            world.get(hero, Slider).mask and length(on_map(world, hero) - at) < radius
        )

    def _charge(self, entity: int, boss: Boss, attack: Attack, hero: int, dt: float) -> bool:
        world = self.world
        at = on_map(self.world, entity)
        figure = self.world.get(entity, Figure)
        if boss.age < attack.warning:
            figure.pose, figure.posing = CROUCHING, 0.05
            return True
        if self._can_strike(hero, at + boss.way * 0.4, attack.blast):
            world.emit(replace(self._blow(entity, boss.move), target=hero))
            return False
        (x, y), solid = np.floor(at + boss.way * 0.75).astype(int), world.resource(Walls).solid
        if not (0 <= x < solid.shape[1] and 0 <= y < solid.shape[0]) or solid[y, x]:
            boss.dazed = _DAZE
            tell(world, at, attack.end_effect, "Dazed")
            return False
        world.get(entity, Slider).velocity = boss.way * attack.speed
        return boss.age < attack.warning + attack.reach / attack.speed

    def _spiral(self, entity: int, boss: Boss, attack: Attack, hero: int, dt: float) -> bool:
        if (shots := int(boss.age / _STEP)) > int((boss.age - dt) / _STEP):
            angle = math3d.atan2(boss.way[1], boss.way[0]) + attack.arc * shots / attack.count
            self.world.emit(Attacked(entity, attack.shot, (math3d.cos(angle), math3d.sin(angle))))
        return shots < attack.count
