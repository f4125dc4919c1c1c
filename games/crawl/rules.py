"""The rules as data: what the files in assets/crawl hold."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Annotated, Literal

import numpy as np

from engine import Array, Color, EngineError
from engine.ai import State, check_states
from engine.content import Positive, Range, Ref, Share, Unsigned, read_catalogue, read_data
from engine.ecs import code
from engine.errors import suggest
from engine.kernel import kernel
from engine.kits.tiles import read_tileset
from engine.scene import Sprite
from games.crawl.combat import Attack
from games.crawl.dice import Dice
from games.crawl.prowling import CONDITIONS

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
    count: Annotated[int, Range(1, 1_000_000)] = 1
    reward: list[ItemName] = field(default_factory=list)
    experience: Count = 0

    def __post_init__(self) -> None:
        if bool(self.slay) == bool(self.bring):
            raise ValueError("a quest needs either `slay` or `bring`")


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


@dataclass
class Furniture:
    role: Literal["prop", "start", "stairs", "door", "chest", "pot", "shrine", "trap", "person"] = "prop"
    solid: bool = True
    on_wall: bool = False
    key: ItemName = ""
    attack: AttackName = ""  # a trap's
    holds: str = ""
    light: Color = "#ffffff"
    radius: Unsigned = 0.0
    emitter: EffectName = ""
    effect: EffectName = ""  # when it is used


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


@kernel(lean=True)
def _among(kinds: Array, wanted: Array, found: Array) -> None:
    for n in range(len(kinds)):
        for kind in wanted:
            found[n] |= kinds[n] == kind


class Rules:
    def __init__(self, effects: list[str]) -> None:
        self.sheet, self.tiles = read_tileset("crawl/things.tsj"), read_tileset("crawl/dungeon.tsj")
        known = {"effect": effects, "sprite": [tile.kind for tile in self.sheet.tiles], "ability": list(ABILITIES)}
        self.numbers, self.minds = read_data("crawl/rules.toml", Numbers), read_catalogue("crawl/minds.toml", State)
        check_states(self.minds, CONDITIONS)
        self.attacks = read_catalogue("crawl/attacks.toml", Attack, known)
        for name, attack in self.attacks.items():
            if attack.kind == "spiral" and getattr(self.attacks.get(attack.shot), "kind", "") != "missile":
                raise EngineError(f"crawl/attacks.toml: {name}.shot: it must name a missile, not {attack.shot!r}")
            if attack.kind in ("eruption", "charge") and not (attack.blast and attack.end_effect):
                raise EngineError(f"crawl/attacks.toml: {name}: a boss's {attack.kind} needs a blast and an end_effect")
        self.items = read_catalogue("crawl/items.toml", Item, known := known | {"attack": list(self.attacks)})
        self.plain_items, qualities = dict(self.items), read_catalogue("crawl/qualities.toml", Quality)
        self.items = {}
        for name, item in self.plain_items.items():
            self.items[name] = item
            self.items |= {f"{name}+{n}": one.given_to(item) for n, one in qualities.items() if item.slot in one.slots}
        self.feats = read_catalogue("crawl/feats.toml", Feat, known)
        self.heroes = read_catalogue("crawl/heroes.toml", Breed, known := known | {"item": list(self.items)})
        self.monsters = read_catalogue("crawl/monsters.toml", Breed, known)
        if (risen := self.numbers.risen.monster) not in self.monsters:
            raise EngineError(
                f"crawl/rules.toml: risen.monster: no monster is {risen!r}: {suggest(risen, self.monsters)}"
            )
        self.challenges: dict[str, Challenge] = vars(read_data("crawl/difficulties.toml", Challenges))
        self.furniture = read_catalogue("crawl/furniture.toml", Furniture, known)
        brushes = [str(tile.properties["brush"]) for tile in self.tiles.tiles if "brush" in tile.properties]
        known |= {"monster": list(self.monsters), "brush": brushes}
        self.people = read_catalogue("crawl/people.toml", Person, known)
        self.furniture |= {name: Furniture("person", light="#ffd8a0", radius=3.5) for name in self.people}
        self.floors = read_data("crawl/floors.toml", Floors, known | {"person": list(self.people)})
        self.breeds = self.heroes | self.monsters
        for name in (*self.plain_items, *self.breeds, *self.furniture):
            self.sheet.gid(name)  # refuses what has no picture
        roles: dict[str, list[int]] = {}
        for name in (*self.items, *self.furniture):
            roles.setdefault(self.role(name), []).append(code(name))
        self._roles = {role: np.array(codes, np.int64) for role, codes in roles.items()}
        self.bosses = {code(name) for name, breed in self.monsters.items() if breed.boss}

    def are(self, kinds: Array, role: str) -> Array:
        """Which of a column of names have a role."""
        found = np.zeros(len(kinds), np.bool_)
        if role in self._roles:
            _among(kinds, self._roles[role], found)
        return found

    def picture(self, kind: str) -> str:
        """An item with a quality looks like the plain one."""
        return kind.partition("+")[0]

    def sprite(self, kind: str) -> Sprite:
        return self.sheet.sprite(self.picture(kind))

    def role(self, kind: str) -> str:
        return self.furniture[kind].role if kind in self.furniture else "monster" if kind in self.monsters else "item"

    def label(self, kind: str) -> str:
        named = self.items.get(kind) or self.people.get(kind)
        return named.label if named else kind.replace("_", " ").capitalize()


def listed(holds: object) -> list[str]:
    """The items that an object's property `holds` names, with commas between."""
    return [name.strip().lower().replace(" ", "_") for name in str(holds).split(",") if name.strip()]
