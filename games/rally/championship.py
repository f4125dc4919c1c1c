"""The championship: its stages and rivals, the points, the cars that they unlock, and repairs between stages."""

import copy
from dataclasses import dataclass, field, replace
from typing import Annotated

from engine import Color
from engine.content import Positive, Range, Ref, Share, Unsigned
from engine.kits.racing import CAR_PARTS, Driver

YOU = "You"
REPAIR, REPAIR_MINUTES = 0.1, 5  # one job mends this much of a part, and takes this long
_BOLDEST = 1.15  # a driver with more daring is no faster, and only crashes more

CarName = Annotated[str, Ref("car")]
Count = Annotated[int, Range(0, 10_000)]


@dataclass
class Level:
    """What a difficulty means."""

    daring: Positive
    erratic: Unsigned
    frailty: Unsigned
    service: Count  # minutes
    upgrade: Count  # the stage, from 1, in which rivals take their second cars

    def opponent(self, driver: Driver) -> Driver:
        return replace(driver, daring=min(driver.daring * self.daring, _BOLDEST), erratic=driver.erratic * self.erratic)


@dataclass
class Fixture:
    """A stage of the championship."""

    track: Annotated[str, Ref("track")]
    weather: Annotated[str, Ref("weather")]
    laps: Annotated[int, Range(1, 9)] = 1


@dataclass
class Rival:
    cars: tuple[CarName, CarName]  # before the difficulty's `upgrade`, and from then on
    driver: Driver
    paint: Color | None = None  # tints the first of them
    strengths: list[Annotated[str, Ref("strength")]] = field(default_factory=list)  # countries and weathers

    def is_at_home(self, country: str, weather: str) -> bool:
        return country in self.strengths or weather in self.strengths


@dataclass
class Progress:
    """A championship under way."""

    stage: Count = 0  # how many have been run
    car: str = "marlin"
    points: dict[str, Count] = field(default_factory=dict)  # by driver
    damage: dict[str, dict[str, Share]] = field(default_factory=dict)  # by car, then by part
    spent: Count = 0  # minutes of this service

    def harm(self, part: str) -> float:
        """The damage to a part of the chosen car."""
        return self.damage.get(self.car, {}).get(part, 0.0)

    def repair(self, part: str, minutes: int) -> bool:
        """Do one job on a part, if it needs one and a service of so many minutes has the time."""
        if possible := self.harm(part) > 0 and self.spent + REPAIR_MINUTES <= minutes:
            self.damage[self.car][part] = max(round(self.harm(part) - REPAIR, 2), 0.0)
            self.spent += REPAIR_MINUTES
        return possible

    def repair_worst(self, minutes: int) -> None:
        """Spend what is left of the service, each time on the part that is worst."""
        while self.repair(max(CAR_PARTS, key=self.harm), minutes):
            pass


@dataclass
class StageResult:
    """A resource: how things stood as the player finished a stage, or ran out of time."""

    order: list[str]  # of those who score
    damage: dict[str, float]


@dataclass
class Championship:
    points: list[Count]
    stages: list[Fixture]
    prizes: list[CarName]
    cars: dict[CarName, Count]  # the points that unlock each
    rivals: dict[str, Rival]
    growth: Annotated[float, Range(0, 0.05)] = 0.0  # the daring that rivals gain with each stage
    form: Annotated[float, Range(0, 0.15)] = 0.0  # the most by which a rival's daring varies from stage to stage
    at_home: Annotated[float, Range(0, 0.3)] = 0.0  # what it gains in a stage that suits it

    def __post_init__(self) -> None:
        if not self.stages or len(self.points) <= len(self.rivals) or 0 not in self.cars.values():
            raise ValueError("give a stage, points for every place, and a car that takes no points")

    def on_the_day(self, rival: Rival, stage: int, luck: float, *, is_at_home: bool) -> Driver:
        """How a rival drives one stage. `luck` is from -1 to 1."""
        daring = rival.driver.daring + self.growth * stage + self.form * luck
        if is_at_home:
            daring += self.at_home
        return replace(rival.driver, daring=daring)

    def table(self, progress: Progress) -> list[tuple[str, int]]:
        """Each driver's points, from the leader down. The player loses a tie."""
        return sorted(((name, progress.points.get(name, 0)) for name in (*self.rivals, YOU)), key=lambda row: -row[1])

    def place(self, progress: Progress) -> int:
        """The player's, from 1."""
        return [name for name, _ in self.table(progress)].index(YOU) + 1

    def grid(self, progress: Progress) -> list[str]:
        """From the front. The leader starts last, as does the player in the first stage."""
        return [name for name, _ in self.table(progress)][:: -1 if progress.stage else 1]

    def unlocked(self, points: int) -> list[str]:
        return [car for car, needed in self.cars.items() if needed <= points]

    def after(self, progress: Progress, result: StageResult) -> Progress:
        """With the stage's points added, and its damage."""
        points = {name: progress.points.get(name, 0) for name in (*self.rivals, YOU)}
        for name, won in zip(result.order, self.points):
            points[name] = points.get(name, 0) + won
        damage = copy.deepcopy(progress.damage | {progress.car: result.damage})
        return Progress(progress.stage + 1, progress.car, points, damage)


@dataclass
class Garage:
    """What the player has won for good."""

    cars: list[str] = field(default_factory=list)
