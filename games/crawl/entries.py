"""The entries of the files in assets/crawl."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Annotated, Literal

from engine import Color
from engine.content import Positive, Range, Ref, Share, Unsigned
from games.crawl.dice import Dice

ABILITIES = ("str", "dex", "con", "int", "wis", "cha")
Score = Annotated[int, Range(1, 30)]
Count = Annotated[int, Range(0, 1_000_000)]
Change = Annotated[int, Range(-1_000_000, 1_000_000)]
EffectName = Annotated[str, Ref("effect")]
AttackName = Annotated[str, Ref("attack")]
SpriteName = Annotated[str, Ref("sprite")]
ItemName = Annotated[str, Ref("item")]
MonsterName = Annotated[str, Ref("monster")]
BrushName = Annotated[str, Ref("brush")]


@dataclass(kw_only=True)
class Bonus:
    """What equipment and feats add to a hero. qualities.toml gives the units."""

    armour: Change = 0
    magic: Change = 0  # added to attack rolls, damage and saving throws
    damage: Change = 0
    haste: Change = 0
    speed: Change = 0
    mana_rate: Change = 0
    leech: Count = 0

    @staticmethod
    def total(parts: Sequence["Bonus"]) -> "Bonus":
        return Bonus(**{one.name: sum(int(getattr(part, one.name)) for part in parts) for one in fields(Bonus)})


@dataclass
class Item(Bonus):
    label: str
    text: str = ""
    slot: Literal["", "weapon", "armour", "ring", "neck"] = ""
    user: str = ""  # the only class that can wear it
    attack: AttackName = ""
    heal: Dice = "0"
    mana: Unsigned = 0.0
    found: Dice = "1"  # how many lie together
    price: Count = 0  # with none, it cannot be sold
    level: Score = 1  # from which it turns up as treasure


@dataclass
class Quality(Bonus):
    label: str
    slots: list[Literal["weapon", "armour", "ring", "neck"]]
    price: Count = 0

    def given_to(self, item: Item) -> Item:
        label, price = self.label.replace("{}", item.label.lower()), item.price + self.price
        return replace(item, label=label, price=price, **vars(Bonus.total([item, self])))


@dataclass
class Feat(Bonus):
    label: str
    text: str = ""
    user: str = ""
    level: Score = 1
    most: Score = 1
    hit_points: Count = 0
    spell: AttackName = ""


@dataclass
class Quest:
    asks: str
    thanks: str
    slay: MonsterName = ""
    bring: ItemName = ""
    use: Annotated[str, Ref("furniture")] = ""
    count: Annotated[int, Range(1, 1_000_000)] = 1
    reward: list[ItemName] = field(default_factory=list)
    experience: Count = 0

    def __post_init__(self) -> None:
        if bool(self.slay) + bool(self.bring) + bool(self.use) != 1:
            raise ValueError("a quest needs one of `slay`, `bring` and `use`")


@dataclass
class Person:
    label: str
    says: str
    sells: list[ItemName] = field(default_factory=list)
    quest: Quest | None = None


@dataclass
class Phase:
    """A boss's moves, in order, while it has no more than the share `below` of its hit points."""

    moves: list[AttackName]
    below: Share = 1.0
    cry: str = ""

    def __post_init__(self) -> None:
        if not self.moves:
            raise ValueError("a phase needs at least one move")


@dataclass
class Breed:
    """A class of hero or a kind of monster."""

    label: str
    abilities: tuple[Score, Score, Score, Score, Score, Score]
    hit_points: Dice
    attack: AttackName
    text: str = ""
    power: AttackName = ""
    hit_die: Dice = "d8"  # gained with each level
    level: Annotated[int, Range(1, 30)] = 1
    armour: Count = 10
    speed: Unsigned = 3.0  # cells a second
    size: Annotated[float, Range(0.2, 1)] = 0.7
    sight: Unsigned = 8.0
    flees: Share = 0.0  # below this share of its hit points
    experience: Count = 0
    weapon: SpriteName = ""
    items: list[ItemName] = field(default_factory=list)  # a hero's at the start
    drops: list[tuple[ItemName, Share]] = field(default_factory=list)  # each with its chance
    summons: SpriteName = ""  # a monster that comes with the attack `power`
    boss: bool = False  # the stairs are sealed while it lives
    color: Color = "#c8303a"  # of what it sheds
    phases: list[Phase] = field(default_factory=list)  # from the healthiest down; their moves take the place of `power`
    scale: Annotated[float, Range(0.5, 3)] = 1.0  # of its picture
    lurks: bool = False  # monsters.toml says what this and the rest mean
    guards: bool = False
    shrouded: bool = False
    splits: SpriteName = ""
    bursts: AttackName = ""


@dataclass
class Furniture:
    role: Literal["prop", "start", "stairs", "door", "chest", "pot", "shrine", "trap", "person", "cold", "switch"] = (
        "prop"
    )
    solid: bool = True
    on_wall: bool = False
    key: ItemName = ""
    attack: AttackName = ""  # a trap's
    holds: str = ""
    light: Color = "#ffffff"
    radius: Unsigned = 0.0
    emitter: EffectName = ""
    effect: EffectName = ""  # when it is used
    is_fire: bool = False  # furniture.toml says what this and the rest mean
    becomes: SpriteName = ""
    task: str = ""


@dataclass
class Region:
    """The look and the dwellers of a part of the dungeon. floors.toml says what each field is."""

    title: str
    ambient: str
    level: Score
    wall: str
    floors: tuple[BrushName, BrushName]
    carpet: BrushName
    liquid: BrushName
    fire: SpriteName
    hanging: SpriteName
    trap: SpriteName
    decals: list[BrushName]
    styles: list[str]
    monsters: list[MonsterName]
    treasure: list[str]
    kit: str = ""
    boss: MonsterName = ""
    lair: str = "hall"


@dataclass
class Floors:
    ending: str
    trader: Annotated[str, Ref("person")]
    regions: dict[str, Region]
    props: dict[str, dict[str, list[tuple[int, int]]]]


@dataclass
class Challenge:
    """A difficulty; difficulties.toml says what each field is. As a resource, it is that of the round."""

    hit_points: Annotated[float, Range(0.01, 1000)] = 1.0
    damage: Annotated[float, Range(-1000, 1000)] = 0.0
    magic: Change = 0
    haste: Change = 0
    patience: Positive = 60.0


@dataclass
class Challenges:
    easy: Challenge
    normal: Challenge
    hard: Challenge


@dataclass
class Rising:
    """What comes for a hero who loiters. rules.toml says what each field is."""

    monster: str = "skeleton"
    roam: Positive = 8.0
    warning: Unsigned = 10.0
    every: Positive = 12.0


@dataclass
class Numbers:
    experience: list[Count]  # for the second level, the third and so on
    view: Positive  # cells from the top of the screen to the bottom
    mana_recharge: Unsigned
    dash: tuple[Positive, Positive, Positive]  # speed, seconds, and seconds until the next
    trap: tuple[Positive, Positive]  # seconds at rest, and sprung
    treasure: tuple[Share, Share] = (0.0, 0.0)  # the chance that a monster drops a piece, and that a chest has one
    risen: Rising = field(default_factory=Rising)
    torch: Positive = 90.0  # seconds for which it burns
    ice_grip: Positive = 3.5
    mire_pace: Share = 0.6
