"""Cameras for cars: one to drive by, and a director that cuts between shots for a replay."""

import math
from dataclasses import dataclass

from engine import math3d
from engine.ecs import Entity, Vec3, World, system
from engine.kernel import Array
from engine.kits.racing.car import Car, Footing
from engine.kits.racing.course import Course
from engine.scene import Camera, CameraRigPlugin, ChaseCamera, Jumped, Transform

_SHOT_SECONDS = 4.5
_CIRCLE = 10.2, 2.4, 40.0  # the distance, height and field of view of a walk round a car
# A shot that rides along is a turn to the left about the car, a distance, a height and a field of view.
_SHOTS: dict[str, tuple[float, float, float, float] | None] = {
    "Ahead": (2.75, 9.5, 1.7, 42.0),
    "Helicopter": (0.25, 19.0, 12.0, 44.0),
    "Roadside": None,
    "Low": (-0.45, 6.5, 1.1, 56.0),
    "Chase": (0.0, 10.0, 3.6, 52.0),
}


@dataclass
class CarCamera:
    """Makes a `ChaseCamera` swing with its car's steering, show its slides, dip with the road and widen with speed.

    At a negative `distance` it is ahead of the car's middle, as on its bonnet, where it neither swings nor dips.
    """

    fov: float = 52.0  # at rest
    height: float = 3.9
    distance: float = 8.6
    aim: float = 1.1  # the height of what it looks at, nine metres ahead
    slope: float = 0.0  # the car's, as far as the camera has caught up


@system(phase="camera", before=CameraRigPlugin)
def adjust_car_cameras(
    rig: CarCamera, chase: ChaseCamera, camera: Camera, pose: Transform, world: World, dt: float, course: Course
) -> None:
    car, footing = world.get(chase.target, Car), world.get(chase.target, Footing)
    camera.fov += (rig.fov * (1 + abs(car.speed) / 230) - camera.fov) * 3 * dt
    if rig.distance < 0:
        chase.swing = 0.0
        chase.offset = 0.0, rig.height, rig.distance
        chase.look_at = 0.0, rig.aim, -9.0
        return
    pace = min(max(car.speed, 0.0) / 14, 1.0)
    chase.swing = (0.12 * car.wheel - 0.85 * car.slip) * pace
    rig.slope += (footing.pitch - rig.slope) * 2.5 * dt
    (x, _, z), floor = pose.position, world.get(chase.target, Transform).position[1]
    hillside = course.ground.height_at(x, z) + 1.2 - floor if chase.settled else 0.0
    chase.offset = 0.0, max(rig.height - rig.slope * rig.distance, hillside), rig.distance
    chase.look_at = 0.0, rig.aim + 9 * rig.slope, -9.0


@dataclass
class Director:
    """Films `target` in one shot after another. `aside` turns the view left, to leave room for a menu."""

    target: Entity
    aside: float = 0.0  # as a share of the field of view
    circling: float = 0.0  # rad/s; with it there are no cuts, only a slow walk round the car
    shot: int = 0
    age: float = 0.0  # of the shot, in seconds; 0 makes it cut
    bearing: float = 0.0  # the car's, smoothed
    spot: Vec3 = (0.0, 0.0, 0.0)  # of a roadside camera

    @property
    def title(self) -> str:
        """The present shot's name."""
        return list(_SHOTS)[self.shot % len(_SHOTS)]

    def cut(self, step: int = 1) -> None:
        """Go to the next shot, or with -1 the last."""
        self.shot, self.age = self.shot + step, 0.0


@system(phase="camera")
def direct_cameras(
    director: Director, camera: Camera, pose: Transform, entity: Entity, world: World, dt: float, course: Course
) -> None:
    car, subject = world.get(director.target, Car), world.get(director.target, Transform).position
    if director.age > _SHOT_SECONDS and not director.circling:
        director.cut()
    if not director.age:
        road = course.road
        along = world.get(director.target, Footing).along + 12 + 0.5 * _SHOT_SECONDS * abs(car.speed)
        x, z = road.at(along, math.copysign(road.width / 2 + 1.5, road.sample_one(road.curvatures, along)))
        director.spot = x, course.ground.height_at(x, z) + 2.6, z
        director.bearing = car.heading - car.slip
        world.emit(Jumped(entity))
    director.age += dt
    director.bearing += math3d.wrap_angle(car.heading - car.slip - director.bearing) * 3 * dt
    pose.position, camera.fov = _viewpoint(director, subject, course)
    x, y, z = subject + (0.0, 1.0, 0.0) - pose.position
    turn = math3d.atan2(-x, -z) + director.aside * math.radians(camera.fov)
    pose.rotation = math3d.euler(turn, math3d.atan2(y, math3d.hypot(x, z)) + 0.08 * math.radians(camera.fov))


def _viewpoint(director: Director, subject: Array, course: Course) -> tuple[Array, float]:
    shot = (2.4 + director.circling * director.age, *_CIRCLE) if director.circling else _SHOTS[director.title]
    if shot is None:
        fov = math.degrees(2 * math3d.atan2(6.5, math3d.length(subject - director.spot)))
        return director.spot, min(max(fov, 9.0), 60.0)
    turn, distance, height, fov = shot
    place = subject - math3d.forward(math3d.euler(director.bearing + turn)) * distance
    place[1] = max(subject[1] + height, course.ground.height_at(place[0], place[2]) + 0.8)
    return place, fov
