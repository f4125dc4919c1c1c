"""What touches what: sweeps, rays, solids and neighbours."""

from engine.collision.hulls import SolidMesh, SolidMeshes
from engine.collision.meshes import CollisionMesh
from engine.collision.neighbours import Neighbours
from engine.collision.shapes import Collider
from engine.collision.slide import Slide, slide_box
from engine.collision.sliding import Slider, Sliding, Walls
from engine.collision.solids import Contact, Solid, Solids
from engine.collision.sweeps import raycast, sweep

__all__ = [
    "Collider", "CollisionMesh", "Contact", "Neighbours", "Slide", "Slider", "Sliding", "Solid", "SolidMesh",
    "SolidMeshes", "Solids", "Walls", "raycast", "slide_box", "sweep",
]  # fmt: skip
