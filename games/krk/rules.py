"""The player's controls, the aliens' arrivals, and how a match is scored and ended."""

import numpy as np

from engine import Actions, Array, Body, Model, Outcome, System, Transform, World, math3d, system
from engine.collision import Collider, Contact, Solid
from engine.ecs import Events
from engine.input import Players
from engine.kits.combat import (
    Arrival,
    Destroyed,
    Energy,
    Fired,
    Health,
    Hit,
    Stealth,
    Supply,
    Team,
    WaveProgress,
    Weapon,
)
from engine.kits.flight import Hover
from engine.scene import AudioSource, Cue, OrbitCamera, Parent, RideCamera
from engine.ui.widgets import clock
from games.krk.craft import Alien, Pilot, spawn_alien
from games.krk.data import Arena, Craft, Data, Handicap, Match
from games.krk.judge import Watched
from games.krk.teleporters import Teleported, Teleporter
from games.krk.wrecks import wreck

_NO_STATION = Supply(radius=0.0, charge=0.0)


def station(world: World) -> Supply:
    """In an arena that has none, one with no reach and no charge."""
    return next((supply for _, supply in world.each(Supply)), _NO_STATION)


def docked(world: World, player: int) -> bool:
    """Whether the player is on the pad of the station, at the arena's centre."""
    return bool(math3d.length(world.get(player, Transform).position) <= station(world).radius)


def repairing(world: World, player: int) -> bool:
    """Whether the station is at work on the player's hull."""
    supply = station(world)
    return docked(world, player) and supply.charge > 0 and world.get(player, Health).since_hit >= supply.delay


def marked(world: World, player: int) -> float:
    """The seconds until the judge strikes the player, or 0. A match saved before there was a judge has none."""
    return world.get(player, Watched).strike_in if world.has(player, Watched) else 0.0


@system(phase="input")
def drive_craft(
    hover: Hover, energy: Energy, hum: AudioSource, everyones: Actions, dt: float, pilot: Pilot, match: Match
) -> None:
    actions = everyones.player(pilot.number)
    hover.throttle, hover.steer = actions.axis("reverse", "forward"), actions.axis("right", "left")
    hopping = actions.pressed("hop") or (actions.held("hop") and hover.lift > 0)  # one hop to a press
    hover.lift = hopping and energy.spend(match.hop_cost * dt)
    hum.pitch = math3d.approach(hum.pitch, 0.8 + 0.7 * abs(hover.throttle) + 0.3 * hover.lift, dt)


@system(phase="input")
def work_switches(pilot: Pilot, weapon: Weapon, cloak: Stealth, everyones: Actions, world: World) -> None:
    actions = everyones.player(pilot.number)
    weapon.trigger = actions.held("fire")
    cloak.on ^= actions.pressed("cloak")
    pilot.scanner ^= actions.pressed("scanner")
    pilot.head_up ^= actions.pressed("head_up")
    pilot.display = (pilot.display + actions.pressed("display")) % 3
    world.get(pilot.nose, Model).tint = "#70b0ff50" if cloak.on else "white"
    world.get(pilot.nose, Parent).position[2] = min(6 * weapon.cooldown * weapon.cooldown, 0.5)  # the launchers recoil
    for action in ("hop", "cloak", "scanner", "head_up", "display"):
        if actions.pressed(action):
            world.emit(Cue(action if action in ("hop", "cloak") else "ui_move", player=pilot.number))


class ArrivalSystem(System):
    """A wave is beamed down ahead of the player. Those who replace its fallen come through a telepod."""

    def __init__(self, data: Data, arena: Arena, handicap: Handicap) -> None:
        self.data = data
        self.arena = arena
        self.handicap = handicap

    def process(self, dt: float) -> None:
        world, match = self.world, self.data.match
        arrivals = world.events(Arrival)
        for n, arrival in enumerate(arrivals):
            foe = next(pose for _, (team, pose) in world.query(Team, Transform) if team.side == 0)
            place = self._ahead(foe, (n + 0.5) / len(arrivals)) if arrival.opening else self._telepod()
            heading = math3d.bearing(foe.position - place) + world.rng.uniform(-1, 1)
            alien = spawn_alien(world, self.data, self.data.craft[arrival.kind], place, heading)
            beyond = max(world.resource(WaveProgress).number - len(match.waves), 0)
            self._greet(alien, place, 1 + match.endless_growth * beyond)
        if arrivals and arrivals[0].opening:
            world.emit(Cue("wave"))

    def _greet(self, alien: int, place: Array, growth: float) -> None:
        health = self.world.get(alien, Health)
        health.hull = health.max_hull = health.hull * growth * self.handicap.hull
        self.world.get(alien, Weapon).cooldown = self.data.match.grace
        self.world.emit(Cue("warp", place))

    def _ahead(self, foe: Transform, across: float) -> Array:
        """A place in a fan before the foe; or, where that would pass the fence, toward the centre."""
        limit, distance = self.arena.reach - 30, self.world.rng.uniform(100, 150)
        room = np.abs(foe.position + math3d.forward(foe.rotation) * 150).max() < limit
        heading = math3d.heading(foe.rotation) if room else math3d.bearing(-foe.position)
        return np.clip(
            foe.position + math3d.forward(math3d.euler(heading + 0.6 - 1.2 * across)) * distance, -limit, limit
        )

    def _telepod(self) -> Array:
        return self.world.columns(Transform).position[self.world.rng.choice(self.world.rows(Teleporter))].copy()


@system
def wreck_aliens(deaths: Events[Destroyed], world: World) -> None:
    for death in deaths:
        if world.has(death.entity, Alien):
            wreck(world, death.entity, world.get(death.entity, Model).mesh, world.get(death.entity, Alien).wreck)


def answer(world: World, player: int) -> None:
    """Count and sound what has happened to one player's craft in this tick."""
    stats = world.stats
    health = world.get(player, Health)
    number = world.get(player, Pilot).number
    for fired in world.events(Fired):
        if player in fired.owners:
            stats["shots"] += fired.weapon == world.get(player, Weapon).kind  # accuracy is that of the torpedoes
            world.get(player, Stealth).on = False
    for hit in world.events(Hit):
        if hit.source == player and world.has(hit.target, Team):
            stats["hits"] += hit.weapon == world.get(player, Weapon).kind
        if hit.target == player:
            stats["hits_taken"] += 1
            world.emit(Cue("hurt", player=number))
    for contact in world.events(Contact):
        if contact.entity == player and contact.speed > 12:
            world.emit(Cue("bump", contact.point))
    if any(event.entity == player for event in world.events(Teleported)):
        pose, body = world.get(player, Transform), world.get(player, Body)
        pose.rotation = math3d.euler(math3d.bearing(-pose.position))  # toward the fight, not the fence
        body.velocity = math3d.forward(pose.rotation) * math3d.length(body.velocity)
        world.emit(Cue("teleport", player=number))
    if world.tick % 30 == 0 and health.hull < health.max_hull and repairing(world, player):
        world.emit(Cue("charge", player=number))


class RefereeSystem(System, after=(ArrivalSystem, wreck_aliens)):
    """Counts and answers what happens to a lone player, and calls the result."""

    def __init__(self, match: Match, mech: Craft, handicap: Handicap) -> None:
        self.match = match
        self.mech = mech
        self.handicap = handicap

    def process(self, dt: float) -> None:
        world, player = self.world, self.world.first(Pilot)
        if world.find_resource(Outcome) or Players.of(world):
            return
        answer(world, player)
        self._count(player)
        if world.get(player, Health).hull <= 0:
            self._shoot_down(player)
            self._end("Defeat", won=False)
        elif world.resource(WaveProgress).beaten:
            world.stats["score"] += round(world.get(player, Health).hull * self.match.hull_bonus)
            world.get(player, Collider).layers = 0  # so that no stray shot spoils it
            self._end("Victory", won=True)
        elif title := self._forfeit():
            self._end(title, won=False)

    def _forfeit(self) -> str:
        """Why the player has lost while still alive, if so."""
        return ""

    def _count(self, player: int) -> None:
        for death in self.world.events(Destroyed):
            if death.by == player and self.world.has(death.entity, Alien):
                self.world.stats["kills"] += 1
                self.world.stats["score"] += self.world.get(death.entity, Alien).points

    def _shoot_down(self, player: int) -> None:
        """The view leaves the cockpit, to watch the wreck."""
        world, eye = self.world, self.world.first(RideCamera)
        wreck(world, player, self.mech.model, self.mech.wreck)
        world.despawn(world.get(player, Pilot).nose)
        world.remove(player, Hover, Body, Weapon, Collider, Solid, Stealth, AudioSource)
        world.remove(eye, RideCamera)
        world.add(
            eye, OrbitCamera(player, 60, math3d.heading(world.get(player, Transform).rotation), -0.3, turn_rate=0.3)
        )

    def _end(self, title: str, won: bool) -> None:
        world = self.world
        stats = self.world.stats
        progress = self.world.resource(WaveProgress)
        stats["wins" if won else "losses"] += 1
        lines = [
            ("Score", f"{stats['score']:,}"),
            ("Wave", str(progress.number)),
            ("Kills", str(stats["kills"])),
            ("Accuracy", f"{stats['hits'] / max(stats['shots'], 1):.0%}"),
            ("Time", clock(world.time)),
        ]
        table = self.handicap.table("endless" if progress.endless else "challenge")
        world.set_resource(Outcome(title, won, stats["score"] or None, table, lines=lines))
        world.emit(Cue("victory" if won else "defeat"))
