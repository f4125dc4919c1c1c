"""Matches for several players: a duel or a free-for-all, or all together against the waves."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from engine import Array, Body, Camera, Model, Outcome, System, Transform, World, math3d
from engine.input import Players
from engine.kits.combat import Destroyed, Energy, Health, HitFlash, Stealth, Team, WaveProgress, Weapon
from engine.kits.flight import Hover
from engine.scene import Cue, Emitter, Jumped
from games.krk.craft import HEIGHT, Pilot, spawn_player
from games.krk.data import PLAYER, Craft, Data
from games.krk.rules import ArrivalSystem, answer, wreck_aliens
from games.krk.teleporters import Teleporter
from games.krk.wrecks import wreck

KILLS_TO_WIN, SECONDS, LIVES_EACH = 5, 180.0, 2
COLORS = ("#9fd8ff", "#ffb08a", "#b6ff9a", "#ffe98a", "#e3a6ff", "#8affea", "#ff9ac4", "#ffffff")
_ABREAST = 22.0  # metres between those who start together


@dataclass
class Contest:
    """A resource of a network match."""

    together: bool = False
    lives: int = 0  # that those who play together have left between them


def _starts(world: World) -> Array:
    """By the telepods and between them, on the way to the centre."""
    pods = world.columns(Transform).position[world.rows(Teleporter)] * (1, 0, 1)
    pods = pods[np.argsort(math3d.bearing(pods), kind="stable")]
    return np.vstack([pods[::2], pods[1::2], (pods + np.roll(pods, 1, axis=0)) / 2]) * 0.8 + (0, HEIGHT, 0)


def _put(world: World, player: int, place: Array, heading: float) -> None:
    pose, eye = world.get(player, Transform), world.get(player, Pilot).eye
    pose.position, pose.rotation = place, math3d.euler(heading)
    world.get(player, Body).velocity, world.get(player, Hover).turning = (0, 0, 0), 0.0
    world.emit(Jumped(player))
    world.emit(Jumped(eye))
    world.emit(Cue("warp", place))


def spawn_players(world: World, data: Data, crafts: Mapping[int, Craft], together: bool) -> None:
    names = Players.of(world)
    world.set_resource(Contest(together, LIVES_EACH * len(names)))
    for number, craft in crafts.items():
        player, own = spawn_player(world, data, craft, number), 1 << number
        pilot, pose = world.get(player, Pilot), world.get(player, Transform)
        camera = world.get(pilot.eye, Camera)
        camera.player, camera.layers = number, 1 | own  # it sees its own nose, and the others' hulls
        world.get(pilot.nose, Model).layers = own
        hull = Model(craft.model, COLORS[number - 1], layers=0x1FE & ~own)
        world.add(
            player, hull, HitFlash(), Emitter("exhaust", offset=(0, 0, craft.radius), tint=craft.exhaust, far=300)
        )
        if together:
            _put(world, player, pose.position + np.array([_ABREAST * (number - (len(names) + 1) / 2), 0, 0]), 0.0)
        else:
            world.get(player, Team).side = number + 1
            world.get(player, Weapon).mask |= PLAYER
            place = _starts(world)[number - 1]
            _put(world, player, place, math3d.bearing(-place))


class ContestSystem(System, after=(ArrivalSystem, wreck_aliens)):
    """Keeps the tally, brings back whoever is shot down, and calls the result."""

    def __init__(self, mech_of: Callable[[World, int], Craft]) -> None:
        self.mech_of = mech_of

    def process(self, dt: float) -> None:
        world, contest = self.world, self.world.find_resource(Contest)
        if world.find_resource(Outcome) or contest is None:
            return
        for death in world.events(Destroyed):
            if death.by != death.entity and world.has(death.by, Pilot):
                world.get(death.by, Pilot).kills += 1
                world.stats["kills"] += 1
        for player, (pilot, health, cloak, look) in world.query(Pilot, Health, Stealth, Model):
            answer(world, player)
            look.visible = not cloak.on
            if health.hull <= 0:
                pilot.falls, contest.lives = pilot.falls + 1, contest.lives - 1
                self._bring_back(player)
        if title := self._verdict(contest):
            lines = [(name, f"{pilot.kills} kills, {pilot.falls} lost") for name, pilot in standings(world)]
            world.set_resource(Outcome(title, title != "Defeat", lines=lines))
            world.emit(Cue("defeat" if title == "Defeat" else "victory"))

    def _bring_back(self, player: int) -> None:
        """At the start that is furthest from any other craft."""
        world = self.world
        starts = _starts(self.world)
        health = self.world.get(player, Health)
        mech = self.mech_of(world, world.get(player, Pilot).number)
        wreck(world, player, mech.model, mech.wreck)
        others = world.columns(Transform).position[world.rows(Hover)]
        place = starts[math3d.length(starts[:, None] - others).min(axis=1).argmax()]
        _put(world, player, place, math3d.bearing(-place))
        health.hull = health.max_hull
        health.shield = health.max_shield
        energy = world.get(player, Energy)
        energy.level = energy.capacity

    def _verdict(self, contest: Contest) -> str:
        if contest.together:
            return "Defeat" if contest.lives < 0 else ("Victory" if self.world.resource(WaveProgress).beaten else "")
        (name, best), (_, second), *_ = standings(self.world)
        if best.kills < KILLS_TO_WIN and self.world.time < SECONDS:
            return ""
        return "A draw" if (best.kills, best.falls) == (second.kills, second.falls) else f"{name} wins"


def standings(world: World) -> list[tuple[str, Pilot]]:
    """Each player's name and tally, best first."""
    pilots = sorted((pilot for _, pilot in world.each(Pilot)), key=lambda pilot: (-pilot.kills, pilot.falls))
    return [(Players.of(world)[pilot.number], pilot) for pilot in pilots]
