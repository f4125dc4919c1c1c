"""What is done to a whole view: the sky behind what is solid, and at last the step to bytes."""

from engine.kernel import kernel, lanes
from engine.kernel.lanes import Lanes
from engine.math3d import compiled as m
from engine.render.sketch import tables
from engine.render.sketch.canvas import Canvas, Lens, distance_ahead, off_axis
from engine.render.sketch.shading import Scene, color_of, finished, put_color
from engine.render.sketch.texels import place_in, texels_at
from engine.render.uniforms import SUN_COLOR


@kernel(lean=True)
def _on_a_cube(way: m.V) -> tuple[Lanes, Lanes, Lanes]:
    """The face of a cube map, in OpenGL's order, and the shares of the way across it and down it."""
    x, y, z = way
    most = lanes.maximum(abs(x), lanes.maximum(abs(y), abs(z)))
    is_x, is_y = abs(x) >= most, abs(y) >= most
    is_negative = lanes.where(is_x, x, lanes.where(is_y, y, z)) < 0
    faces, signs = (
        lanes.where(is_x, 0, lanes.where(is_y, 2, lanes.spread(4))),
        lanes.where(is_negative, -1, lanes.spread(1.0)),
    )
    u, v = lanes.where(is_x, -z * signs, lanes.where(is_y, x, x * signs)), lanes.where(is_y & ~is_x, z * signs, -y)
    return lanes.where(is_negative, faces + 1, faces), u * (0.5 / most) + 0.5, v * (0.5 / most) + 0.5


@kernel(lean=True)
def paint_sky(scene: Scene, canvas: Canvas, lens: Lens) -> None:
    """Wherever nothing solid is. Its picture has the faces of a cube map, one below another."""
    sky = scene.shelves.levels[scene.settings[tables.SKY]]
    size = lanes.spread(sky[tables.WIDE])
    for row in range(lens.down):
        for column in range(0, lens.across, lanes.COUNT):
            at = row * lens.stride + column
            is_bare = lanes.load(canvas.owners, at) < 0
            if lanes.flags(is_bare):
                aside = off_axis(lens, lanes.singles(lanes.counting() + column), row)
                faces, u, v = _on_a_cube(m.add(aside, lens.forward))
                places = (faces * size + place_in(v, size)) * size + place_in(u, size) + sky[tables.FIRST_TEXEL]
                light = texels_at(scene.shelves.texels, places)[:3]
                put_color(canvas, at, is_bare, finished(light, scene.block[SUN_COLOR, 3]))


@kernel(lean=True)
def _bytes(shares: Lanes) -> Lanes:
    return lanes.wholes(lanes.clip(shares, 0, 1) * 255 + 0.5)


@kernel(lean=True)
def finish(canvas: Canvas, lens: Lens) -> None:
    """Put the words of overlays.py in place of the `triangles`, and distances in place of the `nearness`."""
    for at in range(0, lens.down * lens.stride, lanes.COUNT):
        color = color_of(canvas, at)
        lanes.store(canvas.triangles, at, _bytes(color[0]) | _bytes(color[1]) << 8 | _bytes(color[2]) << 16)
        lanes.store(canvas.nearness, at, distance_ahead(lens, lanes.load(canvas.nearness, at)))
