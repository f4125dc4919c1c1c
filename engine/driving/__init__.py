"""Arcade driving: cars, tracks from a string, the land round them, races, drivers, ghosts and weather."""

from engine.driving.barriers import Barriers, Barring
from engine.driving.bodywork import Bodywork, CarType, spawn_car
from engine.driving.bumping import Bumping
from engine.driving.cameras import CarCamera, CarCameras, Directing
from engine.driving.car import Car, Driving, Footing, Handling
from engine.driving.contact import Crashed
from engine.driving.country import Country, Prop
from engine.driving.course import Course
from engine.driving.drivers import Driver, Piloting, drive
from engine.driving.ghosts import Ghost, GhostLap, Haunting
from engine.driving.ground import HeightField
from engine.driving.landscape import spawn_course
from engine.driving.race import Passed, Race, Racer, Racing, Rescuing, Starting, grid_place, put_on_road
from engine.driving.road import Road
from engine.driving.suspension import Suspension
from engine.driving.tag import Tagging
from engine.driving.track import Track
from engine.driving.tyres import Skidding, fit_tyres
from engine.driving.weather import Weather

__all__ = [
    "Barriers", "Barring", "Bodywork", "Bumping", "Car", "CarCamera", "CarCameras", "CarType", "Country", "Course",
    "Crashed", "Directing", "Driver", "Driving", "Footing", "Ghost", "GhostLap", "Handling", "Haunting", "HeightField",
    "Passed", "Piloting", "Prop", "Race", "Racer", "Racing", "Rescuing", "Road", "Skidding", "Starting", "Suspension",
    "Tagging", "Track", "Weather", "drive", "fit_tyres", "grid_place", "put_on_road", "spawn_car", "spawn_course",
]  # fmt: skip
