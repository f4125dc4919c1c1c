"""What touches what: sweeps, rays, solids and neighbours."""

from engine.collision.hulls import SolidMesh, SolidMeshPlugin, SolidMeshSystem
from engine.collision.meshes import CollisionMesh
from engine.collision.neighbours import Neighbours
from engine.collision.picking import pick
from engine.collision.shapes import Collider
from engine.collision.slide import Slide, slide_box
from engine.collision.sliding import Slider, SliderPlugin, SliderSystem, Walls
from engine.collision.solids import Contact, Solid, SolidPlugin, SolidSystem
from engine.collision.sweeps import Colliders, overlap, prepare_sweeps, raycast, sweep

__all__ = [
    "Collider", "Colliders", "CollisionMesh", "Contact", "Neighbours", "Slide", "Slider", "SliderPlugin",
    "SliderSystem", "Solid", "SolidMesh", "SolidMeshPlugin", "SolidMeshSystem", "SolidPlugin", "SolidSystem", "Walls",
    "overlap", "pick", "prepare_sweeps", "raycast", "slide_box", "sweep",
]  # fmt: skip
