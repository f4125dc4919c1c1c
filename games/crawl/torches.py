"""The hero's torch, the fires that it kindles and is lit from, and who stands in the light."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine import Array, Entity, Transform, World, system
from engine.collision import Slider
from engine.ecs import Events, With, uncompiled
from engine.kernel import kernel, pure
from engine.kits.tiles import Held, on_map
from engine.math3d import length
from engine.navigation import can_see
from engine.scene import Emitter, Light, Sprite
from games.crawl.battle import BAD, gain_levels, tell
from games.crawl.combat import Combatant, Rolled, in_sight, opaque_cells
from games.crawl.locales import is_dark
from games.crawl.prowling import Prowler
from games.crawl.rules import Rules
from games.crawl.spawning import Fire, Fixture, Hero

LOW = 0.25  # the share of a torch at which the hero is warned
GUTTERING, GONE_OUT = "Your torch gutters. Find a fire!", "Your torch is out"
_WARMTH = 2.0  # cells from a fire at which a torch catches
_REACH = 0.7  # the share of a light's radius that counts as lit
_FAINTEST, _SMALLEST = 0.5, 2.5  # the least intensity and radius of a light that counts
_OFF_HAND = (-0.42, -0.05)


def fires(world: World) -> Array:
    """Where each is."""
    return world.columns(Transform).position[world.rows(Fire, Transform), ::2]


def _is_by_a_fire(world: World, at: Array) -> bool:
    for _, (_, pose) in world.query(Fire, Transform):
        if length(pose.position[::2] - at) < _WARMTH and in_sight(world, at, pose.position[::2]):
            return True
    return False


@system(after=gain_levels)
def tend_torch(
    hero: Hero, light: Light, _: With[Slider], entity: Entity, world: World, dt: float, rules: Rules
) -> None:
    """It burns only on a dark map, and only once the hero has moved there."""
    if not is_dark(world):
        hero.torch = 1.0
        light.intensity, light.radius = 0.6, 7.0
        return
    at = on_map(world, entity)
    if _is_by_a_fire(world, at):
        if hero.torch < 0.7:
            tell(world, at, "kindle", "Torch lit")
        hero.torch = 1.0
    elif not hero.waiting:
        dim_torch(world, dt / rules.numbers.torch)
    light.color = "#ffe0b8" if hero.torch > 0 else "#90a0e0"
    light.intensity = 0.6 + 0.3 * hero.torch if hero.torch > 0 else 0.2
    light.radius = 4.0 + 4.0 * hero.torch if hero.torch > 0 else 3.0
    if not world.has(hero.brand, Held):  # it is left behind with each map
        hero.brand = world.spawn(Transform((at[0], 0, at[1])), rules.sprite("torch"), Held(entity, _OFF_HAND))
    world.get(hero.brand, Sprite).visible = hero.torch > 0


def dim_torch(world: World, share: float) -> None:
    """Take a share of a whole torch from the hero's."""
    if not is_dark(world):
        return
    entity = world.first(Hero)
    hero = world.get(entity, Hero)
    before, hero.torch = hero.torch, max(hero.torch - share, 0.0)
    if before > 0 and hero.torch == 0:
        tell(world, on_map(world, entity), "snuff", "Darkness!", GONE_OUT, BAD)
    elif before > LOW >= hero.torch:
        tell(world, on_map(world, entity), "snuff", "", GUTTERING, BAD)


@system(after=tend_torch)
def smother_torch(rolls: Events[Rolled], world: World, rules: Rules) -> None:
    for rolled in rolls:
        share = rules.attacks[rolled.blow.attack].snuffs
        if share and rolled.damage and world.has(rolled.victim, Hero):
            dim_torch(world, share)


@uncompiled
def kindle(world: World, rules: Rules, entity: Entity) -> None:
    """Make a cold fixture what it `becomes`."""
    name = rules.furniture[world.get(entity, Fixture).kind].becomes
    kind = rules.furniture[name]
    flames = Emitter(kind.emitter, tint=kind.light, offset=(0, 0, -0.9), far=22)
    world.add(entity, Fixture(name), rules.sprite(name), Fire(), Light(kind.light, 1.25, kind.radius), flames)


@uncompiled
def snuff_braziers(world: World, rules: Rules, at: Array, reach: float) -> None:
    """Make cold again those that were kindled. What was lit as a task stays lit."""
    cold = {kind.becomes: name for name, kind in rules.furniture.items() if kind.becomes and not kind.task}
    for entity, fixture in world.each(Fixture):
        if fixture.kind in cold and length(on_map(world, entity) - at) < reach:
            name = cold[fixture.kind]
            world.remove(entity, Fire, Light, Emitter)
            world.add(entity, Fixture(name), rules.sprite(name))
            tell(world, on_map(world, entity), "snuff")


@pure
@kernel
def _are_lit(rows: Array, lights: Array, columns: Any) -> NDArray[np.bool_]:
    position, intensity, radius, opaque = columns
    xs, ys, squares, count = np.empty(len(lights)), np.empty(len(lights)), np.empty(len(lights)), 0
    for light in lights:
        reach = _REACH * radius[light]
        xs[count], ys[count], squares[count] = position[light, 0], position[light, 2], reach * reach
        count += (intensity[light] >= _FAINTEST) & (radius[light] >= _SMALLEST)
    lit, reaches = np.zeros(len(rows), np.bool_), np.empty(count, np.int64)
    for n, row in enumerate(rows):
        x, y = position[row, 0], position[row, 2]
        for k in range(count):  # the processor takes several at a time
            reaches[k] = (xs[k] - x) * (xs[k] - x) + (ys[k] - y) * (ys[k] - y) < squares[k]
        for k in range(count if reaches.sum() else 0):
            if reaches[k] and can_see(opaque, x + (xs[k] - x), y + (ys[k] - y), x, y):
                lit[n] = True
                break
    return lit


@system(after=smother_torch)
def light_combatants(world: World) -> None:
    """A boss's own glow lights nobody."""
    if not is_dark(world):
        for _, (own, _) in world.query(Combatant, Transform):
            own.lit = True
        return
    light = world.columns(Light)
    columns = world.columns(Transform).position, light.intensity, light.radius, opaque_cells(world)
    lit = _are_lit(world.rows(Combatant, Transform), world.rows(Light, Transform, without=Prowler), columns)
    for n, (_, (own, _)) in enumerate(world.query(Combatant, Transform)):
        own.lit = lit[n]
