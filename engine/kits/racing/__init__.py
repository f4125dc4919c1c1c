"""Arcade driving: cars, tracks from a string, the land round them, races, drivers, ghosts and weather."""

from engine.kits.racing.bodywork import CarType, fit_headlights, spawn_car
from engine.kits.racing.cameras import CarCamera, Director
from engine.kits.racing.car import Car, Footing, Handling, Shifted
from engine.kits.racing.contact import Crashed, clearance
from engine.kits.racing.country import Country, Prop
from engine.kits.racing.course import Course
from engine.kits.racing.damage import CAR_PARTS, CarDamage, damage_car
from engine.kits.racing.drivers import Driver, drive
from engine.kits.racing.ghosts import Ghost, GhostLap
from engine.kits.racing.landscape import spawn_course
from engine.kits.racing.loose import Knocked, LooseProp
from engine.kits.racing.notes import PaceNote, pace_notes
from engine.kits.racing.plugins import CarCameraPlugin, CarPlugin, RacePlugin
from engine.kits.racing.race import Passed, Race, Racer, grid_place, put_on_road
from engine.kits.racing.road import Road
from engine.kits.racing.suspension import Landed
from engine.kits.racing.track import Track
from engine.kits.racing.tyres import fit_tyres
from engine.kits.racing.weather import Weather, raindrops

__all__ = [
    "CAR_PARTS", "Car", "CarCamera", "CarCameraPlugin", "CarDamage", "CarPlugin", "CarType", "Country", "Course",
    "Crashed", "Director", "Driver", "Footing", "Ghost", "GhostLap", "Handling", "Knocked", "Landed", "LooseProp",
    "PaceNote", "Passed", "Prop", "Race", "RacePlugin", "Racer", "Road", "Shifted", "Track", "Weather", "clearance",
    "damage_car", "drive", "fit_headlights", "fit_tyres", "grid_place", "pace_notes", "put_on_road", "raindrops",
    "spawn_car", "spawn_course",
]  # fmt: skip
