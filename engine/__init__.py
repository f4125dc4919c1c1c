"""Centari: an entity-component-system game engine.

The names here start a program. The rest are in `engine.scene`, `engine.physics`, `engine.ui` and their like.
"""

from typing import TYPE_CHECKING

from engine.lazy import lazy_names

if TYPE_CHECKING:
    from engine import ai as ai
    from engine import animation as animation
    from engine import collision, math3d, navigation
    from engine.app import App, Game, Playtest
    from engine.content import load_mesh
    from engine.ecs import Color, Entity, Plugin, Quat, System, Vec3, World
    from engine.ecs.functions import system
    from engine.errors import EngineError
    from engine.input import Actions
    from engine.kernel import Array
    from engine.physics import Body
    from engine.runner import Outcome
    from engine.scene import Camera, Model, Transform
    from engine.scripts import script
else:
    __getattr__ = lazy_names(__name__, {
        "engine": [
            "ai", "animation", "app", "audio", "collision", "content", "ecs", "errors", "input", "kernel", "levels",
            "math3d", "navigation", "physics", "render", "runner", "scene", "scripts", "ui",
        ],
        "engine.app": ["App", "Game", "Playtest"],
        "engine.content": ["load_mesh"],
        "engine.ecs": ["Color", "Entity", "Plugin", "Quat", "System", "Vec3", "World", "system"],
        "engine.errors": ["EngineError"],
        "engine.input": ["Actions"],
        "engine.kernel": ["Array"],
        "engine.physics": ["Body"],
        "engine.runner": ["Outcome"],
        "engine.scene": ["Camera", "Model", "Transform"],
        "engine.scripts": ["script"],
    })  # fmt: skip

__all__ = [
    "Actions", "App", "Array", "Body", "Camera", "Color", "EngineError", "Entity", "Game", "Model", "Outcome",
    "Playtest", "Plugin", "Quat", "System", "Transform", "Vec3", "World", "collision", "load_mesh", "math3d",
    "navigation", "script", "system",
]  # fmt: skip
