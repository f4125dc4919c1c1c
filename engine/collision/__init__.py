"""What touches what: sweeps, rays, solids and neighbours."""

from engine.collision.hulls import SolidMesh
from engine.collision.meshes import CollisionMesh
from engine.collision.neighbours import Neighbours
from engine.collision.picking import pick
from engine.collision.probes import overlap, raycast
from engine.collision.shapes import Collider, radius_of, sizes_of
from engine.collision.side_sliding import Platforms, SideSlider, SideSliderPlugin
from engine.collision.slide import Slide, slide_box
from engine.collision.sliding import Slider, SliderPlugin, Walls
from engine.collision.solid_system import SolidMeshPlugin, SolidPlugin
from engine.collision.solids import Contact, Solid
from engine.collision.sweeps import Colliders, prepare_sweeps, sweep

__all__ = [
    "Collider", "Colliders", "CollisionMesh", "Contact", "Neighbours", "Platforms", "SideSlider", "SideSliderPlugin",
    "Slide", "Slider", "SliderPlugin", "Solid", "SolidMesh", "SolidMeshPlugin", "SolidPlugin", "Walls", "overlap",
    "pick", "prepare_sweeps", "radius_of", "raycast", "sizes_of", "slide_box", "sweep",
]  # fmt: skip
