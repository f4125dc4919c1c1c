"""A race: its flags, data, plugins and bot, its championship, and what is kept between races."""

import copy
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from engine import Game, Plugin, System, World
from engine.content import read_data
from engine.gym import Policy
from engine.kits.racing import CarCameraPlugin, CarPlugin, Ghost, GhostLap, RacePlugin
from engine.runner import default_plugins
from games.rally.announcer import announce_cars, announce_checkpoints, announce_crashes, count_down
from games.rally.bot import Bot
from games.rally.championship import YOU, Garage, Progress, StageResult
from games.rally.data import MAX_LAPS, MODES, Catalogue, Options
from games.rally.livery import THEME, LiveryStyle
from games.rally.referee import referee_race, referee_tag, relieve_players
from games.rally.rival import drive_by_policy
from games.rally.rules import control_cars
from games.rally.see_through import swap_in_twins
from games.rally.spawning import Scene, spawn_race
from games.rally.tag import tag_runners, time_the_chaser
from games.rally.views import change_views, make_mirror_pictures
from games.rally.wear import dent_panels, gather_dirt, soiling

_GARAGE = "garage.json"


class RallyMatch(Game):
    name, title = "rally", "Centari Rally"
    theme = THEME
    menu_style = LiveryStyle()
    music = "rally/sounds/cruise.ogg"
    counters = ("checkpoints", "laps", "races_finished", "collisions")
    options: Options = Options()
    remembered = ("laps", "gears", "camera", "mirror", "wear", "difficulty")
    max_entities = 1 << 16
    max_players = 8
    _rewarded: StageResult | None = None  # the last result that was looked over for prizes

    def arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--mode", type=str.lower, choices=MODES, help="versus and tag are for two players (default arcade)")
        add(
            "--track",
            metavar="NAME|FILE",
            help="canada, england, nigeria, a stage such as maple_creek, or your own file",
        )
        add("--car", type=str.lower, metavar="NAME", help="marlin, finch, vandal, bison, lynx or comet")
        add("--second-car", type=str.lower, metavar="NAME", help="the second player's")
        add("--weather", type=str.lower, metavar="NAME", help="sunny, rain, fog or night")
        add("--laps", type=int, choices=range(1, MAX_LAPS + 1), metavar="N", help=f"from 1 to {MAX_LAPS} (default 3)")
        add("--gears", type=str.lower, choices=("automatic", "manual"), help="default automatic")
        add("--rival", metavar="FILE", help="race a driver that examples/agents/train_rally.py has trained")

    def configure(self, flags: Namespace) -> None:
        if flags.rival:
            flags.rival = Policy.load(flags.rival, self.name)
        if flags.track and (Path(flags.track).suffix or Path(flags.track).parent != Path()):
            flags.own_tracks = {flags.track: read_data(Path(flags.track).absolute(), dict[str, Any])}
        elif flags.track:
            flags.track = flags.track.lower()

    def load(self) -> None:
        self.data = Catalogue(self.effects, self.options.own_tracks)
        self.data.check(self.options)
        self._fetch_ghost()
        make_mirror_pictures(self.max_players)

    @property
    def race(self) -> Options:
        """The options as they apply to the present race."""
        return self.data.race(self.options)

    def setup(self, world: World) -> None:
        self.data.check(self.options)  # a replay's later rounds bring options of their own
        spawn_race(world, self.data, self.race)

    def plugins(self) -> list[Plugin | System]:
        parts = [*self._driving(), control_cars, change_views, swap_in_twins.paced(3), relieve_players]
        if rival := self.race.rival:
            road = self.data.course(self.race).road
            parts.append(drive_by_policy.given(policy=rival, road=road).paced(rival.frame_skip))
        if self.race.mode == "tag":
            return [*parts, time_the_chaser, tag_runners, referee_tag]
        return [*parts, referee_race.given(options=self.race, data=self.data)]

    def _driving(self) -> list[Plugin | System]:
        course, weather = self.data.course(self.race), self.data.weather(self.race)
        announcers = count_down, announce_crashes, announce_cars, announce_checkpoints
        wear = [gather_dirt.given(per_metre=soiling(course.country, weather)), dent_panels] if self.options.wear else []
        return [CarPlugin(course, weather), RacePlugin(course), CarCameraPlugin(course), *announcers, *wear]

    def player_choices(self) -> dict[str, dict[str, str]]:
        """In a match, nobody has to have won a car first."""
        return {"car": {car.name: key for key, car in self.data.cars.items()}}

    def bot(self) -> Bot:
        return Bot(self.data.course(self.race).road)

    def bot_for(self, player: int) -> Bot:
        return Bot(self.data.course(self.race).road, player)

    @property
    def progress(self) -> Progress:
        """That of the championship, for what is only asked during one."""
        assert self.options.progress
        return self.options.progress

    def new_campaign(self) -> Progress:
        return Progress(car=self.data.championship.unlocked(0)[0])

    def progress_label(self) -> str:
        self.data.check(self.options)
        count = len(self.data.championship.stages)
        return f"Stage {self.progress.stage + 1} of {count}: {self.data.tracks[self.race.track].name}"

    def progress_after(self, world: World) -> Progress:
        """With the result of this stage, once it has one."""
        result = world.find_resource(StageResult)
        return self.data.championship.after(self.progress, result) if result else copy.deepcopy(self.progress)

    def after_stage(self, world: World) -> Progress | None:
        after = self.progress_after(world)
        return after if after.stage < len(self.data.championship.stages) else None

    def bot_briefing(self) -> None:
        """It takes the newest car that it has, and has the worst damage mended."""
        self.progress.car = self.data.championship.unlocked(self.progress.points.get(YOU, 0))[-1]
        self.progress.repair_worst(self.data.levels[self.options.difficulty].service)

    def locked_cars(self) -> list[str]:
        """The prizes that the player has yet to win. It reads a file."""
        won = (self.storage.read(_GARAGE, Garage) or Garage()).cars
        return [car for car in self.data.championship.prizes if car not in won]

    def after_player_tick(self, world: World) -> None:
        """A car is kept from the moment at which it is won."""
        if (result := world.find_resource(StageResult)) and result is not self._rewarded:
            self._rewarded = result
            unlocked = self.data.championship.unlocked(self.progress_after(world).points[YOU])
            if won := [car for car in self.locked_cars() if car in unlocked]:
                self.storage.update(_GARAGE, Garage, lambda garage: garage.cars.extend(won))

    def finished(self, world: World) -> None:
        for _, ghost in world.each(Ghost):
            if not ghost.best:
                continue
            record = self.storage.read(self._ghost_file(), GhostLap)  # a loaded save may hold an older one
            if record is None or ghost.best.seconds < record.seconds:
                self.storage.write(self._ghost_file(), record := ghost.best)
            self.options.ghost = record

    def start(self) -> None:
        """Fade into the race that the menus have chosen."""
        self._fetch_ghost()
        self.app.play()

    def scene(self, spawn: Scene) -> World:
        """A world with no player in it, for a menu's backdrop."""
        world = World(0, self.max_entities)
        spawn(world, self.data, self.race)
        world.add_plugins(*self._driving(), defaults=default_plugins())
        world.step()
        return world

    def _ghost_file(self) -> str:
        return f"{self.data.venue(self.options)}.ghost"

    def _fetch_ghost(self) -> None:
        trial = self.race.mode == "trial"
        self.options.ghost = self.storage.read(self._ghost_file(), GhostLap) if trial else None
