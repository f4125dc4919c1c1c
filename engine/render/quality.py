"""The three presets."""

from dataclasses import dataclass

from engine.errors import EngineError, suggest


@dataclass(frozen=True)
class Quality:
    hdr: bool  # with it: light at each pixel, bloom, and tone mapping at the end
    samples: int
    shadow_size: int  # 0 draws blobs instead
    cascades: int
    lights: int
    bloom_levels: int
    particles: float  # the share of them that are born
    occlusion: bool
    cuts: int  # how many see-through things have trails and particles put in order round them
    lamp_shadows: int  # how many lamps cast them
    lamp_shadow_size: int
    mirror: float  # the size of a mirror's picture, as a share of the view's
    scatter: float  # how far thick scatter is drawn, as a share of its `far`


QUALITIES = {
    "low": Quality(
        hdr=False,
        samples=0,
        shadow_size=0,
        cascades=0,
        lights=3,
        bloom_levels=0,
        particles=0.5,
        occlusion=False,
        cuts=1,
        lamp_shadows=2,
        lamp_shadow_size=256,
        mirror=0.35,
        scatter=0.6,
    ),
    "medium": Quality(
        hdr=True,
        samples=2,
        shadow_size=1024,
        cascades=2,
        lights=256,
        bloom_levels=4,
        particles=1.0,
        occlusion=False,
        cuts=3,
        lamp_shadows=4,
        lamp_shadow_size=512,
        mirror=0.5,
        scatter=0.85,
    ),
    "high": Quality(
        hdr=True,
        samples=4,
        shadow_size=2048,
        cascades=3,
        lights=1024,
        bloom_levels=6,
        particles=1.0,
        occlusion=True,
        cuts=5,
        lamp_shadows=8,
        lamp_shadow_size=512,
        mirror=0.6,
        scatter=1.0,
    ),
}


def quality_named(name: str) -> Quality:
    if name not in QUALITIES:
        raise EngineError(f"unknown quality {name!r}: {suggest(name, QUALITIES)}")
    return QUALITIES[name]
