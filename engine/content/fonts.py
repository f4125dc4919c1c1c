"""Font files, and text in any script: shaped by HarfBuzz, and ordered and broken by Unicode's rules."""

import functools
import io
import itertools
import re
import unicodedata
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from engine.content.assets import AssetCache
from engine.content.files import read_bytes
from engine.errors import EngineError, suggest

FACES = {
    "light": "Light", "regular": "Regular", "slanted": "It", "bold": "Semibold", "black": "Black", "italic": "BlackIt",
}  # fmt: skip
Fonts = tuple[str, ...]  # faces or files, in the order in which they are tried
_ORDINARY = ("L", "R", "AL", "EN", "ES", "ET", "AN", "CS", "WS", "ON", "NSM")  # Unicode's classes of direction
_LATIN = re.compile("[ -~\u00a1-\u02ff\u2010-\u2027]*")  # letters that stand alone, and run from left to right


def face_file(face: str) -> Path:
    if face not in FACES:
        raise EngineError(f"unknown face {face!r}: {suggest(face, FACES)}")
    from importlib.resources import files

    return Path(str(files("font_source_sans_pro") / "files" / f"SourceSansPro-{FACES[face]}.ttf"))


def _load(path: Path) -> Any:
    import uharfbuzz as hb

    face = hb.Face(read_bytes(path))
    if not face.glyph_count or not face.unicodes:
        raise EngineError(f"{path}: it is not a whole TTF, OTF or TTC font")
    return hb.Font(face)


fonts = AssetCache(
    "font", _load, {face: functools.partial(lambda name: _load(face_file(name)), face) for face in FACES}
)


class Glyph(NamedTuple):
    font: Any
    number: int
    x: float  # of its pen, for a size of 1
    y: float


@functools.lru_cache(4096)
def is_simple(text: str, face: str) -> bool:
    """Whether one of the engine's own faces can set it letter by letter."""
    if face not in FACES or text.isascii():
        return face in FACES
    font = fonts(face)
    return all(font.get_nominal_glyph(ord(letter)) and not unicodedata.combining(letter) for letter in text)


def shape(text: str, names: Fonts, spacing: float = 0.0) -> tuple[list[Glyph], float]:
    """One line's glyphs from left to right, and its width."""
    return _shape(text, tuple(map(fonts, names)), spacing)


@functools.lru_cache(4096)
def _shape(text: str, choices: tuple[Any, ...], spacing: float) -> tuple[list[Glyph], float]:
    import uharfbuzz as hb

    glyphs, pen = list[Glyph](), 0.0
    for font, run, backward in _runs(text, choices):
        buffer, unit = hb.Buffer(), 1 / font.face.upem
        buffer.add_str(run)
        buffer.guess_segment_properties()
        buffer.direction = "rtl" if backward else "ltr"
        hb.shape(font, buffer)
        for info, place in zip(buffer.glyph_infos, buffer.glyph_positions):
            glyphs.append(Glyph(font, info.codepoint, pen + place.x_offset * unit, place.y_offset * unit))
            pen += place.x_advance * unit + spacing * (place.x_advance > 0 and not backward)  # Arabic letters join
    return glyphs, pen


def _runs(text: str, choices: tuple[Any, ...]) -> list[tuple[Any, str, bool]]:
    """Stretches of one font and one direction, in the order in which they are seen."""
    if _LATIN.fullmatch(text):
        stretches = itertools.groupby(text, lambda letter: _font_for(letter, choices))
        return [(font, "".join(letters), False) for font, letters in stretches]
    from bidi import algorithm
    from uniseg.graphemecluster import grapheme_clusters

    clusters, storage = list(grapheme_clusters(text)), algorithm.get_empty_storage()
    heads = "".join(one[0] if unicodedata.bidirectional(one[0]) in _ORDINARY else "*" for one in clusters)
    storage["base_level"] = algorithm.get_base_level(heads)
    storage["base_dir"] = "R" if storage["base_level"] else "L"
    algorithm.get_embedding_levels(heads, storage)
    for entry, cluster in zip(storage["chars"], clusters):
        entry["cluster"] = cluster
    for stage in (
        "explicit_embed_and_overrides",
        "resolve_weak_types",
        "resolve_neutral_types",
        "resolve_implicit_levels",
        "reorder_resolved_levels",
    ):
        getattr(algorithm, stage)(storage, False)
    runs = []
    for (font, level), group in itertools.groupby(
        storage["chars"], lambda one: (_font_for(one["cluster"], choices), one["level"])
    ):
        seen = [entry["cluster"] for entry in group]
        runs.append((font, "".join(seen[::-1] if level % 2 else seen), bool(level % 2)))
    return runs


def _font_for(cluster: str, choices: tuple[Any, ...]) -> Any:
    wants_color = "\ufe0f" in cluster or ord(cluster[0]) >= 0x1F000
    having = [font for font in choices if font.get_nominal_glyph(ord(cluster[0]))]
    if not having:
        warnings.warn(f"no font has {cluster[0]!r}: add one that does to the theme's fallback_fonts", stacklevel=1)
    return next((font for font in having if wants_color and _is_colored(font)), (having or choices)[0])


def _is_colored(font: Any) -> bool:
    return font.face.has_color_png or font.face.has_color_paint or font.face.has_color_layers


def break_units(line: str) -> list[str]:
    """The pieces between which a line may be broken."""
    from uniseg.linebreak import line_break_units

    return list(line_break_units(line))


def picture_of(font: Any, number: int, pixels: int) -> tuple[Image.Image, int, int, bool] | None:
    """A glyph in RGBA, its top left corner from the pen, and whether it has colours of its own."""
    import uharfbuzz as hb

    extents, scale = font.get_glyph_extents(number), pixels / font.face.upem
    if not extents or not extents.width:
        return None
    if png := font.face.has_color_png and font.get_glyph_color_png(number).data:
        size = max(round(extents.width * scale), 1), max(round(-extents.height * scale), 1)
        image = Image.open(io.BytesIO(png)).convert("RGBA").resize(size, Image.Resampling.LANCZOS)
        return image, round(extents.x_bearing * scale), -round(extents.y_bearing * scale), True
    colored = bool(font.face.glyph_has_color_paint(number) or font.face.get_glyph_color_layers(number))
    raster = hb.RasterPaint() if colored else hb.RasterDraw()
    raster.scale_factor = 1 / scale, 1 / scale
    raster.set_glyph_extents(extents)
    (raster.paint_glyph if colored else raster.draw_glyph)(font, number)
    if not (drawn := raster.render()) or not drawn.extents.width:
        return None
    area = drawn.extents
    rows = np.frombuffer(drawn.buffer, np.uint8).reshape(area.height, area.stride)[::-1]
    if colored:
        image = Image.frombytes("RGBA", (area.width, area.height), rows[:, : 4 * area.width].tobytes(), "raw", "BGRa")
    else:
        image = Image.new("RGBA", (area.width, area.height), "white")
        image.putalpha(Image.fromarray(rows[:, : area.width].copy()))
    return image, area.x_origin, -area.y_origin - area.height, colored


def text_picture(text: str, names: Fonts, pixels: int) -> Image.Image:
    """White lines of text on nothing, each centred. A line is 1.3 times `pixels` high."""
    lines, margin = [shape(line, names) for line in text.split("\n")], pixels // 4
    widest = max(width for _, width in lines)
    image = Image.new(
        "RGBA", (round(widest * pixels) + 2 * margin, round(1.3 * pixels * len(lines))), (255, 255, 255, 0)
    )
    for row, (glyphs, width) in enumerate(lines):
        for glyph in glyphs:
            if found := picture_of(glyph.font, glyph.number, pixels):
                x, y = margin + (glyph.x + (widest - width) / 2) * pixels, (1.3 * row + 0.98 - glyph.y) * pixels
                image.alpha_composite(found[0], (round(x) + found[1], round(y) + found[2]))
    return image
