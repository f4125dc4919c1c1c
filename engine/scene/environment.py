"""The light, air and sky of a whole world."""

from dataclasses import dataclass, field

from engine.content.data import Degrees, Positive, Share, Unsigned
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
    """A resource. Without one, a world has a white sun and a plain background."""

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
