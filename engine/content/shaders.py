"""The text of shaders, by file."""

from engine.content.assets import AssetCache
from engine.content.files import read_text

shader_sources = AssetCache("shader", read_text, {})
