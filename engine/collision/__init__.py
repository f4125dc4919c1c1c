"""What touches what: sweeps, rays, solids and neighbours."""

from typing import TYPE_CHECKING

from engine.lazy import lazy_names

if TYPE_CHECKING:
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
    from engine.collision.sweeps import Colliders, prepare_sweeps, sweep, sweep_bodies
else:
    __getattr__ = lazy_names(__name__, {
        "engine.collision.hulls": ["SolidMesh"],
        "engine.collision.meshes": ["CollisionMesh"],
        "engine.collision.neighbours": ["Neighbours"],
        "engine.collision.picking": ["pick"],
        "engine.collision.probes": ["overlap", "raycast"],
        "engine.collision.shapes": ["Collider", "radius_of", "sizes_of"],
        "engine.collision.side_sliding": ["Platforms", "SideSlider", "SideSliderPlugin"],
        "engine.collision.slide": ["Slide", "slide_box"],
        "engine.collision.sliding": ["Slider", "SliderPlugin", "Walls"],
        "engine.collision.solid_system": ["SolidMeshPlugin", "SolidPlugin"],
        "engine.collision.solids": ["Contact", "Solid"],
        "engine.collision.sweeps": ["Colliders", "prepare_sweeps", "sweep", "sweep_bodies"],
    })  # fmt: skip

__all__ = [
    "Collider", "Colliders", "CollisionMesh", "Contact", "Neighbours", "Platforms", "SideSlider", "SideSliderPlugin",
    "Slide", "Slider", "SliderPlugin", "Solid", "SolidMesh", "SolidMeshPlugin", "SolidPlugin", "Walls", "overlap",
    "pick", "prepare_sweeps", "radius_of", "raycast", "sizes_of", "slide_box", "sweep", "sweep_bodies",
]  # fmt: skip
