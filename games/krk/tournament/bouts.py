"""One bout: who comes and when, and how it is won or lost."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine import Array, Plugin, System, Transform, World, math3d, system
from engine.animation import AnimationPlugin
from engine.ecs import NOBODY, Entity, Events, With, uncompiled
from engine.kits.combat import (
    Arrival,
    Energy,
    Health,
    Hit,
    Stealth,
    Team,
    TurretPlugin,
    WavePlugin,
    WaveProgress,
    Weapon,
    WeaponType,
)
from engine.kits.flight import Hover
from engine.scene import Cue
from games.krk import arena
from games.krk.arrivals import ahead_of, any_telepod, warp_in
from games.krk.craft import Alien, Marked, Pilot, spawn_player
from games.krk.data import ALIENS, GUARDS, Craft, Data, Handicap
from games.krk.judge import Watched
from games.krk.rules import BEFORE_THE_VERDICT, end_match, is_over, verdict
from games.krk.tournament.beacons import hold_beacons, spawn_beacon
from games.krk.tournament.data import BEACON, Phase, Progress, Tournament, gain
from games.krk.tournament.entrances import Entering, present
from games.krk.tournament.hazards import PULSE, burst, close_ring, erupt, safe_radius, spawn_ring
from games.krk.tournament.opponents import (
    Launch,
    deflect_shots,
    follow_routines,
    land_rams,
    spawn_fighter,
    spread_wings,
)
from games.krk.tournament.pickups import (
    Drops,
    clearing_for,
    drop_pickups,
    fire_secondary,
    fit_rack,
    hand_out_pickups,
    take,
)
from games.krk.tournament.tricks import (
    drop_shells,
    hold_tethers,
    play_tricks,
    pull_to_magnets,
    spread_shockwaves,
    strike_the_exposed,
)


@dataclass
class Quarry:
    """It must be gone before the phase ends."""


@dataclass
class BoutState:
    """A resource."""

    envoy: Entity = NOBODY
    escort_due: float = 0.0  # seconds
    escorts: int = 0  # how many have come
    excused: float = 0.0  # seconds that the clock has not counted


class Stage:
    """A bout, as one player with one mech meets it."""

    def __init__(self, data: Data, tournament: Tournament, progress: Progress, mech: Craft, handicap: Handicap) -> None:
        self.data = data
        self.tournament = tournament
        self.progress = progress
        self.handicap = handicap
        self.bout, self.upgrades = tournament.bout(progress), tournament.fitted(progress)
        self.arena, self.rules = tournament.arenas[self.bout.arena], tournament.rules
        self.number = min(max(progress.bout + 1, 1), len(self.rules.bouts))
        self.mech = replace(
            mech,
            hull=mech.hull * self._gain("hull"),
            shield=mech.shield * self._gain("shield"),
            top_speed=mech.top_speed * self._gain("speed"),
            turn_rate=mech.turn_rate * self._gain("turning"),
        )

    def _gain(self, figure: str) -> float:
        return gain(self.upgrades, figure)

    @cached_property
    def clearings(self) -> Array:
        return arena.clearings(self.arena)

    @property
    def final(self) -> bool:
        return self.bout is self.rules.bouts[-1]

    def phase(self, number: int) -> Phase:
        """By its number, from 1."""
        return self.bout.phases[min(number, len(self.bout.phases)) - 1]

    def weapons(self) -> dict[str, WeaponType]:
        own = {self.mech.weapon, *(kind.weapon for kind in self.tournament.pickups.values())}
        weapons = self.handicap.armed(self.tournament.weapons, own)
        torpedo, rate = weapons[self.mech.weapon], self._gain("fire_rate")
        weapons[self.mech.weapon] = replace(
            torpedo,
            damage=torpedo.damage * self._gain("damage"),
            interval=torpedo.interval / rate,
            energy=torpedo.energy / rate,
        )
        return weapons

    def setup(self, world: World) -> None:
        arena.build(world, self.data, self.arena, self.clearings)
        player = spawn_player(world, self.data, self.mech, air=self.arena.air)
        world.get(player, Pilot).sight = self.arena.sight * self._gain("sight")
        world.get(player, Health).recharge *= self._gain("shield_recharge")
        world.get(player, Energy).recharge *= self._gain("energy_recharge")
        world.get(player, Stealth).cost /= self._gain("cloak_time")
        world.get(player, Hover).grip = self.arena.grip
        world.get(player, Weapon).mask |= GUARDS
        fit_rack(world, player, self._gain("ammo"), self._gain("repair"))
        for name in (upgrade.loaded for upgrade in self.upgrades if upgrade.loaded):
            take(world, player, name, self.tournament.pickups[name])
        world.set_resource(WaveProgress(delay=3.0))
        world.set_resource(Drops())
        world.set_resource(state := BoutState())
        if self.bout.ring:
            spawn_ring(world, *self.bout.ring)
        if name := self.bout.envoy:
            fighter = self.tournament.fighters[name]
            place = self.clearings[math3d.length(self.clearings - world.get(player, Transform).position).argmin()]
            state.envoy = spawn_fighter(world, self.data, name, fighter, place, np.pi / 2, side=0)

    def plugins(self) -> list[Plugin | System]:
        """What a bout needs beyond any fight."""
        bout = self.bout
        rules = self.rules
        fighters = self.tournament.fighters
        pickups = self.tournament.pickups
        floor = self.arena.floor
        every = rules.drop_every * self.handicap.drops
        drops = drop_pickups.given(
            kinds=pickups, order=bout.drops, clearings=self.clearings, rules=rules, every=every, floor=floor
        )
        parts: list[Plugin | System] = [
            WavePlugin(bout.phases, Quarry, pause=3.0, interval=1.5),
            AnimationPlugin(),
            muster_members.given(stage=self),
            launch_fighters.given(stage=self),
            send_escorts.given(stage=self),
            land_rams.given(fighters=fighters, force=self.handicap.damage).paced(3),
            deflect_shots.paced(3),
            follow_routines.given(fighters=fighters, reach=self.arena.reach).paced(3),
            drops.paced(3),
            hand_out_pickups.given(kinds=pickups).paced(3),
            referee_bout.given(stage=self),
            spread_wings.paced(10),
            excuse_player.given(stage=self),
            play_tricks.given(floor=floor, force=self.handicap.damage),
            spread_shockwaves.given(floor=floor),
            drop_shells,
            hold_tethers,
            pull_to_magnets,
            strike_the_exposed,
            fire_secondary,
            hold_beacons.given(rules=rules),
            TurretPlugin(self.weapons()).paced(3),
        ]
        if bout.ring:
            parts.append(close_ring.given(rules=rules))
        if self.arena.vents:
            parts.append(erupt.given(rules=rules).paced(PULSE))
        if any(kind.blast for kind in self.arena.scenery):
            parts.append(burst)
        return parts


@system(formerly="MusterSystem")
def muster_members(arrivals: Events[Arrival], state: BoutState, world: World, stage: Stage) -> None:
    """Brings on the members of each phase."""
    if not arrivals or is_over(world):
        return
    _muster(world, stage, arrivals)
    if arrivals[0].opening:
        world.emit(Cue("wave"))
        state.escort_due = 2.0


@system(after=muster_members, formerly="MusterSystem")
def launch_fighters(launches: Events[Launch], world: World, stage: Stage) -> None:
    for launch in launches:
        if not is_over(world) and world.alive(launch.parent) and _minions(world) < stage.rules.most_minions:
            pose = world.get(launch.parent, Transform)
            _fighter(world, stage, launch.kind, pose.position + math3d.forward(pose.rotation) * 26)


@system(after=launch_fighters)
def send_escorts(state: BoutState, progress: WaveProgress, world: World, dt: float, stage: Stage) -> None:
    if is_over(world) or not progress.number or not world.first(Quarry):
        return
    phase = stage.phase(progress.number)
    if _minions(world) < len(phase.escorts):
        state.escort_due -= dt
        if state.escort_due <= 0:
            _fighter(world, stage, phase.escorts[state.escorts % len(phase.escorts)], any_telepod(world))
            state.escort_due = phase.every
            state.escorts += 1


def _minions(world: World) -> int:
    return len(world.rows(Alien, without=Quarry))


@uncompiled
def _muster(world: World, stage: Stage, arrivals: list[Arrival]) -> None:
    champions = []
    for n, arrival in enumerate(arrivals):
        member = _member(world, stage, arrival, (n + 0.5) / len(arrivals))
        world.add(member, Quarry())
        fighter = stage.tournament.fighters.get(arrival.kind)
        if fighter and fighter.champion and arrival.opening:
            world.add(member, Entering(arrival.kind, fighter.entrance, fighter.exhaust))
            champions.append(member)
    if champions:
        present(world, champions)


def _member(world: World, stage: Stage, arrival: Arrival, across: float) -> Entity:
    if arrival.kind == BEACON or stage.tournament.fighters[arrival.kind].hive:
        place = clearing_for(world, stage.clearings, 150, world.columns(Transform).position[world.rows(Marked)])
    elif arrival.opening:
        place = ahead_of(world, world.get(world.first(Pilot), Transform), across, stage.arena.reach)
    else:
        place = any_telepod(world)
    if arrival.kind == BEACON:
        return spawn_beacon(world, place, stage.rules, stage.arena.floor)
    return _fighter(world, stage, arrival.kind, place)


@uncompiled
def _fighter(world: World, stage: Stage, kind: str, place: Array) -> Entity:
    fighter = stage.tournament.fighters[kind]
    place = math3d.clamp_length(place, min(safe_radius(world), 1e9))
    heading = math3d.bearing(world.get(world.first(Pilot), Transform).position - place)
    craft = spawn_fighter(world, stage.data, kind, fighter, place, heading)
    world.get(craft, Hover).grip = stage.arena.grip
    if stage.bout.free_for_all and fighter.champion:
        world.get(craft, Team).side = 2 + list(stage.tournament.fighters).index(kind) % 60
        world.get(craft, Weapon).mask |= ALIENS
    warp_in(world, craft, place, stage.handicap.hull, stage.data.match.grace)
    return craft


def time_left(world: World, stage: Stage) -> float:
    return stage.bout.seconds - world.time + world.resource(BoutState).excused


@system(phase="input")
def excuse_player(
    watched: Watched, state: BoutState, progress: WaveProgress, world: World, dt: float, stage: Stage
) -> None:
    """Neither the clock nor the judge counts practice, or the time that a champion takes to enter."""
    if stage.phase(max(progress.number, 1)).practice or world.first(Entering):
        state.excused += dt
        watched.stayed = 0.0
        watched.circled = 0.0


@system(after=(*BEFORE_THE_VERDICT, send_escorts, hand_out_pickups, hold_beacons))
def referee_bout(_: With[Pilot], health: Health, entity: Entity, state: BoutState, world: World, stage: Stage) -> None:
    if is_over(world):
        return
    if title := verdict(world, health) or _forfeit(world, state, stage):
        _end_bout(world, entity, title, stage)


def _forfeit(world: World, state: BoutState, stage: Stage) -> str:
    """Why the player has lost while still alive, if so."""
    if state.envoy != NOBODY and not world.alive(state.envoy):
        return "The envoy is lost"
    return "Out of time" if time_left(world, stage) <= 0 else ""


def _end_bout(world: World, player: Entity, title: str, stage: Stage) -> None:
    outcome = end_match(world, player, title, stage.data.match, stage.mech, stage.handicap)
    total = stage.progress.score + world.stats["score"]
    outcome.lines[1] = "Bout", stage.bout.title
    outcome.score = total if outcome.won and stage.final else None
    outcome.table = stage.handicap.table("tournament")
    if outcome.won:
        outcome.lines.insert(1, ("Tournament", f"{total:,}"))
        for alien, _ in world.each(Alien):  # the judge has no more use for them
            world.emit(Hit(alien, 1e6))
