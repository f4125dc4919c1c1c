"""A player who goes where the HUD's marks are, with a player's actions."""

import math

import numpy as np

from engine import Actions, Array, Body, Transform, World, math3d
from engine.input import command_action
from engine.kits.combat import Health
from engine.levels import find_in_level
from engine.navigation import walkable_in
from engine.physics import ThirdPersonCamera
from engine.scripts import Answer, Dialogue

from .fighting import Fighter, Strikable
from .foes import Foe
from .heroes import PACE, Hero
from .hud import hero_of
from .machines import Blade, Crate, Plate
from .quest import Story, Usable, Wanted
from .villagers import WARES, Buy, LeaveShop, has_room_for
from .warden import RING_SPEED, Ring

Held = dict[str, float]
LEVEL = np.array([1.0, 0.0, 1.0])


class Traveller:
    def __init__(self, player: int = 1) -> None:
        self.player = player

    def __call__(self, world: World) -> Held:
        self.world, entity = world, hero_of(world, self.player)
        self.hero, self.here = world.get(entity, Hero), world.get(entity, Transform).position.copy()
        health, dialogue = world.get(entity, Health), world.find_resource(Dialogue)
        is_on_the_beat = world.tick % 40 == 0
        if line := dialogue and dialogue.line_for(self.player):
            return {command_action(Answer(line.number)): float(is_on_the_beat)}
        if self.hero.is_shopping:
            return {command_action(self._purchase(health, world.get(entity, Fighter))): float(is_on_the_beat)}
        held = self._fight() or self._follow_the_marks()
        return held | {"drink": float(health.hull <= 2 and world.tick % 2), "jump": float(self._is_ring_near())}

    def _purchase(self, health: Health, fighter: Fighter) -> object:
        for ware in ("blade", "potion", "heart"):
            if self.world.resource(Story).coins >= WARES[ware].price and has_room_for(ware, self.hero, health, fighter):
                return Buy(ware)
        return LeaveShop()

    def _place(self, entity: int) -> Array:
        return self.world.get(entity, Transform).position

    def _distance(self, entity: int) -> float:
        return float(math3d.length(self._place(entity) - self.here))

    def _steer(self, way: Array, pace: float = 1.0) -> Held:
        yaw = self.world.get(self.hero.camera, ThirdPersonCamera).yaw
        x, _, z = math3d.unrotate(math3d.euler(yaw), math3d.normalize(way * LEVEL)) * pace
        turn = Actions.split("turn_left", "turn_right", float(x))
        return Actions.split("left", "right", float(x)) | Actions.split("forward", "back", float(z)) | turn

    def _go(self, place: Array) -> Held:
        """By the navigation mesh, and straight on where that ends, as it does at the pit."""
        path = walkable_in(self.world).find_path(self.here, place, or_nearest=True)
        corners = [] if path is None else [one for one in path[1:] if math3d.length((one - self.here) * LEVEL) > 0.3]
        is_cut_off = path is None or math3d.length(path[-1] - place) > 4
        return self._steer((place if is_cut_off or not corners else corners[0]) - self.here)

    def _fight(self) -> Held:
        world = self.world
        foes = [one for one, foe in world.each(Foe) if world.has(one, Wanted) or self._distance(one) < foe.sight / 2]
        if not foes:
            return {}
        foe = min(foes, key=self._distance)
        theirs = world.get(foe, Fighter)
        if theirs.is_steady and 0 <= theirs.swing < theirs.lands_after:
            return self._steer(self.here - self._place(foe))
        return {"attack": 1.0} if self._distance(foe) < 1.85 else self._go(self._place(foe))

    def _is_ring_near(self) -> bool:
        gaps = [self._distance(entity) - ring.radius for entity, ring in self.world.each(Ring)]
        return any(0 < gap < 0.3 * RING_SPEED for gap in gaps) and self.world.tick % 2 == 0

    def _follow_the_marks(self) -> Held:
        world = self.world
        marks = world.entities(Wanted, Transform).tolist()
        marks = [one for one in marks if not (world.has(one, Plate) and world.get(one, Plate).is_pressed)]
        if not marks or self._would_meet_a_blade():
            return {}
        mark = min(marks, key=self._distance)
        if world.has(mark, Plate):
            return self._push_a_crate(min(marks)) if self.player == 1 else {}
        if world.has(mark, Strikable):
            return self._pump(mark)
        if world.has(mark, Usable) and self.hero.at_hand == mark:
            return {"use": float(world.tick % 2)}
        return self._go(self._place(mark))

    def _would_meet_a_blade(self) -> bool:
        for entity, blade in self.world.each(Blade):
            ahead = self.here[2] - self._place(entity)[2]
            if 1 < ahead < 1.6 and abs(blade.angle_at(self.world.time + ahead / PACE)) < 0.7:
                return True
        return False

    def _push_a_crate(self, plate: int) -> Held:
        """Across to the plate's line first, and then along it."""
        target = self._place(plate)
        crate = min(self.world.entities(Crate).tolist(), key=lambda one: abs(self._place(one)[0] - target[0]))
        x, _, z = target - self._place(crate)
        way = np.array([math.copysign(1, x), 0, 0] if abs(x) > 0.45 else [0, 0, math.copysign(1, z)])
        offset = (self.here - self._place(crate)) * LEVEL
        aside = offset - way * math3d.dot(offset, way)
        if math3d.dot(offset, way) < -0.8 and math3d.length(aside) < 0.35:
            return self._steer(way - aside, pace=0.5)
        return self._go((self._place(crate) - way * 1.7) * LEVEL)

    def _pump(self, weight: int) -> Held:
        """It stands under the chain, faces the slab, and strikes as the weight goes by."""
        spot = self._place(find_in_level(self.world, "under_the_weight"))
        if math3d.length((spot - self.here) * LEVEL) > 0.5:
            return self._go(spot)
        soon = self._place(weight)[2] + self.world.get(weight, Body).velocity[2] * 0.18 - self.here[2]
        is_going_away = self.world.get(weight, Body).velocity[2] < 0.05
        facing = math3d.forward(self.world.get(hero_of(self.world, self.player), Transform).rotation)
        if facing[2] > -0.98:
            return self._steer(np.array([0.0, 0.0, -1.0]), pace=0.15)
        return {"attack": float(is_going_away and -1.6 < soon < 0)}
