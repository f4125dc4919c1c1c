"""Wires the game together."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from engine import EngineError, Game, Plugin, System, World
from engine.ai import AvoidancePlugin, SteeringPlugin
from engine.animation import AnimationPlugin
from engine.app import Bot
from engine.collision import SolidMeshPlugin
from engine.content import StrPath, meshes, overrides, register_mesh
from engine.kits.combat import (
    CrashDamagePlugin,
    DamageEffectPlugin,
    DissolvePlugin,
    EnergyPlugin,
    GunnerPlugin,
    SelectionPlugin,
    TargetPlugin,
    TurretPlugin,
    WavePlugin,
    WaveProgress,
    WeaponPlugin,
)
from engine.kits.flight import CruisePilotPlugin, LeadPlugin
from engine.physics import SpringArmPlugin
from engine.runner import Difficulty
from engine.scene import CameraRigPlugin
from engine.ui import Canvas, Item, Pages, Screen, choice
from games.spacecombat import bot, deployment, menus, mood
from games.spacecombat.briefing import MissionBriefing
from games.spacecombat.campaign import Progress, after_mission, fitted, operation_of
from games.spacecombat.cockpit import (
    change_view,
    flash_missile_lamps,
    furnish_cockpit,
    lean_stick,
    show_gauges,
    take_seat,
)
from games.spacecombat.data import CATALOGUES, OWN_FILES, Data
from games.spacecombat.dogfight import Dogfighter, dogfight_by
from games.spacecombat.ending import Ending
from games.spacecombat.helm import spawn_cameras, take_helm, work_inset, work_weapons
from games.spacecombat.hud import Hud
from games.spacecombat.hulls import meet_hulls
from games.spacecombat.hunters import send_hunters
from games.spacecombat.objectives import bring_hunters, judge_objective, mourn, pass_rings, select_mission_target
from games.spacecombat.rules import answer_deaths, bring_raiders, count_shots, raise_missile_alarm, referee
from games.spacecombat.spawning import Player, spawn_field, spawn_player, trim_flaps
from games.spacecombat.state import MissionState, Ward
from games.spacecombat.visor import THEME, VisorStyle
from games.spacecombat.wing import follow_orders, give_orders, stalk_prey
from games.spacecombat.wrecks import cool_fragments, register_burnt

_SCREEN = "WIDTH HEIGHT [FULLSCREEN [HIGHQUALITY]], as in 1024 768 false false"
_NO_FOLDER = "no --data"


@dataclass
class Options:
    """What a replay keeps of the data with which it was made, and how a flight starts."""

    source: str = ""
    fingerprint: str = ""
    mouse: bool = True
    cockpit: bool = False
    difficulty: Difficulty = "normal"
    progress: Progress | None = None  # None for the waves

    def suits(self, loaded: "Options") -> bool:
        """Whether a round that was made with these can be played with the data now loaded."""
        if self.fingerprint.startswith(OWN_FILES):
            return self.fingerprint == loaded.fingerprint
        return (self.source == _NO_FOLDER) == (loaded.source == _NO_FOLDER)  # all that can be told of an older one


class SpaceCombat(Game):
    name, title = "spacecombat", "Space Combat"
    theme = THEME
    menu_style = VisorStyle()
    former_preset = "original"
    music = "spacecombat/battle.ogg"
    counters = ("shots", "missiles", "kills", "hits_taken", "score", "wins", "losses")
    options = Options()
    remembered = ("mouse", "cockpit", "difficulty")
    named_saves = True
    lesson_place, lesson_offset = "bottom", (0.0, -4.0)
    credits = (
        ("After", "3D Space Combat Game, by John Mitchell\nCMPS 161, winter 2011"),
        ("Which drew on", "X3: Terran Conflict\nCraig Reynolds's steering behaviours"),
        ("Code, ships, pictures, sound and music", "Made anew for Centari"),
    )
    folder: Path | None = None  # of the player's own catalogues and models

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--data", type=Path, metavar="DIR", help="add or change ships, weapons, waves, missions and effects"
        )
        parser.add_argument("screen", nargs="*", help=_SCREEN)

    def configure(self, flags: Namespace) -> None:
        self.folder, words = flags.data, [word.lower() for word in flags.screen]
        if not words:
            return
        size, switches = words[:2], words[2:]
        numbers = len(size) == 2 and all(side.isdecimal() and len(side) < 10 for side in size)
        if not numbers or len(switches) > 2 or not {*switches} <= {"true", "false"}:
            raise EngineError(f"{' '.join(flags.screen)!r} is not {_SCREEN}")
        flags.size, flags.fullscreen = tuple(map(int, size)), flags.fullscreen or switches[:1] == ["true"]
        if len(switches) == 2:
            flags.quality = flags.quality or ("high" if switches[1] == "true" else "low")

    def effect_files(self) -> list[StrPath]:
        return [*super().effect_files(), *(path for name, path in self._own_files().items() if name == "effects.toml")]

    def _own_files(self) -> dict[str, Path]:
        return overrides(self.folder, CATALOGUES) if self.folder else {}

    def load(self) -> None:
        register_burnt()
        register_mesh("spacecombat bolt", meshes("spacecombat/bolt.glb").with_material(shader="spacecombat/bolt.glsl"))
        self.data = Data(self.effects, self._own_files())
        source = f"--data {self.folder.resolve().name}" if self.folder else _NO_FOLDER
        self.loaded = Options(source, self.data.fingerprint())
        self.options.source, self.options.fingerprint = source, self.loaded.fingerprint

    def setup(self, world: World) -> None:
        if not self.options.suits(self.loaded):
            made, given = self.options.source, self.loaded.source
            cause = "the files have changed since" if made == given else f"this run has {given}"
            raise EngineError(f"the replay was made with other ships, weapons or waves ({made}); {cause}")
        data, progress = self._round_data(), self.options.progress
        if progress:
            operation = operation_of(progress, data)
            deployment.spawn_operation_field(world, data, operation)
            ship = spawn_player(world, data, operation.start, operation.toward)
            deployment.spawn_wingmen(world, data, [name for name in operation.wingmen if name not in progress.resting])
            for group in operation.wards:
                deployment.spawn_wards(world, data, group)
            world.set_resource(MissionState(progress.mission, wards=len(world.rows(Ward))))
        else:
            spawn_field(world, data)
            ship = spawn_player(world, data, data.mission.start, data.mission.gate)
            world.set_resource(WaveProgress(delay=0.2))
        spawn_cameras(world, ship)
        take_seat(world, data.player, inside=self.options.cockpit)
        world.get(ship, Player).mouse = self.options.mouse

    def _round_data(self) -> Data:
        progress = self.options.progress
        return self.data.tuned(self.options.difficulty, fitted(progress, self.data) if progress else self.data.player)

    def _mode_systems(self, data: Data) -> list[Plugin | System]:
        """Those that only the campaign has, or only the waves."""
        if not self.options.progress:
            moving = any(ship.clip or ship.flaps for ship in data.in_the_waves)
            animation: list[Plugin | System] = [AnimationPlugin(), trim_flaps] if moving else []
            return [
                WavePlugin(data.waves, Dogfighter, pause=2.5),
                bring_raiders.given(data=data),
                referee.given(data=data),
                *animation,
            ]
        operation = operation_of(self.options.progress, data)
        return [
            AnimationPlugin(),
            trim_flaps,
            give_orders.given(data=data),
            follow_orders.given(data=data).paced(4, offset=1),
            stalk_prey.paced(4, offset=1),
            select_mission_target.given(operation=operation),
            mourn.given(data=data),
            bring_hunters.given(data=data),
            pass_rings.given(data=data, operation=operation),
            judge_objective.given(data=data, operation=operation).paced(6),
        ]

    def plugins(self) -> list[Plugin | System]:
        data = self._round_data()
        weapons = data.weapons
        return [
            TargetPlugin().paced(4, offset=1),
            GunnerPlugin(weapons).paced(4, offset=1),
            LeadPlugin().paced(4, offset=3),
            SteeringPlugin().paced(4, offset=3),
            AvoidancePlugin().paced(4, offset=3),
            CruisePilotPlugin(),
            SolidMeshPlugin(),
            SelectionPlugin(),
            WeaponPlugin(weapons),
            TurretPlugin(weapons).paced(2),
            EnergyPlugin(),
            DamageEffectPlugin(),
            DissolvePlugin(),
            CameraRigPlugin(),
            SpringArmPlugin(),
            CrashDamagePlugin(data.mission.crash_damage, harmless=15.0, effect="crash"),
            take_helm.given(mission=data.mission),
            work_weapons,
            work_inset,
            change_view.given(kind=data.player),
            furnish_cockpit.given(kind=data.player),
            show_gauges,
            flash_missile_lamps,
            lean_stick,
            cool_fragments,
            dogfight_by(data.states).paced(4, offset=1),
            send_hunters.given(data=data),
            meet_hulls,
            count_shots.given(kind=data.player),
            answer_deaths.given(data=data),
            raise_missile_alarm.paced(40),
            *self._mode_systems(data),
        ]

    def bot(self) -> Bot:
        return bot.Pilot(self.data)

    def new_campaign(self) -> Progress:
        return Progress()

    @property
    def _progress(self) -> Progress:
        return self.options.progress or Progress()

    def after_stage(self, world: World) -> Progress | None:
        return after_mission(self._progress, world, self.data)

    def progress_label(self) -> str:
        return f"Mission {self._progress.mission + 1}: {operation_of(self._progress, self.data).title}"

    def briefing(self, start: Callable[[], object]) -> Screen:
        try:
            return MissionBriefing(self._round_data(), self._progress, start)
        except EngineError as error:  # as when the campaign was begun with another --data
            return Pages("Campaign", [("It cannot go on", f"{error}. Give the same --data, or start a new campaign.")])

    def bot_briefing(self) -> None:
        bot.choose_loadout(self._progress, self.data)

    def ending(self) -> Screen:
        return Ending(self._round_data(), self._progress.score + self.app.world.stats["score"])

    def context(self, world: World) -> None:
        """Every action is always in use. The mouse is held only while it steers."""
        self.app.capture_mouse = world.get(world.first(Player), Player).mouse

    def music_for(self, world: World) -> str:
        return mood.music(world, self.data)

    def lesson_fits(self, name: str, world: World) -> bool:
        if name in mood.STEERING_LESSONS:
            return mood.steering_lesson_fits(name, world, has_gamepad=self.app.controls.device.startswith("pad"))
        return mood.lesson_fits(name, world, self.data)

    def hud(self, canvas: Canvas, world: World) -> None:
        Hud(canvas, world, self.data).draw()

    def shortcuts(self) -> Mapping[str, Callable[[], object]]:
        return {"quit": lambda: self.app.screens.push(menus.leaving(self.app))}

    def option_items(self) -> list[Item]:
        return [
            choice("Mouse flight", self.options, "mouse", hint="Whether a flight starts with the mouse steering."),
            choice("Cockpit view", self.options, "cockpit", hint="Whether a flight starts in the cockpit."),
        ]

    def title_screen(self) -> Screen:
        return menus.title(self.app, self.data)
