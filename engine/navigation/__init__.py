"""Finding the way over a grid: shortest paths, flow fields and lines of sight."""

from engine.navigation.chasing import Chaser, Chasing
from engine.navigation.flow import FlowField
from engine.navigation.paths import find_path
from engine.navigation.sight import line_of_sight, smooth_path

__all__ = ["Chaser", "Chasing", "FlowField", "find_path", "line_of_sight", "smooth_path"]
