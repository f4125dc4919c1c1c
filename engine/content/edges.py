"""The edges of a mesh, for wireframes."""

import numpy as np

from engine import math3d
from engine.content.mesh import Part
from engine.kernel import Array


def creases(part: Part) -> Array:
    """The edges that show the shape, as pairs of vertices: not those between two faces in one plane."""
    _, welded = np.unique(part.positions.round(5), axis=0, return_inverse=True)
    pairs = part.faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
    _, first, edge = np.unique(np.sort(welded[pairs], axis=1), axis=0, return_index=True, return_inverse=True)
    normals = part.flat().normals
    agree = np.bincount(edge, math3d.dot(normals, normals[first[edge]]) > 0.9995)
    return pairs[first[(agree < np.bincount(edge)) | (agree == 1)]]
