"""Agents that walk over the world's `NavMesh`, and keep clear of each other."""

import itertools
import math
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from engine import math3d
from engine.collision.bodies import Character, Ragdoll, Visitor
from engine.collision.grid import build_grid
from engine.ecs import NOBODY, Entity, Plugin, System, Vec3, Vec4, World, row_of
from engine.kernel import Array, frozen
from engine.navigation.areas import Carved, carved
from engine.navigation.navmesh import NavMesh
from engine.navigation.steering import (
    AT_ONCE,
    LEAPS,
    NOWHERE,
    PASSED,
    SOON,
    Agents,
    Ground,
    give_way,
    head_on,
    keep_footing,
    walk,
)
from engine.physics.plugin import PhysicsSystem
from engine.scene import Transform

_HOP = 0.5  # metres by which a jump clears its higher end
_PLANS = 24  # in a tick, of those that can wait


@dataclass
class NavAgent:
    """Walks to `goal`, or after `target`. Beside a `Character` it sets `move`, and otherwise it moves the Transform."""

    goal: Vec3 = NOWHERE  # with none, it stays put
    speed: float = 3.0  # with 0 it stands
    radius: float = 0.4  # the room that it keeps from other agents
    _: KW_ONLY
    target: Entity = NOBODY  # while it is there, its position is the goal
    stop_within: float = 0.05  # metres from the goal
    turn_rate: float = 10.0  # at which it turns to face its way
    layers: int = 1  # it enters a `NavArea` that has one of these
    arrived: bool = False  # this and the rest are written by the engine
    lost: bool = False  # there is no way to the goal; it goes as near as it can, and waits for one
    velocity: Vec3 = (0.0, 0.0, 0.0)
    path: Any = None  # rows of x, y, z and whether it jumps there, from the corner that it last passed
    planned: Vec3 = (0.0, 0.0, 0.0)  # the goal that the path was made for
    plan_age: float = math.inf
    plan_mesh: int = 0
    rectangle: int = -1  # where it is on the mesh
    footing: Vec3 = (0.0, 0.0, 0.0)
    leap: float = 0.0  # the seconds that it has been in the air
    corner: Vec4 = (0.0, 0.0, 0.0, 0.0)  # the row of `path` that it is making for
    next_corner: Vec4 = (0.0, 0.0, 0.0, 0.0)
    corners: int = 0  # how many are left
    further: float = 0.0  # the metres from `corner` to the path's end
    is_stale: bool = False  # the mesh has changed since the path was made
    is_resting: bool = False  # at the path's end, or against those who are
    is_crowded: bool = False
    rank: float = math.inf  # the right of way that it has from one who is pushing it
    held_up: float = 0.0  # seconds

    def stop(self) -> None:
        """Forget its goal and its target."""
        self.goal, self.target = NOWHERE, NOBODY

    def debug_lines(self, world: World, entity: int) -> Array:
        """The rest of its path, for F3."""
        corners = np.array([world.get(entity, Transform).position, *([] if not self.corners else self.path[1:, :3])])
        return np.stack([corners[:-1], corners[1:]], axis=1)


class NavAgentSystem(System, phase="drive", needs=(NavAgent, Transform)):
    """Plans for each `NavAgent` whose goal, place or mesh has changed, and moves it."""

    _is_self_contained = True

    def process(self, dt: float) -> None:
        world, rows = self.world, self.world.rows(NavAgent, Transform, without=Ragdoll)
        agent, pose = world.columns(NavAgent), world.columns(Transform)
        columns = Agents._make([*(getattr(agent, name) for name in Agents._fields[:-2]), pose.position, pose.rotation])
        for entity in world.entities(NavAgent, without=(Visitor, Character)).tolist():
            world.add(entity, Visitor(max(world.get(entity, NavAgent).radius, 0.05), world.resource(NavMesh).height))
        chasing = rows[world.has(agent.target[rows], Transform)]
        agent.goal[chasing] = pose.position[row_of(agent.target[chasing])]
        wanted, kinds = np.empty((len(rows), 3)), []
        for layers in np.unique(agent.layers[rows]).tolist():
            mesh, these = carved(world, layers), np.flatnonzero(agent.layers[rows] == layers)
            x, y, z = mesh.origin.tolist()
            ground = Ground(mesh._tables, (x, y, z), float(mesh.cell), float(mesh.reach), mesh.number)
            kinds.append((these, ground))
            self._plan(mesh, ground, columns, frozen(rows[these]), dt)
            wanted[these] = self._wanted(ground, columns, frozen(rows[these]), dt)
        walks, at, radii = world.has(world.ids[rows], Character), pose.position[rows], agent.radius[rows, None]
        real = np.where(walks[:, None], world.columns(Character).velocity[rows], agent.velocity[rows])
        goal_keys = agent.goal[rows, 0] + np.pi * agent.goal[rows, 2]  # one number for each different goal
        _, goals, counts = np.unique(goal_keys, return_inverse=True, return_counts=True)
        grid = build_grid(np.hstack([at - radii, at + radii]), np.ones(len(rows)), 4.0)
        given = give_way(grid, columns, rows, wanted, real, counts[goals], dt)
        for these, ground in kinds:
            walk(ground, columns, frozen(rows[these]), wanted[these], given[these], walks[these], dt)
        world.columns(Character).move[rows[walks]] = agent.velocity[rows[walks]]

    def _plan(self, mesh: Carved, ground: Ground, a: Agents, rows: Array, dt: float) -> None:
        keep_footing(ground, a, rows, dt, due := np.empty(len(rows), np.int64))
        waiting = rows[due == SOON]
        for row in (*rows[due == AT_ONCE].tolist(), *waiting[np.argsort(-a.plan_age[waiting], kind="stable")[:_PLANS]]):
            at = tuple(((a.footing[row] - mesh.origin) / mesh.cell).tolist())
            path, arrives = mesh._route(a.rectangle.item(row), at, a.goal[row])
            if (a.planned[row] != a.goal[row]).any() or not arrives:
                a.arrived[row] = a.is_crowded[row] = False
            a.planned[row], a.plan_age[row], a.lost[row], a.is_stale[row] = a.goal[row], 0.0, not arrives, False
            self._follow(a, row, path)

    def _follow(self, a: Agents, row: int, path: Array) -> None:
        self.world.columns(NavAgent).path[row], a.corners[row] = path if len(path) else None, max(len(path) - 1, 0)
        if ahead := path[1:].tolist():
            a.corner[row], a.next_corner[row] = ahead[0], ahead[1] if len(ahead) > 1 else ahead[0]
            legs = ((q[0] - p[0], q[2] - p[2]) for p, q in itertools.pairwise(ahead))
            a.further[row] = math.fsum(math.sqrt(x * x + z * z) for x, z in legs)

    def _wanted(self, ground: Ground, a: Agents, rows: Array, dt: float) -> Array:
        wanted, needs = np.empty((len(rows), 3)), np.empty(len(rows), np.int64)
        head_on(ground, a, rows, dt, wanted, needs)
        for n in np.flatnonzero(needs == LEAPS).tolist():
            entity = self.world.ids.item(rows[n])
            wanted[n] = self._leap(entity, self.world.get(entity, NavAgent), a.position[rows[n]], dt)
        if len(passed := np.flatnonzero(needs == PASSED)):
            for row in rows[passed].tolist():
                self._follow(a, row, self.world.columns(NavAgent).path[row][1:].copy())
            wanted[passed] = self._wanted(ground, a, frozen(rows[passed]), dt)
        return wanted

    def _leap(self, entity: int, agent: NavAgent, at: Array, dt: float) -> tuple[float, float, float]:
        """Along a link, in the arc that gravity gives."""
        walker = self.world.get(entity, Character) if self.world.has(entity, Character) else None
        pulls = [-system.gravity[1] for system in self.world.systems if isinstance(system, PhysicsSystem)]
        gravity = max(pulls[0] * walker.gravity_scale if walker and pulls else 9.81, 1e-3)
        start, end = agent.path[0, :3], agent.path[1, :3]
        peak = max(start[1], end[1]) + _HOP
        rise = math.sqrt(2 * gravity * (peak - start[1]))
        seconds = (rise + math.sqrt(2 * gravity * (peak - end[1]))) / gravity
        if walker and not agent.leap:
            walker.rise = rise
        left, agent.leap = seconds - agent.leap, agent.leap + dt
        velocity = (end - at) / max(left, dt)
        if left > dt:
            velocity[1] = rise - gravity * (agent.leap - dt / 2)
        else:
            agent.leap = 0.0
            agent.path, agent.corners, agent.plan_age = None, 0, math.inf
            agent.rectangle = -1
            velocity = math3d.clamp_length(velocity, agent.speed) if walker else velocity
        return tuple(velocity.tolist())


class NavAgentPlugin(Plugin):
    """Serves `NavAgent`. The world needs a `NavMesh` resource."""

    serves = {NavAgent: NavAgentSystem}
