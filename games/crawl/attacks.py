"""An entry of attacks.toml."""

from dataclasses import dataclass
from typing import Annotated, Literal

from engine import Color
from engine.content import Degrees, Positive, Range, Ref, Share, Unsigned
from engine.ecs import stored
from engine.scene import EffectName, ImageName
from games.crawl.dice import Dice, mean

Ability = Annotated[str, Ref("ability")]


@stored(formerly=["engine.tiles.combat.Attack"])
@dataclass
class Attack:
    """An entry in a catalogue. Melee and arrows roll against armour class. Whoever another strikes saves for half.

    The kinds from "eruption" on are for monsters: attacks.toml says what their fields mean.
    """

    label: str
    kind: Literal["melee", "arrow", "missile", "eruption", "charge", "spiral", "mend", "blink", "call", "snuff"] = (
        "melee"
    )
    dice: Dice = "d4"
    ability: Ability = "str"
    save: Ability = "dex"
    reach: Positive = 1.4  # cells
    arc: Degrees = 2.6  # of a blow, or of a fan of missiles
    count: Annotated[int, Range(1, 64)] = 1  # missiles, or targets for arrows
    speed: Positive = 16.0
    blast: Unsigned = 0.0  # the radius round a missile's end
    cooldown: Positive = 1.0
    energy: Unsigned = 0.0  # what a player pays for it
    image: ImageName = "glow"  # pointing up; for melee, four frames side by side
    size: Positive = 0.7  # of a shot
    color: Color = "#ffffff"
    effect: EffectName = ""
    trail: EffectName = ""
    end_effect: EffectName = ""
    warning: Positive = 0.8  # seconds for which a boss's move is marked on the floor
    shot: str = ""  # the missile that a spiral is made of
    monster: str = ""  # what a call brings
    snuffs: Share = 0.0  # of the hero's torch, with each wound

    @property
    def average(self) -> float:
        """The damage of its dice, if all of it strikes."""
        return mean(self.dice) * self.count

    @property
    def is_trick(self) -> bool:
        return self.kind in ("mend", "blink", "call", "snuff")

    @property
    def is_saved_against(self) -> bool:
        return self.kind not in ("melee", "arrow")
