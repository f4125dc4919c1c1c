"""Checks a whole campaign, a little at a time, so that a long one does not hold up the brush."""

from engine.kits.tiles.campaign import Campaign
from engine.kits.tiles.editor.palette import Palette, Problem

_AT_ONCE = 4  # other maps, besides the one in hand


class Review:
    """`here` has the problems of the map in hand, and `elsewhere` those of the others that have been checked."""

    def __init__(self, palette: Palette, campaign: Campaign, name: str) -> None:
        self.palette = palette
        self.campaign = campaign
        self.name = name
        self.here = palette.check(campaign, name)
        self.elsewhere: list[tuple[str, Problem]] = []
        self.waiting = [other for other in campaign.maps if other != name]
        for _ in range(_AT_ONCE):
            self.go_on()

    def go_on(self) -> None:
        """Check one more map, if any is waiting."""
        if self.waiting:
            name = self.waiting.pop(0)
            self.elsewhere += [(name, problem) for problem in self.palette.check(self.campaign, name)]

    @property
    def verdict(self) -> str:
        count = len(self.here) + len(self.elsewhere)
        return f"{count} to mend" if count else "Checking the other maps" if self.waiting else "Ready to play"
