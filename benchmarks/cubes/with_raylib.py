"""`DrawMeshInstanced`, with its matrices in a numpy array so that no Python loop moves them."""

import numpy as np
import raylib as rl

from benchmarks.cubes import DT, FOV, SIZE, STEPS, coverage, layout
from benchmarks.trial import Trial

VERTEX = b"""#version 330
uniform mat4 mvp;
in vec3 vertexPosition, vertexNormal;
in mat4 instanceTransform;
out vec3 color;
void main() {
    vec3 normal = normalize(mat3(instanceTransform) * vertexNormal);
    color = vec3(0.4 + 0.6 * max(dot(normal, vec3(0.39, 0.78, 0.49)), 0.0));
    gl_Position = mvp * (instanceTransform * vec4(vertexPosition, 1.0));
}"""
FRAGMENT = b"""#version 330
in vec3 color;
out vec4 fragment;
void main() { fragment = vec4(color, 1.0); }"""


def cubes(scene: str) -> Trial:
    rl.SetTraceLogLevel(rl.LOG_ERROR)
    rl.InitWindow(*SIZE, b"raylib")
    cube, material, (positions, velocities) = rl.GenMeshCube(1, 1, 1), rl.LoadMaterialDefault(), layout(scene)
    material.shader = rl.LoadShaderFromMemory(VERTEX, FRAGMENT)
    camera = rl.ffi.new("Camera3D *", [(0, 0, 0), (0, 0, -1), (0, 1, 0), FOV, rl.CAMERA_PERSPECTIVE])
    matrices, moves = np.tile(np.eye(4, dtype="f4"), (len(positions), 1, 1)), (velocities * DT).astype("f4")
    matrices[:, :3, 3] = positions

    def draw() -> None:
        rl.BeginDrawing()
        rl.ClearBackground(rl.BLACK)
        rl.BeginMode3D(camera[0])
        rl.DrawMeshInstanced(cube, material, rl.ffi.from_buffer("Matrix[]", matrices), len(matrices))
        rl.EndMode3D()

    def step() -> None:
        matrices[:, :3, 3] += moves
        draw()
        rl.EndDrawing()

    def work() -> float:
        draw()
        picture = rl.LoadImageFromScreen()
        return coverage(rl.ffi.buffer(picture.data, picture.width * picture.height * 4), 4)

    return Trial(step, work, STEPS)
