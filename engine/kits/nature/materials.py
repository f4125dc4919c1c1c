"""Materials for the shaders in assets/common/shaders."""

from engine.content import Material, Mesh


def water(
    deep: str = "#124a5e",
    shallow: str = "#7fd0c0",
    *,
    clear_depth: float = 2.5,
    foam: float = 0.25,
    ripples: float = 1.0,
) -> Material:
    """For a level "plane". It hides 63% of what is `clear_depth` metres away through it, and foams to `foam` deep."""
    uniforms = {
        "deep_color": deep,
        "shallow_color": shallow,
        "clear_depth": clear_depth,
        "foam": foam,
        "ripples": ripples,
    }
    return Material(shader="common/shaders/water.glsl", unlit=True, textures={"noise": "noise"}, uniforms=uniforms)


def swaying(mesh: Mesh, sway: float = 0.1) -> Mesh:
    """A copy that leans with `Environment.wind`, in a breeze by `sway` metres for each metre of its height."""
    reach = 2 * sway * float(mesh.triangles[..., 1].max())
    return mesh.with_material(shader="common/shaders/wind.glsl", uniforms={"sway": sway}, reach=reach)
