"""A match: its options, data, plugins and bot."""

import math
from argparse import ArgumentParser, Namespace
from dataclasses import dataclass, replace

import numpy as np

from engine import Camera, EngineError, Game, Outcome, Plugin, System, Transform, World
from engine.app import Bot
from engine.collision import SolidPlugin
from engine.content import StrPath
from engine.ecs import rgba
from engine.errors import suggest
from engine.input import Players
from engine.kits.combat import (
    DamageEffectPlugin,
    DissolvePlugin,
    EnergyPlugin,
    GunnerPlugin,
    Health,
    WavePlugin,
    WaveProgress,
    WeaponPlugin,
    WeaponType,
)
from engine.kits.flight import HoverPilotPlugin
from engine.runner import Difficulty, default_plugins
from engine.scene import (
    BlinkPlugin,
    CameraRigPlugin,
    ChaseCamera,
    RideCameraPlugin,
)
from engine.ui import Item, choice
from games.krk import arena
from games.krk.aiming import aim_with_mouse
from games.krk.arrivals import bring_aliens
from games.krk.bot import Autopilot
from games.krk.console import THEME, Console
from games.krk.craft import Alien, spawn_alien, spawn_player
from games.krk.data import Arena, Craft, Data, Handicap
from games.krk.judge import judge_loitering
from games.krk.looks import outline_enemies, paint_outlines
from games.krk.riding import aim_along_ground, look_along_ground, ride_ground, skim_ground
from games.krk.rivals import KILLS_TO_WIN, bring_back_players, chosen_mech, referee_contest, spawn_players
from games.krk.rules import (
    count_kills,
    count_shots,
    drive_craft,
    face_the_fight,
    referee_match,
    slide_craft,
    sound_hull,
    work_switches,
    wreck_aliens,
)
from games.krk.skirmish import Skirmisher, skirmish
from games.krk.teleporters import teleport
from games.krk.tournament.bouts import Stage
from games.krk.tournament.data import Progress, Tournament
from games.krk.wrecks import tumble


@dataclass
class Options:
    mech: str = ""  # empty for the first
    endless: bool = False
    together: bool = False  # in a network match: against the waves, and not each other
    difficulty: Difficulty = "normal"
    progress: Progress | None = None  # in the tournament


class KrkMatch(Game):
    name, title = "krk", "Kill or Be Killed"
    theme = THEME
    menu_style = Console()
    former_preset = "original"
    counters = ("shots", "hits", "kills", "hits_taken", "pickups", "score", "wins", "losses")
    options = Options()
    remembered = ("mech", "difficulty")
    named_saves = True
    captures_mouse = True
    max_players = 8

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--mech", type=str.lower, metavar="NAME", help="the craft to fly: tallon or slider")
        parser.add_argument("--endless", action="store_true", default=None, help="the waves never stop")
        parser.add_argument("--together", action="store_true", default=None, help="with --host: fight the waves as one")

    def configure(self, flags: Namespace) -> None:
        mechs = Data({}).mechs if flags.mech else {}
        if flags.mech and flags.mech not in mechs:
            raise EngineError(f"--mech: unknown mech {flags.mech!r}; {suggest(flags.mech, mechs)}")

    def effect_files(self) -> list[StrPath]:
        return [*super().effect_files(), "krk/tournament/effects.toml"]

    def load(self) -> None:
        self.data = Data({"effect": self.effects})
        self.tournament = Tournament(self.data, {"effect": self.effects})
        self.credits = self.data.words.credits

    @property
    def mech(self) -> Craft:
        """The player's craft: the first, if the remembered one is no longer in the catalogue."""
        return self.data.mechs.get(self.options.mech) or next(iter(self.data.mechs.values()))

    def player_choices(self) -> dict[str, dict[str, str]]:
        return {"mech": {name.title(): name for name in self.data.mechs}}

    def mech_of(self, world: World, number: int) -> Craft:
        """That of a player in a network match, or else the one player's."""
        return chosen_mech(world, number, self.data.mechs, self.mech)

    @property
    def handicap(self) -> Handicap:
        handicap: Handicap = getattr(self.data.difficulties, self.options.difficulty)
        return handicap

    def stage(self) -> Stage | None:
        """The bout to be fought, in the tournament."""
        progress = self.options.progress
        return Stage(self.data, self.tournament, progress, self.mech, self.handicap) if progress else None

    def new_campaign(self) -> Progress:
        return Progress()

    def after_stage(self, world: World) -> Progress | None:
        stage = self.stage()
        if stage is None or not world.resource(Outcome).won:
            return self.options.progress
        score = stage.progress.score + int(world.stats["score"])
        return None if stage.final else Progress(stage.number, dict(stage.progress.prizes), score)

    def progress_label(self) -> str:
        stage = self.stage()
        return f"Bout {stage.number}: {stage.bout.title}" if stage else ""

    def bot_briefing(self) -> None:
        if (stage := self.stage()) and stage.bout.prizes:
            stage.progress.prizes[stage.bout.title] = stage.bout.prizes[0]

    def setup(self, world: World) -> None:
        if stage := self.stage():
            stage.setup(world)
            return
        arena.build(world, self.data, self.data.arena)
        if networked := Players.of(world):
            crafts = {number: self.mech_of(world, number) for number in networked}
            spawn_players(world, self.data, crafts, self.options.together)
        else:
            spawn_player(world, self.data, self.mech, air=self.data.arena.air)
        waves = self.options.together or not networked
        world.set_resource(WaveProgress(self.options.endless, delay=0.3 if waves else math.inf))

    def plugins(self) -> list[Plugin | System]:
        match, stage = self.data.match, self.stage()
        judge = replace(match.judge, start=stage.bout.judge_start) if stage else match.judge
        place = stage.arena if stage else self.data.arena
        players = [
            drive_craft.given(match=match),
            aim_with_mouse.given(match=match),
            slide_craft.given(match=match),
            work_switches,
            look_along_ground.given(floor=place.floor),
            outline_enemies.paced(6),
            paint_outlines.given(color=rgba(place.outline)),
            judge_loitering.given(judge=judge).paced(5),
            count_shots,
            count_kills,
            sound_hull,
            face_the_fight,
        ]
        if stage:
            return [*self._battle(stage.weapons(), stage.arena), *players, *stage.plugins()]
        return [
            *self._waves(self.handicap),
            *players,
            referee_match.given(match=match, mech=self.mech, handicap=self.handicap),
            bring_back_players.given(mechs=self.data.mechs, usual=self.mech),
            referee_contest,
        ]

    def _waves(self, handicap: Handicap) -> list[Plugin | System]:
        data = self.data
        return [
            *self._battle(handicap.armed(data.weapons, [mech.weapon for mech in data.mechs.values()]), data.arena),
            WavePlugin(data.match.waves, Alien, pause=2.0, interval=0.5),
            bring_aliens.given(data=data, handicap=handicap),
        ]

    def _battle(self, weapons: dict[str, WeaponType], place: Arena) -> list[Plugin | System]:
        return [
            ride_ground.given(floor=place.floor),
            skim_ground.given(floor=place.floor),
            aim_along_ground,
            HoverPilotPlugin(),
            SolidPlugin(),
            WeaponPlugin(weapons),
            GunnerPlugin(weapons),
            EnergyPlugin(),
            DamageEffectPlugin(),
            DissolvePlugin(),
            BlinkPlugin(),
            RideCameraPlugin(),
            CameraRigPlugin(),
            skirmish.given(states=self.data.states),
            teleport.paced(3),
            wreck_aliens,
            tumble.given(floor=place.floor).paced(2),
        ]

    def duel(self) -> World:
        """For the title: an unbeatable craft that fights the waves by itself, seen from behind."""
        world = World(2, self.max_entities)
        arena.build(world, self.data, self.data.arena)
        world.set_resource(WaveProgress(endless=True))
        x, z = self.data.match.start
        hero = spawn_alien(world, self.data, self.mech, np.array([x, 0, z]), 0.0, side=0)
        world.add(hero, Health(1e9, 1e9), Skirmisher(stand_off=30, far=60))
        chase = ChaseCamera(hero, (-18, 17, 62), (-36, 13, -30), lag=1.5, upright=True)
        world.spawn(Transform(), Camera(50, 1.0, 2600), chase)
        world.add_plugins(*self._waves(Handicap()), defaults=default_plugins())
        return world

    def bot(self) -> Bot:
        return self.bot_for(1)

    def bot_for(self, player: int) -> Bot:
        return Autopilot(self.tournament.weapons, self.mech.weapon, self.tournament.pickups, player)

    def lobby_items(self) -> list[Item]:
        rules = {"Each other": False, "Together": True}
        hint = f"The first to {KILLS_TO_WIN} kills wins. Together, you share your lives against the waves."
        return [
            choice("Fight", self.options, "together", rules, hint),
            choice("Waves", self.options, "endless", {"Five": False, "Endless": True}, "When you fight together."),
            self.app.difficulty_item(),
        ]
