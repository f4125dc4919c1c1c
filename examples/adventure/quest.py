"""How far the story has come, and the things that a traveller can use or pick up."""

from dataclasses import dataclass

from engine import Entity

SCENERY, HEROES, FOES, CRATES, WEIGHTS = 1, 2, 4, 8, 16  # layers


@dataclass
class Story:
    """A resource, which both players share."""

    goal: str = ""
    goal_since: float = 0.0
    coins: int = 0
    is_in_cutscene: bool = False
    music: str = "village"


@dataclass
class Wanted:
    """The story waits for something to be done with this entity, and the HUD marks it."""


@dataclass
class Usable:
    prompt: str = "Talk"


@dataclass
class Used:
    """Event: a hero has used the entity."""

    entity: Entity
    hero: Entity
    player: int


@dataclass
class Pickup:
    """It is taken at a touch."""

    coins: int = 0
    effect: str = "coin"


@dataclass
class Chest:
    coins: int = 10
    potions: int = 0


@dataclass
class Waystone:
    """A hero who falls comes back at the last of these that they passed."""
