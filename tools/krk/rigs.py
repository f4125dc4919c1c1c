"""Craft with moving parts. The nodes "body", "left" and "right" are also the pieces into which a wreck breaks."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine import math3d
from tools.glb import Writer
from tools.krk.materials import lacquered
from tools.modelling import Shape


@dataclass
class Rig:
    body: Shape
    wing: Shape  # the right one
    hinge: tuple[float, float, float] = (0.0, 0.0, 0.0)
    spread: tuple[float, float, float] = (0.0, 0.0, 25.0)  # the wing's yaw, pitch and roll in attack, in degrees
    rotor: Shape | None = None  # turns about the Y axis
    scale: float = 1.0

    @property
    def whole(self) -> Shape:
        return (self.body + self.wing.paired() + (self.rotor or Shape())).scaled(self.scale)

    def save(self, path: Path) -> None:
        """With the clips "cruise" and "attack"."""
        writer, (x, y, z) = Writer(), self.hinge
        wing = self.wing.moved(-x, -y, -z)
        parts = {"body": (self.body, (0, 0, 0)), "left": (wing.scaled((-1, 1, 1)), (-x, y, z))}
        parts |= {"right": (wing, (x, y, z))} | ({"rotor": (self.rotor, (0, 0, 0))} if self.rotor else {})
        for name, (shape, place) in parts.items():
            mesh = writer.mesh(lacquered(shape.scaled(self.scale)).mesh.parts)
            writer.add("nodes", {"name": name, "mesh": mesh, "translation": np.multiply(place, self.scale).tolist()})
        shares = np.linspace(0, 1, 13)
        for clip, seconds, share in (("cruise", 2.0, 0.0), ("attack", 0.8, 1.0)):
            angles = np.outer(share + 0.12 * np.sin(2 * np.pi * shares), np.radians(self.spread))
            turns = [math3d.euler(*(angles * (-1, 1, -1)).T), math3d.euler(*angles.T), math3d.euler(2 * np.pi * shares)]
            writer.clip(clip, [(n, "rotation", shares * seconds, turns[n - 1]) for n in range(1, len(parts))])
        writer.save(path)
