"""Obstacles, areas and crowds."""

import itertools

import numpy as np
import pytest

from engine import EngineError, Transform, World, load_mesh, math3d
from engine.collision import Collider
from engine.navigation import NavAgent, NavAgentPlugin, NavArea, NavMesh, NavObstacle, walkable_in
from engine.physics import Character, Physics, Trigger, static_triangles

GROUND = (0, -0.5, 0), (10, 0.5, 10)
DOORWAY = ((0, 1, -5.35), (0.2, 1, 4.65)), ((0, 1, 5.35), (0.2, 1, 4.65))  # 1.4 m wide


@pytest.fixture(autouse=True)
def plugins(world):
    world.add_plugins(NavAgentPlugin(), Physics())


def build(world, *blocks):
    for centre, half, *turn in (GROUND, *blocks):
        world.spawn(Transform(centre, *turn), Collider(0, half))
    return world.set_resource(NavMesh.bake(static_triangles(world)))


def run(world, seconds):
    for _ in range(round(seconds * 60)):
        world.step()


def length(path):
    return np.linalg.norm(np.diff(path, axis=0), axis=1).sum()


@pytest.mark.parametrize("seed", range(3))
def test_obstacles_give_the_paths_that_baking_them_would(world, seed):
    rng = np.random.default_rng(seed)
    blocks = [((x, 1, z), (1.2, 1, 0.4), math3d.euler(turn)) for x, z, turn in rng.uniform(-7, 7, (7, 3))]
    baked = build(World(max_entities=16), *blocks)
    build(world)
    for centre, half, turn in blocks:
        world.spawn(Transform(centre, turn), NavObstacle(half))
    ratios = []
    for start, goal in rng.uniform(-9, 9, (40, 2, 3)) * (1, 0, 1):
        if all(baked.nearest(end, 0.01) is not None for end in (start, goal)):
            path = walkable_in(world).find_path(start, goal)
            points = np.concatenate([np.linspace(a, b, 40) for a, b in itertools.pairwise(path)])
            for centre, half, turn in blocks:
                outside = np.maximum(np.abs(math3d.unrotate(turn, points - centre)) - half, 0)
                assert np.linalg.norm(outside, axis=1).min() > 0.3
            ratios.append(length(path) / length(baked.find_path(start, goal)))
    assert len(ratios) > 15 and np.median(ratios) == pytest.approx(1, abs=0.01) and max(ratios) < 1.2


def test_an_agent_waits_at_a_shut_door_and_goes_on_when_it_opens_also_after_a_save(world):
    build(world, *DOORWAY)
    door = world.spawn(Transform((0, 1, 0), scale=(0.1, 2, 1.4)), NavObstacle())
    entity = world.spawn(pose := Transform((-6, 0, 3)), agent := NavAgent((6, 0, 0)))
    run(world, 3)
    assert agent.lost and pose.position == pytest.approx((-0.5, 0, 0), abs=0.15)
    (twin := World(max_entities=99)).add_plugins(NavAgentPlugin(), Physics())
    twin.restore(world.snapshot())
    for one in (world, twin):
        one.get(door, NavObstacle).active = False
        run(one, 3)
    assert agent.arrived and not agent.lost and twin.get(entity, Transform) == pose


@pytest.mark.parametrize(("cost", "goes_round"), [(1.05, False), (5, True)])
def test_dear_ground_is_avoided_where_that_pays(world, cost, goes_round):
    build(world)
    world.spawn(Transform(), NavArea((2, 1, 4), cost))
    path = walkable_in(world).find_path((-6, 0, 0), (6, 0, 0))
    assert length(path) == pytest.approx(4 + 2 * np.hypot(4, 4) if goes_round else 12, abs=0.3)


def test_an_area_admits_only_its_layers(world):
    build(world, *DOORWAY)
    world.spawn(Transform(), area := NavArea((0.2, 1, 1), layers=2))
    agents = [NavAgent((5, 0, z), layers=layers) for z, layers in ((-2, 1), (2, 3))]
    for agent in agents:
        world.spawn(Transform((-3, 0, agent.goal[2])), agent)
    run(world, 4)
    assert [agent.arrived for agent in agents] == [False, True]
    area.cost = 0
    with pytest.raises(EngineError, match="cost must be above 0"):
        world.step()


def test_a_chaser_comes_to_the_foot_of_a_crate_and_one_with_no_goal_stays(world):
    build(world, ((4, 0.75, 0), (1, 0.75, 1)))
    target = world.spawn(Transform((3.6, 1.5, 0)))
    world.spawn(chaser := Transform((-5, 0, 0)), agent := NavAgent(target=target))
    world.spawn(idler := Transform((-5, 0, 5)), NavAgent())
    run(world, 4)
    assert agent.lost and chaser.position == pytest.approx((2.5, 0, 0), abs=0.15)
    assert idler.position == pytest.approx((-5, 0, 5), abs=1e-4)


def test_there_is_no_floor_in_a_solid_but_there_is_in_a_room_and_under_a_roof():
    cube, sheet = load_mesh("cube").triangles, load_mesh("plane").triangles
    floor, tower = sheet * 20, cube * (4, 3, 4) + (0, 1.4, 0)
    for shape, has_floor in ((tower, False), (tower[:, ::-1], True), (sheet * 4 + (0, 3, 0), True)):
        assert (NavMesh.bake(np.concatenate([floor, shape])).nearest((0, 0, 0), 0.5) is not None) == has_floor


def test_a_trigger_notices_an_agent(world):
    build(world)
    world.spawn(Transform((3, 1, 0)), Collider(), trigger := Trigger())
    entity = world.spawn(Transform(), NavAgent((3, 0, 0)))
    run(world, 2)
    assert trigger.inside == (entity,)


def crowd(world, places, goals, walks):
    for place, goal in zip(places, goals):
        world.spawn(Transform(place), NavAgent(goal), *[Character(0.35)] * walks)
    return world.rows(NavAgent)


@pytest.mark.parametrize(("count", "walks"), [(3, False), (40, False), (8, True)])
def test_a_crowd_settles_round_a_shared_goal(world, count, walks):
    build(world)
    rows = crowd(world, [(n % 8 - 8, 0, n // 8 - 2) for n in range(count)], [(4, 0, 0)] * count, walks)
    run(world, 10)
    before = world.columns(Transform).position[rows]
    run(world, 1)
    places = world.columns(Transform).position[rows]
    gaps = np.linalg.norm(places[:, None] - places, axis=2) + np.eye(count)
    assert np.abs(places - before).max() < 0.05 and world.columns(NavAgent).arrived[rows].all()
    assert gaps.min() > 0.69 and np.linalg.norm(places - (4, 0, 0), axis=1).max() < 0.5 + 0.65 * count**0.5


@pytest.mark.parametrize(("count", "walks"), [(1, False), (10, False), (4, True)])
def test_two_crowds_take_turns_in_a_doorway(world, count, walks):
    build(world, *DOORWAY)
    places = [(side * (3 + n // 3), 0, n % 3 - 1 + (count == 1)) for side in (-1, 1) for n in range(count)]
    rows = crowd(world, places, [(-np.sign(x) * 2 - 1.3 * x, 0, 2 * z) for x, _, z in places], walks)
    least = np.inf
    for _ in range(60 * 25):
        world.step()
        at = world.columns(Transform).position[rows]
        least = min(least, (np.linalg.norm(at[:, None] - at, axis=2) + np.eye(len(at))).min())
        if world.columns(NavAgent).arrived[rows].all():
            break
    assert world.columns(NavAgent).arrived[rows].all() and least > 0.5
