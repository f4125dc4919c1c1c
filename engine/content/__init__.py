"""Meshes, images, sounds and data files, as plain arrays and dataclasses."""

from engine.content.assets import ASSETS, add_asset_folder, find
from engine.content.catalogue import read_catalogue
from engine.content.data import Degrees, Positive, Range, Ref, Share, Unsigned, from_table, read_data
from engine.content.files import StrPath, beside, cache_until_edited, read_text, write_atomically
from engine.content.fitting import fitted
from engine.content.ground import mottled, painted_ground
from engine.content.images import MAX_IMAGE_SIDE, images, keyed, register_image, render_texture
from engine.content.library import load_mesh, meshes, register_mesh
from engine.content.materials import Material, Sampler, register_material
from engine.content.mesh import LiveMesh, Mesh, Part, per_mesh, to_linear
from engine.content.overrides import overrides
from engine.content.shapes import grid_faces
from engine.content.words import Phrase, Words
from engine.ecs.assets import Assets
from engine.ecs.catalogues import FreeText

__all__ = [
    "ASSETS",
    "MAX_IMAGE_SIDE",
    "Assets",
    "Degrees",
    "FreeText",
    "LiveMesh",
    "Material",
    "Mesh",
    "Part",
    "Phrase",
    "Positive",
    "Range",
    "Ref",
    "Sampler",
    "Share",
    "StrPath",
    "Unsigned",
    "Words",
    "add_asset_folder",
    "beside",
    "cache_until_edited",
    "find",
    "fitted",
    "from_table",
    "grid_faces",
    "images",
    "keyed",
    "load_mesh",
    "meshes",
    "mottled",
    "overrides",
    "painted_ground",
    "per_mesh",
    "read_catalogue",
    "read_data",
    "read_text",
    "register_image",
    "register_material",
    "register_mesh",
    "render_texture",
    "to_linear",
    "write_atomically",
]  # fmt: skip
