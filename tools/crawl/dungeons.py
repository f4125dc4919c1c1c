"""The campaign's maps: one for each region of floors.toml, and then one for each place of places.toml."""

from pathlib import Path

import numpy as np

from engine.content import read_catalogue
from engine.kits.tiles import Campaign, write_campaign, write_map
from engine.scene import Effect
from games.crawl.building import Builder, Room
from games.crawl.rules import Rules
from tools.crawl.places import PlaceBuilder, read_places
from tools.painting import noise

BETTER, BEST = "flame_sword, elf_bow, star_staff", "frost_sword, storm_bow, sun_staff"
ENDING = (
    "The Night Below comes apart like smoke, and the crown is only a ring of old tin. Far above, the engine turns the "
    "right way, and morning runs down the shafts to Wickhaven. You climb toward a smell of rain, and not alone."
)

STORIES = {
    "gatehouse": "Your torch burns down. Light it again at any fire.",
    "crypt": "What stands in the dark is hard to hit. So kindle the braziers.",
    "grotto": "Here the light grows by itself.",
    "forge": "Somebody is still at work.",
    "throne": "The king is at home. The crown will not stay with him.",
}

ROOMS = {
    "gatehouse": [
        Room(0, 0, "hall", "rat rat goblin", people="warden"),
        Room(1, 0, "mess", "goblin goblin goblin rat slime", "leather, gold"),
        Room(1, 1, "pools", "slime slime bat bat bat goblin"),
        Room(0, 1, "store", "rat rat rat rat goblin goblin", "brass_key, potion"),
        Room(2, 1, "traps", "goblin archer bat bat slime"),
        Room(2, 0, "library", "goblin goblin skeleton archer slime", f"{BETTER}, gold"),
        Room(2, 2, "hall", "goblin goblin goblin archer skeleton slime", gate="brass_door"),
    ],
    "crypt": [
        Room(1, 0, "pools", "skeleton bat bat slime", people="hermit pedlar"),
        Room(0, 0, "tombs", "skeleton skeleton skeleton archer wraith", "mail, gold"),
        Room(0, 1, "shrine", "slime slime wraith bat bat bat"),
        Room(1, 1, "hall", "skeleton skeleton archer archer wraith rat rat"),
        Room(2, 1, "traps", "wraith wraith bat bat skeleton", "potion, ether, reliquary"),
        Room(2, 0, "tombs", "skeleton skeleton skeleton wraith archer", "silver_key, gold"),
        Room(1, 2, "pools", "wraith wraith skeleton skeleton skeleton archer", gate="silver_door"),
    ],
    "grotto": [
        Room(0, 1, "cave", "shroom bat bat spider", people="scout"),
        Room(1, 1, "cave", "shroom shroom spider spider slime slime"),
        Room(1, 0, "cave", "spider spider spider bat bat shroom", "ring, potion"),
        Room(2, 0, "shrine", "shroom shroom wraith goblin goblin goblin", "brass_key, gold"),
        Room(2, 1, "cave", "spider spider shroom shroom slime orc", "potion, gold"),
        Room(2, 2, "cave", "orc spider spider shroom shroom bat bat", gate="brass_door"),
    ],
    "forge": [
        Room(0, 0, "pools", "imp goblin goblin orc", people="pedlar"),
        Room(0, 1, "smithy", "orc orc imp imp goblin goblin", f"{BEST}, gold"),
        Room(1, 1, "traps", "imp imp imp orc bat bat"),
        Room(1, 0, "mess", "orc orc orc goblin goblin archer", "plate, potion"),
        Room(2, 0, "shrine", "imp imp orc cultist", "silver_key, potion"),
        Room(2, 1, "smithy", "ogre imp imp goblin goblin", gate="silver_door"),
    ],
    "throne": [
        Room(1, 2, "hall", "cultist skeleton skeleton wraith", people="pedlar"),
        Room(0, 2, "library", "cultist cultist wraith imp skeleton", "amulet, potion"),
        Room(0, 1, "tombs", "wraith wraith archer archer orc skeleton"),
        Room(1, 1, "shrine", "cultist cultist orc orc imp"),
        Room(2, 1, "traps", "cultist imp imp spider spider", "brass_key, potion, ether"),
        Room(1, 0, "court", "lich cultist cultist", gate="brass_door"),
    ],
}  # fmt: skip


def write(folder: Path) -> None:
    rules, maps = Rules(list(read_catalogue(["common/effects.toml", "crawl/effects.toml"], Effect))), {}
    for seed, (name, rooms) in enumerate(ROOMS.items()):
        builder = Builder(rules, rules.floors.regions[name], np.random.default_rng(seed), noise)
        maps[f"{name}.tmj"] = builder.build(rooms)
        builder.map.properties["story"] = STORIES[name]
    for seed, (name, place) in enumerate(read_places().items(), len(ROOMS)):
        maps[f"{name}.tmj"] = PlaceBuilder(rules, place, np.random.default_rng(seed)).build()
    for name, tilemap in maps.items():
        write_map(tilemap, folder / name)
    write_campaign(Campaign("The Hollow Crown", ENDING, maps), folder / "campaign.toml")
