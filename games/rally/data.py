"""What a race depends on: the player's choices, and the catalogues that they choose from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal

from msgspec import Meta

from engine import EngineError
from engine.content import ASSETS, from_table, read_catalogue, read_data
from engine.errors import suggest
from engine.gym import Policy
from engine.kits.racing import (
    CarType,
    Country,
    Course,
    Driver,
    GhostLap,
    PaceNote,
    Prop,
    Road,
    Track,
    Weather,
    pace_notes,
)
from engine.runner import DIFFICULTIES, Difficulty
from games.rally.championship import Championship, Level, Progress
from games.rally.medals import Medal, medals_for
from games.rally.rival import check_rival

MAX_LAPS = 9
TAG_SECONDS = 90.0
LATENESS = 20.0  # seconds for each lap by which a player may trail the last opponent home
LONG_LATENESS = 60.0  # the same, from point to point
STAGE_LATENESS = 90.0  # the same, in any stage of the championship
MODES = {
    "arcade": ("Arcade", "Race three opponents: easy, medium and hard."),
    "trial": ("Time Trial", "Alone against the clock, and the ghost of your best lap."),
    "versus": ("Two-player race", "A split screen. The first to finish wins."),
    "tag": ("Two-player tag", "Drive anywhere. Whoever is “it” for less of the time wins."),
}


@dataclass
class Options:
    """A replay holds these, so the ghost and the user's own track travel with it."""

    mode: Literal["arcade", "trial", "versus", "tag"] = "arcade"
    car: str = "marlin"
    second_car: str = "vandal"
    track: str = "canada"
    weather: str = "sunny"
    laps: Annotated[int, Meta(ge=1, le=MAX_LAPS)] = 3
    gears: Literal["automatic", "manual"] = "automatic"
    ghost: GhostLap | None = None
    own_tracks: dict[str, Any] = field(default_factory=dict)  # what each track file holds, by its name
    camera: Literal["chase", "far", "bonnet"] = "chase"
    mirror: Literal["bonnet", "always", "never"] = "bonnet"  # in which views it is shown
    difficulty: Difficulty = "normal"
    progress: Progress | None = None  # None outside the championship
    wear: bool = True  # whether cars gather dirt and dents
    rival: Policy | None = None  # in the arcade mode, it takes the place of the three opponents

    @property
    def cars(self) -> list[str]:
        """One for each player."""
        return [self.car, self.second_car] if self.mode in ("versus", "tag") else [self.car]


@dataclass
class Stage:
    """What a driver is told of a track in one weather."""

    road: Road
    weather: Weather
    notes: list[PaceNote]
    medals: list[Medal]


class Catalogue:
    def __init__(self, effects: Mapping[str, object], own_tracks: Mapping[str, Any]) -> None:
        self.cars = read_catalogue("rally/cars.toml", CarType)
        self.opponents = read_catalogue("rally/opponents.toml", Driver)
        self.weathers = read_catalogue("rally/weather.toml", Weather, {"effect": effects})
        self._props = read_catalogue("rally/props.toml", Prop)
        self._countries = read_catalogue("rally/countries.toml", Country, {"effect": effects, "prop": self._props})
        known = {"prop": list(self._props), "country": list(self._countries)}
        tracks = {path.stem: read_data(path, Track, known) for path in sorted(ASSETS.glob("rally/tracks/*.toml"))}
        self.tracks = dict(sorted(tracks.items(), key=lambda entry: not entry[1].loop))
        known |= {"car": list(self.cars), "track": list(self.tracks), "weather": list(self.weathers)}
        known["strength"] = [*self._countries, *self.weathers]
        self.championship = read_data("rally/championship.toml", Championship, known)
        self.levels = read_catalogue("rally/difficulties.toml", Level)
        if missing := [name for name in DIFFICULTIES if name not in self.levels]:
            name = missing[0]
            raise EngineError(f"rally/difficulties.toml: there is no [{name}]")
        self.tracks |= {name: from_table(table, Track, name, known) for name, table in own_tracks.items()}
        self._courses: dict[str, Course] = {}
        self._stages: dict[str, Stage] = {}

    def check(self, options: Options) -> None:
        """Refuse a name that is in no catalogue."""
        if (progress := options.progress) and not 0 <= progress.stage < len(self.championship.stages):
            raise EngineError(f"the championship has no stage {progress.stage + 1}")
        if options.rival:
            check_rival(options.rival)
        for what, name, entries in (
            ("car", progress.car if progress else options.car, self.cars),
            ("car", options.car, self.cars),
            ("car", options.second_car, self.cars),
            ("track", options.track, self.tracks),
            ("weather", options.weather, self.weathers),
        ):
            if name not in entries:
                raise EngineError(f"unknown {what} {name!r}: {suggest(name, entries)}")

    def race(self, options: Options) -> Options:
        """The options as they apply: a championship stage brings its own, and a road that is no loop has one lap."""
        if progress := options.progress:
            options = replace(
                options, mode="arcade", car=progress.car, **vars(self.championship.stages[progress.stage])
            )
        return options if self.tracks[options.track].loop else replace(options, laps=1)

    def course(self, options: Options) -> Course:
        if options.track not in self._courses:
            track = self.tracks[options.track]
            self._courses[options.track] = Course(track, self._countries[track.country], self._props)
        return self._courses[options.track]

    def weather(self, options: Options) -> Weather:
        return self.weathers[options.weather]

    def stage(self, options: Options) -> Stage:
        if (venue := self.venue(options)) not in self._stages:
            course, weather = self.course(options), self.weather(options)
            self._stages[venue] = Stage(course.road, weather, pace_notes(course), medals_for(course, weather))
        return self._stages[venue]

    def venue(self, options: Options) -> str:
        """The name under which times on this track, in this weather, are kept."""
        return f"{self.course(options).key}-{options.weather}"
