"""The three presets."""

from dataclasses import dataclass

from engine.errors import EngineError, suggest


@dataclass(frozen=True)
class Quality:
    hdr: bool  # with it: light at each pixel, bloom, and tone mapping at the end
    samples: int
    shadow_size: int  # 0 draws blobs instead
    lights: int
    bloom_levels: int
    particles: float  # the share of them that are born


QUALITIES = {
    "low": Quality(hdr=False, samples=0, shadow_size=0, lights=3, bloom_levels=0, particles=0.5),
    "medium": Quality(hdr=True, samples=2, shadow_size=1024, lights=6, bloom_levels=4, particles=1.0),
    "high": Quality(hdr=True, samples=4, shadow_size=3072, lights=8, bloom_levels=6, particles=1.0),
}


def quality_named(name: str) -> Quality:
    if name not in QUALITIES:
        raise EngineError(f"unknown quality {name!r}: {suggest(name, QUALITIES)}")
    return QUALITIES[name]
