"""Changing, adding and dropping levels."""

import copy
from collections.abc import Collection, Sequence
from dataclasses import replace

from engine import math3d
from engine.animation import AnimationLayer, BonePose, LookAt, Reach
from engine.content.files import naming
from engine.ecs import Plugin, World, name_of, row_of
from engine.errors import EngineError, suggest
from engine.levels import away, files
from engine.levels.state import CarriedOver, InLevel, LevelEntered, LevelRequest, Levels, find_in_level
from engine.navigation import NavMesh
from engine.scene import Away, Camera, Jumped, Movable, Parent, Transform, descendants, spawn_prefab
from engine.scene.blueprints import check_room, matching
from engine.scene.hierarchy import inherited
from engine.scripts.running import RunningScripts, runner_of

_APART = 1.0  # metres, between those that arrive together


class KnowsComponents(Plugin):
    """The half of `LevelPlugin` that these functions need."""

    def __init__(self, components: Sequence[type] = ()) -> None:
        self.components = tuple(components)


def change_level(world: World, level: str, *, at: str = "", remember: bool = True) -> None:
    """Put a level in place of all but what is `CarriedOver`. With `at`, that is moved to the entity of this name.

    With `remember`, what is left is found as it was when its level comes back. Called from a system, a script or a
    game's `setup`, it happens at the start of the next tick. `LevelEntered` tells of it.
    """
    _request(world, LevelRequest("change", level, remember, at))


def add_level(world: World, level: str) -> None:
    """Add a level's entities to those that are there, as `change_level` does, but with the sky left alone."""
    _request(world, LevelRequest("add", level))


def drop_level(world: World, level: str, *, remember: bool = True) -> None:
    """Take away the entities that are `InLevel` of it. One that is away already can be forgotten this way."""
    _request(world, LevelRequest("drop", level, remember))


def _request(world: World, request: LevelRequest) -> None:
    if not isinstance(request.level, str):
        raise EngineError(f"a level is named by its file, as text, and not by {request.level!r:.60}")
    levels = world.find_resource(Levels) or world.set_resource(Levels())
    levels.requests.append(replace(request, tick=world.tick if world._ticking else -1))
    plugin = next((one for one in world.plugins if isinstance(one, KnowsComponents)), None)
    if plugin is None and world._ticking:
        raise EngineError("levels need their plugin: add LevelPlugin(components=[...])")
    is_in_a_script = world.find_resource(RunningScripts) is not None and runner_of(world).is_busy
    if plugin and not world._ticking and not is_in_a_script:
        carry_out_requests(world, plugin.components)


def carry_out_requests(world: World, components: Sequence[type]) -> None:
    levels = world.resource(Levels)
    while levels.requests and not (world._ticking and levels.requests[0].tick == world.tick):
        request = levels.requests.pop(0)
        had_navigation = any(levels.present.values())
        if request.what == "drop":
            _drop(world, levels, request)
        else:
            _enter(world, levels, request, files.take_level(world.assets, request.level, components))
        if settings := next(filter(None, levels.present.values()), None):
            with naming(request.level):
                world.set_resource(settings.baked(world))
        elif had_navigation:
            world.remove_resource(NavMesh)
        files.free_unused(world)


def _drop(world: World, levels: Levels, request: LevelRequest) -> None:
    known = {*levels.present, *levels.remembered}
    if request.level not in known:
        raise EngineError(f"the level {request.level} has not been entered: {suggest(request.level, known)}")
    if request.level in levels.present:
        _leave(world, levels, request.level, _leaving(world, levels).get(request.level, []), remember=request.remember)
    elif not request.remember:
        away.forget(world, levels, request.level)


def _enter(world: World, levels: Levels, request: LevelRequest, level: files.Level) -> None:
    name, plans = request.level, level.entities.plans
    if request.what == "add" and name in levels.present:
        raise EngineError(f"the level {name} is in the world already")
    if request.at and not matching((plan.path for plan in plans), request.at):
        names = [plan.path for plan in plans[1:]]
        raise EngineError(f"{name}: it has no entity {request.at!r} to arrive at: {suggest(request.at, names)}")
    if name not in levels.remembered and name not in levels.present:
        check_room(world, len(plans), name)
    if request.what == "change":
        leaving = _leaving(world, levels)
        leaving.setdefault(levels.current, []).extend(leaving.pop(None, []))
        for old in dict.fromkeys([*levels.present, *leaving]):
            _leave(world, levels, old or "", leaving.get(old, []), remember=request.remember and old in levels.present)
        levels.current = name
        if level.environment:
            world.set_resource(copy.deepcopy(level.environment))
    is_new = name not in levels.remembered
    if is_new:
        _spawn(world, name, level)
    else:
        away.bring_back(world, name, kept := away.recall(levels, name))
        _pause_scripts(world, kept.keys(), paused=False)
    levels.present[name] = level.navigation
    if request.at:
        _arrive(world, world.get(find_in_level(world, request.at), Transform))
    world.emit(LevelEntered(name, is_new))


def _leaving(world: World, levels: Levels) -> dict[str | None, list[int]]:
    """All that is not carried over or away, by its or its nearest ancestor's level if that is present, or else None."""
    carried, tagged = inherited(world, world.rows(CarriedOver)), inherited(world, world.rows(InLevel))
    for cls in (AnimationLayer, BonePose, LookAt, Reach):  # these go with their model, as a child does with its parent
        rows = world.rows(cls)
        models = world.columns(cls).model[rows]
        rows, owners = rows[world.alive(models)], row_of(models[world.alive(models)])
        carried[rows], tagged[rows] = carried[owners], tagged[owners]
    level_of, found = world.columns(InLevel).level, dict[str | None, list[int]]()
    gone = set(world.entities(Away).tolist()) | world._doomed
    for entity in world.entities().tolist():
        if carried[row := row_of(entity)] < 0 and entity not in gone:
            level = name_of(level_of.item(tagged[row])) if tagged[row] >= 0 else None
            found.setdefault(level if level in levels.present else None, []).append(entity)
    return found


def _leave(world: World, levels: Levels, name: str, entities: list[int], *, remember: bool) -> None:
    for entity in entities:
        if world.has(entity, InLevel):
            world.get(entity, InLevel).level = name  # if it was brought from another, it now belongs here
    levels.present.pop(name, None)
    if remember:
        away.remember(world, levels, name, entities)
    else:
        away.take_away(world, entities)
        world.despawn(entities)
    _pause_scripts(world, set(entities), paused=True)


def _pause_scripts(world: World, owners: Collection[int], *, paused: bool) -> None:
    if world.find_resource(RunningScripts):
        runner_of(world).set_paused(owners, paused=paused)


def _spawn(world: World, name: str, level: files.Level) -> None:
    """Its entities are spawned under a root, by which they find each other, and are then set free."""
    root = spawn_prefab(world, level.entities)
    for entity in descendants(world, root):
        world.add(entity, InLevel(name))
        if world.get(entity, Parent).entity == root:
            world.remove(entity, Parent, Movable)
    world.remove(root, *world.types_of(root))
    world.despawn(root)


def _arrive(world: World, place: Transform) -> None:
    arriving = world.entities(CarriedOver, Transform, without=(Parent, Camera)).tolist()
    for n, entity in enumerate(arriving):
        pose, aside = world.get(entity, Transform), (n - (len(arriving) - 1) / 2) * _APART
        pose.position = place.position + math3d.right(place.rotation) * aside
        pose.rotation = place.rotation
        world.emit(Jumped(entity))
