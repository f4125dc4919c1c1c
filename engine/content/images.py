"""Pictures for sprites, skies, particles and the HUD."""

import hashlib
import io
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from engine.content.assets import AssetCache, find
from engine.content.files import read_bytes, reading
from engine.content.radiance import decode_radiance
from engine.ecs.assets import Assets, current_assets
from engine.errors import EngineError
from engine.kernel import Array
from engine.kernel.threads import behind

if TYPE_CHECKING:
    from concurrent.futures import Future

MAX_IMAGE_SIDE = 8192  # the most pixels on a side of a picture
_ORIENTATION = 0x0112
COLOR_KEY = (255, 0, 255)
_WORTH_A_THREAD = 1 << 15  # bytes of a file

# Within `decoding_behind`: the names that are still to be loaded, and the pictures on their way, by file.
_names_due: ContextVar[list[tuple[str, Assets]] | None] = ContextVar("names_due", default=None)
_coming: "dict[Path, Future[Image.Image]]" = {}
_shared: weakref.WeakValueDictionary[tuple[bytes, str], Image.Image] = weakref.WeakValueDictionary()


def decode_image(data: bytes, source: Path) -> Image.Image:
    """RGBA pixels from a file's bytes. `source` is for the message."""
    with reading(source, "an image"):
        try:
            image = Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "BMP", "GIF", "WEBP", "TGA"))
            if max(image.size) > MAX_IMAGE_SIDE:
                raise Image.DecompressionBombError
            image.decodermaxblock = len(data)  # in one go, so that another thread seldom has to be waited for
            if image.mode == "I;16":  # Pillow would clip these values, not scale them
                return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8)).convert("RGBA")
            if image.format == "JPEG" and image.mode == "RGB":
                image.load()
                image.putalpha(255)  # in place, which spares a sky a copy
                return image
            return image.convert("RGBA")
        except Image.DecompressionBombError:
            raise EngineError(f"{source}: an image may be at most {MAX_IMAGE_SIDE} pixels on a side") from None
        except (UnidentifiedImageError, SyntaxError):
            raise ValueError("it is not a whole PNG, JPEG, BMP, GIF, WebP or TGA file") from None


def shared_image(data: bytes, source: Path, channel: str = "") -> Image.Image:
    """As `decode_image`, or one channel of that. Models that hold the same picture share it, and so its texture."""
    key = hashlib.sha256(data).digest(), channel
    if (image := _shared.get(key)) is None:
        image = _shared[key] = shared_image(data, source).getchannel(channel) if channel else decode_image(data, source)
    return image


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


def _for_sprites(stored: Image.Image, *, is_keyed: bool) -> Image.Image:
    """Turned as its Exif says, and with magenta clear. A JPEG's colours are too rough for a key."""
    image = ImageOps.exif_transpose(stored) if stored.getexif().get(_ORIENTATION, 1) != 1 else stored
    if is_keyed and (np.frombuffer(image.tobytes(), "<u4") & 0xFFFFFF == 0xFF00FF).any():
        image = keyed(image)
    if image is not stored:
        vars(image)["stored"] = stored
    return image


def as_stored(picture: Image.Image | str) -> Image.Image:
    """A material's map has every pixel as its file does."""
    image = images(picture) if isinstance(picture, str) else picture
    return vars(image).get("stored", image)


def _noise() -> Image.Image:
    """Four channels of cloudy noise, which repeats without a seam."""
    rng, side = np.random.default_rng(0), 256
    waves = np.hypot(*np.meshgrid(*[np.fft.fftfreq(side, 1 / side)] * 2))
    spectrum = np.fft.fft2(rng.random((4, side, side))) * (waves > 0) / np.maximum(waves, 4) ** 1.7
    values = np.fft.ifft2(spectrum).real
    values = 128 + 48 * values / values.std(axis=(1, 2), keepdims=True)
    return Image.fromarray(np.ascontiguousarray(values.clip(0, 255).astype(np.uint8).transpose(1, 2, 0)))


def _load(path: Path) -> Image.Image:
    data = read_bytes(path)
    return _coming.pop(path).result() if path in _coming else _decoded(data, path)


def _decoded(data: bytes, path: Path) -> Image.Image:
    """An .hdr file becomes an ordinary picture that has its full range of light in `info["light"]`."""
    if path.suffix.lower() != ".hdr":
        return _for_sprites(decode_image(data, path), is_keyed=path.suffix.lower() not in (".jpg", ".jpeg"))
    with reading(path, "an image"):
        light = decode_radiance(data, MAX_IMAGE_SIDE)
    shown = np.sqrt(np.minimum(light, 1)) * 255
    image = Image.fromarray(shown.astype(np.uint8)).convert("RGBA")
    image.info["light"] = np.minimum(light, 6e4).astype(np.float16)
    return image


# `images(name)` gives the picture with this name, and loads it once.
images = AssetCache(
    "image",
    _load,
    {
        "noise": _noise,
        "square": _round(lambda r, a: np.ones_like(r)),
        "disc": _round(lambda r, a: (0.98 - r) * 40),
        "glow": _round(lambda r, a: np.maximum(1 - r, 0) ** 2.5),
        "blob": _round(lambda r, a: 1.5 * np.maximum(1 - r * r, 0) ** 2),
        "ring": _round(lambda r, a: np.exp(-(((r - 0.84) / np.where(r > 0.84, 0.05, 0.14)) ** 2))),
        "puff": _round(lambda r, a: 1.6 * np.maximum(1 - r / (0.86 + 0.07 * r * (np.sin(5 * a) + np.cos(3 * a))), 0)),
        "star": _round(lambda r, a: np.maximum(1 - r, 0) ** (1.2 + 6 * np.abs(np.sin(2 * a)) ** 0.5)),
    },
)


def check_image(name: str) -> None:
    """Refuse a name that stands for no picture."""
    due = _names_due.get()
    is_new_file = due is not None and Path(name).suffix and name not in images.registered and name not in images.files
    if due is None or not is_new_file or (path := find(name)).stat().st_size < _WORTH_A_THREAD or images.has_read(path):
        images(name)
        return
    due.append((name, current_assets()))
    if path not in _coming:
        _coming[path] = behind(_decoded, read_bytes(path), path)


@contextmanager
def decoding_behind() -> Iterator[None]:
    """Large pictures that are named in the block are decoded on another core. A damaged one is refused at its end."""
    due: list[tuple[str, Assets]] = []
    token = _names_due.set(due)
    try:
        yield
        for name, assets in due:
            images(name, assets)
    finally:
        _names_due.reset(token)
        _coming.clear()


def as_rgba(array: Array) -> Array:
    """Bytes, four to a pixel, from grey, RGB or RGBA, in bytes or in floats from 0 to 1."""
    values = array if array.dtype == np.uint8 else np.nan_to_num(array * 255.0 + 0.5).clip(0, 255).astype(np.uint8)
    pixels = np.full((*array.shape[:2], 4), 255, np.uint8)
    values = np.atleast_3d(values)
    pixels[..., : max(values.shape[2], 3)] = values
    return pixels


def array_of(image: Image.Image) -> Array | None:
    """The array that a picture follows, if it was registered as one."""
    return vars(image).get("array")


def register_image(name: str, image: Image.Image | Array) -> str:
    """Let `name` stand for a picture made by the program, in place of any before it. Returns the name.

    An array is rows of grey, RGB or RGBA pixels, in bytes or in floats from 0 to 1. Change it in place, and the next
    frame shows that.
    """
    if isinstance(image, Image.Image):
        return images.put(name, image.convert("RGBA"))
    is_picture = isinstance(image, np.ndarray) and (image.ndim == 2 or image.shape[2:] in ((1,), (3,), (4,)))
    if not is_picture or not (image.dtype == np.uint8 or image.dtype.kind in "fb"):
        given = f"{image.dtype} of the shape {image.shape}" if isinstance(image, np.ndarray) else type(image).__name__
        wanted = "a PIL image, or rows of 1, 3 or 4 numbers a pixel, as uint8 or floats"
        raise EngineError(f"{name}: a picture is {wanted}; not {given}")
    if not 1 <= min(image.shape[:2]) <= max(image.shape[:2]) <= MAX_IMAGE_SIDE:
        raise EngineError(f"{name}: each side of a picture must be from 1 to {MAX_IMAGE_SIDE} pixels")
    picture = Image.fromarray(as_rgba(image)).copy()
    vars(picture)["array"] = image
    return images.put(name, picture)


def render_texture(name: str, size: tuple[int, int]) -> str:
    """Register a picture for a `Camera(target=name)` to draw into. Returns the name."""
    if not 1 <= min(size) <= max(size) <= MAX_IMAGE_SIDE:
        raise EngineError(f"each side of a picture must be from 1 to {MAX_IMAGE_SIDE} pixels, not {size}")
    return images.put(name, Image.new("RGBA", size, "black"))
