"""The player's controls, and how a match is scored and ended."""

from engine import Actions, Body, Entity, Model, Outcome, Transform, World, math3d, system
from engine.collision import Collider, Contact, Solid
from engine.ecs import Events, With, uncompiled
from engine.input import Players
from engine.kits.combat import (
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
from engine.kits.flight import Hover, HoverPlugin
from engine.scene import AudioSource, Cue, OrbitCamera, Parent, RideCamera
from engine.ui.widgets import clock
from games.krk.arrivals import bring_aliens
from games.krk.craft import Alien, Pilot
from games.krk.data import Craft, Handicap, Match
from games.krk.judge import Watched
from games.krk.teleporters import Teleported
from games.krk.wrecks import wreck

_NO_STATION = Supply(radius=0.0, charge=0.0)
_FORMER_NAMES = ("RefereeSystem", "BoutReferee", "ContestSystem")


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


@system(phase="drive", before=HoverPlugin)
def slide_craft(
    pilot: Pilot, hover: Hover, body: Body, pose: Transform, everyones: Actions, dt: float, match: Match
) -> None:
    """Side jets push against the craft's grip, so on ice they are slow to start it and slow to stop it."""
    push = everyones.player(pilot.number).axis("slide_left", "slide_right") * match.slide * hover.top_speed * hover.grip
    if push:
        body.velocity += math3d.right(math3d.euler(math3d.heading(pose.rotation))) * push * dt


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


@system
def wreck_aliens(deaths: Events[Destroyed], world: World) -> None:
    for death in deaths:
        if world.has(death.entity, Alien):
            wreck(world, death.entity, world.get(death.entity, Model).mesh, world.get(death.entity, Alien).wreck)


def is_over(world: World) -> bool:
    return world.find_resource(Outcome) is not None


@system(formerly=_FORMER_NAMES)
def count_shots(
    pilot: Pilot, weapon: Weapon, cloak: Stealth, entity: Entity, shots: Events[Fired], hits: Events[Hit], world: World
) -> None:
    """Accuracy is that of the torpedoes, but any shot ends the cloak."""
    if is_over(world):
        return
    for shot in shots:
        if entity in shot.owners:
            world.stats["shots"] += shot.weapon == weapon.kind
            cloak.on = False
    for hit in hits:
        if hit.source == entity and world.has(hit.target, Team):
            world.stats["hits"] += hit.weapon == weapon.kind
        if hit.target == entity:
            world.stats["hits_taken"] += 1
            world.emit(Cue("hurt", player=pilot.number))


@system(formerly=_FORMER_NAMES)
def sound_hull(pilot: Pilot, health: Health, entity: Entity, contacts: Events[Contact], world: World) -> None:
    if is_over(world):
        return
    for contact in contacts:
        if contact.entity == entity and contact.speed > 12:
            world.emit(Cue("bump", contact.point))
    if world.tick % 30 == 0 and health.hull < health.max_hull and repairing(world, entity):
        world.emit(Cue("charge", player=pilot.number))


@system(formerly=_FORMER_NAMES)
def face_the_fight(
    pilot: Pilot, pose: Transform, body: Body, entity: Entity, journeys: Events[Teleported], world: World
) -> None:
    """A player leaves a telepod toward the centre, and not the fence."""
    for journey in journeys:
        if journey.entity == entity and not is_over(world):
            pose.rotation = math3d.euler(math3d.bearing(-pose.position))
            body.velocity = math3d.forward(pose.rotation) * math3d.length(body.velocity)
            world.emit(Cue("teleport", player=pilot.number))


@system(formerly=_FORMER_NAMES)
def count_kills(deaths: Events[Destroyed], world: World) -> None:
    """A lone player scores for aliens. In a network match, any craft counts toward a player's tally."""
    for death in deaths:
        if is_over(world) or death.by == death.entity or not world.has(death.by, Pilot):
            continue
        if Players.of(world):
            world.get(death.by, Pilot).kills += 1
            world.stats["kills"] += 1
        elif world.has(death.entity, Alien):
            world.stats["kills"] += 1
            world.stats["score"] += world.get(death.entity, Alien).points


BEFORE_THE_VERDICT = (bring_aliens, wreck_aliens, count_shots, sound_hull, face_the_fight, count_kills)


@system(after=BEFORE_THE_VERDICT)
def referee_match(
    _: With[Pilot], health: Health, entity: Entity, world: World, match: Match, mech: Craft, handicap: Handicap
) -> None:
    """Calls the result for a lone player."""
    if not is_over(world) and not Players.of(world) and (title := verdict(world, health)):
        end_match(world, entity, title, match, mech, handicap)


def verdict(world: World, health: Health) -> str:
    """The title of a lone player's result, once there is one."""
    if health.hull <= 0:
        return "Defeat"
    return "Victory" if world.resource(WaveProgress).beaten else ""


@uncompiled
def end_match(world: World, player: Entity, title: str, match: Match, mech: Craft, handicap: Handicap) -> Outcome:
    stats, progress = world.stats, world.resource(WaveProgress)
    hull, won = world.get(player, Health).hull, title == "Victory"
    if won:
        stats["score"] += round(hull * match.hull_bonus)
        world.get(player, Collider).layers = 0  # so that no stray shot spoils it
    elif hull <= 0:
        _shoot_down(world, player, mech)
    stats["wins" if won else "losses"] += 1
    lines = [
        ("Score", f"{stats['score']:,}"),
        ("Wave", str(progress.number)),
        ("Kills", str(stats["kills"])),
        ("Accuracy", f"{stats['hits'] / max(stats['shots'], 1):.0%}"),
        ("Time", clock(world.time)),
    ]
    table = handicap.table("endless" if progress.endless else "challenge")
    world.emit(Cue("victory" if won else "defeat"))
    return world.set_resource(Outcome(title, won, stats["score"] or None, table, lines=lines))


def _shoot_down(world: World, player: Entity, mech: Craft) -> None:
    """The view leaves the cockpit, to watch the wreck."""
    eye, heading = world.first(RideCamera), math3d.heading(world.get(player, Transform).rotation)
    wreck(world, player, mech.model, mech.wreck)
    world.despawn(world.get(player, Pilot).nose)
    world.remove(player, Hover, Body, Weapon, Collider, Solid, Stealth, AudioSource)
    world.remove(eye, RideCamera)
    world.add(eye, OrbitCamera(player, 60, heading, -0.3, turn_rate=0.3))
