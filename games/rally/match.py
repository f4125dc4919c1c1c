"""A race: its flags, data, plugins and bot, and the ghost that is kept between races."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from engine import Game, Plugin, System, World
from engine.content import read_data
from engine.kits.racing import CarCameraPlugin, CarPlugin, Ghost, GhostLap, RacePlugin
from engine.runner import default_plugins
from engine.ui import Theme
from games.rally.bot import Bot
from games.rally.data import MAX_LAPS, MODES, Catalogue, Options
from games.rally.rules import AnnouncerSystem, ControlSystem, RefereeSystem
from games.rally.spawning import Scene, spawn_race
from games.rally.tag import TagSystem
from games.rally.views import ViewSystem


class RallyMatch(Game):
    name, title = "rally", "Centari Rally"
    theme = Theme(text="#fffaf0", dim="#cfd0d4", accent="#ffc23c", danger="#f0483a", panel="#14161cb4", radius=8.0)
    music = "rally/sounds/race.ogg"
    counters = ("checkpoints", "laps", "races_finished", "collisions")
    options: Options = Options()
    remembered = ("laps", "gears", "camera")
    max_entities = 1 << 16
    max_players = 8

    def arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--mode", type=str.lower, choices=MODES, help="versus and tag are for two players (default arcade)")
        add("--track", metavar="NAME|FILE", help="canada, england, nigeria, or a track file of your own")
        add("--car", type=str.lower, metavar="NAME", help="marlin, finch, vandal or bison")
        add("--second-car", type=str.lower, metavar="NAME", help="the second player's")
        add("--weather", type=str.lower, metavar="NAME", help="sunny, rain or fog")
        add("--laps", type=int, choices=range(1, MAX_LAPS + 1), metavar="N", help=f"from 1 to {MAX_LAPS} (default 3)")
        add("--gears", type=str.lower, choices=("automatic", "manual"), help="default automatic")

    def configure(self, flags: Namespace) -> None:
        if flags.track and (Path(flags.track).suffix or Path(flags.track).parent != Path()):
            flags.own_tracks = {flags.track: read_data(Path(flags.track).absolute(), dict[str, Any])}
        elif flags.track:
            flags.track = flags.track.lower()

    def load(self) -> None:
        self.data = Catalogue(self.effects, self.options.own_tracks)
        self.data.check(self.options)
        self._fetch_ghost()

    def setup(self, world: World) -> None:
        self.data.check(self.options)  # a replay's later rounds bring options of their own
        spawn_race(world, self.data, self.options)

    def plugins(self) -> list[Plugin | System]:
        referee = RefereeSystem(self.options, self.data.venue(self.options), self.data.stage(self.options).medals)
        return [*self._driving(), ControlSystem(), ViewSystem(), TagSystem(), referee]

    def _driving(self) -> list[Plugin | System]:
        course, weather = self.data.course(self.options), self.data.weather(self.options)
        return [CarPlugin(course, weather), RacePlugin(course), CarCameraPlugin(course), AnnouncerSystem()]

    def bot(self) -> Bot:
        return Bot(self.data.course(self.options).road)

    def bot_for(self, player: int) -> Bot:
        return Bot(self.data.course(self.options).road, player)

    def finished(self, world: World) -> None:
        for _, ghost in world.each(Ghost):
            if ghost.best and ghost.best != self.options.ghost:
                self.storage.write(self._ghost_file(), ghost.best)
                self.options.ghost = ghost.best

    def start(self) -> None:
        """Fade into the race that the menus have chosen."""
        self._fetch_ghost()
        self.app.play()

    def scene(self, spawn: Scene) -> World:
        """A world with no player in it, for a menu's backdrop."""
        world = World(0, self.max_entities)
        spawn(world, self.data, self.options)
        world.add_plugins(*self._driving(), defaults=default_plugins())
        world.step()
        return world

    def _ghost_file(self) -> str:
        return f"{self.data.venue(self.options)}.ghost"

    def _fetch_ghost(self) -> None:
        trial = self.options.mode == "trial"
        self.options.ghost = self.storage.read(self._ghost_file(), GhostLap) if trial else None
