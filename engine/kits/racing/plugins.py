"""The racing kit's systems, in the groups in which games want them."""

from engine.ecs import Plugin, System
from engine.kits.racing.barriers import stop_cars_at_barriers
from engine.kits.racing.bodywork import BrakeLight, Shell, Wheel, light_brake_lights, spring_shells, turn_wheels
from engine.kits.racing.cameras import CarCamera, Director, adjust_car_cameras, direct_cameras
from engine.kits.racing.car import Car, Footing, drive_cars
from engine.kits.racing.collisions import part_cars
from engine.kits.racing.course import Course
from engine.kits.racing.damage import CarDamage, damage_cars
from engine.kits.racing.drivers import Driver, driver_systems, take_the_wheel
from engine.kits.racing.ghosts import Ghost, drive_ghosts
from engine.kits.racing.loose import LooseProp, strike_props, tumble_props
from engine.kits.racing.race import Race, Racer, count_checkpoints, hold_cars_on_the_grid, rank_racers, rescue_cars
from engine.kits.racing.suspension import feel_the_surface, settle_cars
from engine.kits.racing.tyres import Tyre, tyre_system, work_tyres
from engine.kits.racing.weather import Weather
from engine.scene import CameraRigPlugin


class CarPlugin(Plugin):
    """Drives cars on a course, for players and for each `Driver`, with all that is seen and heard of them."""

    serves = {
        Car: drive_cars,
        Footing: settle_cars,
        Driver: take_the_wheel,
        Shell: spring_shells,
        Wheel: turn_wheels,
        BrakeLight: light_brake_lights,
        Tyre: work_tyres,
        CarDamage: damage_cars,
        LooseProp: tumble_props,
    }

    def __init__(self, course: Course, weather: Weather) -> None:
        self.course, self.weather = course, weather

    def systems(self) -> list[System]:
        course, weather = self.course, self.weather
        return [
            *driver_systems(course.road),
            rescue_cars.given(course=course),
            drive_cars,
            part_cars,
            stop_cars_at_barriers.given(barriers=course.barriers),
            settle_cars.given(course=course),
            feel_the_surface.given(course=course, weather=weather),
            damage_cars,
            tumble_props.given(ground=course.ground),
            strike_props,
            spring_shells,
            turn_wheels,
            light_brake_lights,
            tyre_system(course, weather),
        ]


class RacePlugin(Plugin):
    """Starts a `Race`, counts each `Racer`'s checkpoints and laps, and drives each `Ghost`."""

    requires = (CarPlugin,)
    serves = {Racer: count_checkpoints, Ghost: drive_ghosts}

    def __init__(self, course: Course) -> None:
        self.course = course

    def systems(self) -> list[System]:
        return [hold_cars_on_the_grid, count_checkpoints.given(road=self.course.road), rank_racers, drive_ghosts]

    def resources(self) -> list[object]:
        return [Race()]


class CarCameraPlugin(Plugin):
    """Serves `CarCamera` and `Director`."""

    requires = (CameraRigPlugin,)
    serves = {CarCamera: adjust_car_cameras, Director: direct_cameras}

    def __init__(self, course: Course) -> None:
        self.course = course

    def systems(self) -> list[System]:
        return [adjust_car_cameras.given(course=self.course), direct_cameras.given(course=self.course)]
