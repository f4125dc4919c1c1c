"""Centari: an entity-component-system game engine.

The names here start a program. The rest are in `engine.scene`, `engine.physics`, `engine.ui` and their like.
"""

from engine import ai as ai
from engine import animation as animation
from engine import collision, math3d, navigation
from engine.app import App, Game, Playtest
from engine.content import load_mesh
from engine.ecs import Color, Entity, Plugin, Quat, System, Vec3, World, system
from engine.errors import EngineError
from engine.input import Actions
from engine.kernel import Array
from engine.physics import Body
from engine.runner import Outcome
from engine.scene import Camera, Model, Transform

__all__ = [
    "Actions", "App", "Array", "Body", "Camera", "Color", "EngineError", "Entity", "Game", "Model", "Outcome",
    "Playtest", "Plugin", "Quat", "System", "Transform", "Vec3", "World", "collision", "load_mesh", "math3d",
    "navigation", "system",
]  # fmt: skip
