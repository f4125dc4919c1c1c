"""A texture's smaller sizes, made on the processor.

This is for software renderers, which spend a tenth of a second on a shader for each kind of texture when they are asked
to do it themselves. moderngl cannot add a size to a texture, so this file alone calls OpenGL through moderngl's loader.
"""

import ctypes
import functools
from typing import Any

import numpy as np
from PIL import Image

from engine.kernel import Array

_TEXTURE_2D, _FIRST_CUBE_FACE, _CUBE_MAP, _MAX_LEVEL = 0x0DE1, 0x8515, 0x8513, 0x813D
_RGBA, _RGBA8, _RGBA16F, _BYTES, _FLOATS = 0x1908, 0x8058, 0x881A, 0x1401, 0x1406


@functools.cache
def _function(ctx: Any, name: str, *parameters: Any) -> Any:
    return ctypes.CFUNCTYPE(None, *parameters)(ctx.mglo._context.load_opengl_function(name))


def _add_level(ctx: Any, target: int, level: int, size: tuple[int, int], pixels: bytes, *, floats: bool) -> None:
    stored, given = (_RGBA16F, _FLOATS) if floats else (_RGBA8, _BYTES)
    upload = _function(ctx, "glTexImage2D", *[ctypes.c_int] * 8, ctypes.c_char_p)
    upload(target, level, stored, *size, 0, _RGBA, given, pixels)


def _set_last_level(ctx: Any, target: int, level: int) -> None:
    _function(ctx, "glTexParameteri", *[ctypes.c_int] * 3)(target, _MAX_LEVEL, level)


def add_mipmaps(texture: Any, pixels: Image.Image) -> None:
    """To a texture of four bytes a pixel, which holds these."""
    texture.use(texture.ctx.default_texture_unit)
    picture = Image.frombuffer("RGBX", texture.size, pixels.tobytes(), "raw", "RGBX", 0, 1)  # alpha weighs no colour
    level = 0
    while max(picture.size) > 1:
        half = max(picture.width // 2, 1), max(picture.height // 2, 1)
        is_even = picture.size == (2 * half[0], 2 * half[1])
        picture = picture.reduce(2) if is_even else picture.resize(half, Image.Resampling.BOX)
        level += 1
        _add_level(texture.ctx, _TEXTURE_2D, level, half, picture.tobytes(), floats=False)
    _set_last_level(texture.ctx, _TEXTURE_2D, level)


def add_cube_mipmaps(cube: Any, faces: Array) -> None:
    """To a cube map of half floats, whose side is a power of two. `faces` has six pictures of four channels."""
    cube.use(cube.ctx.default_texture_unit)
    faces, level = faces.astype(np.float32), 0
    while faces.shape[1] > 1:
        faces = faces[:, ::2] + faces[:, 1::2]
        faces = (faces[:, :, ::2] + faces[:, :, 1::2]) / 4
        level += 1
        for number, face in enumerate(faces):
            _add_level(cube.ctx, _FIRST_CUBE_FACE + number, level, face.shape[:2], face.tobytes(), floats=True)
    _set_last_level(cube.ctx, _CUBE_MAP, level)
