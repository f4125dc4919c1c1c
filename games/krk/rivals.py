"""Matches for several players: a duel or a free-for-all, or all together against the waves."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine import Array, Body, Camera, Entity, Model, Outcome, Transform, World, math3d, system
from engine.ecs import uncompiled
from engine.input import Players
from engine.kits.combat import Energy, Health, HitFlash, Stealth, Team, WaveProgress, Weapon
from engine.kits.flight import Hover
from engine.scene import Cue, Emitter, Jumped
from games.krk.craft import HEIGHT, Pilot, spawn_player
from games.krk.data import PLAYER, Craft, Data
from games.krk.rules import BEFORE_THE_VERDICT, is_over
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


def chosen_mech(world: World, number: int, mechs: Mapping[str, Craft], usual: Craft) -> Craft:
    """What a player chose in the lobby, or else the usual one."""
    return mechs.get(Players.choices(world, number).get("mech", ""), usual)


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


@system(after=BEFORE_THE_VERDICT)
def bring_back_players(
    pilot: Pilot,
    health: Health,
    cloak: Stealth,
    hull: Model,
    entity: Entity,
    world: World,
    mechs: Mapping[str, Craft],
    usual: Craft,
) -> None:
    """Only in a network match does a player's craft have a Model, for the others to see."""
    if is_over(world):
        return
    hull.visible = not cloak.on
    if health.hull <= 0:
        pilot.falls += 1
        world.resource(Contest).lives -= 1
        _bring_back(world, entity, chosen_mech(world, pilot.number, mechs, usual))


@uncompiled
def _bring_back(world: World, player: Entity, mech: Craft) -> None:
    """At the start that is furthest from any other craft."""
    starts = _starts(world)
    wreck(world, player, mech.model, mech.wreck)
    others = world.columns(Transform).position[world.rows(Hover)]
    place = starts[math3d.length(starts[:, None] - others).min(axis=1).argmax()]
    _put(world, player, place, math3d.bearing(-place))
    health, energy = world.get(player, Health), world.get(player, Energy)
    health.hull = health.max_hull
    health.shield = health.max_shield
    energy.level = energy.capacity


@system(after=bring_back_players)
def referee_contest(world: World) -> None:
    contest = world.find_resource(Contest)
    if contest is not None and not is_over(world) and (title := _verdict(world, contest)):
        lines = [(name, f"{pilot.kills} kills, {pilot.falls} lost") for name, pilot in standings(world)]
        world.set_resource(Outcome(title, title != "Defeat", lines=lines))
        world.emit(Cue("defeat" if title == "Defeat" else "victory"))


def _verdict(world: World, contest: Contest) -> str:
    if contest.together:
        if contest.lives < 0:
            return "Defeat"
        return "Victory" if world.resource(WaveProgress).beaten else ""
    if world.time < SECONDS and all(pilot.kills < KILLS_TO_WIN for _, pilot in world.each(Pilot)):
        return ""
    (name, best), (_, second) = standings(world)[:2]
    return "A draw" if (best.kills, best.falls) == (second.kills, second.falls) else f"{name} wins"


def standings(world: World) -> list[tuple[str, Pilot]]:
    """Each player's name and tally, best first."""
    pilots = sorted((pilot for _, pilot in world.each(Pilot)), key=lambda pilot: (-pilot.kills, pilot.falls))
    return [(Players.of(world)[pilot.number], pilot) for pilot in pilots]
