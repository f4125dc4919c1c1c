"""What each `LightProbe` sees, as the light from six directions.

In the View block each has eight rows: its middle and the cosine of its heading, its half sides and the sine, and
then the six colours, of which the first has its `blend`. The smallest come first, and cover the others.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from engine import math3d
from engine.kernel import Array
from engine.render.state import RenderState
from engine.render.uniforms import PROBES
from engine.render.view import View, light
from engine.scene import Camera, Environment, Light, LightProbe, Transform
from engine.scene.hierarchy import shown_rows

SIDE = 24  # pixels
LOOKING = -2  # the index of a probe's view
_WAYS = np.array([sign * axis for axis in np.eye(3) for sign in (1, -1)])
_BOUNCES = 2
_PATIENCE = 30  # frames between two looks


class Probes:
    def __init__(self) -> None:
        self._seen: dict[int, Array] = {}
        self._made_from: dict[int, Array] = {}
        self._waiting = 0

    def update(self, state: RenderState, view: View, env: Environment, look: Callable[[View], Any]) -> None:
        """`look` draws a view, and gives the picture."""
        world, self._waiting = state.world, self._waiting - 1
        entities = self._nearest(state, view)
        self._seen = {entity: seen for entity, seen in self._seen.items() if world.has(entity, LightProbe)}
        self._made_from = {entity: self._made_from[entity] for entity in self._seen}
        for entity in entities:
            pose = world.get(entity, Transform)
            lamps, reach = shown_rows(world, Light), math3d.length(world.get(entity, LightProbe).box * pose.scale)
            lamps = lamps[math3d.length(world.columns(Transform).position[lamps] - pose.position) < reach]
            shine = world.columns(Light).intensity[lamps] @ world.columns(Light).color[lamps, :3]
            sunlight = math3d.normalize(env.sun) * env.sun_intensity
            made_from = np.concatenate(
                [pose.position, sunlight * 4, light(env.ambient_sky) * 8, np.log(shine + 0.01) * 2]
            )
            is_stale = (
                entity in self._seen and self._waiting <= 0 and np.abs(made_from - self._made_from[entity]).max() > 0.5
            )
            if is_stale or entity not in self._seen:
                self._made_from[entity], self._waiting = made_from, _PATIENCE
                self._seen[entity] = np.zeros((6, 3))  # or it would see its own old light
                for _ in range(_BOUNCES):
                    self._seen[entity] = self._look_round(view, pose.position, look)

    @staticmethod
    def _nearest(state: RenderState, view: View) -> list[int]:
        world, rows = state.world, shown_rows(state.world, LightProbe)
        sizes = math3d.length(world.columns(LightProbe).box[rows] * world.columns(Transform).scale[rows])
        kept = np.argsort(math3d.length(world.columns(Transform).position[rows] - view.eye) - sizes, kind="stable")[
            :PROBES
        ]
        return world.ids[rows[kept[np.argsort(sizes[kept], kind="stable")]]].tolist()

    @staticmethod
    def _look_round(view: View, place: Array, look: Callable[[View], Any]) -> Array:
        u, v = np.meshgrid(*[(np.arange(SIDE) + 0.5) / SIDE * 2 - 1] * 2)
        ahead = np.dstack([u, v, -np.ones_like(u)]).reshape(-1, 3)
        areas, total = (2 / SIDE) ** 2 / math3d.length(ahead) ** 3, np.zeros((6, 3))
        camera = Camera(90.0, 0.05, view.camera.far, layers=view.camera.layers)
        for way in _WAYS:
            turn = math3d.look_rotation(way, np.abs(np.roll(way, 1)))
            own = replace(
                view, camera=camera, eye=place.copy(), rotation=turn, pixels=(0, 0, SIDE, SIDE), index=LOOKING
            )
            pixels = np.frombuffer(look(own).read(components=4, dtype="f2"), "f2").reshape(-1, 4)[:, :3]
            facing = np.maximum(_WAYS @ math3d.rotate(turn, math3d.normalize(ahead)).T, 0)
            total += (facing * areas) @ np.minimum(pixels, 4.0) / np.pi  # a bulb's own light is counted already
        return total

    def fill(self, state: RenderState, view: View, rows: Array) -> bool:
        """Returns whether there are any."""
        world, entities = state.world, [entity for entity in self._nearest(state, view) if entity in self._seen]
        for entity, own in zip(entities, rows.reshape(PROBES, 8, 4)):
            pose, probe = world.get(entity, Transform), world.get(entity, LightProbe)
            heading = math3d.heading(pose.rotation)
            own[0], own[1] = (
                (*pose.position - view.eye, np.cos(heading)),
                (*np.abs(probe.box * pose.scale), np.sin(heading)),
            )
            own[2:, :3], own[2, 3] = self._seen[entity] * probe.strength + light(probe.ambient), max(probe.blend, 1e-3)
        return bool(entities)
