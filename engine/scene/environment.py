"""The light, air and sky of a whole world."""

from dataclasses import dataclass, field
from typing import Annotated, Any

from engine.content.data import Degrees, Positive, Range, Share, Unsigned
from engine.ecs import Color, Vec3
from engine.scene.visuals import ImageName, MaybeImage


@dataclass
class Panorama:
    """A picture wrapped round the horizon, such as mountains or clouds."""

    image: ImageName
    bottom: Degrees = 0.0  # the elevation of its lower edge
    top: Degrees = 0.2
    repeat: int = 1  # times round the circle
    distance: Unsigned = 0.0  # metres, for parallax as the camera moves; 0 is infinitely far
    drift: Degrees = 0.0  # its turn each second
    tint: Color = (1.0, 1.0, 1.0, 1.0)
    haze: Share = 0.0  # how much of the haze colour covers it


@dataclass
class Environment:
    """A resource. Without one, a world has a sun and a pale blue sky."""

    sun: Vec3 = (0.4, 0.8, 0.5)  # toward the sun
    sun_color: Color = "#fff6e8"
    sun_intensity: Unsigned = 0.85
    sun_size: Degrees = 0.0  # the radius of its disc in the sky
    flare: Unsigned = 0.0  # the strength of the lens flare
    ambient_sky: Color = "#8894a8"  # light from above
    ambient_ground: Color = "#58534e"  # light from below
    zenith: Color = "#1b2230"
    horizon: Color = "#1b2230"
    nadir: Color = "#1b2230"
    horizon_width: Positive = 0.3  # as the sine of the elevation by which the zenith has mostly taken over
    skybox: MaybeImage = ""  # an equirectangular picture, in place of the gradient; its middle is at -Z
    panoramas: list[Panorama] = field(default_factory=list)  # furthest first
    haze_color: Color = "#1b2230"
    haze_distance: Unsigned = 0.0  # where haze hides 63% of a thing; 0 for clear air
    shadow_distance: Unsigned = 60.0  # how far shadow maps reach; 0 for none
    exposure: Positive = 1.0
    bloom: Unsigned = 0.5
    lighting: bool = True
    textures: bool = True
    sky_light: Unsigned | None = None  # above 0, the sky stands in for the ambient colours; an .hdr has 1
    occlusion: Share = 0.7  # how much corners and crevices darken, on "high"
    occlusion_radius: Positive = 0.6  # metres
    hour: Annotated[float, Range(0, 24)] | None = None  # sets the sun or moon, the sky, and the light and haze colours
    sunrise: Degrees = -1.5707963267948966  # the yaw at which the sun then rises; it is to the right of that at noon
    clouds: Share = 0.35  # how much of that sky they cover
    wind: Vec3 = (1.0, 0.0, 0.3)  # for materials that sway or ripple; a length of 1 is a breeze
    fog_density: Unsigned = 0.0  # at `fog_height`, the share of a thing that each metre hides, in the haze colour
    fog_height: float = 0.0
    fog_depth: Positive = 4.0  # the metres higher at which it has thinned to 37%
    shafts: Unsigned = 0.0  # how brightly the air shows where the sun reaches it; it needs shadow maps
    contrast: Unsigned = 1.0
    saturation: Unsigned = 1.0
    tint: Color = (1.0, 1.0, 1.0, 1.0)  # multiplies the finished picture
    vignette: Share = 0.0  # how much its corners darken
    color_table: MaybeImage = ""  # a lookup table as a strip: n squares of n by n pixels, from no blue to all
    ink: Color = (0.0, 0.0, 0.0, 0.0)  # of lines along every silhouette and crease
    smooth_edges: bool | None = None  # on "low"; with None, unless the renderer is software or the view is flat


@dataclass
class CameraEnvironment:
    """Beside a `Camera`: the fields of the `Environment` that differ for it, as in `{"haze_distance": 0}`."""

    changes: dict[str, Any] = field(default_factory=dict)


@dataclass
class LightProbe:
    """A box, such as a room, in which ambient light comes from what is seen at its middle, and not from the sky.

    It looks round when it is first drawn, and again when it or the light changes much.
    """

    box: Vec3 = (0.5, 0.5, 0.5)  # half of each side; it turns about Y and scales with the entity
    ambient: Color = (0.0, 0.0, 0.0, 1.0)  # light that is added to what it sees
    strength: Unsigned = 1.0
    blend: Positive = 0.2  # the metres outside the box over which it fades
