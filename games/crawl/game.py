"""Crawl's wiring: its options, its plugins, and its menus."""

import math
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from engine import Actions, EngineError, Game, Outcome, Plugin, System, World
from engine.app import Bot
from engine.errors import suggest
from engine.input import advance
from engine.kits.combat import EnergyPlugin, HealthPlugin
from engine.kits.tiles import (
    Campaign,
    ElasticCamera,
    ElasticCameraPlugin,
    ExplorerPlugin,
    FigurePlugin,
    Journal,
    overhead,
)
from engine.kits.tiles.editor import TileEditor
from engine.navigation import ChaserPlugin
from engine.runner import default_plugins
from engine.ui import Canvas, Item, Menu, Screen, choice
from games.crawl import bot, floors, hud, maps, mood
from games.crawl.battle import cry_out, decay, gain_levels, settle_fights
from games.crawl.bosses import begin_moves, burn_marks, choose_moves, crown_bosses, make_moves
from games.crawl.chart import Chart
from games.crawl.combat import carry_out_attacks, fly_shots, recover
from games.crawl.creation import Creation
from games.crawl.dungeon import GENERATED, Dungeon, Dungeons, for_saved_game
from games.crawl.ending import Ending
from games.crawl.feat_menu import FeatMenu
from games.crawl.fixtures import Won, answer_touches, feel_touches, trap_frames, work_traps
from games.crawl.gear import shape_hero
from games.crawl.hero import control_hero, give
from games.crawl.loitering import punish_loitering
from games.crawl.look import THEME, Banner
from games.crawl.options import CAMPAIGN, Options
from games.crawl.orders import COMMANDS, choose_feats, deal_with_people, read_orders, use_items
from games.crawl.pack import Pack
from games.crawl.people import within_earshot
from games.crawl.prowling import prowl
from games.crawl.rules import Rules, listed
from games.crawl.saves import Saves
from games.crawl.spawning import Fixture, Hero, enter, fit_sprites, spawn_creature
from games.crawl.talk import Talk
from games.crawl.torches import light_combatants, smother_torch, tend_torch
from games.crawl.travel import Arrived, Journey
from games.crawl.tricks import leave_remains, play_tricks

PACES = {"Stately": 70, "Easy": 85, "Normal": 100, "Brisk": 120, "Headlong": 145}
_BEHIND_THE_TITLE = "crawl/gatehouse.tmj"


class Title(Menu):
    bot: Bot
    stage: Callable[[], None]  # gives it a new backdrop

    def step_backdrop(self) -> None:
        if self.backdrop is None or self.backdrop.find_resource(Outcome) is not None:
            self.stage()
        else:
            advance(self.backdrop, self.bot(self.backdrop))


class Crawl(Game):
    name = "crawl"
    title = "Crawl"
    music = mood.CALM
    theme = THEME
    menu_style = Banner()
    counters = ("kills", "doors_opened", "chests_opened", "maps_cleared", "campaigns_won")
    max_players = 0
    saves_on_leaving = True
    commands = COMMANDS
    options = Options()
    remembered, kept_on_load = ("speed", "difficulty"), ("speed",)
    lesson_place, lesson_offset = "bottom left", (0, -112)  # over the log, and far from the hero and from people
    credits = [
        ("The original Crawl, 2003", "The author of its development diary\nScott Pflanzer"),
        ("This version", "Rules, maps, art and sound made for Centari"),
    ]
    editing: Path | bool | None = None
    editor: TileEditor | None = None  # while one of its maps is being tried

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--hero", type=str.lower, metavar="CLASS", help="fighter, ranger or wizard")
        parser.add_argument("--name", help="of the hero")
        parser.add_argument("--abilities", type=int, nargs=6, metavar="N", help="STR DEX CON INT WIS CHA, from 3 to 18")
        parser.add_argument("--speed", type=int, metavar="PERCENT", help="of the hero's walk, from 50 to 200")
        parser.add_argument("--campaign", metavar="PATH", help=f"a campaign, a map, or {GENERATED!r} for new floors")
        parser.add_argument("--map", metavar="NAME", help="begin on this map of the campaign")
        parser.add_argument("--edit", nargs="?", const=True, type=Path, metavar="PATH", help="edit a campaign or map")

    def configure(self, flags: Namespace) -> None:
        self.editing = flags.edit
        if flags.edit and (flags.play or flags.autoplay or flags.headless or flags.replay):
            raise EngineError("--edit opens a window, so it cannot go with --play, --autoplay, --headless or --replay")
        if flags.campaign and Path(flags.campaign).is_file():
            flags.campaign = str(Path(flags.campaign).resolve())  # so that a save finds it from any folder

    def load(self) -> None:
        self.rules = Rules(list(self.effects))
        self._dungeons = Dungeons(self.rules)

    def setup(self, world: World) -> None:
        self.dungeon = self._populate(world, self.options)

    def setup_saved(self, world: World) -> None:
        self.dungeon = for_saved_game(world, self.rules, self.options.campaign)
        self.dungeon.difficulty = self.options.difficulty
        self.dungeon.is_trial = self.editor is not None

    @property
    def campaign(self) -> Campaign:
        return self.dungeon.campaign

    @cached_property
    def saves(self) -> Saves:
        return Saves(self.app)

    def after_player_tick(self, world: World) -> None:
        if hasattr(self, "app"):  # a bare `Runner` has no saves
            if self.saves.follow() and world.each(Hero)[0][1].pace != self.options.speed:
                self.app.send(f"pace:{self.options.speed}")
            if world.events(Arrived):
                self.saves.save(self.rules, "stairs")
            if world.events(Won) and self.campaign.ending:
                self.app.screens.push(Ending(world, self.rules, self.campaign.ending))

    def finished(self, world: World) -> None:
        if hasattr(self, "app"):
            self.saves.leave(self.rules)

    def _populate(self, world: World, options: Options) -> Dungeon:
        rules, warn, is_trial = self.rules, self.storage.report, self.editor is not None
        dungeon = self._dungeons.open(world, options.campaign, options.difficulty, warn, is_trial=is_trial)
        kind, campaign = options.hero or list(rules.heroes)[world.rng.integers(len(rules.heroes))], dungeon.campaign
        if kind not in rules.heroes:
            raise EngineError(f"there is no hero {kind!r}: {suggest(kind, rules.heroes)}")
        if (first := campaign.named(options.map or next(iter(campaign.maps)))) is None:
            raise EngineError(f"{options.campaign}: no map is {options.map!r}: {suggest(options.map, campaign.maps)}")
        world.set_resource(replace(rules.challenges[options.difficulty]))
        hero, given = world.get(spawn_creature(world, rules, kind, (0, 0)), Hero), campaign.maps[first].properties
        hero.pace, hero.experience = options.speed, [0, *rules.numbers.experience][: int(given.get("level", 1))][-1]
        shape_hero(world, rules, options.name, options.abilities)
        for item in (*rules.heroes[kind].items, *listed(given.get("kit", ""))):
            give(world, rules, item)
        enter(world, rules, dungeon, first, options.cell)
        world.set_resource(Journey(list(campaign.maps)))
        world.set_resource(Journal())
        return dungeon

    def plugins(self) -> list[Plugin | System]:
        rules = self.rules
        sheet_rows = math.ceil(rules.sheet.count / rules.sheet.columns)
        return [
            ChaserPlugin(reach=24),
            HealthPlugin(),
            EnergyPlugin(),
            FigurePlugin(),
            ExplorerPlugin(),
            ElasticCameraPlugin(),
            prowl.given(states=rules.minds),
            work_traps.given(rules=rules, frames=trap_frames(rules)),
            fly_shots.given(attacks=rules.attacks),
            carry_out_attacks.given(attacks=rules.attacks),
            recover,
            fit_sprites.given(image=rules.sheet.image, rows=sheet_rows).paced(4),
            tend_torch.given(rules=rules).paced(6),
            light_combatants.paced(6),
            *(one.given(rules=rules) for one in (cry_out, smother_torch, leave_remains, play_tricks)),
            crown_bosses.given(kinds=frozenset(name for name, breed in rules.monsters.items() if breed.phases)),
            decay,
            feel_touches,
            answer_touches.given(rules=rules, dungeon=self.dungeon),
            punish_loitering.given(rules=rules).paced(30),
            read_orders,
            *(one.given(rules=rules) for one in (choose_feats, deal_with_people, use_items)),
            *(one.given(rules=rules) for one in (control_hero, settle_fights, gain_levels)),
            *(one.given(rules=rules) for one in (choose_moves, burn_marks, begin_moves, make_moves)),
        ]

    def bot(self) -> Bot:
        return partial(bot.play, rules=self.rules)

    def hud(self, canvas: Canvas, world: World) -> None:
        hud.draw(canvas, world, self.rules)

    def music_for(self, world: World) -> str:
        return mood.music(world, self.rules)

    def lesson_fits(self, name: str, world: World) -> bool:
        return mood.lesson_fits(name, world, self.rules)

    def debug(self, canvas: Canvas, world: World) -> None:
        overhead.boxes(canvas, world)

    def shortcuts(self) -> Mapping[str, Callable[[], object]]:
        app = self.app
        return {
            "inventory": lambda: app.screens.push(Pack(app, self.rules)),
            "feats": lambda: app.screens.push(FeatMenu(app, self.rules)),
            "talk": self._talk,
            "map": lambda: app.screens.push(Chart(app, self.rules)),
            "save": self._save,
            "load": self.saves.go_back,
        }

    def first_screen(self) -> Screen:
        return self._editor() if self.editing else self.title_screen()

    def title_screen(self) -> Screen:
        options = self.options
        heroes = self.rules.heroes
        editor = self.editor
        self.editor = None
        self.saves.trial = False
        if editor:
            return editor
        options.hero, own = options.hero or next(iter(heroes)), self._own_campaign
        campaigns = {"Hollow Crown": CAMPAIGN, floors.TITLE: GENERATED}
        if own.exists():
            campaigns["Your own"] = str(own)
        if options.campaign not in campaigns.values():
            campaigns[Path(options.campaign).stem] = options.campaign

        def stage() -> None:
            title.backdrop = world = World(1, self.max_entities)
            world.set_resource(Actions())
            self.dungeon = self._populate(world, Options(options.hero, campaign=_BEHIND_THE_TITLE))
            title.bot = self.bot()
            world.add_plugins(*self.plugins(), defaults=default_plugins())
            world.each(ElasticCamera)[0][1].offset = (-7.0, 0)

        items = [*self.saves.title_items(), Item("New game", partial(self._begin, "")), *self.saves.list_items()]
        creation = Creation(self.rules, options, np.random.default_rng(self.app.runner.seed), stage)
        hint, show = "Choose a class and a name, and roll or buy abilities.", partial(self.app.screens.push, creation)
        items += [Item("Hero", show, hint, lambda: options.name or heroes[options.hero].label)]
        items += [self.app.difficulty_item()]
        items += [choice("Campaign", options, "campaign", campaigns, f"{floors.TITLE} are new in every game.")]
        items += [Item("Editor", self._edit, "Make your own maps, and collect them as a campaign.")]
        items += [*self.app.settings_items(), self.app.credits_item(), Item("Quit", self.app.quit)]
        title = Title(self.title, items, "A dungeon by torch light", music="crawl/title.ogg")
        title.stage = stage
        stage()
        return title

    def pause_items(self) -> list[Item]:
        return [*self._editor_items(), Item("Save", self._save), *self.saves.naming_items(), *self.saves.round_items()]

    def option_items(self) -> list[Item]:
        def changed() -> None:
            self.app.send(f"pace:{self.options.speed}")

        return [choice("Walking speed", self.options, "speed", PACES, "Find the pace that suits you.", changed)]

    def result_items(self, outcome: Outcome) -> list[Item]:
        if not self.editor:
            self.options.map, self.options.cell = "", None  # so that "Play again" is from the top
        if outcome.won:
            return self._editor_items()
        items = self._editor_items() + self.saves.round_items()
        if not self.editor:
            _, hero = self.app.world.each(Hero)[0]
            items.append(Item("Try this map again", partial(self._begin, hero.map), "With a new hero."))
        return items

    def _editor_items(self) -> list[Item]:
        return [Item("Back to the editor", self.app.to_title)] if self.editor else []

    def _begin(self, name: str, cell: tuple[int, int] | None = None) -> None:
        self.options.map, self.options.cell = name, cell
        self.app.play()

    def _talk(self) -> None:
        if person := within_earshot(self.app.world, self.rules):
            self.app.screens.push(Talk(self.app, self.rules, self.app.world.get(person, Fixture).kind))

    def _save(self) -> None:
        if self.saves.save(self.rules):
            self.app.screens.notify("Saved for this play test" if self.editor else "Saved", 1.5)

    @property
    def _own_campaign(self) -> Path:
        return (self.app.storage.folder or Path()) / "campaign" / "campaign.toml"

    def _editor(self) -> TileEditor:
        def play(path: Path, name: str, cell: tuple[int, int] | None) -> None:
            if cell and not (editor.draft.area(cell, cell) & ~maps.grids(editor.draft.map)[0]).any():
                raise EngineError(f"{cell} is not on a floor")
            self.editor, self.options.campaign = editor, str(path.resolve())
            self.saves.begin_trial()
            self._begin(name, cell)

        path = self.editing if isinstance(self.editing, Path) else self._own_campaign
        editor = TileEditor(path, maps.palette(self.rules), play, self.app.to_title, self.app.quit)
        return editor

    def _edit(self) -> None:
        try:
            self.app.screens.replace(self._editor())
        except EngineError as error:
            self.app.tell(str(error))
