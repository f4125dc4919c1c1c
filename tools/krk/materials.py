"""Finishes for the parts of a shape that do not glow."""

from dataclasses import replace

from engine.content import Material
from tools.modelling import Shape


def _finished(shape: Shape, material: Material) -> Shape:
    return Shape(tuple(part if part.emission.any() else replace(part, material=material) for part in shape.parts))


def lacquered(shape: Shape) -> Shape:
    """Painted metal."""
    return _finished(shape, Material(specular=0.6, shininess=52, reflection=0.12))


def polished(shape: Shape) -> Shape:
    """Glass, ice or dressed stone."""
    return _finished(shape, Material(specular=0.72, shininess=80))
