"""Agents that walk over the world's `NavMesh`, and keep clear of each other."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from engine import math3d
from engine.collision.bodies import Character
from engine.collision.grid import Grid, around, build_grid, overlapping, scratch
from engine.ecs import NOBODY, Entity, Plugin, System, Vec3, World, row_of
from engine.kernel import Array, kernel
from engine.math3d import compiled as m
from engine.navigation import routes
from engine.navigation.navmesh import NavMesh
from engine.physics.plugin import PhysicsSystem
from engine.scene import Transform

_HORIZON = 1.0  # seconds ahead within which it minds another agent
_HOP = 0.5  # metres by which a jump clears its higher end


@dataclass
class NavAgent:
    """Walks to `goal`, or after `target`. Beside a `Character` it sets `move`, and otherwise it moves the Transform."""

    goal: Vec3 = (0.0, 0.0, 0.0)
    speed: float = 3.0  # with 0 it stands
    radius: float = 0.4  # the room that it keeps from other agents
    _: KW_ONLY
    target: Entity = NOBODY  # while it is there, its position is the goal
    stop_within: float = 0.05  # metres from the goal
    turn_rate: float = 10.0  # at which it turns to face its way
    arrived: bool = False  # this and the rest are written by the engine
    lost: bool = False  # there is no way to the goal; it waits, and tries again
    velocity: Vec3 = (0.0, 0.0, 0.0)
    path: Any = None  # rows of x, y, z and whether it jumps there, from the corner that it last passed
    planned: Vec3 = (0.0, 0.0, 0.0)  # the goal that the path was made for
    plan_age: float = math.inf
    plan_mesh: int = 0
    rectangle: int = -1  # where it is on the mesh
    footing: Vec3 = (0.0, 0.0, 0.0)
    leap: float = 0.0  # the seconds that it has been in the air

    def debug_lines(self, world: World, entity: int) -> Array:
        """The rest of its path, for F3."""
        corners = np.array([world.get(entity, Transform).position, *([] if self.path is None else self.path[1:, :3])])
        return np.stack([corners[:-1], corners[1:]], axis=1)


@kernel
def _avoiding(grid: Grid, at: Array, wanted: Array, velocities: Array, radii: Array, speeds: Array, dt: float) -> Array:
    """Each steps aside from those that it would soon touch, and is pushed off those that it does."""
    result = wanted.copy()
    found = scratch(grid)
    fastest = speeds.max() if len(speeds) else 0.0
    for n in range(len(at)):
        here = m.vec(at, n)
        own = m.vec(wanted, n)
        aside = m.ZERO
        apart = m.ZERO
        low, high = around(here, radii[n] + (speeds[n] + fastest) * _HORIZON / 2)
        for other in np.sort(found[: overlapping(grid, low, high, -1, found)]):
            x, y, z = m.sub(here, m.vec(at, other))
            room, offset = radii[n] + radii[other], (x, 0.0, z) if x or z else (float(n - other) * 1e-3, 0.0, 0.0)
            if other == n or abs(y) > 2 * room:
                continue
            distance, closing = m.length(offset), m.sub(own, m.vec(velocities, other))
            apart = m.along(apart, offset, max(room - distance, 0.0) / distance / 2 / dt)
            when = -m.dot(offset, closing) / max(m.dot(closing, closing), 1e-9)
            miss = m.along(offset, closing, when)
            if own != m.ZERO and 0.0 < when < _HORIZON and m.length(miss) < 1.1 * room:
                right = m.unit((-closing[2], 0.0, closing[0]))  # all lean that way, so a crowd turns and does not jam
                lean = 1.5 if distance < 3 * room and m.vec(wanted, other) != m.ZERO else 0.1
                way = m.unit(m.along(miss, right, lean * room))
                aside = m.along(aside, way, (1.1 * room - m.length(miss)) / max(when, 0.2))
        m.put(result, n, m.add(m.limit(m.add(own, aside), speeds[n]), m.limit(apart, fastest + 1.0)))
    return result


@kernel
def _follow(mesh: routes.Tables, rectangles: Array, starts: Array, ends: Array) -> Array:
    """Where each comes to on the mesh. Its rectangle is brought up to date."""
    reached = starts.copy()
    for n in range(len(starts)):
        if 0 <= rectangles[n] < len(mesh.rectangles):
            rectangles[n], at = routes.slide(
                mesh, rectangles[n], (starts[n, 0], starts[n, 2]), (ends[n, 0], ends[n, 2])
            )
            m.put(reached, n, at)
    return reached


class NavAgentSystem(System, phase="drive", needs=(NavAgent, Transform)):
    """Plans for each `NavAgent` whose goal, place or mesh has changed, and moves it."""

    def prepare(self) -> None:
        mesh, none = NavMesh.bake([[(0, 0, 0), (0, 0, 3), (3, 0, 0)]], radius=0), np.zeros((0, 3))
        mesh.find_path((0, 0, 0), (1, 0, 1))
        _follow(mesh._tables, np.zeros(0, np.int64), none, none)
        _avoiding(build_grid(np.zeros((0, 6)), np.zeros(0)), none, none, none, np.zeros(0), np.zeros(0), 1.0)

    def process(self, dt: float) -> None:
        world, rows = self.world, self.world.rows(NavAgent, Transform)
        mesh = world.resource(NavMesh)
        agent = world.columns(NavAgent)
        pose = world.columns(Transform)
        chasing = rows[world.has(agent.target[rows], Transform)]
        agent.goal[chasing] = pose.position[row_of(agent.target[chasing])]
        self._plan(mesh, rows[agent.leap[rows] == 0], dt)
        wanted = np.array([self._wanted(mesh, entity, dt) for entity in world.ids[rows].tolist()])
        leaping, walks = agent.leap[rows] > 0, world.has(world.ids[rows], Character)
        at, radii = pose.position[rows], agent.radius[rows]
        grid = build_grid(np.hstack([at - radii[:, None], at + radii[:, None]]), np.ones(len(rows)), 4.0)
        real = np.where(walks[:, None], world.columns(Character).velocity[rows], agent.velocity[rows]) * (1, 0, 1)
        moves = _avoiding(grid, at, wanted, real, radii, agent.speed[rows], dt) * dt
        places = np.where((agent.rectangle[rows] >= 0)[:, None], self._slid(mesh, rows, at + moves)[1], at)
        velocities = np.where(leaping[:, None], wanted, (places - at) / dt)
        velocities[walks] = math3d.clamp_length(
            velocities[walks] * (1, 0, 1), math3d.length(moves[walks]) / dt + leaping[walks] * 1e9
        )
        agent.velocity[rows], world.columns(Character).move[rows[walks]] = velocities, velocities[walks]
        pose.position[rows[~walks]] += velocities[~walks] * dt
        if len(going := rows[wanted.any(axis=1) & (agent.turn_rate[rows] > 0)]):
            heading, most = math3d.heading(pose.rotation[going]), agent.turn_rate[going] * dt
            turn = np.clip(math3d.wrap_angle(math3d.bearing(agent.velocity[going]) - heading), -most, most)
            pose.rotation[going] = math3d.euler(heading + turn)

    def _slid(self, mesh: NavMesh, rows: Array, ends: Array) -> tuple[Array, Array]:
        agent = self.world.columns(NavAgent)
        rectangles, starts = agent.rectangle[rows], (agent.footing[rows] - mesh.origin) / mesh.cell
        return rectangles, _follow(
            mesh._tables, rectangles, starts, (ends - mesh.origin) / mesh.cell
        ) * mesh.cell + mesh.origin

    def _plan(self, mesh: NavMesh, rows: Array, dt: float) -> None:
        agent, at = self.world.columns(NavAgent), self.world.columns(Transform).position[rows]
        number = int.from_bytes(mesh._digest[:7], "little")
        agent.rectangle[rows[agent.plan_mesh[rows] != number]] = -1
        agent.rectangle[rows], agent.footing[rows] = self._slid(mesh, rows, at)
        agent.plan_age[rows], agent.plan_mesh[rows] = agent.plan_age[rows] + dt, number
        age, off = agent.plan_age[rows], agent.footing[rows] - at
        strayed = (agent.rectangle[rows] < 0) | (math3d.length(off * (1, 0.5, 1)) > mesh.reach / 3)
        shift, left = (math3d.length(agent.goal[rows] - place) for place in (agent.planned[rows], at))
        hindered = ~agent.arrived[rows] & (math3d.length(agent.velocity[rows]) < agent.speed[rows] / 2)
        due = strayed | (shift > 0.25 * left) | ((shift > 0) & (age > 0.25)) | (hindered & (age > 0.5))
        due &= ~agent.lost[rows] | (age > 0.25) | (shift > mesh.reach)  # a search that fails is the dearest
        for row, place in zip(rows[due].tolist(), at[due]):
            agent.rectangle[row], footing = mesh._locate(place, mesh.reach)
            agent.footing[row], route = (
                np.multiply(footing, mesh.cell) + mesh.origin,
                mesh.find_route(place, agent.goal[row]),
            )
            agent.path[row], agent.lost[row] = route and np.column_stack(route), route is None
            agent.planned[row], agent.plan_age[row], agent.arrived[row] = agent.goal[row], 0.0, False

    def _wanted(self, mesh: NavMesh, entity: int, dt: float) -> tuple[float, float, float]:
        agent, (x, y, z) = self.world.get(entity, NavAgent), self.world.get(entity, Transform).position.tolist()
        while agent.path is not None and agent.speed > 0:
            there_x, _, there_z, jumps = agent.path[1].tolist()
            if jumps:
                return self._leap(entity, agent, np.array([x, y, z]), dt)
            dx = there_x - x
            dz = there_z - z
            last = len(agent.path) == 2
            distance = math.sqrt(dx * dx + dz * dz)
            if last and distance <= max(agent.stop_within, 1e-3) + agent.radius * agent.arrived:
                agent.arrived = True
                break
            if last or not self._passed(mesh, agent, distance):
                agent.arrived, pace = False, min(agent.speed / distance, 1 / dt)
                return dx * pace, 0.0, dz * pace
            agent.path = agent.path[1:].copy()
        return 0.0, 0.0, 0.0

    @staticmethod
    def _passed(mesh: NavMesh, agent: NavAgent, distance: float) -> bool:
        """Whether it is at its corner, or near enough to make straight for the next."""
        if distance < 0.01 or distance > 2 * agent.radius or agent.path[2, 3]:
            return distance < (mesh.cell if agent.path[2, 3] else 0.01)
        start, end = (
            tuple(((at - mesh.origin)[::2] / mesh.cell).tolist()) for at in (agent.footing, agent.path[2, :3])
        )
        return (
            0 <= agent.rectangle < len(mesh.rectangles)
            and routes.trace(mesh._tables, agent.rectangle, start, end)[1] == 1
        )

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
            agent.path = None
            agent.rectangle = -1
            velocity = math3d.clamp_length(velocity, agent.speed) if walker else velocity
        return tuple(velocity.tolist())


class NavAgentPlugin(Plugin):
    """Serves `NavAgent`. The world needs a `NavMesh` resource."""

    serves = {NavAgent: NavAgentSystem}
