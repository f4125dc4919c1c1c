"""Wires the game together."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from engine import EngineError, Game, Plugin, System, World
from engine.ai import AvoidancePlugin, SteeringPlugin
from engine.app import Bot
from engine.collision import SolidMeshPlugin
from engine.content import overrides
from engine.kits.combat import (
    CrashDamageSystem,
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
from engine.scene import CameraRigPlugin
from engine.ui import Canvas, Item, Screen, Theme, choice
from games.spacecombat import bot, menus
from games.spacecombat.cockpit import change_view, take_seat
from games.spacecombat.data import CATALOGUES, OWN_FILES, Data
from games.spacecombat.dogfight import Dogfighter, DogfighterSystem
from games.spacecombat.helm import HelmSystem, InsetSystem, spawn_cameras
from games.spacecombat.hud import Hud
from games.spacecombat.hunters import send_hunters
from games.spacecombat.rules import ArrivalSystem, RefereeSystem
from games.spacecombat.spawning import Player, spawn_field, spawn_player

_SCREEN = "WIDTH HEIGHT [FULLSCREEN [HIGHQUALITY]], as in 1024 768 false false"
_NO_FOLDER = "no --data"


@dataclass
class Options:
    """What a replay keeps of the data with which it was made, and how a flight starts."""

    source: str = ""
    fingerprint: str = ""
    mouse: bool = False
    cockpit: bool = False

    def suits(self, loaded: "Options") -> bool:
        """Whether a round that was made with these can be played with the data now loaded."""
        if self.fingerprint.startswith(OWN_FILES):
            return self.fingerprint == loaded.fingerprint
        return (self.source == _NO_FOLDER) == (loaded.source == _NO_FOLDER)  # all that can be told of an older one


class SpaceCombat(Game):
    name, title = "spacecombat", "Space Combat"
    theme = Theme(accent="#ffb648", dim="#b4ccc6", danger="#ff5468", panel="#04141ac0", heading_spacing=0.12, radius=3)
    music = "spacecombat/battle.ogg"
    counters = ("shots", "missiles", "kills", "hits_taken", "score", "wins", "losses")
    options = Options()
    remembered = ("mouse", "cockpit")
    folder: Path | None = None  # of the player's own catalogues and models

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--data", type=Path, metavar="DIR", help="add or change ships, weapons, waves and effects")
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

    def effect_files(self) -> list[str | Path]:
        return [*super().effect_files(), *(path for name, path in self._own_files().items() if name == "effects.toml")]

    def _own_files(self) -> dict[str, Path]:
        return overrides(self.folder, CATALOGUES) if self.folder else {}

    def load(self) -> None:
        self.data = Data(self.effects, self._own_files())
        source = f"--data {self.folder.resolve().name}" if self.folder else _NO_FOLDER
        self.loaded = Options(source, self.data.fingerprint())
        self.options.source, self.options.fingerprint = source, self.loaded.fingerprint

    def setup(self, world: World) -> None:
        if not self.options.suits(self.loaded):
            made, given = self.options.source, self.loaded.source
            cause = "the files have changed since" if made == given else f"this run has {given}"
            raise EngineError(f"the replay was made with other ships, weapons or waves ({made}); {cause}")
        spawn_field(world, self.data.mission)
        spawn_cameras(world, spawn_player(world, self.data))
        take_seat(world, self.data.player, inside=self.options.cockpit)
        world.get(world.first(Player), Player).mouse = self.options.mouse
        world.set_resource(WaveProgress(delay=0.2))

    def plugins(self) -> list[Plugin | System]:
        data, weapons = self.data, self.data.weapons
        return [
            TargetPlugin().paced(4, phase=1),
            GunnerPlugin(weapons).paced(4, phase=1),
            LeadPlugin().paced(4, phase=3),
            SteeringPlugin().paced(4, phase=3),
            AvoidancePlugin().paced(4, phase=3),
            CruisePilotPlugin(),
            SolidMeshPlugin(),
            SelectionPlugin(),
            WeaponPlugin(weapons),
            TurretPlugin(weapons).paced(2),
            EnergyPlugin(),
            WavePlugin(data.waves, Dogfighter, pause=2.5),
            DamageEffectPlugin(),
            DissolvePlugin(),
            CameraRigPlugin(),
            SpringArmPlugin(),
            CrashDamageSystem(data.mission.crash_damage, harmless=15.0, effect="crash"),
            HelmSystem(data.mission),
            InsetSystem(),
            change_view.given(kind=data.player),
            DogfighterSystem(data.states).paced(4, phase=1),
            send_hunters.given(data=data),
            ArrivalSystem(data),
            RefereeSystem(data),
        ]

    def bot(self) -> Bot:
        return lambda world: bot.play(world, self.data)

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
