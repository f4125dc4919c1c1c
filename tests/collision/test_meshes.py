import numpy as np
import pytest
from scipy.optimize import nnls
from scipy.spatial.transform import Rotation

from engine import Body, EngineError, Model, Transform, World, load_mesh, system
from engine.collision import Collider, CollisionMesh, raycast, sweep
from engine.collision.meshes import nearest_point, tree_of
from engine.content import Mesh, Part, register_mesh
from tools.glb import save_model
from tools.modelling import box


def soup(rng, count):
    return rng.uniform(-1, 1, (count, 1, 3)) + rng.normal(0, 0.3, (count, 3, 3))


def crossings(triangles, start, move):
    """The share of the move at which it meets each triangle, by solving for the barycentric coordinates."""
    a, b, c = triangles.transpose(1, 0, 2)
    system = np.stack([b - a, c - a, np.broadcast_to(-move, a.shape)], axis=-1)
    u, v, time = np.linalg.solve(system, (start - a)[..., None])[..., 0].T
    return np.where((u >= 0) & (v >= 0) & (u + v <= 1) & (time >= 0) & (time <= 1), time, np.inf)


@pytest.mark.parametrize(
    ("seed", "speed", "drift", "stretch"), [(0, 1, 0, 0), (1, 1e4, 0, 0), (2, 1, 4, 0), (3, 1, 0, 1), (4, 300, 9, 1)]
)
def test_sweeps_match_brute_force_on_turned_scaled_and_moving_meshes(world, seed, speed, drift, stretch):
    rng, placed, drifts, owners = np.random.default_rng(seed), [], [], []
    for count in (1, 5, 37, 200):
        triangles, turn, centre = soup(rng, count), Rotation.random(rng=rng), rng.uniform(-4, 4, 3)
        scale, moved = 2 + stretch * rng.uniform(-1.5, 2, 3), rng.normal(0, drift, 3)
        shape = CollisionMesh(register_mesh(f"soup {seed} {count}", Mesh([Part.of(triangles)])))
        pose = Transform(centre + moved, turn.as_quat(), scale)
        owners.append(world.spawn(pose, Body(moved * 60), Collider(shape.reach * scale.max()), shape))
        placed.append(turn.apply(triangles.reshape(-1, 3) * scale).reshape(-1, 3, 3) + centre)
        drifts.append(moved)
    moves = rng.normal(0, 6, (300, 3)) * speed
    starts = rng.uniform(-5, 5, (300, 3)) - moves * rng.random((300, 1))
    hits = sweep(world, starts, moves, dt=1 / 60)

    times = [[crossings(t, start, move - d) for t, d in zip(placed, drifts)] for start, move in zip(starts, moves)]
    first = np.array([[each.min() for each in row] for row in times])
    assert sorted(hits.sweep) == np.flatnonzero(first.min(axis=1) <= 1).tolist() and len(hits.sweep) > 30
    for n, entity, time, point, normal in zip(*hits):
        k = first[n].argmin()
        a, b, c = placed[k][times[n][k].argmin()]
        facing = np.cross(b - a, c - a) / np.linalg.norm(np.cross(b - a, c - a))
        assert (entity, time) == (owners[k], pytest.approx(first[n, k], abs=1e-9))
        assert point == pytest.approx(starts[n] + moves[n] * first[n, k], abs=1e-5)
        assert normal == pytest.approx(facing * -np.sign(facing @ (moves[n] - drifts[k])), abs=1e-6)


def test_grazes_of_a_turned_cube_are_told_from_misses(world):
    rng, turn = np.random.default_rng(0), Rotation.from_euler("xyz", (0.3, 2.0, 1.1))
    world.spawn(Transform(rotation=turn.as_quat(), scale=(2, 4, 6)), Model("cube"), Collider(4.0), CollisionMesh())
    over = rng.choice([-1e-6, 1e-6], 100)
    starts = np.column_stack([1 + over, rng.uniform(-1.9, 1.9, 100), np.full(100, 1e4)])
    hits = sweep(world, turn.apply(starts), turn.apply((0, 0, -2e4)))
    assert sorted(hits.sweep) == np.flatnonzero(over < 0).tolist()


def test_no_ray_slips_between_the_triangles_of_a_closed_mesh(world):
    world.spawn(Transform(), Model("sphere"), Collider(0.6), CollisionMesh())
    triangles = load_mesh("sphere").triangles
    seams = np.concatenate([triangles[:, 0], (triangles[:, 0] + triangles[:, 1]) / 2])
    assert len(sweep(world, seams * 3, -seams * 3).sweep) == len(seams)


def test_a_shot_between_two_wings_flies_on_to_what_is_behind(world):
    wings = register_mesh("two wings", box((2, 1, 4), "white").moved(3).paired().mesh)
    ship = world.spawn(Transform((0, 0, -20)), Collider(5.0), CollisionMesh(wings))
    behind = world.spawn(Transform((0, 0, -60)), Collider(9.0))
    assert raycast(world, (0, 0, 0), (0, 0, -1)).entity == behind
    assert raycast(world, (3, 0, 0), (0, 0, -1))[:2] == (ship, pytest.approx(18))


def test_a_mesh_needs_triangles_from_somewhere(world):
    world.spawn(Transform(), Collider(1.0), CollisionMesh())
    with pytest.raises(EngineError, match="needs a mesh of its own"):
        raycast(world, (0, 0, 5), (0, 0, -1))


def test_the_shape_beside_a_model_is_used_if_it_is_there(tmp_path):
    for name, side in (("plain.glb", 2), ("ship.glb", 2), ("ship.collision.glb", 4)):
        save_model(tmp_path / name, box((side,) * 3, "white"))
    assert CollisionMesh.beside(str(tmp_path / "plain.glb")).reach == pytest.approx(3**0.5)
    assert CollisionMesh.beside(str(tmp_path / "ship.glb")).reach == pytest.approx(2 * 3**0.5)
    assert CollisionMesh.beside("cube").mesh == "cube"


def test_nearest_points_match_least_squares():
    rng, scale = np.random.default_rng(0), np.array([1.0, -2.0, 3.0])
    triangles = soup(rng, 40)
    tree = tree_of(Mesh([Part.of(triangles)]))
    for point in rng.normal(0, 2.5, (40, 3)):
        weights = [nnls(np.vstack([t.T, [1e5] * 3]), [*point, 1e5])[0] @ t for t in triangles * scale]
        best = min(weights, key=lambda found: np.linalg.norm(found - point))
        distance, found = nearest_point(tree, point, scale, 100.0)
        assert found == pytest.approx(best, abs=1e-4) and distance == pytest.approx(np.linalg.norm(found - point))
        assert nearest_point(tree, point, scale, distance / 2)[0] == distance / 2


@pytest.mark.parametrize("seed", range(3))
def test_a_sphere_stops_where_it_first_touches_a_face_an_edge_or_a_corner(world, seed):
    rng, scale, turn = np.random.default_rng(seed), np.array([1.0, -2.0, 3.0]), Rotation.random(rng=seed)
    name = register_mesh(f"spheres {seed}", mesh := Mesh([Part.of(soup(rng, 12))]))
    world.spawn(Transform(rotation=turn.as_quat(), scale=scale), Collider(20.0), CollisionMesh(name))
    starts, radii = rng.normal(0, 4, (60, 3)), rng.uniform(0.05, 1, 60)
    moves = rng.normal(0, 1.5, (60, 3)) - starts * 1.5
    hits, tree = sweep(world, starts, moves, radii), tree_of(mesh)

    def gap(n, time):
        return nearest_point(tree, turn.inv().apply(starts[n] + moves[n] * time), scale, 99.0)[0] - radii[n]

    times = dict(zip(hits.sweep.tolist(), hits.time))
    assert len(times) > 20
    for n in range(60):
        assert times.get(n) == 0 or min(gap(n, time) for time in np.linspace(0, times.get(n, 1), 100)) > -1e-9
        assert n not in times or (gap(n, 0) < 0 if times[n] == 0 else abs(gap(n, times[n])) < 1e-9)
    for point in hits.point[hits.time > 0]:
        assert nearest_point(tree, turn.inv().apply(point), scale, 99.0)[0] < 1e-9


def test_a_system_meets_the_mesh_that_a_name_now_stands_for(world):
    def wall_at(z):
        return register_mesh("moving wall", Mesh([Part.of(np.array([[(-1, -1, z), (1, -1, z), (0, 1, z)]], float))]))

    @system
    def sounding(pose: Transform, _: Body, world: World):
        hit = raycast(world, (0.0, 0.0, 9.0), (0.0, 0.0, -1.0))
        pose.position[0] = hit.distance if hit else -1.0

    world.spawn(Transform(), Collider(3), Model(wall_at(1)), CollisionMesh())
    sounder = world.get(world.spawn(Transform(), Body()), Transform)
    world.add_system(sounding)
    for z in (1, 2, -1):
        wall_at(z)
        world.step()
        assert sounder.position[0] == pytest.approx(9 - z)
    assert not next(one for one in world.systems if type(one) is type(sounding)).usage.in_python
