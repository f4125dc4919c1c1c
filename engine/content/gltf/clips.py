"""A glTF file's animations."""

from typing import Any

import numpy as np

from engine.content.gltf.document import Document
from engine.content.rig import CUBIC, LINEAR, MAX_KEYS, STEP, AnimationClip, Channel
from engine.kernel import Array

_INTERPOLATIONS = {"STEP": STEP, "LINEAR": LINEAR, "CUBICSPLINE": CUBIC}
_WIDTHS = {"translation": 3, "rotation": 4, "scale": 3}


def read_clips(document: Document, numbers: dict[int, int], target_counts: list[int]) -> list[AnimationClip]:
    """`numbers` says which of our nodes each of the file's is, and `target_counts` how many morph targets each has."""
    clips, keys = list[AnimationClip](), 0
    for index, animation in enumerate(document.all("animations")):
        name = str(animation.get("name", ""))
        channels = []
        duration = 0.0
        for n, spec in enumerate(animation["channels"]):
            target = spec["target"]
            if "node" not in target or target["path"] not in (*_WIDTHS, "weights"):
                document.warn(f"the clip {name or index!r} animates {target['path']!r}, which is left out")
                continue
            try:
                document.item("nodes", target["node"])
                node = numbers.get(target["node"])
                width = _WIDTHS.get(target["path"], 0 if node is None else target_counts[node])
                if node is None or not width:  # it is in another of the file's scenes, or has nothing to weigh
                    continue
                if not 0 <= spec["sampler"] < len(animation["samplers"]):
                    raise ValueError(f"it refers to sampler {spec['sampler']}, which is not there")
                sampler = animation["samplers"][spec["sampler"]]
                if (keys := keys + document.item("accessors", sampler["input"])["count"]) > MAX_KEYS:
                    raise ValueError(f"the file's clips have more than {MAX_KEYS:,} keys")
                channels.append(Channel(node, target["path"], *_keys(document, sampler, width)))
                duration = max(duration, float(channels[-1].times[-1]))
            except ValueError as error:
                raise ValueError(f"animations[{index}] ({name or 'no name'}), channel {n}: {error}") from None
        taken = not name or any(clip.name == name for clip in clips)
        clips.append(AnimationClip(str(index) if taken else name, duration, channels))
    return clips


def _keys(document: Document, sampler: dict[str, Any], width: int) -> tuple[int, Array, Array]:
    if (interpolation := _INTERPOLATIONS.get(sampler.get("interpolation", "LINEAR"))) is None:
        raise ValueError(f"{sampler['interpolation']!r} is not one of {', '.join(_INTERPOLATIONS)}")
    times, values = (document.accessor(sampler[side]).astype(np.float64).ravel() for side in ("input", "output"))
    if not len(times):
        raise ValueError("it has no keys")
    if not (np.isfinite(times).all() and np.isfinite(values).all()):
        raise ValueError("a key is NaN or infinite")
    if len(backward := np.flatnonzero(np.diff(times) < 0)):
        raise ValueError(f"its times go backward at key {backward[0] + 1}")
    if len(values) != len(times) * width * (3 if interpolation == CUBIC else 1):
        raise ValueError(f"it has {len(times)} times, but {len(values)} numbers for them")
    return interpolation, times, values
