"""`Text3D`, as sprites whose pictures are made when they are first seen."""

import numpy as np
from PIL import Image

from engine import math3d
from engine.content.fonts import Fonts, text_picture
from engine.content.mesh import to_linear
from engine.errors import EngineError
from engine.render.passes import SpriteRuns
from engine.render.sprites import quads
from engine.render.state import RenderState
from engine.render.view import View
from engine.scene import Text3D, Transform
from engine.scene.hierarchy import shown_rows

_PIXELS = 64
MAX_LETTERS = 2000
_FRAMES_KEPT = 60


def _picture(text: str, fonts: Fonts) -> Image.Image:
    picture = text_picture(text, fonts, _PIXELS)
    picture.info["size"] = np.array(picture.size) / _PIXELS
    picture.thumbnail((4096, 4096))
    return picture


class Signs:
    """Keeps the picture of each text that was shown in this frame or in one of the last few, however many those are."""

    def __init__(self) -> None:
        self._pictures: dict[tuple[str, Fonts], Image.Image] = {}
        self._earlier: dict[tuple[str, Fonts], Image.Image] = {}

    def begin_frame(self, frame: int) -> None:
        if frame % _FRAMES_KEPT == 0:
            self._pictures, self._earlier = {}, self._pictures

    def picture(self, text: str, fonts: Fonts) -> Image.Image:
        if (key := (text, fonts)) not in self._pictures:
            self._pictures[key] = self._earlier.get(key) or _picture(text, fonts)
        return self._pictures[key]


def sign_runs(state: RenderState, view: View, signs: Signs) -> SpriteRuns:
    world, runs = state.world, SpriteRuns()
    rows = shown_rows(world, Text3D)
    if len(rows):
        for entity, place, turn in zip(world.ids[rows].tolist(), *state.poses(rows, view.alpha)):
            sign, offset = world.get(entity, Text3D), place - view.eye
            scale = sign.size * world.get(entity, Transform).scale[:2]
            if len(sign.text) > MAX_LETTERS:
                raise EngineError(f"entity {entity}: a Text3D holds at most {MAX_LETTERS:,} letters")
            reach = np.abs(scale).max() * len(sign.text)
            if sign.text.strip() and sign.layers & view.camera.layers and view.sees(offset[None], reach)[0]:
                picture = signs.picture(sign.text, (sign.font, *state.fallback_fonts))
                across, up = {
                    "camera": (view.right, view.up),
                    "upright": (math3d.normalize(view.right * (1, 0, 1)), np.array([0.0, 1, 0])),
                    "fixed": (math3d.right(turn), math3d.up(turn)),
                }[sign.facing]
                width, height = picture.info["size"] * scale
                runs.append(
                    ("alpha", picture, False, quads([offset], across * width, up * height, to_linear(sign.color)))
                )
    return runs
