"""Arcade driving: cars, tracks from a string, the land round them, races, drivers, ghosts and weather."""

from engine.kits.racing.barriers import Barriers, BarrierSystem
from engine.kits.racing.bodywork import BodyworkSystem, CarType, spawn_car
from engine.kits.racing.cameras import CarCamera, CarCameraSystem, Director, DirectorSystem
from engine.kits.racing.car import Car, CarSystem, Footing, Handling, Shifted
from engine.kits.racing.collisions import CarCollisionSystem
from engine.kits.racing.contact import Crashed, clearance
from engine.kits.racing.country import Country, Prop
from engine.kits.racing.course import Course
from engine.kits.racing.damage import CAR_PARTS, CarDamage, CarDamageSystem, damage_car
from engine.kits.racing.drivers import Driver, DriverSystem, drive
from engine.kits.racing.ghosts import Ghost, GhostLap, GhostSystem
from engine.kits.racing.ground import HeightField
from engine.kits.racing.landscape import spawn_course
from engine.kits.racing.loose import Knocked, LooseProp, LoosePropSystem
from engine.kits.racing.notes import PaceNote, pace_notes
from engine.kits.racing.plugins import CarCameraPlugin, CarPlugin, RacePlugin
from engine.kits.racing.race import (
    Passed,
    Race,
    Racer,
    RaceStartSystem,
    RaceSystem,
    RescueSystem,
    grid_place,
    put_on_road,
)
from engine.kits.racing.road import Road
from engine.kits.racing.suspension import Landed, SuspensionSystem
from engine.kits.racing.track import Track
from engine.kits.racing.tyres import TyreSystem, fit_tyres
from engine.kits.racing.weather import Weather, raindrops

__all__ = [
    "CAR_PARTS", "BarrierSystem", "Barriers", "BodyworkSystem", "Car", "CarCamera", "CarCameraPlugin",
    "CarCameraSystem", "CarCollisionSystem", "CarDamage", "CarDamageSystem", "CarPlugin", "CarSystem", "CarType",
    "Country", "Course", "Crashed", "Director", "DirectorSystem", "Driver", "DriverSystem", "Footing", "Ghost",
    "GhostLap", "GhostSystem", "Handling", "HeightField", "Knocked", "Landed", "LooseProp", "LoosePropSystem",
    "PaceNote", "Passed", "Prop", "Race", "RacePlugin", "RaceStartSystem", "RaceSystem", "Racer", "RescueSystem",
    "Road", "Shifted", "SuspensionSystem", "Track", "TyreSystem", "Weather", "clearance", "damage_car", "drive",
    "fit_tyres", "grid_place", "pace_notes", "put_on_road", "raindrops", "spawn_car", "spawn_course",
]  # fmt: skip
