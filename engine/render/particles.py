"""Draws the particle rings. Only what was born since the last frame is uploaded."""

import weakref
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import moderngl

from engine.content.images import images
from engine.render.gpu import Gpu, set_uniforms
from engine.render.rings import LAYOUT, ParticleRing
from engine.render.state import RenderState

_STEP = 32  # a draw starts at a multiple of this where it can, since moving its start is dear
_LIGHTING = {"SKY_LIGHT", "LIGHTS", "FEW_LIGHTS", "CLUSTERS", "PROBES", "LAMP_SHADOWS"}
_STRIDE = 56  # bytes
_FIELDS = (("i_birth", "4f", 0), ("i_motion", "4f", 16), ("i_tint", "4f", 32), ("i_extra", "2f", 48))  # of LAYOUT


@dataclass
class _Mirror:
    """A ring's copy on the GPU."""

    buffer: Any
    look: bytes
    sent: int = 0
    arrays: dict[Any, Any] = field(default_factory=dict)
    starts: dict[Any, int] = field(default_factory=dict)  # the particle at which each array's attributes point


class Living(NamedTuple):
    ring: ParticleRing
    alive: int  # how many of its newest particles
    mirror: _Mirror


class ParticlePass:
    def __init__(self, gpu: Gpu) -> None:
        self.gpu = gpu
        self.uploaded = 0  # particles sent to the GPU so far
        self._mirrors: weakref.WeakKeyDictionary[ParticleRing, _Mirror] = weakref.WeakKeyDictionary()

    def collect(self, state: RenderState, now: float) -> list[Living]:
        """The rings that have particles alive, in drawing order, with those uploaded."""
        living = [(ring, alive) for ring in state.rings.values() if (alive := ring.alive(now))]
        living.sort(key=lambda pair: pair[0].order)
        return [Living(ring, alive, self._update(ring, alive)) for ring, alive in living]

    def draw(
        self, living: list[Living], flags: frozenset[str], scene: frozenset[str], slab: tuple[float, float]
    ) -> None:
        """`scene` has the flags of its light, and READS_SCENE if there is a copy to fade into."""
        if not living:
            return
        gpu, bound, way, program = self.gpu, "", None, None
        gpu.state(write=False, blend=True)
        for ring, alive, mirror in living:
            if program is None or way != (ring.kind.lit, ring.kind.soft, ring.kind.near):
                way, own = (ring.kind.lit, ring.kind.soft, ring.kind.near), flags | {"PARTICLES"}
                own |= scene & _LIGHTING | {"LIT"} if ring.kind.lit else set()
                program = gpu.program("particles", own | scene & {"READS_SCENE"} if ring.kind.soft else own)
                set_uniforms(program, slab=slab, softness=ring.kind.soft, nearest=ring.kind.near)
            if program not in mirror.arrays:
                mirror.arrays[program] = gpu.vertex_array(program, (gpu.corners, "corner:2"), (mirror.buffer, LAYOUT))
            if ring.kind.image != bound:
                gpu.texture(images(bound := ring.kind.image), "clamped").use(0)
            program["kind"].write(mirror.look)
            for first, end in ring.spans(alive):
                start = first - min(first % _STEP, len(ring.data) - alive)  # the shader drops the dead
                if start != mirror.starts.get(program, 0):
                    self._start_at(program, mirror, start)
                    mirror.starts[program] = start
                gpu.draw(mirror.arrays[program], moderngl.TRIANGLE_STRIP, vertices=4, instances=end - start)

    def warm(self, flags: frozenset[str]) -> None:
        """Draw dead particles as `draw` would. Mesa compiles the shader again once an array's start has moved often."""
        gpu, program = self.gpu, self.gpu.program("particles", flags | {"PARTICLES"})
        mirror = _Mirror(gpu.ctx.buffer(bytes(1024)), b"")
        mirror.arrays[program] = gpu.vertex_array(program, (gpu.corners, "corner:2"), (mirror.buffer, LAYOUT))
        gpu.state(write=False, blend=True)
        gpu.texture(images("glow"), "clamped").use(0)
        for start in range(8):
            self._start_at(program, mirror, start)
            gpu.draw(mirror.arrays[program], moderngl.TRIANGLE_STRIP, vertices=4, instances=1)

    def _update(self, ring: ParticleRing, alive: int) -> _Mirror:
        mirror = self._mirrors.get(ring)
        if not mirror or mirror.buffer.size != ring.data.nbytes:
            empty = self.gpu.ctx.buffer(bytes(ring.data.nbytes), dynamic=True)
            mirror = self._mirrors[ring] = _Mirror(empty, ring.look.tobytes())
        for start, end in ring.spans(min(ring.born - mirror.sent, alive)):
            mirror.buffer.write(ring.data[start:end], start * _STRIDE)
            self.uploaded += end - start
        mirror.sent = ring.born
        return mirror

    @staticmethod
    def _start_at(program: Any, mirror: _Mirror, start: int) -> None:
        """OpenGL 3.3 cannot start a draw at a later instance, so the attributes are pointed there instead."""
        array = mirror.arrays[program]
        for name, layout, place in _FIELDS:
            array.bind(
                program[name].location,
                "f",
                mirror.buffer,
                layout,
                offset=start * _STRIDE + place,
                stride=_STRIDE,
                divisor=1,
            )
