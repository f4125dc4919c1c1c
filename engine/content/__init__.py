"""Meshes, images, sounds and data files, as plain arrays and dataclasses."""

from engine.content.data import Degrees, Positive, Range, Ref, Share, Unsigned, read_catalogue, read_data
from engine.content.files import ASSETS, add_asset_folder
from engine.content.images import register_image
from engine.content.library import load_mesh, register_mesh
from engine.content.mesh import Material, Mesh, Part

__all__ = [
    "ASSETS", "Degrees", "Material", "Mesh", "Part", "Positive", "Range", "Ref", "Share", "Unsigned",
    "add_asset_folder", "load_mesh", "read_catalogue", "read_data", "register_image", "register_mesh",
]  # fmt: skip
