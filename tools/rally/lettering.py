"""Block capitals as flat geometry, for banners and door numbers."""

from typing import Any

from tools.modelling import Shape, triangles

_GLYPHS = {
    "1": "010 110 010 010 111", "2": "111 001 111 100 111", "3": "111 001 011 001 111", "4": "101 101 111 001 001",
    "5": "111 100 111 001 111", "7": "111 001 001 001 001", "9": "111 101 111 001 111", "C": "111 100 100 100 111",
    "E": "111 100 110 100 111", "F": "111 100 110 100 100", "H": "101 101 111 101 101", "I": "111 010 010 010 111",
    "K": "101 101 110 101 101", "N": "111 101 101 101 101", "S": "111 100 111 001 111", "A": "111 101 111 101 101",
    "R": "111 101 110 101 101", "T": "111 010 010 010 010", " ": "000",
}  # fmt: skip


def card(width: float, height: float, color: Any, glow: float = 0.0) -> Shape:
    """A centred rectangle that faces +Z."""
    x, y = width / 2, height / 2
    return triangles([(-x, -y, 0), (x, -y, 0), (x, y, 0), (-x, y, 0)], [0, 1, 2, 0, 2, 3], color, glow)


def lettering(text: str, height: float, color: Any, glow: float = 0.0) -> Shape:
    """Centred text that faces +Z."""
    dots = [
        card(1, 1, color, glow).moved(4 * n + column - 2 * len(text) + 1, 2 - row)
        for n, letter in enumerate(text)
        for row, bits in enumerate(_GLYPHS[letter].split())
        for column, bit in enumerate(bits)
        if bit == "1"
    ]
    return sum(dots, Shape()).scaled(height / 5)
