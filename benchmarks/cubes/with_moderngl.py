"""The limit: one instanced draw of offsets alone. It is handed only the cubes in view, and culls nothing."""

import moderngl
import numpy as np
import pyglet
from pyrr import matrix44

from benchmarks.cubes import DT, FAR, FOV, SIZE, STEPS, coverage, layout
from benchmarks.trial import Trial
from engine import load_mesh

VERTEX = """#version 330
uniform mat4 projection;
in vec3 position, normal, offset;
out vec3 color;
void main() {
    color = vec3(0.4 + 0.6 * max(dot(normal, vec3(0.39, 0.78, 0.49)), 0.0));
    gl_Position = projection * vec4(position + offset, 1.0);
}"""
FRAGMENT = """#version 330
in vec3 color;
out vec4 fragment;
void main() { fragment = vec4(color, 1.0); }"""


def cubes(scene: str) -> Trial:
    window = pyglet.window.Window(*SIZE, vsync=False)
    ctx, cube = moderngl.create_context(), load_mesh("cube").parts[0]
    ctx.enable(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
    projection = matrix44.create_perspective_projection(FOV, SIZE[0] / SIZE[1], 0.1, FAR, "f4")
    positions, velocities = layout(scene)
    seen = (np.abs(positions[:, :2]) * projection.diagonal()[:2] < 2 - positions[:, 2:]).all(axis=1)
    positions, moves = positions[seen].astype("f4"), (velocities[seen] * DT).astype("f4")
    program = ctx.program(vertex_shader=VERTEX, fragment_shader=FRAGMENT)
    program["projection"].write(projection.tobytes())  # type: ignore[union-attr]
    offsets, corners = ctx.buffer(positions.tobytes()), np.hstack([cube.positions, cube.normals]).astype("f4")
    buffers = [(ctx.buffer(corners.tobytes()), "3f 3f", "position", "normal"), (offsets, "3f/i", "offset")]
    array = ctx.vertex_array(program, buffers, index_buffer=ctx.buffer(cube.faces.astype("i4").tobytes()))

    def draw() -> None:
        ctx.clear()
        array.render(instances=len(positions))

    def step() -> None:
        offsets.write(np.add(positions, moves, out=positions))
        draw()
        window.flip()

    def work() -> float:
        draw()
        return coverage(ctx.screen.read(), 3)

    return Trial(step, work, STEPS)
