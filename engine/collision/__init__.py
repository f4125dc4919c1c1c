"""What touches what: sweeps, rays, solids and neighbours."""

from engine.collision.meshes import CollisionMesh
from engine.collision.neighbours import Neighbours
from engine.collision.shapes import Collider
from engine.collision.solids import Contact, Solid, Solids
from engine.collision.sweeps import raycast, sweep

__all__ = ["Collider", "CollisionMesh", "Contact", "Neighbours", "Solid", "Solids", "raycast", "sweep"]
