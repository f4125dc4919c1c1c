"""Pictures for sprites, skies, particles and the HUD."""

import io
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from engine.content.assets import AssetCache
from engine.content.files import read_bytes, reading
from engine.content.radiance import decode_radiance
from engine.errors import EngineError
from engine.kernel import Array

MAX_IMAGE_SIDE = 8192  # the most pixels on a side of a picture
COLOR_KEY = (255, 0, 255)


def decode_image(data: bytes, source: Path) -> Image.Image:
    """RGBA pixels from a file's bytes. `source` is for the message."""
    with reading(source, "an image"):
        try:
            image = Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "BMP", "GIF", "WEBP", "TGA"))
            if max(image.size) > MAX_IMAGE_SIDE:
                raise Image.DecompressionBombError
            if image.mode == "I;16":  # Pillow would clip these values, not scale them
                return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8)).convert("RGBA")
            ImageOps.exif_transpose(image, in_place=True)
            if image.format == "JPEG" and image.mode == "RGB":
                image.putalpha(255)  # in place, which spares a sky a copy
                return image
            return image.convert("RGBA")
        except Image.DecompressionBombError:
            raise EngineError(f"{source}: an image may be at most {MAX_IMAGE_SIDE} pixels on a side") from None
        except (UnidentifiedImageError, SyntaxError):
            raise ValueError("it is not a whole PNG, JPEG, BMP, GIF, WebP or TGA file") from None


def keyed(image: Image.Image, key: tuple[int, ...] = COLOR_KEY) -> Image.Image:
    """The RGBA image with every pixel of the key colour made clear."""
    words, wanted = np.frombuffer(image.tobytes(), "<u4"), key[0] | key[1] << 8 | key[2] << 16
    if not (found := words & 0xFFFFFF == wanted).any():
        return image.copy()
    return Image.frombytes("RGBA", image.size, np.where(found, 0, words).astype("<u4").tobytes())


def _round(opacity: Callable[[Array, Array], Array]) -> Callable[[], Image.Image]:
    def draw() -> Image.Image:
        y, x = np.mgrid[-1:1:128j, -1:1:128j]
        pixels = np.full((128, 128, 4), 255, np.uint8)
        pixels[..., 3] = np.clip(opacity(np.hypot(x, y), np.arctan2(y, x)), 0, 1) * 255
        return Image.fromarray(pixels)

    return draw


def _load(path: Path) -> Image.Image:
    """An .hdr file becomes an ordinary picture that has its full range of light in `info["light"]`."""
    if path.suffix.lower() in (".jpg", ".jpeg"):  # whose colours are too rough for a key
        return decode_image(read_bytes(path), path)
    if path.suffix.lower() != ".hdr":
        return keyed(decode_image(read_bytes(path), path))
    with reading(path, "an image"):
        light = decode_radiance(read_bytes(path), MAX_IMAGE_SIDE)
    shown = np.sqrt(np.minimum(light, 1)) * 255
    image = Image.fromarray(shown.astype(np.uint8)).convert("RGBA")
    image.info["light"] = np.minimum(light, 6e4).astype(np.float16)
    return image


# `images(name)` gives the picture with this name, and loads it once.
images = AssetCache(
    "image",
    _load,
    {
        "square": _round(lambda r, a: np.ones_like(r)),
        "disc": _round(lambda r, a: (0.98 - r) * 40),
        "glow": _round(lambda r, a: np.maximum(1 - r, 0) ** 2.5),
        "blob": _round(lambda r, a: 1.5 * np.maximum(1 - r * r, 0) ** 2),
        "ring": _round(lambda r, a: np.exp(-(((r - 0.84) / np.where(r > 0.84, 0.05, 0.14)) ** 2))),
        "puff": _round(lambda r, a: 1.6 * np.maximum(1 - r / (0.86 + 0.07 * r * (np.sin(5 * a) + np.cos(3 * a))), 0)),
        "star": _round(lambda r, a: np.maximum(1 - r, 0) ** (1.2 + 6 * np.abs(np.sin(2 * a)) ** 0.5)),
    },
)


def register_image(name: str, image: Image.Image) -> str:
    """Let `name` stand for a picture made by the program, in place of any before it. Returns the name."""
    return images.put(name, image.convert("RGBA"))


def render_texture(name: str, size: tuple[int, int]) -> str:
    """Register a picture for a `Camera(target=name)` to draw into. Returns the name."""
    if not 1 <= min(size) <= max(size) <= MAX_IMAGE_SIDE:
        raise EngineError(f"each side of a picture must be from 1 to {MAX_IMAGE_SIDE} pixels, not {size}")
    return images.put(name, Image.new("RGBA", size, "black"))
