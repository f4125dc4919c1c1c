from dataclasses import replace

import numpy as np
import pytest

from engine import Model, Transform, World
from engine.ecs import code
from engine.kits.racing import Course, Prop, Weather, spawn_course
from engine.kits.racing.country import Scatter
from engine.kits.racing.ground import HeightField
from engine.kits.racing.meshes import ground_chunks
from engine.kits.racing.paving import SINK, road_facets
from engine.kits.racing.shade import ground_uvs, paint_shade
from engine.kits.racing.track import Lake, Landmark
from engine.scene import Sprite
from tests.kits.racing.rigs import COUNTRY, PROPS, oval, track


def woods():
    return [Scatter("post", 400, (6, 30), 0.5), Scatter("card", 100, (40, 80))]


def test_a_height_field_of_a_plane_is_that_plane():
    field = HeightField(np.zeros((7, 9)), np.array([100.0, -40.0]), 3.0)
    field.heights[:] = field.points @ (0.3, -0.7)
    points = np.random.default_rng(0).uniform((100, -40), (124, -22), (200, 2))
    assert field.height(points) == pytest.approx(points @ (0.3, -0.7))
    assert field.height(np.array([0.0, -99.0])) == field.heights[0, 0]


def test_what_is_drawn_is_what_is_driven_on():
    course = oval(hills=30.0)
    corners = np.concatenate([place + mesh.triangles for place, mesh in ground_chunks(course)])
    middles = corners.mean(axis=1)
    below = course.ground.height(middles[:, ::2]) - middles[:, 1]
    road = np.abs(below - SINK) > 1e-4
    assert road.sum() >= 2 * len(course.road.points) * 0.9
    assert np.abs(course.road.locate(middles[road, ::2])[1]).max() < course.road.width / 2
    assert (np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 1] > 0).all()


def test_the_land_does_not_show_through_the_road_on_a_crest():
    course = Course(track(hills=30.0, jumps=[5, 18]), COUNTRY, PROPS)
    corners = road_facets(course, np.random.default_rng(0), None).corners
    within = np.einsum("sc,tcx->tsx", np.random.default_rng(0).dirichlet((1, 1, 1), 50), corners)
    assert (within[..., 1] > course.ground.height(within[..., ::2]) - SINK).all()


def test_far_ground_has_fewer_triangles_and_keeps_close_to_the_true_with_no_cracks():
    course = oval(hills=30.0)
    chunks = ground_chunks(course)
    near, far = (np.concatenate([place + [mesh, *mesh.levels][n].triangles for place, mesh in chunks]) for n in (0, 1))
    areas = [
        np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 1].sum() for corners in (near, far)
    ]
    middles = far.mean(axis=1)
    assert len(far) < 0.75 * len(near) and areas[1] == pytest.approx(areas[0])
    assert np.abs(course.ground.height(middles[:, ::2]) - middles[:, 1]).max() < 1
    heights = {(x, z): y for x, y, z in far.reshape(-1, 3).round(4).tolist()}
    for x, y, z in ((far + np.roll(far, 1, axis=1)) / 2).reshape(-1, 3).round(4).tolist():
        assert abs(heights.get((x, z), y) - y) < 1e-3


def test_the_road_climbs_hills_but_is_level_across():
    course = oval(hills=30.0)
    left, right = (course.ground.height(course.road.at(course.road.alongs, aside)) for aside in (-4, 4))
    assert np.ptp(left) > 5
    assert np.abs(left - right).max() < 0.4


def test_scattered_props_keep_to_their_band_and_follow_the_seed():
    course = oval(woods)
    posts = course.stands[-2].places
    away = np.abs(course.road.locate(posts)[1]) - course.road.width / 2
    assert len(posts) > 150 and away.min() > 5.8 and away.max() < 30.1
    assert np.array_equal(oval.__wrapped__(woods).stands[-2].places, posts)
    assert not np.array_equal(oval(woods, seed=1).stands[-2].places[:9], posts[:9])


def test_nothing_is_scattered_in_a_lake_or_on_a_landmark():
    country = replace(COUNTRY, scatter=woods())
    course = Course(track(lakes=[Lake(5, 45, 30)], scenery=[Landmark("post", 31, 20)]), country, PROPS)
    landmark, posts = course.stands[0].places[0], course.stands[-2].places
    assert course.road.locate(landmark[None])[1] == pytest.approx(20, abs=0.1)
    assert np.hypot(*(posts - landmark).T).min() > 9
    assert course.ground.height(course.road.at(40.0, 45)) < course.water < course.ground.height(posts).min()


def test_a_painted_shadow_falls_away_from_the_sun():
    course = Course(track(scenery=[Landmark("big", 5, 40)]), COUNTRY, PROPS | {"big": Prop("cube", scale=(20, 20))})
    picture, toward = paint_shade(course), np.array(COUNTRY.light.sun)[::2] / 0.64
    lit, shaded = (
        ground_uvs(course, course.stands[0].places[0] + side * 15 * toward) * picture.width for side in (1, -1)
    )
    assert picture.getpixel(tuple(lit))[0] == 255 > picture.getpixel(tuple(shaded))[0]


def test_scenery_is_spawned_on_the_ground_with_its_draw_distance():
    world, course = World(0, 4096), oval(woods, hills=20.0)
    spawn_course(world, course, Weather())
    rows = world.rows(Model)[world.columns(Model).mesh[world.rows(Model)] == code("cylinder")]
    places = world.columns(Transform).position[rows]
    assert places[:, 1] == pytest.approx(course.ground.height(course.stands[-2].places) - SINK)
    assert (world.columns(Model).far[rows] == 90).all()
    assert [sprite.facing for _, sprite in world.each(Sprite)] == ["upright"] * len(course.stands[-1].places)
