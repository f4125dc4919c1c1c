"""Painted ground, water, and plants that sway. Each is an ordinary material or mesh, as a maker could write it."""

from engine.content import mottled, painted_ground
from engine.kits.nature.materials import swaying, water
from engine.kits.nature.plants import broadleaf, conifer, flower, grass, stone

__all__ = ["broadleaf", "conifer", "flower", "grass", "mottled", "painted_ground", "stone", "swaying", "water"]
