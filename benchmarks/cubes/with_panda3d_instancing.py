"""One node drawn many times, as Panda3D's manual teaches for hardware instancing: a shader reads each offset."""

import numpy as np
from panda3d.core import GeomEnums, OmniBoundingVolume, Shader, Texture

from benchmarks.cubes import DT, STEPS, layout
from benchmarks.cubes.with_panda3d import open_window, window_coverage
from benchmarks.trial import Trial

VERTEX = """#version 140
uniform mat4 p3d_ModelViewProjectionMatrix;
uniform samplerBuffer offsets;
in vec4 p3d_Vertex;
in vec3 p3d_Normal;
out vec3 color;
void main() {
    color = vec3(0.4 + 0.6 * max(dot(p3d_Normal, vec3(0.39, -0.49, 0.78)), 0.0));
    gl_Position = p3d_ModelViewProjectionMatrix * (p3d_Vertex + texelFetch(offsets, gl_InstanceID));
}"""
FRAGMENT = """#version 140
in vec3 color;
out vec4 fragment;
void main() { fragment = vec4(color, 1.0); }"""


def cubes(scene: str) -> Trial:
    """Instances are not culled one by one, so it draws them all."""
    base, shape = open_window()
    places, moves = (np.array([x, -z, y, 0 * x], "f4").T.copy() for x, y, z in (values.T for values in layout(scene)))
    moves *= DT
    offsets, node = Texture("offsets"), shape.copyTo(base.render)
    offsets.setupBufferTexture(len(places), Texture.T_float, Texture.F_rgba32, GeomEnums.UH_dynamic)
    node.setShader(Shader.make(Shader.SL_GLSL, VERTEX, FRAGMENT))
    node.setShaderInput("offsets", offsets)
    node.setInstanceCount(len(places))
    node.node().setBounds(OmniBoundingVolume())
    node.node().setFinal(True)

    def step() -> None:
        offsets.setRamImage(np.add(places, moves, out=places).tobytes())
        base.taskMgr.step()

    return Trial(step, lambda: window_coverage(base), STEPS)
