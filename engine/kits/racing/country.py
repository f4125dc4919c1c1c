"""What the tracks of one country share: the road's surface, the colours of the land, its plants and its light."""

from dataclasses import dataclass, field
from typing import Annotated

from engine.content import Degrees, Positive, Range, Share, Unsigned
from engine.ecs import Color
from engine.kits.racing.ground import MARGIN
from engine.kits.racing.track import PropName
from engine.scene import EffectName, Environment, MaybeImage, MaybeMesh, MaybeSound, MeshName

Reach = Annotated[float, Range(-8, MARGIN - 10)]


@dataclass
class Surface:
    """What tyres run on."""

    grip: Annotated[float, Range(0.2, 2)] = 1.0  # multiplies a car's cornering and braking
    looseness: Annotated[Degrees, Range(0.03, 0.5)] = 0.12  # the slip angle at which tyres grip hardest
    drag: Unsigned = 0.0  # per second
    dust: EffectName = ""
    dust_color: Color = "#ffffff"
    dustiness: Share = 0.0  # how much of its dust rises without a skid
    mark_color: Color = "#00000060"
    sound: MaybeSound = ""  # loops in a skid


@dataclass
class Prop:
    """A kind of scenery: a `mesh`, or an `image` that stands as a billboard one metre across."""

    mesh: MaybeMesh = ""
    image: MaybeImage = ""
    scale: tuple[Positive, Positive] = (1.0, 1.0)
    tints: tuple[Color, ...] = ("#ffffff",)
    radius: Unsigned = 0.0  # of the post that stops cars; 0 lets them through
    clearing: Unsigned = 0.0  # nothing is scattered within this of one that is listed
    far: Positive = 400.0  # the draw distance
    detail: Positive = 12.0  # as in `Model`
    shadow: bool = True
    mass: Unsigned = 0.0  # kg; with any, cars knock it flying, and `radius` is that of the ball as which it tumbles
    motion: str = ""  # a shader whose `vertex` moves the mesh, on "medium" and "high"

    def __post_init__(self) -> None:
        if bool(self.mesh) == bool(self.image) or not self.tints:
            raise ValueError("give either a mesh or an image, and at least one tint")
        if self.mass and not (self.mesh and self.radius):
            raise ValueError("one with a mass needs a mesh and a radius")


@dataclass
class Scatter:
    """Props strewn between two distances from the road's edge."""

    prop: PropName
    count: Annotated[int, Range(0, 3000)]  # for each kilometre of road
    band: tuple[Reach, Reach]  # metres; a negative one is on the road
    cover: Annotated[float, Range(0.05, 1)] = 1.0  # they gather in groves that take this share of the band
    at_gates: bool = False  # or they gather round the checkpoints, and face the road

    def __post_init__(self) -> None:
        if self.band[0] > self.band[1]:
            raise ValueError("give the band's nearer distance first")


@dataclass
class Stripe:
    """A strip along the road, mirrored on both sides, from the last one out to a share `to` of the half width."""

    to: Positive
    color: Color
    dashed: bool = False  # its gaps take the next stripe's colour
    ragged: Unsigned = 0.0  # how many metres its outer edge wanders


@dataclass
class Country:
    """The look and feel of a `Track`."""

    road: Surface
    verge: Surface  # all the land that is not road
    shallows: Surface
    stripes: list[Stripe]
    land: tuple[Color, ...]  # blended in broad drifts
    rock: Color  # of steep slopes and shores
    water: Color
    barrier: MeshName  # one metre long, along Z, with its face to +X
    gates: tuple[MeshName, ...]  # one for each checkpoint, the finish last; each spans X from -9 to 9 metres
    sign: PropName  # stands outside bends and points to its own right
    light: Environment
    fields: tuple[Color, ...] = ()  # a patchwork away from the road
    scatter: list[Scatter] = field(default_factory=list)
    start_gate: MaybeMesh = ""  # of a road that is no loop; with none, it looks like the finish
    marker: PropName | None = None  # the prop that lines tight bends
    paving: MaybeImage = ""  # multiplies the stripes; it spans 1.3 widths of the road, and repeats every 26 m
    bumps: Unsigned = 0.0  # how steep the paving's light and dark are, on "medium" and "high"
    sparkle: Share = 0.0  # how much the ground glitters there, as snow does
    bank: Annotated[float, Range(0, 1)] = 0.0  # the height of a soft ridge along each edge, which stops no car
    bank_color: Color = "#ffffff"
    headlights: Positive = 5.0  # the strength that suits its ground, for `fit_headlights`

    def __post_init__(self) -> None:
        if len(self.gates) < 2:
            raise ValueError("give at least two gates")
        if not self.land or not self.stripes or self.stripes[-1].dashed:
            raise ValueError("give at least one land colour, and stripes that end with one that is not dashed")
