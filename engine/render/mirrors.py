"""The view in a level mirror, such as a lake."""

from dataclasses import replace

import numpy as np

from engine import math3d
from engine.render.sight import Draws
from engine.render.view import View

MIRRORED_VIEW = -1  # its index
_BELOW = 0.03  # metres under the surface that still show, so that ripples open no gap at the shore


def mirrored(view: View, draws: Draws, share: float) -> View | None:
    """As seen from under the highest mirror that is below the eye. It is upside down, and `share` times as wide."""
    heights = [height for batch, _, own in draws if "MIRRORS" in batch.needs for height in own[:, 1].tolist()]
    if not (below := [height for height in heights if height < 0]):
        return None
    level, flip = view.eye[1] + max(below), np.array([1, -1, 1])
    turn = math3d.look_rotation(view.forward * flip, -view.up * flip)
    pixels = 0, 0, max(round(view.pixels[2] * share), 1), max(round(view.pixels[3] * share), 1)
    found = replace(view, eye=view.eye + (0, 2 * max(below), 0), rotation=turn, pixels=pixels, index=MIRRORED_VIEW)
    found.cut_below(level - min(_BELOW, -max(below) / 2))
    return found
