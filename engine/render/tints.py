"""Tints on their way to the shaders."""

from engine.kernel import kernel


@kernel(lean=True)
def decoded(channel: float) -> float:
    """An sRGB number as light, by the quick curve of common.glsl, so that the shaders' encoding gives it back."""
    return channel * (channel * (channel * 0.3053 + 0.6822) + 0.0125)
