"""OpenGL's frame and survey are the independent answer."""

import numpy as np
import pytest
from PIL import Image

from engine import Camera, Model, Transform, math3d
from engine.animation import Animator
from engine.content import (
    LiveMesh,
    Material,
    Mesh,
    Part,
    Sampler,
    meshes,
    painted_ground,
    register_image,
    register_mesh,
)
from engine.errors import EngineError
from engine.physics import Terrain
from engine.render import RenderPass, RenderPlugin, RenderState
from engine.render.sketch import Shot, Sketcher
from engine.render.state import views_of
from engine.scene import Cue, Effect, Light, Panorama, Particles, Sprite, Text3D
from engine.ui import Box
from tests.gltf_files import arm

SKY = {"zenith": "#3060c0", "horizon": "#d0c0a0", "nadir": "#305030", "haze_color": "#8090a0"}
SQUARE = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], [(0, 1, 2), (0, 2, 3)]


def sketcher_of(scene):
    return Sketcher(scene.display.renderer, scene.size, names_entities=True)


def shot_of(world, size):
    return Shot(state := RenderState(world, {}), views_of(state, size, 1.0), [])


def sketch(scene, sketcher=None):
    scene.display.target()
    shot = Shot(*scene.stage.compose(scene.display, scene.session, scene.hud, 1.0))
    return (sketcher or sketcher_of(scene)).draw([shot])


def check(scene, *, colors=6, wrong=0.004):
    """Only a few pixels, on edges, may differ."""
    frame, survey, drawn = scene.pixels(), scene.display.survey(RenderState(scene.world, {})), sketch(scene)
    assert (drawn.entities[0] != survey.entities).mean() < wrong
    assert (~np.isclose(drawn.depth[0], survey.depth, rtol=0.01)).mean() < wrong
    assert (np.abs(drawn.pixels[0] - frame).max(axis=2) > colors).mean() < 5 * wrong
    return drawn


def strew(scene, seed, count=40):
    rng = np.random.default_rng(seed)
    for _ in range(count):
        scale = rng.uniform(0.3, 2.5, 3) * rng.choice([1, 1, -1], 3)
        pose = Transform(rng.uniform(-9, 9, 3), math3d.normalize(rng.normal(size=4)), scale)
        scene.spawn(pose, Model("cube", (*rng.uniform(0.2, 1, 3), 1.0), glow=rng.choice([0, 0.3])))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("height", [0, 16])
def test_solids_are_where_opengl_has_them_and_of_its_colours(studio, seed, height):
    scene = studio(**SKY, haze_distance=25.0, exposure=1.2)
    scene.camera.height = height
    scene.eye.rotation = math3d.euler(0.2 * seed, -0.1, 0.3)
    strew(scene, seed)
    assert len(np.unique(check(scene, colors=10).entities)) > 10


def test_a_floor_that_passes_behind_the_eye_has_no_gaps(studio):
    scene = studio(**SKY)
    floor = scene.spawn(Transform((0, -1, 0), math3d.euler(0.7), (500, 1, 500)), Model("plane", "tan"))
    assert (check(scene).entities[0, 102:] == floor).all()


@pytest.mark.parametrize("forward", [(1, 0, 0), (-1, 0, 0), (0.1, 1, 0), (0.1, -1, 0), (0, 0, 1), (0, 0, -1)])
def test_the_sky_is_the_right_way_round(studio, forward):
    across, down = np.meshgrid(np.linspace(0, 2 * np.pi, 256), np.linspace(0, np.pi, 128))
    ways = np.dstack([np.sin(across) * np.sin(down), np.cos(down), np.cos(across) * np.sin(down)])
    scene = studio(skybox=register_image("compass", Image.fromarray((ways * 100 + 110).astype(np.uint8))))
    scene.eye.rotation = math3d.look_rotation(forward)
    check(scene)


def test_a_panorama_fades_into_the_haze_as_it_now_is(studio):
    hills = Panorama(
        register_image("hills", Image.new("RGBA", (64, 16), "white")), bottom=-0.3, top=0.3, haze=0.7, tint="tan"
    )
    scene = studio(panoramas=(hills,))
    sketcher = sketcher_of(scene)
    for color in ("navy", "#a04020"):
        scene.environment.haze_color = color
        assert np.abs(sketch(scene, sketcher).pixels[0, 90:110] - scene.pixels()[90:110]).max() < 8


def test_each_camera_has_its_own_part(studio):
    scene = studio(**SKY)
    scene.camera.viewport = 0, 0, 0.5, 1
    scene.spawn(Transform((10, 0, 0), math3d.look_rotation((-1, 0, 0))), Camera(viewport=(0.5, 0, 0.5, 1), order=1))
    strew(scene, 5)
    check(scene)


def test_pictures_holes_and_what_is_seen_through(studio):
    scene, texels = studio(), np.random.default_rng(0).integers(0, 256, (4, 4, 4), np.uint8)
    texels[..., 3] = np.where(texels[..., 3] < 80, 0, 255)
    name = register_image("patches", Image.fromarray(texels))
    look = Material(diffuse_map=name, pixelated=True, cutoff=0.5, unlit=True)
    part = Part.of(*SQUARE, uvs=[(0, 2), (2, 2), (2, 0), (0, 0)], material=look)
    scene.spawn(Transform((-4, 4, 0), math3d.euler(0.6), (3, 3, 3)), Model(register_mesh("patched", Mesh([part]))))
    scene.spawn(Transform((5, 5, 0)), Sprite(name, (6, 6), blend="cutout", pixelated=True, sheet=(2, 2), frame=3))
    assert len(np.unique(check(scene, colors=16).pixels.reshape(-1, 3), axis=0)) > 8

    scene.spawn(Transform((0, -5, 0)), Sprite("square", (6, 6), "red", blend="cutout"))
    scene.spawn(Transform((-2, -4, 2)), Sprite("square", (2, 2), (0, 0, 0.5, 1), blend="add"))
    scene.spawn(Transform((2, -4, 2)), Sprite("square", (2, 2), (0, 0, 0, 0.5)))
    scene.spawn(Transform((0, -6, -2)), Sprite("square", (2, 2), "lime"))
    added, hidden, dimmed = sketch(scene).pixels[0, 150, [75, 100, 125]].astype(int)
    assert hidden[0] > 220 and hidden[1] < 40
    assert np.abs([added, hidden, dimmed] - scene.pixels()[150, [75, 100, 125]]).max() < 6


def clipped(canvas):
    with canvas.clipped(Box(200, 300, 400, 250)):
        canvas.circle((300, 300), 280, "orange")
    canvas.rect(Box(700, 700, 150, 100), "lime")


def pictures(canvas):
    texels = np.random.default_rng(0).integers(0, 256, (4, 4, 4), np.uint8)
    canvas.image(Image.fromarray(texels), Box(48, 48, 384, 384), "#ffc0c0e0", crop=(1, 0, -1, 1), pixelated=True)
    canvas.image(Image.linear_gradient("L"), Box(480, 480, 300, 300))


HUDS = {
    "text": lambda canvas: [canvas.text("Lap 2/3 gjy", (60, y), y / 5, "#ffe080") for y in (100, 300, 700)],
    "boxes": lambda canvas: [
        canvas.rect(Box(-50, 50, 400, 300), "#ff000080", radius=70),
        canvas.rect(Box(300, 200, 800, 500), "cyan", radius=30, outline=14),
        canvas.rect(Box(100, 600, 500, 500), "#20408060"),
    ],
    "gradient": lambda canvas: canvas.gradient(Box(100, 100, 700, 600), "#ff000000", "#00ffffff", across=True),
    "rings": lambda canvas: [
        canvas.circle((300, 300), 200, "white", outline=20),
        canvas.arc((600, 600), 250, 0.5, 4.0, "#ff8000c0", 60),
    ],
    "lines": lambda canvas: canvas.path([(40, 900), (300, 100), (900, 500), (100, 480)], "#ffffff90", 22),
    "polygon": lambda canvas: canvas.polygon([(90, 90), (870, 130), (410, 420), (830, 850), (60, 770)], "#ff00ff80"),
    "clipped": clipped,
    "pictures": pictures,
}


@pytest.mark.parametrize("name", HUDS)
def test_a_hud_is_as_opengl_draws_it(studio, name):
    scene = studio(zenith="#304050", horizon="#304050", nadir="#304050")
    bare = sketch(scene).pixels[0].astype(int)
    scene.hud = lambda canvas, world: HUDS[name](canvas)
    drawn = sketch(scene).pixels[0]
    assert (np.abs(drawn - bare).max(axis=2) > 20).mean() > 0.02
    assert (np.abs(drawn - scene.pixels()).max(axis=2) > 4).mean() < 0.001


def test_each_hud_shows_an_array_as_it_left_it(studio):
    scene, texels = studio(), np.zeros((4, 4, 3), np.uint8)
    register_image("chart", texels)
    scene.hud = lambda canvas, world: canvas.image("chart", canvas.window)

    def shots():
        for level in (50, 90):
            texels[:] = level
            yield Shot(*scene.stage.compose(scene.display, scene.session, scene.hud, 1.0))

    scene.display.target()
    assert sketcher_of(scene).draw(shots()).pixels[:, 100, 100, 0].tolist() == [50, 90]


def unlikeness(drawn, frame):
    """In blocks of four by four, since a sketch does not blend texels."""
    return np.abs((drawn - frame).reshape(50, 4, 50, 4, 3).sum(axis=(1, 3))).sum() / frame.sum()


KINDS = [
    {},
    {"additive": False, "lit": True, "drag": 2.0, "acceleration": (0, -6, 0), "color": ("red", "#ffffff80", "blue")},
    {"additive": False, "image": "square", "spin": 2.0, "size": (0.5, 3, 1), "color": ("lime",), "near": 4.0},
    {"streak": 0.3, "drag": 0.5, "glow": 1.0, "size": (1.0,)},
    {"flat": True, "image": "ring", "sheet": (2, 2), "color": ("orange",), "volume": (5, 6, 1)},
]


@pytest.mark.parametrize("kind", KINDS)
def test_particles_are_where_opengl_has_them(studio, kind):
    scene = studio(sun_intensity=0.5)
    kind = {"speed": (3, 8), "life": (0.6, 2), "size": (3, 2), "color": ("#80c0ff", "#ff000000")} | kind
    scene.effects["burst"] = Effect([Particles(16, **kind)])
    scene.render()
    scene.world.emit(Cue("burst", (0, 0, 0)))
    scene.step(45)
    frame, drawn = scene.pixels(), sketch(scene).pixels[0]
    assert frame.mean() > 0.3 and unlikeness(drawn, frame) < 0.1


def test_text_in_the_world_is_drawn(studio):
    scene = studio()
    scene.spawn(Transform(), Text3D("Exit", size=6, color="yellow"))
    assert unlikeness(sketch(scene).pixels[0], scene.pixels()) < 0.1


def test_a_lamp_lights_what_is_near_it(studio):
    scene = studio("medium", sun_intensity=0.0, ambient_sky="black", ambient_ground="black")
    scene.spawn(Transform(scale=(9, 9, 9)), Model(register_mesh("wall", Mesh([Part.of(*SQUARE)]))))
    scene.spawn(Transform((3, 2, 2)), Light("orange", intensity=1.0, radius=7))
    assert check(scene).pixels.max() > 150


@pytest.mark.parametrize("clip", ["Bend", "Dash"])
def test_a_model_is_in_its_pose(studio, tmp_path, clip):
    scene, file = studio(), arm(tmp_path / "arm.glb")
    entities = [scene.spawn(Transform((x, -3, 0), scale=(3, 3, 3)), Model(file)) for x in (-4, 3)]
    at_rest = sketch(scene).entities
    for entity, time in zip(entities, (0.3, 0.8)):
        scene.world.add(entity, Animator(clip, speed=0, time=time))
    assert (check(scene, colors=255).entities != at_rest).mean() > 0.01


def test_what_changes_in_place_is_drawn_as_it_is_now_and_takes_no_more_memory(studio):
    scene, texels = studio(), np.zeros((512, 512, 3), np.uint8)
    look = Material(diffuse_map=register_image("slate", texels), unlit=True)
    live = LiveMesh(*SQUARE, uvs=[(0.5, 0.5)] * 4, material=look)
    scene.spawn(Transform(), Model(register_mesh("board", live)))
    sketcher = sketcher_of(scene)
    for n in range(1, 60):
        texels[:], live.positions = (3 * n, 0, 0), np.multiply(SQUARE[0], 1 + n % 3)
        drawn = sketch(scene, sketcher)
        assert abs(int(drawn.pixels[0, 100, 100, 0]) - 3 * n) <= 1
        assert (drawn.entities > 0).sum() == (20 * (1 + n % 3)) ** 2
    assert sketcher._stock.shelves().texels.nbytes < 48 << 20


def test_worlds_that_are_drawn_together_are_as_they_are_alone(studio):
    scenes = [studio(**SKY | {"zenith": color}) for color in ("red", "navy", "red")]
    for seed, scene in enumerate(scenes):
        strew(scene, seed)
    alone = [sketch(scene) for scene in scenes]
    scenes[0].display.target()
    together = sketcher_of(scenes[0]).draw([shot_of(scene.world, scene.size) for scene in scenes])
    for sheets, singles in zip(together, zip(*alone)):
        assert np.array_equal(sheets, np.concatenate(singles))


@pytest.mark.parametrize("wrap", ["repeat", "mirror", "clamp"])
def test_a_picture_wraps_as_its_sampler_says_and_its_alpha_counts_only_if_asked(studio, wrap):
    scene, ramp = studio(), np.zeros((256, 256, 4), np.uint8)
    ramp[..., 0], ramp[..., 1] = np.meshgrid(np.arange(256) // 2 + 40, np.arange(256) // 2 + 40)
    look = Material(diffuse_map=Image.fromarray(ramp), unlit=True, samplers={"diffuse_map": Sampler((wrap, wrap))})
    part = Part.of(*SQUARE, uvs=[(-0.5, 1.5), (1.5, 1.5), (1.5, -0.5), (-0.5, -0.5)], material=look)
    scene.spawn(Transform(scale=8), Model(register_mesh("ramp", Mesh([part]))))
    check(scene, colors=10, wrong=0.01)


@pytest.mark.parametrize("height", [0, 20])
def test_a_picture_is_sharp_while_it_is_large_and_blends_when_it_is_small(studio, height):
    scene, (across, down) = studio(), np.mgrid[:64, :64]
    scene.camera.height, scene.camera.far = height, 500
    look = Material(diffuse_map=Image.fromarray(((across + down) % 2 * 200).astype(np.uint8)), unlit=True)
    mesh = register_mesh("chequers", Mesh([Part.of(*SQUARE, uvs=[(0, 1), (1, 1), (1, 0), (0, 0)], material=look)]))
    for distance in (10,) if height else (0.5, 10, 300):
        for pixels, expected in ((80, [0, 200]), (40, [100])):  # that it is across
            size = pixels * distance / 200
            board = scene.spawn(Transform((0, 0, 10 - distance), scale=size), Model(mesh))
            assert np.unique(sketch(scene).pixels[0, 90:110, 90:110]).tolist() == expected
            scene.world.remove(board, Model)


@pytest.mark.parametrize("fog_height", [-8.0, 0.0, 3.0])
def test_fog_lies_low(studio, fog_height):
    scene = studio(**SKY, fog_density=0.08, fog_height=fog_height, fog_depth=3.0)
    strew(scene, 1)
    frame, drawn = scene.pixels(), sketch(scene)
    assert (np.abs(drawn.pixels[0] - frame).max(axis=2)[drawn.entities[0] > 0] > 10).mean() < 0.02


@pytest.mark.parametrize("shift", [0.0, 0.05])
def test_a_pixel_on_a_shared_edge_is_drawn_once(studio, shift):
    scene = studio(zenith="black", horizon="black", nadir="black")
    scene.camera.height = 20
    for x in (-2, 2):
        scene.spawn(Transform((x + shift, shift, 0)), Sprite("square", (4, 4), (1, 1, 1, 0.5)))
    levels, counts = np.unique(sketch(scene).pixels[0, :, :, 0], return_counts=True)
    assert len(levels) == 2 and counts[1] == 80 * 40


@pytest.mark.parametrize("blend", ["solid", "cutout"])
def test_far_more_triangles_than_pixels_and_a_width_that_is_no_whole_lanes(studio, blend):
    scene = studio(**SKY)
    for n in range(300):  # from the back to the front, so that each covers the last
        pose, color = Transform((0, 0, n / 100 - 3), scale=(9 - n / 50, 9, 1)), (n % 2, n / 300, 0, 1)
        last = scene.spawn(pose, Model("cube", color) if blend == "solid" else Sprite("square", 1, color, blend=blend))
    scene.display.target()
    small, large = (
        Sketcher(scene.display.renderer, size, names_entities=True).draw([shot_of(scene.world, size)])
        for size in ((13, 5), (195, 75))
    )
    assert np.array_equal(small.entities, large.entities[:, 7::15, 7::15])
    assert small.entities[0, 2, 6] == (last if blend == "solid" else 0)
    assert np.allclose(small.depth, large.depth[:, 7::15, 7::15], rtol=0.01)
    assert np.abs(small.pixels.astype(int) - large.pixels[:, 7::15, 7::15]).max() <= 4


@pytest.mark.parametrize("number", [np.nan, np.inf, 1e30, 0.0])
def test_a_broken_mesh_leaves_the_rest_of_the_picture_alone(studio, number):
    scene = studio(**SKY)
    scene.spawn(Transform((-5, 0, 0), scale=3), Model())
    before, look = sketch(scene).pixels, Material(diffuse_map="noise", two_sided=True)
    corners, uvs = np.add(SQUARE[0], (5.0, 0, 0)), np.full((4, 2), min(number, 1e30))
    part = Part.of(corners, SQUARE[1], uvs=uvs, material=look)
    scene.spawn(Transform(), Model(register_mesh("broken", mesh := Mesh([part]))))
    assert mesh.bounds
    mesh.parts[0].positions[2, 1] = number
    assert np.array_equal(sketch(scene).pixels[:, :, :100], before[:, :, :100])


def test_painted_ground_has_its_layers_and_its_cliffs(studio):
    scene, paint = studio(), np.zeros((64, 64, 3), np.uint8)
    paint[:32, :, 0] = 255
    green, tan, gray = (Image.new("RGB", (4, 4), color) for color in ("green", "tan", "gray"))
    heights = np.maximum(np.linspace(-16, 16, 33) - 6, 0) * np.full((33, 1), 1.5)
    ground = painted_ground([green, tan], Image.fromarray(paint), cliff=gray)
    Terrain("hill", heights, size=32, color="white", material=ground).spawn(scene.world)
    scene.eye.position, scene.eye.rotation = (0, 16, 0), math3d.euler(pitch=-np.pi / 2)
    places = [40, 160, 100], [60, 60, 170]
    assert np.abs(sketch(scene).pixels[0][places] - scene.pixels()[places]).max() < 16


def test_a_sketch_owes_nothing_to_earlier_ones(studio):
    scene = studio(hour=7.0)
    scene.spawn(Transform(), Model(register_mesh("ball", meshes("sphere").with_levels()), detail=4))
    state, sketcher = RenderState(scene.world, {}), sketcher_of(scene)

    def at(step):
        scene.eye.position[2], scene.environment.hour = 1.5 + step / 10, 7 + step / 50
        scene.display.target()
        return sketcher.draw([Shot(state, views_of(state, scene.size, 1.0), [])]).pixels

    going = [at(step) for step in range(12)]
    sketcher = sketcher_of(scene)
    assert all(np.array_equal(at(step), going[step]) for step in range(11, -1, -1))


def test_neither_it_nor_a_survey_has_what_is_hidden_on_low_and_a_view_may_pass_the_edge(studio):
    scene = studio()
    scene.camera.viewport = -0.3, 0.2, 1, 1
    mist = register_mesh("mist", meshes("cube").with_material(on_low="hidden"))
    scene.spawn(Transform((0, 0, 3)), Model(mist))
    cube = scene.spawn(Transform(scale=2), Model())
    survey = scene.display.survey(RenderState(scene.world, {}))
    assert np.unique(survey.entities).tolist() == [0, cube]
    assert (sketch(scene).entities[0] != survey.entities).mean() < 0.002


def test_a_pass_of_the_games_own_is_refused(studio):
    class Grid(RenderPass):
        pass

    class Gridded(RenderPlugin):
        passes = [Grid]

    scene = studio()
    scene.add(Gridded())
    with pytest.raises(EngineError, match="a sketch cannot show what Grid draws"):
        sketch(scene)


def test_a_camera_that_draws_into_a_texture_is_refused(studio):
    scene = studio()
    scene.spawn(Transform(), Camera(target=register_image("monitor", Image.new("RGB", (8, 8)))))
    with pytest.raises(EngineError, match="a sketch cannot show what a camera draws into monitor"):
        sketch(scene)
