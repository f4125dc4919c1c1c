"""The wiring: flags, data, systems in order, screens, and the ghost that is kept between races."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import esper

from engine import Game, World, driving
from engine.content import read_data
from engine.gameplay import Outcome
from engine.physics import Movement
from engine.scene import CameraRigs, Hierarchy
from engine.ui import Canvas, Item, Screen, Theme
from games.rally import menus
from games.rally.bot import Bot
from games.rally.data import MAX_LAPS, MODES, Catalogue, Options
from games.rally.hud import draw_hud
from games.rally.replay import ActionReplay
from games.rally.rules import Announcing, Controlling, Refereeing
from games.rally.spawning import Scene, spawn_race


class Rally(Game):
    """A rally through open country: against opponents, a ghost or a friend."""

    name, title = "rally", "Centari Rally"
    theme = Theme(text="#fffaf0", dim="#cfd0d4", accent="#ffc23c", danger="#f0483a", panel="#14161cb4", radius=8.0)
    music = "rally/sounds/race.ogg"
    counters = ("checkpoints", "laps", "races_finished", "collisions")
    options: Options = Options()
    remembered = ("laps", "gears")
    max_entities = 1 << 16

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

    def systems(self) -> list[esper.Processor]:
        return [Controlling(), *self._simulation(), Refereeing(self.options, self.data.venue(self.options))]

    def _simulation(self) -> list[esper.Processor]:
        course, weather = self.data.course(self.options), self.data.weather(self.options)
        return [
            driving.Starting(),
            driving.Piloting(course.road),
            driving.Rescuing(course),
            driving.Driving(),
            Movement(),
            driving.Bumping(),
            driving.Barring(course.barriers),
            driving.Suspension(course, weather),
            driving.Racing(course.road),
            driving.Tagging(),
            driving.Haunting(),
            driving.Bodywork(),
            Hierarchy(),
            driving.Skidding(course, weather),
            driving.CarCameras(course),
            CameraRigs(),
            driving.Directing(course),
            Announcing(),
        ]

    def bot(self) -> Bot:
        return Bot(self.data.course(self.options).road)

    def hud(self, canvas: Canvas, world: World) -> None:
        draw_hud(canvas, world, self.data.course(self.options).road, self.data.weather(self.options))

    def title_screen(self) -> Screen:
        return menus.title(self)

    def option_items(self) -> list[Item]:
        return menus.option_items(self)

    def pause_items(self) -> list[Item]:
        return [Item(ActionReplay.name, self._show_replay)]

    def result_items(self, outcome: Outcome) -> list[Item]:
        return self.pause_items()

    def finished(self, world: World) -> None:
        for _, ghost in world.each(driving.Ghost):
            if ghost.best and ghost.best != self.options.ghost:
                self.app.storage.write(self._ghost_file(), ghost.best)
                self.options.ghost = ghost.best

    def start(self) -> None:
        """Fade into the race that the menus have chosen."""
        self._fetch_ghost()
        self.app.play()

    def scene(self, spawn: Scene) -> World:
        """A world with no player in it, for a menu's backdrop."""
        world = World(0, self.max_entities)
        spawn(world, self.data, self.options)
        world.set_systems(self._simulation())
        world.step()
        return world

    def _ghost_file(self) -> str:
        return f"{self.data.venue(self.options)}.ghost"

    def _fetch_ghost(self) -> None:
        trial = self.options.mode == "trial"
        self.options.ghost = self.app.storage.read(self._ghost_file(), driving.GhostLap) if trial else None

    def _show_replay(self) -> None:
        if played := self.app.round:
            chosen = vars(self.options).copy()
            world = self.app.build(played)
            vars(self.options).update(chosen)  # building went back to the round's own options
            self.app.screens.push(ActionReplay(world, played.actions(), self.data.weather(self.options)))
