"""The game's own rules: the players' controls, what each event looks and sounds like, and how a round ends."""

import math
from dataclasses import dataclass

from engine import Actions, Body, Color, Outcome, System, Transform, World, math3d
from engine.input import Players
from engine.kits.racing import CAR_PARTS, Car, CarDamage, Crashed, Driver, Knocked, Landed, Passed, Race, Racer, Shifted
from engine.scene import Cue, Jumped
from engine.ui.widgets import clock
from games.rally.championship import YOU, Progress, StageResult
from games.rally.data import LATENESS, TAG_SECONDS, Catalogue, Options
from games.rally.medals import verdict
from games.rally.tag import Tagged, Tagger

_LIGHT_TOUCH, _HARD_HIT, _SLOWEST = 3.0, 7.0, 15.0  # m/s
_GRACE = 30.0  # seconds
_CONFETTI = ("#ff5a3c", "#ffd23c", "#ffffff", "#3c9cff")


@dataclass
class Player:
    seat: int = 0

    @property
    def number(self) -> int:
        return self.seat + 1


@dataclass
class Livery:
    model: str
    color: Color


@dataclass
class Lateness:
    """A resource: the seconds by which a player may trail the last opponent home, if that does not go by the laps."""

    seconds: float


def ordinal(place: int) -> str:
    return f"{place}{dict(enumerate(('st', 'nd', 'rd'), 1)).get(place, 'th')}"


def standings(world: World) -> list[tuple[int, Racer, float]]:
    """Each car in order, with the seconds by which it trails the first: an estimate, until it finishes."""
    order, now = sorted(world.each(Racer), key=lambda entry: entry[1].place), world.resource(Race).clock(world)
    first = order[0][1]

    def level(racer: Racer) -> float:
        """When it gets to where the first is, at its average speed."""
        speed = max(racer.progress / max(now, 1.0), _SLOWEST)
        return racer.splits[-1] if racer.finished else now + (first.progress - racer.progress) / speed

    return [(car, racer, level(racer) - level(first)) for car, racer in order]


def time_left(world: World) -> float:
    """The seconds that the player has in which to finish. The limit starts once every opponent is home.

    In a network match it starts with the first car home.
    """
    race = world.resource(Race)
    if Players.of(world):
        home = [racer.splits[-1] for _, racer in world.each(Racer) if racer.finished]
        return min(home, default=math.inf) + _GRACE - race.clock(world)
    opponents = [racer for car, racer in world.each(Racer) if not world.has(car, Player)]
    if not opponents or not all(racer.finished for racer in opponents):
        return math.inf
    lateness = world.find_resource(Lateness) or Lateness(LATENESS * race.laps)
    return max(racer.splits[-1] for racer in opponents) + lateness.seconds - race.clock(world)


def seats_of(world: World, player: Player) -> list[Actions]:
    """The actions that count for a player. One who is alone may use the second seat's too."""
    actions = world.resource(Actions)
    if len(world.rows(Player)) > 1:
        return [actions.player(player.number)]
    return [actions, actions.player(2)] if 2 in actions.others else [actions]


class ControlSystem(System, phase="input"):
    """Hands the players' actions to their cars."""

    def process(self, dt: float) -> None:
        for _, (player, car) in self.world.query(Player, Car):
            seats = seats_of(self.world, player)
            now = seats[0] if len(seats) == 1 else _together(*seats)
            car.throttle, car.brake = min(now.value("accelerate"), 1.0), min(now.value("brake"), 1.0)
            car.steer = min(now.value("left"), 1.0) - min(now.value("right"), 1.0)
            car.shift = now.pressed("gear_up") - now.pressed("gear_down")
            car.handbrake, car.rescue = now.held("handbrake"), now.pressed("rescue")


def _together(a: Actions, b: Actions) -> Actions:
    """Each action at the stronger of its two strengths."""
    now, before = (
        {name: max(x.get(name, 0.0), y.get(name, 0.0)) for name in x | y}
        for x, y in ((a.now, b.now), (a.before, b.before))
    )
    return Actions(now, before)


class AnnouncerSystem(System):
    """Answers events with effects, and counts those that are the players'."""

    def process(self, dt: float) -> None:
        world = self.world
        left = -world.resource(Race).clock(world)
        if -dt / 2 < left < 4 and abs(left - round(left)) < dt / 2 and world.first(Player):
            world.emit(Cue("count" if round(left) else "go"))
        for crash in world.events(Crashed):
            world.stats["collisions"] += world.has(crash.car, Player) or world.has(crash.other, Player)
            velocity = world.get(crash.car, Body).velocity.copy()
            world.emit(Cue("crash" if crash.speed > _HARD_HIT else "scrape", crash.position, velocity=velocity))
        for knocked in world.events(Knocked):
            if knocked.speed > _LIGHT_TOUCH:
                velocity = world.get(knocked.car, Body).velocity.copy()
                world.emit(Cue("knock", world.get(knocked.prop, Transform).position, velocity=velocity))
        for landed in world.events(Landed):
            self._cue("landing", landed.car)
        for shifted in world.events(Shifted):
            if shifted.up:
                self._cue("backfire", shifted.car, (-0.45, 0.25, 2.1), (0, 0, 1))
        for jumped in world.events(Jumped):
            if world.tick and world.has(jumped.entity, Car):
                self._cue("rescue", jumped.entity)
        for tagged in world.events(Tagged):
            self._cue("tagged", tagged.car)
        outcome = world.find_resource(Outcome)
        for passed in world.events(Passed):
            if world.has(passed.car, Player) and (outcome is None or outcome.won):
                self._passed(passed)

    def _passed(self, passed: Passed) -> None:
        own = self.world.get(passed.car, Player).number if Players.of(self.world) else 0
        self.world.stats.update(checkpoints=1, laps=int(passed.lap), races_finished=int(passed.finished))
        self.world.emit(Cue("finish" if passed.finished else "lap" if passed.lap else "checkpoint", player=own))
        if passed.lap:
            for color in _CONFETTI:
                self._cue("confetti", passed.car, (0, 4, -8), tint=color)

    def _cue(
        self,
        effect: str,
        car: int,
        at: tuple[float, ...] = (0, 0, 0),
        way: tuple[float, ...] = (0, 1, 0),
        tint: str = "white",
    ) -> None:
        pose, velocity = self.world.get(car, Transform), self.world.get(car, Body).velocity * (1, 0, 1)
        offset, direction = math3d.rotate(pose.rotation, [at, way])
        self.world.emit(Cue(effect, pose.position + offset, direction, velocity, tint=tint))


class RefereeSystem(System, after=AnnouncerSystem):
    """Ends the round. A player's car then drives on by itself."""

    def __init__(self, options: Options, data: Catalogue) -> None:
        self.mode = options.mode
        self.venue = data.venue(options)
        self.medals = data.stage(options).medals
        self.progress = options.progress
        self.championship = data.championship
        self.cars = data.cars
        self.level = "" if options.difficulty == "normal" else f" {options.difficulty}"  # ends a table's name

    def process(self, dt: float) -> None:
        world = self.world
        if self.mode != "tag" and not any(racer.finished for _, racer in world.each(Racer)):
            return
        if not world.find_resource(Outcome) and (outcome := self._tag() if self.mode == "tag" else self._race()):
            world.set_resource(outcome)
        over = world.find_resource(Outcome) is not None
        for entity, _ in world.each(Player):
            home = world.has(entity, Racer) and world.get(entity, Racer).finished
            if (over or home) and not world.has(entity, Driver):
                world.add(entity, Driver(0.6, 0.55))

    def _race(self) -> Outcome | None:
        world = self.world
        home = [racer for _, (_, racer) in world.query(Player, Racer) if racer.finished]
        if players := Players.of(world):
            over = len(home) == len(players) or time_left(world) <= 0
            return Outcome(f"{standings(world)[0][1].name} wins", True, lines=self._order()) if over else None
        if not home:
            return Outcome("Out of time", False, lines=self._order()) if time_left(world) <= 0 else None
        racer = min(home, key=lambda racer: racer.place)
        if self.progress:
            return self._stage(self.progress, racer)
        if self.mode == "trial":
            laps = [(f"Lap {n}", clock(time)) for n, time in enumerate(racer.lap_times, 1)]
            best = min(racer.lap_times)
            return Outcome("Time Trial", True, best, f"{self.venue} lap", True, laps + verdict(self.medals, best))
        lines = [*self._order(), ("Best lap", clock(min(racer.lap_times)))]
        if self.mode == "versus":
            return Outcome(f"{racer.name} wins", True, lines=lines)
        table = f"{self.venue} {len(racer.lap_times)} laps{self.level}"
        return Outcome(f"{ordinal(racer.place)} place", racer.place == 1, racer.splits[-1], table, True, lines)

    def _stage(self, progress: Progress, racer: Racer) -> Outcome:
        """To finish in any place is to go on. Rivals who are still out keep the places that they hold."""
        world, championship = self.world, self.championship
        damage = world.get(world.first(Player), CarDamage)
        order = [other.name for _, other, _ in standings(world)]
        result = world.set_resource(StageResult(order, {part: round(getattr(damage, part), 2) for part in CAR_PARTS}))
        before, after = progress.points.get(YOU, 0), championship.after(progress, result)
        lines = [*self._order(), ("Points", f"+{after.points[YOU] - before}")]
        lines.append(("Championship", f"{ordinal(championship.place(after))}, on {after.points[YOU]}"))
        new = [car for car in championship.unlocked(after.points[YOU]) if car not in championship.unlocked(before)]
        lines += [("New car", self.cars[car].name) for car in new]
        return Outcome(f"{ordinal(racer.place)} place", True, lines=lines)

    def _order(self) -> list[tuple[str, str]]:
        """A line of the results for each car."""
        world, lines = self.world, []
        for car, racer, gap in standings(world):
            result = f"+{gap:.1f}" if racer.place > 1 else clock(racer.splits[-1])
            if not racer.finished and time_left(world) <= 0:
                result = "Did not finish"
            lines.append((f"{racer.place}.  {racer.name}, {world.get(car, Livery).model}", result))
        return lines

    def _tag(self) -> Outcome | None:
        if self.world.resource(Race).clock(self.world) < TAG_SECONDS:
            return None
        names = Players.of(self.world) or {1: "Player 1", 2: "Player 2"}
        times = [(names[player.number], tagger.seconds) for _, (player, tagger) in self.world.query(Player, Tagger)]
        (best, least), (_, second), *_ = sorted(times, key=lambda entry: entry[1])
        self.world.emit(Cue("finish"))
        lines = [(f"{name} was it for", clock(seconds)) for name, seconds in times]
        return Outcome("A draw" if math.isclose(least, second) else f"{best} wins", True, lines=lines)
