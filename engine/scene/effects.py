"""Effects as data: particles, a sound, a light, a flash and a shake under one name.

The simulation only asks for them. Nothing about how they turn out ever comes back into the world.
"""

from dataclasses import dataclass, field
from typing import Annotated, Any

from engine.content.data import Degrees, Positive, Range, Ref, Share, Unsigned
from engine.ecs import Color, Name, Vec3, stored
from engine.scene.visuals import ImageName, MaybeSound

EffectName = Annotated[str, Ref("effect")]  # in a data file, the name of a known effect


@dataclass
class Particles:
    """One kind of particle. A pair of numbers is a range to draw from."""

    burst: Annotated[int, Range(0, 1_000_000)] = 0  # born at each `Cue`
    rate: Annotated[float, Range(0, 1e6)] = 0.0  # born each second from an `Emitter`
    life: tuple[Positive, Positive] = (1.0, 1.0)
    speed: tuple[float, float] = (0.0, 0.0)
    spread: Degrees = 3.141592653589793  # the half angle of the cone round the direction
    volume: Vec3 = (0.0, 0.0, 0.0)  # the radii of the ellipsoid in which they are born
    inherit: float = 0.0  # the share of the source's velocity that they keep
    acceleration: Vec3 = (0.0, 0.0, 0.0)
    drag: Unsigned = 0.0  # per second
    size: tuple[Unsigned, ...] = (1.0,)  # metres, at up to four evenly spaced ages
    color: tuple[Color, ...] = ("#ffffff", "#ffffff00")  # likewise
    glow: Unsigned = 0.0
    additive: bool = True
    image: ImageName = "glow"
    sheet: tuple[Annotated[int, Range(1)], Annotated[int, Range(1)]] = (1, 1)  # frames, played over a life
    spin: Degrees = 0.0  # at most, each second
    streak: Unsigned = 0.0  # drawn as long as the way they go in this many seconds
    flat: bool = False  # lie level instead of facing the camera
    lit: bool = False  # by the sun, the ambient light and lamps, as smoke and dust are
    soft: Unsigned = 0.0  # the metres over which they fade out as they near a surface
    near: Unsigned = 0.9  # they fade out within this many of their own widths of a camera, and are gone 0.7 nearer

    def __post_init__(self) -> None:
        if not (1 <= len(self.size) <= 4 and 1 <= len(self.color) <= 4):
            raise ValueError("size and color each take one to four values")


@dataclass
class Effect:
    """Everything that answers one action."""

    particles: list[Particles] = field(default_factory=list)
    sound: MaybeSound = ""
    volume: Unsigned = 1.0
    pitch: tuple[Positive, Positive] = (1.0, 1.0)
    priority: int = 0  # a higher one takes a lower one's voice
    reach: Positive = 30.0  # sound and shake are at full strength within this, and fall off beyond
    light: Color = (1.0, 1.0, 1.0, 1.0)
    light_intensity: Unsigned = 0.0
    light_radius: Positive = 10.0
    flash: Color = (0.0, 0.0, 0.0, 0.0)  # washes the screen
    shake: Share = 0.0
    seconds: Positive = 0.3  # how long light, flash and shake take to die away
    group: str = ""  # a name of the game's own, by which the mixer can fade its sound with others


@dataclass
class Cue:
    """Event: play an effect once at `position`, or at each row of it. With none, at the camera."""

    effect: str
    position: Any = None
    direction: Any = (0.0, 1.0, 0.0)
    velocity: Any = (0.0, 0.0, 0.0)
    scale: float = 1.0
    tint: Any = (1.0, 1.0, 1.0, 1.0)
    player: int = 0  # in a network match, the only one who sees and hears it; 0 for all


@dataclass
class Emitter:
    """Gives off an effect's particles all the time, backward (+Z) from `offset` in the entity's frame."""

    effect: Name = ""
    strength: float = 1.0  # multiplies the rate
    offset: Vec3 = (0.0, 0.0, 0.0)
    scale: float = 1.0
    tint: Color = (1.0, 1.0, 1.0, 1.0)
    far: float = float("inf")  # none are born when every camera is further away


@stored(formerly=["engine.scene.effects.Hum"])
@dataclass
class AudioSource:
    """Loops a sound at the entity without a gap, such as an engine's note."""

    sound: MaybeSound = ""
    volume: float = 1.0
    pitch: float = 1.0
    reach: float = 30.0
    priority: int = 0
