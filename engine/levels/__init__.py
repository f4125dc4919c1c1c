"""Levels: text files of entities, with a sky and a navigation mesh, which a game changes, adds and drops."""

from engine.levels.changing import add_level, change_level, drop_level
from engine.levels.plugin import LevelPlugin
from engine.levels.state import CarriedOver, InLevel, LevelEntered, Levels, find_in_level

__all__ = [
    "CarriedOver", "InLevel", "LevelEntered", "LevelPlugin", "Levels", "add_level", "change_level", "drop_level",
    "find_in_level",
]  # fmt: skip
