"""What Crawl's tests share: maps drawn in letters, and hands for the editor."""

import functools
import gc

import numpy as np

from engine import Playtest
from engine.kits.tiles import MapObject, TileMap, on_map, read_tileset, write_map
from engine.kits.tiles.journal import Journal
from games import crawl
from games.crawl.dungeon import Dungeons
from games.crawl.rules import Rules
from games.crawl.spawning import Hero

SIZE = 640, 480
KINDS = {"@": "start", ">": "stairs", "<": "stairs", "+": "door", "=": "brass_door", "k": "brass_key", "c": "chest"}
KINDS |= {"^": "spikes", "g": "goblin", "s": "slime", "O": "ogre", "f": "fountain", "r": "rat", "L": "lich"}
KINDS |= {"P": "pedlar", "W": "warden", "H": "hermit", "B": "brazier"}

_ground_tiles = functools.cache(lambda: read_tileset("crawl/dungeon.tsj"))
_rules = functools.cache(lambda effects: Rules(list(effects)))


class Crawl(crawl.Crawl):
    """The game, made quicker to test: its rules are read once, and nobody plays behind its title."""

    def load(self):
        self.rules = _rules(tuple(self.effects))
        self._dungeons = Dungeons(self.rules)

    def title_screen(self):
        screen = super().title_screen()
        screen.step_backdrop = lambda: None
        return screen


def draw_map(path, *rows, holds="", back="", wakes="", given=None, kinds=None, tiles=None):
    """Write a map with the properties `given`. Stairs drawn as "<" link to the map `back`.

    `kinds` and `tiles` give more letters for things and for classes of tile.
    """
    tilemap = TileMap(len(rows[0]), len(rows))
    tilemap.properties, kinds = dict(given or {}), KINDS | (kinds or {})
    tileset, cells = tilemap.use(_ground_tiles()), np.array([list(row) for row in rows])
    tilemap.layer("ground").tiles[:] = np.where(cells == "#", tileset.gid("wall"), tileset.gid("floor"))
    for letter, kind in (tiles or {}).items():
        tilemap.layer("ground").tiles[cells == letter] = tileset.gid(kind)
    for (y, x), letter in np.ndenumerate(cells):
        if letter in kinds:
            properties = {"to": back} if letter == "<" else {"holds": holds} if holds else {}
            properties |= {"wakes": wakes} if wakes else {}
            found = MapObject(kinds[letter], x + 0.5, y + 0.5, properties=properties)
            tilemap.layer("things", objects=True).objects.append(found)
    write_map(tilemap, path)
    return path


def list_maps(folder, *names):
    """Write a campaign of the `.tmj` files with these stems."""
    (folder / "campaign.toml").write_text(f"maps = {[f'{name}.tmj' for name in names]}")
    return folder / "campaign.toml"


def own(test, cls):
    return test.world.get(test.world.first(Hero), cls)


def place(test):
    return on_map(test.world, test.world.first(Hero)).copy()


def walk(test, action, ticks):
    test.hold(action)
    test.step(ticks)
    test.hold()


def log(test):
    return "\n".join(text for _, text, _ in (test.world.find_resource(Journal) or Journal()).lines)


class Mouse:
    """Works the editor by its pointer and keys alone."""

    def __init__(self, path, folder=None):
        gc.collect()  # an editor that was dropped lets go of its recovery file, as one that crashed would
        game = Crawl()
        game.editing = path
        self.test = Playtest(game, menus=True, size=SIZE, folder=folder)
        self.editor = self.test.app.screens.top
        self.draft = self.editor.draft

    def pixel(self, what):
        """Where a button or a cell is in the window."""
        self.test.app.canvas.begin(SIZE)
        self.editor.draw(self.test.app.canvas)
        box = self.editor.form.widgets[what].box if isinstance(what, str) else self.editor.box_of(what)
        return np.multiply(box.at(), self.test.app.canvas.scale)

    def move(self, what):
        self.test.app.point(*self.pixel(what) / SIZE)

    def click(self, *things):
        for what in things:
            self.move(what)
            self.test.press("mouse:left")

    def drag(self, start, end, button="mouse:left"):
        self.move(start)
        self.test.app.feed(button, 1)
        self.move(end)
        self.test.app.feed(button, 0)

    def enter(self, field, text):
        self.click(field)
        self.editor.type(text)
        self.test.press("enter")

    def chord(self, *keys):
        """Press the last key while the others are held."""
        for value in (1, 0):
            for key in keys:
                self.test.app.feed(key, value)

    def notices(self):
        return "\n".join(message for message, _ in self.test.app.screens._notices)

    def problems(self):
        return [str(problem) for problem in self.editor.problems]
