import itertools
import json
import math

import numpy as np
import pytest

from engine import EngineError, Transform, World, load_mesh, math3d
from engine.collision import Collider
from engine.navigation import NavAgent, NavAgentPlugin, NavMesh
from engine.physics import Character, Physics, RigidBody, Terrain, static_triangles

GROUND, WALL = ((0, -0.5, 0), (10, 0.5, 10)), ((0, 1, -2), (0.5, 1, 8))  # the wall leaves a gap from z = 6 to 10


def build(world, *blocks):
    for centre, half, *turn in blocks:
        world.spawn(Transform(centre, *turn), Collider(0, half), RigidBody("static"))
    return world.set_resource(NavMesh.bake(static_triangles(world), radius=0.4, height=1.8, step=0.35, max_slope=0.8))


def length(path):
    return np.linalg.norm(np.diff(path[:, ::2], axis=0), axis=1).sum()


@pytest.mark.filterwarnings("ignore:.*mtl")
def test_routes_are_as_short_as_recasts(testdata):
    for name, rows in json.loads((testdata / "routes.json").read_text()).items():
        mesh = NavMesh.bake(load_mesh(testdata / name).triangles, radius=0.6, height=2, step=0.9, max_slope=math.pi / 4)
        ratios = np.array([length(mesh.find_path(row["start"], row["goal"])) / row["length"] for row in rows])
        assert np.mean(np.abs(ratios - 1) < 0.1) >= 0.95, sorted(ratios)


def test_a_path_is_straight_in_the_open_and_keeps_a_radius_from_walls(world):
    mesh = build(world, GROUND, WALL)
    assert mesh.find_path((-8, 0, -8), (-2, 0, 7)) == pytest.approx(np.array([(-8, 0, -8), (-2, 0, 7)]), abs=1e-4)
    path = mesh.find_path((-5, 0, 0), (5, 0, 0))
    assert length(path) == pytest.approx(2 * math.hypot(4.2, 6.3) + 1.7, abs=0.3)
    points = np.concatenate([np.linspace(a, b, 50) for a, b in itertools.pairwise(path)])
    assert np.linalg.norm(np.maximum(np.abs(points - WALL[0]) - WALL[1], 0), axis=1).min() > 0.39
    assert mesh.nearest((30, 0, 3)) == pytest.approx((9.6, 0, 3), abs=0.11) and mesh.nearest((30, 0, 3), 5) is None
    assert mesh.find_path((-5, 0, 0), (50, 0, 0)) is None


@pytest.mark.parametrize("seed", range(2))
def test_paths_among_turned_blocks_touch_none_and_are_the_same_length_both_ways(world, seed):
    rng = np.random.default_rng(seed)
    blocks = [((x, 0, z), (1.2, 1, 0.4), math3d.euler(turn)) for x, z, turn in rng.uniform(-8, 8, (18, 3))]
    mesh, found = build(world, GROUND, *blocks), 0
    for start, goal in rng.uniform(-9, 9, (30, 2, 3)) * (1, 0, 1):
        if (path := mesh.find_path(start, goal)) is not None:
            points, found = np.concatenate([np.linspace(a, b, 40) for a, b in itertools.pairwise(path)]), found + 1
            for centre, half, turn in blocks:
                outside = np.maximum(np.abs(math3d.unrotate(turn, points - centre)) - half, 0)
                assert np.linalg.norm(outside, axis=1).min() > 0.36
            assert length(path) == pytest.approx(length(mesh.find_path(goal, start)), rel=0.1)
    assert found > 20


@pytest.mark.parametrize(
    ("block", "passes"),
    [
        (((0, 0, 0), (2, 0.3, 10)), True),
        (((0, 0, 0), (2, 0.4, 10)), False),
        (((0, 2.4, 0), (2, 0.5, 10)), True),
        (((0, 2.2, 0), (2, 0.5, 10)), False),
        (((0, 1, -1.2), (1, 1, 10)), True),
        (((0, 1, -0.7), (1, 1, 10)), False),
        (((0, -1.5, 0), (2, 2, 10), math3d.euler(roll=math.pi / 4)), True),
        (((0, -1.5, 0), (2, 2, 10), math3d.euler(roll=math.pi / 3)), False),
    ],
)
def test_steps_ceilings_gaps_and_slopes_are_passed_only_within_the_limits(world, block, passes):
    assert (build(world, GROUND, block).find_path((-8, 0, 0), (8, 0, 0)) is not None) == passes


def test_floors_above_floors_are_joined_only_by_their_ramp(world):
    slope = math3d.euler(pitch=math.atan2(3, 10))
    mesh = build(world, GROUND, ((0, 2.9, -7), (10, 0.1, 3)), ((8, 1.45, 1), (1.5, 0.05, 109**0.5 / 2), slope))
    path = mesh.find_path((-5, 0, -7), (-5, 3, -7))
    assert (
        (path[0, 1], path[-1, 1]) == pytest.approx((0, 3), abs=0.01) and path[:, 0].max() > 6 and path[:, 2].max() > 4
    )


ISLANDS = ((-4, -0.5, 0), (3, 0.5, 3)), ((4, 0.5, 0), (3, 0.5, 3))
LINK = (-1.6, 0, 2), (1.6, 1, 2)


def test_a_link_joins_islands_one_way_or_both_and_the_mesh_can_be_stored(world, tmp_path):
    mesh, ends = build(world, *ISLANDS), [(-6, 0, 0), (6, 1, 0)]
    assert mesh.find_path(*ends) is None and mesh.with_links([LINK], both_ways=False).find_path(*ends[::-1]) is None
    mesh.with_links([LINK]).save(tmp_path / "isles.navmesh")
    corners, jumps = NavMesh.load(tmp_path / "isles.navmesh").find_route(*ends)
    assert corners == pytest.approx(np.array([ends[0], *LINK, ends[1]]), abs=1e-4) and jumps.tolist() == [0, 0, 1, 0]
    data = (tmp_path / "isles.navmesh").read_bytes()
    for broken in (b"", data[:200], data[:900] + bytes(9) + data[909:]):
        (tmp_path / "isles.navmesh").write_bytes(broken)
        with pytest.raises(EngineError, match=r"isles\.navmesh: cannot be read"):
            NavMesh.load(tmp_path / "isles.navmesh")


@pytest.mark.parametrize(
    ("triangles", "settings", "words"),
    [
        (np.zeros((0, 3, 3)), {}, "array of triangles"),
        (np.full((1, 3, 3), np.nan), {}, "no NaN"),
        (np.eye(3)[None], {"max_slope": 45}, "in radians"),
        (np.eye(3)[None] * 1e6, {"cell": 0.1}, "larger `cell`"),
        (np.eye(3)[None], {}, "nowhere"),
    ],
)
def test_what_cannot_be_baked_is_refused(triangles, settings, words):
    with pytest.raises(EngineError, match=words):
        NavMesh.bake(triangles, **settings)


def walk(world, seconds, *poses):
    return np.array([(world.step(), [pose.position.copy() for pose in poses])[1] for _ in range(seconds * 60)])


@pytest.fixture(params=["alone", "as a character"])
def agent(world, request):
    world.add_plugins(NavAgentPlugin(), Physics())

    def spawn(place, goal, **settings):
        body = [] if request.param == "alone" else [Character()]
        world.spawn(pose := Transform(place), own := NavAgent(goal, **settings), *body)
        return own, pose

    return spawn


def test_an_agent_goes_round_a_wall_and_plans_again_when_its_goal_its_place_or_the_mesh_changes(world, agent):
    build(world, GROUND, WALL)
    own, pose = agent((-5, 0, 0), (5, 0, 0), speed=6)
    trail = walk(world, 3, pose)[:, 0]
    assert own.arrived and pose.position == pytest.approx((5, 0, 0), abs=0.06) and trail[:, 2].max() > 6.3
    assert np.linalg.norm(np.diff(trail, axis=0), axis=1).max() < 0.11
    own.target = world.spawn(Transform((5, 0, -6)))
    assert walk(world, 2, pose)[-1, 0] == pytest.approx((5, 0, -6), abs=0.06)
    pose.position = -5, 0, 5
    assert walk(world, 4, pose)[-1, 0] == pytest.approx((5, 0, -6), abs=0.06)
    own.target, own.goal = 0, (-5, 0, 0)
    world.step()
    build(world, ((0, 1, 8), (0.5, 1, 2)))
    assert walk(world, 2, pose)[-1, 0] == pytest.approx((1, 0, 0), abs=0.15) and own.lost and not own.arrived


def test_an_agent_jumps_along_a_link(world, agent):
    world.set_resource(build(world, *ISLANDS).with_links([LINK]))
    _, pose = agent((-6, 0, 0), (6, 1, 0))
    trail = walk(world, 5, pose)[:, 0]
    assert trail[-1] == pytest.approx((6, 1, 0), abs=0.06) and trail[:, 1].max() == pytest.approx(1.5, abs=0.05)


def test_agents_that_cross_keep_clear_and_all_arrive_also_after_a_save(world, agent):
    build(world, GROUND)
    places = math3d.forward(math3d.euler(np.arange(8) * math.pi / 4)) * 6
    poses = [agent(place, -place)[1] for place in places]
    trails, saved = walk(world, 2, *poses), world.snapshot()
    trails = np.concatenate([trails, walk(world, 6, *poses)])
    gaps = np.linalg.norm(trails[:, :, None] - trails[:, None], axis=3) + np.eye(8) * 9
    assert gaps.min() > 0.7 and trails[-1] == pytest.approx(-places, abs=0.1)
    (twin := World(max_entities=99)).add_plugins(NavAgentPlugin(), Physics())
    twin.restore(saved)
    walk(twin, 6)
    assert twin.state_hash() == world.state_hash()


def test_an_agent_walks_round_a_peak_of_terrain(world, agent):
    x, z = np.meshgrid(np.linspace(-12, 12, 25), np.linspace(-12, 12, 25))
    (terrain := Terrain("peak", np.maximum(6 - 2 * np.hypot(x, z), 0) + 0.2 * x, 24)).spawn(world)
    world.set_resource(NavMesh.bake(terrain.triangles))
    own, pose = agent((-9, -1.8, 0), (9, 1.8, 0), speed=6)
    trail = walk(world, 4, pose)[:, 0]
    assert own.arrived and np.hypot(trail[:, 0], trail[:, 2]).min() > 2.5
    assert trail[:, 1] == pytest.approx(terrain.height_at(trail[:, 0], trail[:, 2]), abs=0.15)


def test_agents_reach_every_goal_that_has_a_path_among_turned_blocks(world):
    rng = np.random.default_rng(5)
    world.add_plugins(NavAgentPlugin(), Physics())
    blocks = [((x, 0, z), (1.2, 1, 0.4), math3d.euler(turn)) for x, z, turn in rng.uniform(-8, 8, (20, 3))]
    mesh = build(world, GROUND, *blocks)
    for start, goal in rng.uniform(-9, 9, (60, 2, 3)) * (1, 0, 1):
        world.spawn(Transform(mesh.nearest(start)), NavAgent(goal, speed=8, radius=0.01))
    walk(world, 5)
    assert all(agent.arrived != agent.lost for _, agent in world.each(NavAgent))
    assert sum(agent.arrived for _, agent in world.each(NavAgent)) > 45
