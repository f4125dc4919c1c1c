"""What is drawn at an entity's Transform. Colours are sRGB: "#rrggbb", a name, or numbers from 0 to 1."""

from dataclasses import dataclass
from typing import Annotated

from engine.content.fonts import fonts
from engine.content.images import check_image
from engine.content.library import meshes
from engine.content.materials import materials
from engine.content.sounds import sounds
from engine.ecs import Color, Plugin, Vec2, World, system
from engine.ecs.fields import Label, Size2
from engine.errors import EngineError, suggest

FACINGS = ("camera", "upright", "fixed")
BLENDS = ("alpha", "add", "cutout")


def one_of(*choices: str) -> Label:
    def check(name: str) -> None:
        if name not in choices:
            raise EngineError(f"unknown choice {name!r}: {suggest(name, choices)}")

    return Label(check)


# Checking a name loads its file, so a bad one is refused where it is given and never at the first frame.
MeshName = Annotated[str, Label(meshes)]  # a shape, a model's file or a registered name
ImageName = Annotated[str, Label(check_image)]  # a picture's file or registered name
MaybeMesh = Annotated[str, Label(lambda name: name and meshes(name))]  # a `MeshName`, or ""
MaybeImage = Annotated[str, Label(lambda name: name and check_image(name))]  # an `ImageName`, or ""
MaybeSound = Annotated[str, Label(lambda name: name and sounds(name))]  # a sound file, or ""


@dataclass
class Model:
    """A mesh: "cube", "sphere", "plane", "cylinder", "cone", a file's path, or a registered name."""

    mesh: MeshName = "cube"
    tint: Color = (1.0, 1.0, 1.0, 1.0)  # multiplies its colours; alpha below 1 makes it see-through
    glow: float = 0.0  # it gives off this much light of its tint
    visible: bool = True
    wireframe: bool = False
    additive: bool = False  # it adds its light to what is behind, as a beam does
    shadow: bool = True  # whether it casts one
    far: float = float("inf")  # it is not drawn beyond this distance
    detail: float = 30.0  # the first simpler level starts this many radii away, each next at 2.5 times that
    layers: int = 1


@dataclass
class MaterialOverride:
    """Beside a `Model`, draws this entity with a registered material, or with another picture, in place of its own."""

    material: Annotated[str, Label(lambda name: name and materials(name))] = ""
    texture: MaybeImage = ""


@dataclass
class Outline:
    """A line round the entity's `Model`, and its descendants'. It shows through whatever is in front."""

    color: Color = (1.0, 0.8, 0.2, 1.0)
    width: float = 2.0  # pixels, at 540 to the view's height


@dataclass
class Text3D:
    """Words that stand in the world. They face the camera, or with `facing="fixed"` lie in the Transform's XY plane."""

    text: str = ""
    size: float = 0.5  # metres
    color: Color = (1.0, 1.0, 1.0, 1.0)
    font: Annotated[str, Label(fonts)] = "bold"  # a face or a file; the theme's fallbacks follow it
    facing: Annotated[str, one_of(*FACINGS)] = "camera"
    layers: int = 1


@dataclass
class Sprite:
    """A picture in the world: a billboard, or with `facing="fixed"` a card in the Transform's XY plane.

    `image` is a file, a registered name, or "glow", "blob", "disc", "ring", "puff", "star" or "square".
    """

    image: ImageName = "glow"
    size: Size2 = (1.0, 1.0)  # metres; a negative width mirrors it
    tint: Color = (1.0, 1.0, 1.0, 1.0)
    glow: float = 0.0  # brightens it past its tint
    facing: Annotated[str, one_of(*FACINGS)] = "camera"
    blend: Annotated[str, one_of(*BLENDS)] = "alpha"
    pivot: Vec2 = (0.5, 0.5)  # the point that sits at the position, from the bottom left
    roll: float = 0.0
    sheet: Vec2 = (1.0, 1.0)  # the image's columns and rows of frames
    frame: int = 0
    frames: int = 1  # it cycles through this many, from `frame` on
    rate: float = 0.0  # frames a second
    start: float = 0.0  # the world time at which the cycle starts
    pixelated: bool = False
    visible: bool = True
    far: float = float("inf")
    layers: int = 1


@dataclass
class Light:
    """A point light, or with a `cone` a spot light along -Z. On "low", only the three that matter most are used."""

    color: Color = (1.0, 1.0, 1.0, 1.0)
    intensity: float = 1.0
    radius: float = 10.0  # where it has faded to nothing
    cone: float = 0.0  # the angle from its axis at which a spot light ends
    softness: float = 0.25  # the share of that angle over which it fades
    inverse_square: bool = False  # it has its `intensity` at one metre, and falls off as real light does
    shadow: bool = False  # whether it casts them, if it is among the few that matter most


@dataclass
class Sun:
    """Sunlight that shines along the entity's -Z, in place of the Environment's. Only the first is used."""

    color: Color = (1.0, 1.0, 1.0, 1.0)
    intensity: float = 1.0


@dataclass
class BlobShadow:
    """A soft patch that stands in for the entity's shadow where there is no shadow map.

    `size` is the entity's footprint and `height` its height, which stretches the patch away from the sun.
    """

    size: Size2 = (1.0, 1.0)  # the footprint's width and length
    height: float = 1.0  # of the caster: taller ones throw the patch further from the sun
    floor: float = 0.0  # the height of the ground
    grounded: bool = False  # lie in the entity's own XZ plane, as under a car, and not on `floor`
    opacity: float = 0.5


@dataclass
class Blink:
    """Shows the entity's Model and Sprite for a share `duty` of each `period` seconds."""

    period: float = 1.0
    duty: float = 0.5
    phase: float = 0.0


@system(phase="animation")
def blink_visuals(blink: Blink, model: Model | None, sprite: Sprite | None, world: World, dt: float) -> None:
    is_on = (world.time / max(blink.period, dt) + blink.phase) % 1 < blink.duty
    if model is not None:
        model.visible = is_on
    if sprite is not None:
        sprite.visible = is_on


class BlinkPlugin(Plugin):
    """Serves `Blink`."""

    serves = {Blink: blink_visuals}
