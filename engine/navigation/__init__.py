"""Finding the way: over a navigation mesh; or over a grid, with shortest paths, flow fields and lines of sight."""

from engine.navigation.agents import NavAgent, NavAgentPlugin
from engine.navigation.areas import NavArea, NavObstacle, walkable_in
from engine.navigation.chasing import Chaser, ChaserPlugin
from engine.navigation.flow import FlowField
from engine.navigation.grids import Cell, are_alike, toward_open_cells
from engine.navigation.navmesh import NavMesh
from engine.navigation.paths import find_path
from engine.navigation.sight import can_see, line_of_sight, smooth_path
from engine.navigation.walkable import Walkable
from engine.navigation.walking import into_opening, way_to

__all__ = [
    "Cell", "Chaser", "ChaserPlugin", "FlowField", "NavAgent", "NavAgentPlugin", "NavArea", "NavMesh", "NavObstacle",
    "Walkable", "are_alike", "can_see", "find_path", "into_opening", "line_of_sight", "smooth_path",
    "toward_open_cells", "walkable_in", "way_to",
]  # fmt: skip
