"""What every agent does in every tick: keeping its place on the mesh, heading for its corner, and giving way."""

import math
from typing import NamedTuple

import numpy as np

from engine.collision.grid import Grid, around, overlapping, scratch
from engine.kernel import Array, kernel
from engine.math3d import compiled as m
from engine.navigation import routes

NOWHERE = (1e30, 1e30, 1e30)  # the goal of an agent that has none
SOON, AT_ONCE = 1, 2  # when an agent needs a new path
PASSED, LEAPS = 1, 2  # what it needs done before it can move
_HORIZON = 1.0  # seconds ahead within which it minds another agent
_CLOSE = 1.1  # times two agents' radii: the one that goes second keeps this far off


class Agents(NamedTuple):
    """The columns of `NavAgent`, and then of their Transforms."""

    goal: Array
    speed: Array
    radius: Array
    stop_within: Array
    turn_rate: Array
    arrived: Array
    lost: Array
    velocity: Array
    planned: Array
    plan_age: Array
    plan_mesh: Array
    rectangle: Array
    footing: Array
    leap: Array
    corner: Array
    next_corner: Array
    corners: Array
    further: Array
    is_stale: Array
    is_resting: Array
    is_crowded: Array
    rank: Array
    held_up: Array
    position: Array
    rotation: Array


class Ground(NamedTuple):
    mesh: routes.Tables
    origin: m.V
    cell: float
    reach: float
    number: int


@kernel(lean=True)
def _in_cells(ground: Ground, point: m.V) -> m.V:
    x, y, z = m.sub(point, ground.origin)
    return x / ground.cell, y / ground.cell, z / ground.cell


@kernel(lean=True)
def _level(vector: m.V) -> m.V:
    return vector[0], 0.0, vector[2]


@kernel(lean=True)
def _slid(ground: Ground, a: Agents, row: int, end: m.V) -> tuple[int, m.V]:
    """The rectangle and the place to which it would come from its footing."""
    start, to = _in_cells(ground, m.vec(a.footing, row)), _in_cells(ground, end)
    rectangle, at = routes.slide(ground.mesh, a.rectangle[row], (start[0], start[2]), (to[0], to[2]))
    return rectangle, m.along(ground.origin, at, ground.cell)


@kernel(lean=True)
def keep_footing(ground: Ground, a: Agents, rows: Array, dt: float, due: Array) -> None:
    """Follow each over the mesh to where its Transform is, and say which need a new path."""
    for n, row in enumerate(rows):
        at, goal, due[n] = m.vec(a.position, row), m.vec(a.goal, row), 0
        if a.leap[row] > 0.0:
            continue
        has_strayed = not 0 <= a.rectangle[row] < len(ground.mesh.rectangles) and a.plan_mesh[row] == ground.number
        is_placed = a.plan_mesh[row] == ground.number and not has_strayed
        if is_placed:
            a.rectangle[row], footing = _slid(ground, a, row, at)
            m.put(a.footing, row, footing)
            x, y, z = m.sub(footing, at)
            has_strayed = m.length((x, y / 2, z)) > ground.reach / 3
        if has_strayed or not is_placed:
            a.rectangle[row], footing = routes.nearest(ground.mesh, _in_cells(ground, at), ground.reach / ground.cell)
            m.put(a.footing, row, m.along(ground.origin, footing, ground.cell))
        a.is_stale[row] |= a.plan_mesh[row] != ground.number
        a.plan_mesh[row] = ground.number
        a.plan_age[row] += dt
        if goal == NOWHERE:
            a.corners[row], a.arrived[row], a.lost[row], a.plan_age[row] = 0, False, False, np.inf
            continue
        shift, age = m.length(m.sub(goal, m.vec(a.planned, row))), a.plan_age[row]
        is_hindered = not a.is_resting[row] and m.length(m.vec(a.velocity, row)) < a.speed[row] / 2
        if age == np.inf or (has_strayed and a.rectangle[row] >= 0) or shift > 0.25 * m.length(m.sub(goal, at)):
            due[n] = AT_ONCE if not a.lost[row] or age > 0.25 or shift > ground.reach else 0  # a failed search is dear
        elif age > 0.25 and (shift > 0.0 or a.is_stale[row] or a.corners[row] == 0 or (is_hindered and age > 0.5)):
            due[n] = SOON


@kernel(lean=True)
def _has_passed(ground: Ground, a: Agents, row: int, distance: float) -> bool:
    """Whether it is at its corner, or near enough to make straight for the next."""
    jumps_next = a.next_corner[row, 3] > 0.0
    if distance < 0.01 or distance > 2 * a.radius[row] or jumps_next or a.rectangle[row] < 0:
        return distance < (ground.cell if jumps_next else 0.01)
    start, end = _in_cells(ground, m.vec(a.footing, row)), _in_cells(ground, m.vec(a.next_corner, row))
    return routes.trace(ground.mesh, a.rectangle[row], (start[0], start[2]), (end[0], end[2]), np.inf)[1] == 1


@kernel(lean=True)
def head_on(ground: Ground, a: Agents, rows: Array, dt: float, wanted: Array, needs: Array) -> None:
    """Fill in the velocity that each would have alone, or what must be done for it first."""
    for n, row in enumerate(rows):
        needs[n] = 0
        m.put(wanted, n, m.ZERO)
        if a.corners[row] == 0 or a.speed[row] <= 0.0:
            continue
        way = _level(m.sub(m.vec(a.corner, row), m.vec(a.position, row)))
        distance, is_last = m.length(way), a.corners[row] == 1
        near = max(a.stop_within[row], 1e-3) + a.radius[row] * a.is_resting[row]
        if a.corner[row, 3] > 0.0:
            needs[n] = LEAPS
        elif (is_last and distance <= near) or a.is_crowded[row]:
            a.is_resting[row], a.arrived[row] = True, not a.lost[row]
        elif not is_last and _has_passed(ground, a, row, distance):
            needs[n] = PASSED
        else:
            a.is_resting[row] = a.arrived[row] = False
            m.put(wanted, n, m.scale(way, min(a.speed[row] / distance, 1 / dt)))


@kernel(lean=True)
def _left_to_go(a: Agents, row: int) -> float:
    return m.length(_level(m.sub(m.vec(a.corner, row), m.vec(a.position, row)))) + a.further[row]


@kernel
def give_way(grid: Grid, a: Agents, rows: Array, wanted: Array, real: Array, company: Array, dt: float) -> Array:
    """Each one's velocity among the others. `company` is how many share its goal.

    It steps aside from those that it would soon touch. Of two that meet, the one with less far to go has the right of
    way, and one that is pushed has the pusher's right over those behind it. So a crowd backs out of a doorway.
    """
    result, found = wanted.copy(), scratch(grid)
    ranks, own_ranks, fastest = np.empty(len(rows)), np.empty(len(rows)), 0.0
    for n, row in enumerate(rows):
        own_ranks[n] = _left_to_go(a, row) if m.vec(wanted, n) != m.ZERO else np.inf
        ranks[n], fastest = min(own_ranks[n], a.rank[row]), max(fastest, a.speed[row])
    for n, row in enumerate(rows):
        here, own, left = m.vec(a.position, row), m.vec(wanted, n), _left_to_go(a, row)
        aside, apart, ahead, lent, is_crowded = m.ZERO, m.ZERO, own, np.inf, False
        may_settle = left < a.stop_within[row] + a.radius[row] * (1 + 1.4 * math.sqrt(company[n]))
        may_settle |= a.is_resting[row] or a.held_up[row] > 1.0
        reach = (a.speed[row] + fastest) * _HORIZON / 2 if own != m.ZERO else 0.0
        low, high = around(here, a.radius[row] + max(reach, 2 * a.radius[row]))
        for k in found[: overlapping(grid, low, high, -1, found)]:
            other = rows[k]
            x, y, z = m.sub(here, m.vec(a.position, other))
            room, offset = a.radius[row] + a.radius[other], (x, 0.0, z) if x or z else (float(n - k) * 1e-3, 0.0, 0.0)
            if k == n or abs(y) > 2 * room:
                continue
            distance, goes_second = m.length(offset), ranks[k] < ranks[n] or (ranks[k] == ranks[n] < np.inf and k < n)
            joins = a.is_resting[other] and m.length(m.sub(m.vec(a.goal, row), m.vec(a.goal, other))) < a.radius[row]
            if joins and may_settle and distance < room * (1.6 if a.is_resting[row] else 1.15):
                is_crowded |= _left_to_go(a, other) < left
            if distance < _CLOSE * room:
                away = m.scale(offset, 1 / distance)
                if goes_second:
                    ahead = m.along(ahead, away, max(-m.dot(ahead, away), 0.0))
                    if m.dot(m.vec(wanted, k), away) > 0.0 or ranks[k] < own_ranks[k]:
                        apart, lent = m.along(apart, away, (_CLOSE * room - distance) / dt), min(lent, ranks[k] + 0.01)
                        continue
                apart = m.along(apart, away, max(room - distance, 0.0) / 2 / dt)
            if own == m.ZERO or (joins and may_settle) or (left < 2 * room and not goes_second):
                continue
            closing = m.sub(own, _level(m.vec(real, k)))
            when = -m.dot(offset, closing) / max(m.dot(closing, closing), 1e-9)
            miss = m.along(offset, closing, when)
            if 0.0 < when < _HORIZON and m.length(miss) < _CLOSE * room:
                right = m.unit((-closing[2], 0.0, closing[0]))  # all lean that way, so a crowd turns and does not jam
                lean = 1.5 if distance < 3 * room and m.dot(m.vec(wanted, k), own) < 0.0 else 0.1
                way = m.unit(m.along(miss, right, lean * room))
                aside = m.along(aside, way, (_CLOSE * room - m.length(miss)) / max(when, 0.2))
        a.rank[row], a.is_crowded[row] = lent, is_crowded
        is_slow = own != m.ZERO and m.dot(m.vec(real, n), own) < m.dot(own, own) / 3
        a.held_up[row] = m.clip(a.held_up[row] + (dt if is_slow else -dt), 0.0, 2.0)
        aside = m.limit(aside, 0.8 * a.speed[row])
        m.put(result, n, m.add(m.limit(m.add(ahead, aside), a.speed[row]), m.limit(apart, fastest + 1.0)))
    return result


@kernel
def walk(ground: Ground, a: Agents, rows: Array, wanted: Array, given: Array, walks: Array, dt: float) -> None:
    """Write each one's velocity over the mesh and turn it. Those that `walks` marks are moved by their Characters."""
    for n, row in enumerate(rows):
        at, velocity = m.vec(a.position, row), m.vec(wanted, n)
        if a.leap[row] == 0.0:
            end = _slid(ground, a, row, m.along(at, m.vec(given, n), dt))[1] if a.rectangle[row] >= 0 else at
            velocity = m.scale(m.sub(end, at), 1 / dt)
            velocity = m.limit(_level(velocity), m.length(m.vec(given, n))) if walks[n] else velocity
        m.put(a.velocity, row, _level(velocity) if walks[n] else velocity)
        if not walks[n]:
            m.put(a.position, row, m.along(at, velocity, dt))
        if m.vec(wanted, n) != m.ZERO and a.turn_rate[row] > 0.0:
            heading, most = m.bearing(m.rotate(m.quat(a.rotation, row), (0.0, 0.0, -1.0))), a.turn_rate[row] * dt
            way = velocity if m.dot(velocity, m.vec(wanted, n)) > 0.0 else m.vec(wanted, n)  # it backs off, facing on
            turn = (m.bearing(way) - heading + math.pi) % (2 * math.pi) - math.pi
            m.put_quat(a.rotation, row, m.euler(heading + m.clip(turn, -most, most), 0.0, 0.0))
