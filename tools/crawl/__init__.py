"""Crawl's tiles, sprites, sounds and campaign."""

import json
from pathlib import Path

from engine.kits.tiles.entries import tileset_entry
from tools.crawl import dungeons, sounds, sprites, stonework
from tools.lettering import Pen, save_font
from tools.painting import save_image
from tools.synth import save_sound


def draw(folder: Path) -> None:
    for image, tileset in (stonework.tileset(), sprites.sheet()):
        save_image(folder / f"{tileset.name}.png", image)
        entry = {"type": "tileset", "version": "1.10"} | tileset_entry(tileset, folder)
        (folder / f"{tileset.name}.tsj").write_text(json.dumps(entry) + "\n")
    save_image(folder / "slash.png", sprites.slash())
    save_image(folder / "orb.png", sprites.orb())
    save_image(folder / "arrow.png", sprites.arrow())
    pen = Pen(weight=1.05, contrast=0.45, corner=2.2, serif=0.55, has_pointed_a=True, spacing=0.4)
    save_font(folder / "title.ttf", "Crawl", pen)


def generate(folder: Path) -> None:
    draw(folder)
    dungeons.write(folder)
    for name, samples in sounds.effects().items():
        save_sound(folder / "sounds" / f"{name}.wav", samples)
    save_sound(folder / "title.ogg", sounds.title_music())
    save_sound(folder / "dungeon.ogg", sounds.dungeon_music())
    save_sound(folder / "battle.ogg", sounds.battle_music())
    save_sound(folder / "wilds.ogg", sounds.wilds_music())
    save_sound(folder / "night.ogg", sounds.night_music())
