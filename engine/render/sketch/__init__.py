"""Small, flat-shaded pictures of many worlds, which the processor draws in one pass: for agents."""

from engine.render.sketch.sketcher import Sketcher, Sketches

__all__ = ["Sketcher", "Sketches"]
