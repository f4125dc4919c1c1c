"""Draws the particle rings. Only what was born since the last frame is uploaded."""

import weakref
from dataclasses import dataclass, field
from typing import Any

import moderngl
import numpy as np

from engine.content.images import images
from engine.content.mesh import to_linear
from engine.ecs.fields import rgba
from engine.render.gpu import Gpu, set_uniforms
from engine.render.rings import LAYOUT, ParticleRing
from engine.render.state import RenderState
from engine.scene import Particles

_FIELDS = (("i_birth", "4f", 0), ("i_motion", "4f", 16), ("i_tint", "4f", 32), ("i_extra", "2f", 48))  # of LAYOUT


@dataclass
class _Mirror:
    """A ring's copy on the GPU."""

    buffer: Any
    uniforms: dict[str, Any]
    sent: int = 0
    arrays: dict[Any, Any] = field(default_factory=dict)


def _uniforms(kind: Particles) -> dict[str, Any]:
    colors = to_linear([rgba(color) for color in kind.color])
    colors[:, :3] *= 1 + kind.glow
    return {
        "colors": np.concatenate([colors, colors[[-1] * 3]])[:4],
        "sizes": (*kind.size, *kind.size[-1:] * 3)[:4],
        "keys": (len(kind.color), len(kind.size)),
        "acceleration": (*kind.acceleration, kind.drag),
        "look": (kind.spin, kind.streak, *kind.sheet),
        "level": kind.flat,
        "cover": float(not kind.additive),
    }


class ParticlePass:
    def __init__(self, gpu: Gpu) -> None:
        self.gpu = gpu
        self.uploaded = 0  # particles sent to the GPU so far
        self._mirrors: weakref.WeakKeyDictionary[ParticleRing, _Mirror] = weakref.WeakKeyDictionary()

    def draw(self, state: RenderState, now: float, flags: frozenset[str], slab: tuple[float, float]) -> int:
        """Returns how many were drawn."""
        gpu, total = self.gpu, 0
        gpu.state(write=False, blend=True)
        for ring in sorted(state.rings.values(), key=lambda ring: (ring.kind.additive, not ring.kind.flat)):
            if not (alive := ring.alive(now)):
                continue
            mirror, program = self._update(ring, alive), gpu.program("sprite", flags | {"PARTICLES"})
            if program not in mirror.arrays:
                mirror.arrays[program] = gpu.vertex_array(program, (gpu.corners, "corner:2"), (mirror.buffer, LAYOUT))
            gpu.texture(images(ring.kind.image), "clamped").use(0)
            set_uniforms(program, slab=slab, **mirror.uniforms)
            for start, end in ring.spans(alive):
                self._start_at(program, mirror, start * ring.data.strides[0], ring.data.strides[0])
                gpu.draw(mirror.arrays[program], moderngl.TRIANGLE_STRIP, vertices=4, instances=end - start)
            total += alive
        return total

    def _update(self, ring: ParticleRing, alive: int) -> _Mirror:
        if ring not in self._mirrors or self._mirrors[ring].buffer.size != ring.data.nbytes:
            self._mirrors[ring] = _Mirror(
                self.gpu.ctx.buffer(reserve=ring.data.nbytes, dynamic=True), _uniforms(ring.kind)
            )
        mirror = self._mirrors[ring]
        for start, end in ring.spans(min(ring.born - mirror.sent, alive)):
            mirror.buffer.write(ring.data[start:end], start * ring.data.strides[0])
            self.uploaded += end - start
        mirror.sent = ring.born
        return mirror

    @staticmethod
    def _start_at(program: Any, mirror: _Mirror, offset: int, stride: int) -> None:
        """OpenGL 3.3 cannot start a draw at a later instance, so the attributes are pointed there instead."""
        array = mirror.arrays[program]
        for name, layout, place in _FIELDS:
            array.bind(
                program[name].location, "f", mirror.buffer, layout, offset=offset + place, stride=stride, divisor=1
            )
