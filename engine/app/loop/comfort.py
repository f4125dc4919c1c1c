"""What a player can change about how any game is shown, and how far the mouse goes. No system reads any of it."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

from engine.content import Range, Share
from engine.ui import Theme


@dataclass
class Comfort:
    field_of_view: Annotated[float, Range(0.5, 2)] = 1.0  # multiplies the width and height that a perspective sees
    shake: Share = 1.0
    text_size: Annotated[float, Range(1, 1.5)] = 1.0
    color_vision: Literal["usual", "protan", "deutan", "tritan"] = "usual"
    mouse_sensitivity: Annotated[float, Range(0.05, 20)] = 1.0  # multiplies its movement, before that becomes actions
    inverts_mouse: bool = False

    def theme(self, own: Theme) -> Theme:
        """The game's theme, in which good and bad differ for this player's eyes."""
        if self.color_vision == "usual":
            return own
        if self.color_vision == "tritan":
            return replace(own, good="#4fe0d0", warning="#ffd9e6", danger="#ff4040")
        return replace(own, good="#56b4ff", warning="#fff06a", danger="#ff7a1a")
