"""The racing kit's systems, in the groups in which games want them."""

from engine.ecs import Plugin, System
from engine.kits.racing.barriers import BarrierSystem
from engine.kits.racing.bodywork import BodyworkSystem, Shell
from engine.kits.racing.cameras import CarCamera, CarCameraSystem, Director, DirectorSystem
from engine.kits.racing.car import Car, CarSystem, Footing
from engine.kits.racing.collisions import CarCollisionSystem
from engine.kits.racing.course import Course
from engine.kits.racing.damage import CarDamage, CarDamageSystem
from engine.kits.racing.drivers import Driver, DriverSystem
from engine.kits.racing.ghosts import Ghost, GhostSystem
from engine.kits.racing.loose import LooseProp, LoosePropSystem
from engine.kits.racing.race import Race, Racer, RaceStartSystem, RaceSystem, RescueSystem
from engine.kits.racing.suspension import SuspensionSystem
from engine.kits.racing.tyres import Tyre, TyreSystem
from engine.kits.racing.weather import Weather
from engine.scene import CameraRigPlugin


class CarPlugin(Plugin):
    """Drives cars on a course, for players and for each `Driver`, with all that is seen and heard of them."""

    serves = {
        Car: CarSystem,
        Footing: SuspensionSystem,
        Driver: DriverSystem,
        Shell: BodyworkSystem,
        Tyre: TyreSystem,
        CarDamage: CarDamageSystem,
        LooseProp: LoosePropSystem,
    }

    def __init__(self, course: Course, weather: Weather) -> None:
        self.course, self.weather = course, weather

    def systems(self) -> list[System]:
        course, weather = self.course, self.weather
        return [
            DriverSystem(course.road),
            RescueSystem(course),
            CarSystem(),
            CarCollisionSystem(),
            BarrierSystem(course.barriers),
            SuspensionSystem(course, weather),
            CarDamageSystem(),
            LoosePropSystem(course.ground),
            BodyworkSystem(),
            TyreSystem(course, weather),
        ]


class RacePlugin(Plugin):
    """Starts a `Race`, counts each `Racer`'s checkpoints and laps, and drives each `Ghost`."""

    requires = (CarPlugin,)
    serves = {Racer: RaceSystem, Ghost: GhostSystem}

    def __init__(self, course: Course) -> None:
        self.course = course

    def systems(self) -> list[System]:
        return [RaceStartSystem(), RaceSystem(self.course.road), GhostSystem()]

    def resources(self) -> list[object]:
        return [Race()]


class CarCameraPlugin(Plugin):
    """Serves `CarCamera` and `Director`."""

    requires = (CameraRigPlugin,)
    serves = {CarCamera: CarCameraSystem, Director: DirectorSystem}

    def __init__(self, course: Course) -> None:
        self.course = course

    def systems(self) -> list[System]:
        return [CarCameraSystem(self.course), DirectorSystem(self.course)]
