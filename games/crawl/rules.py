"""The rules as data: what the files in assets/crawl hold."""

import numpy as np

from engine import Array, EngineError
from engine.ai import State, check_states
from engine.content import read_catalogue, read_data
from engine.ecs import code
from engine.errors import suggest
from engine.kernel import kernel
from engine.kits.tiles import read_tileset
from engine.scene import Sprite
from games.crawl.attacks import Attack
from games.crawl.entries import (
    ABILITIES,
    Breed,
    Challenge,
    Challenges,
    Feat,
    Floors,
    Furniture,
    Item,
    Numbers,
    Person,
    Quality,
)
from games.crawl.prowling import CONDITIONS

_NONE = np.zeros(0, np.int64)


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
        self._check_links()
        self.people = read_catalogue("crawl/people.toml", Person, known | {"furniture": list(self.furniture)})
        self.furniture |= {name: Furniture("person", light="#ffd8a0", radius=3.5) for name in self.people}
        self.floors = read_data("crawl/floors.toml", Floors, known | {"person": list(self.people)})
        self.breeds = self.heroes | self.monsters
        for name in (*self.plain_items, *self.breeds, *self.furniture):
            self.sheet.gid(name)  # refuses what has no picture
        roles: dict[str, list[int]] = {}
        for name in (*self.items, *self.furniture):
            roles.setdefault(self.role(name), []).append(code(name))
        self._roles = {role: np.array(codes, np.int64) for role, codes in roles.items()}
        self.bosses = {code(name): breed for name, breed in self.monsters.items() if breed.boss}
        self.tasks = {code(name): kind.task for name, kind in self.furniture.items() if kind.task}

    def _check_links(self) -> None:
        """Those that lead to a catalogue which is read later, or to their own."""
        for name, attack in self.attacks.items():
            if attack.kind == "call" and attack.monster not in self.monsters:
                raise EngineError(f"crawl/attacks.toml: {name}.monster: no monster is {attack.monster!r}")
        for name, breed in self.monsters.items():
            if breed.splits and breed.splits not in self.monsters:
                raise EngineError(f"crawl/monsters.toml: {name}.splits: no monster is {breed.splits!r}")
            if breed.bursts and self.attacks[breed.bursts].kind != "eruption":
                raise EngineError(f"crawl/monsters.toml: {name}.bursts: it must name an eruption")
        for name, kind in self.furniture.items():
            if kind.role == "cold" and kind.becomes not in self.furniture:
                raise EngineError(f"crawl/furniture.toml: {name}.becomes: no furniture is {kind.becomes!r}")

    def are(self, kinds: Array, role: str) -> Array:
        """Which of a column of names have a role."""
        found = np.zeros(len(kinds), np.bool_)
        _among(kinds, self.having(role), found)
        return found

    def having(self, role: str) -> Array:
        """The codes of the names that have a role."""
        return self._roles.get(role, _NONE)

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
