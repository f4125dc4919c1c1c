"""Small pictures of many worlds, which the processor draws in one pass: for agents."""

from engine.render.sketch.sketcher import Shot, Sketcher, Sketches

__all__ = ["Shot", "Sketcher", "Sketches"]
