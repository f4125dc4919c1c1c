"""Mini golf on a course drawn in text. Aim, hold Space to charge, and let go to putt."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine import (
    Actions,
    Array,
    Body,
    Camera,
    Color,
    Game,
    Model,
    Outcome,
    Plugin,
    System,
    Transform,
    Vec3,
    World,
    math3d,
    system,
)
from engine.app import Bot
from engine.collision import Collider, Contact, Solid, SolidPlugin, raycast
from engine.content import Unsigned, load_mesh, read_data, register_mesh
from engine.scene import (
    BlobShadow,
    CameraRigPlugin,
    ChaseCamera,
    Cue,
    Environment,
    Jumped,
    Parent,
    Trail,
)
from engine.ui import Canvas, Theme, widgets

RADIUS, CUP, TOP_SPEED, DRAG, MOST_STROKES = 0.13, 0.28, 13.0, 0.9, 8
RAILS, OBSTACLES = 1, 2  # collision layers
GREEN = "tosbx.123"  # the symbols that rails go around
VERDICTS = {-2: "Eagle!", -1: "Birdie!", 0: "Par", 1: "Bogey", 2: "Double bogey"}


@dataclass
class Shape:
    mesh: str
    tint: Color
    size: Vec3
    at: Vec3 = (0, 0, 0)
    bounce: Unsigned = 0.0  # with none, the ball passes through
    spin: float = 0.0

    def spawn(self, world: World, place: Array, yaw: float = 0.0, layer: int = OBSTACLES) -> None:
        turn, half = math3d.euler(yaw), np.divide(self.size, 2)
        pose = Transform(place + math3d.rotate(turn, self.at), turn, self.size)
        entity = world.spawn(pose, Model(self.mesh, self.tint), Body(spin=(0, self.spin, 0)))
        if self.bounce:
            rounded = Collider(half[2] / max(self.size), (0.5 - half[2] / self.size[0], 0.5, 0), layer)
            world.add(entity, rounded, Solid(bounce=self.bounce))


@dataclass
class Hole:
    title: str
    par: int
    corner: Vec3
    map: list[str]

    def find(self, symbols: str) -> list[Array]:
        """The middles of the squares that have these symbols, in the order of the symbols."""
        squares = [(mark, (x, 0, z)) for z, row in enumerate(self.map) for x, mark in enumerate(row)]
        return [np.add(self.corner, at) for symbol in symbols for mark, at in squares if mark == symbol]


@dataclass
class Course:
    sky: Environment
    land: list[Shape]
    rail: list[Shape]
    squares: dict[str, list[Shape]]
    holes: list[Hole]


@dataclass
class Ball:
    hole: int = 0
    strokes: int = 0
    aim: float = 0.0
    power: float = 0.0
    charging: float = 0.0
    ended: float = -1.0  # when this hole was finished; negative while it is in play


def the_ball(world: World) -> tuple[Ball, Transform, Body]:
    return next(parts for _, parts in world.query(Ball, Transform, Body))


@system(phase="input")
def putting(ball: Ball, pose: Transform, body: Body, actions: Actions, world: World, dt: float) -> None:
    ball.aim -= actions.axis("left", "right") * (0.4 if actions.held("fine") else 1.6) * dt
    pose.rotation = math3d.euler(ball.aim)
    body.velocity = math3d.clamp_length(body.velocity, max(math3d.length(body.velocity) - 0.3 * dt, 0))
    body.velocity[1], pose.position[1] = 0, RADIUS if ball.ended < 0 else max(pose.position[1] - dt, -0.2)
    ready = ball.ended < 0 and not body.velocity.any()
    if ready and actions.released("putt") and ball.power:
        body.velocity = math3d.forward(pose.rotation) * ball.power * TOP_SPEED
        ball.strokes += 1
        world.emit(Cue("putt", pose.position.copy()))
    ball.charging = ball.charging + dt if ready and actions.held("putt") else 0
    ball.power = 1 - abs(ball.charging / 1.4 % 2 - 1)
    for _, (_, dot) in world.query(Parent, Model):
        dot.visible, dot.tint = ready, (1, 1 - ball.power, 1 - ball.power)


class Rules(System):
    def __init__(self, holes: list[Hole]) -> None:
        self.holes = holes

    def process(self, dt: float) -> None:
        world, (ball, pose, body) = self.world, the_ball(self.world)
        hole, speed = self.holes[ball.hole], math3d.length(body.velocity)
        for contact in world.events(Contact):
            if contact.speed > 0.5:
                world.emit(Cue("knock", contact.point))
        body.drag = 5 if any(abs(sand - pose.position).max() < 0.5 for sand in hole.find("s")) else DRAG
        cup = hole.find("o")[0] + (0, RADIUS, 0)
        sunk = math3d.length(cup - pose.position) < CUP and speed < 4
        if ball.ended < 0 and (sunk or (ball.strokes >= MOST_STROKES and not speed)):
            ball.ended, body.velocity = world.time, (0, 0, 0)
            ball.strokes += not sunk
            world.stats.update({"strokes": ball.strokes, "par": hole.par, hole.title: ball.strokes})
            if sunk:
                pose.position = cup
                world.emit(Cue("sunk", cup))
            if hole is self.holes[-1]:
                over = world.stats["strokes"] - world.stats["par"]
                card = [(each.title, f"{world.stats[each.title]} (par {each.par})") for each in self.holes]
                title = f"{abs(over)} {'over' if over > 0 else 'under'} par" if over else "Level par"
                world.set_resource(Outcome(title, over <= 0, world.stats["strokes"], lines=card, lower_is_better=True))
        elif 0 <= ball.ended < world.time - 2.5 and hole is not self.holes[-1]:
            ball.hole = ball.hole + 1
            ball.strokes = 0
            ball.aim = 0
            ball.ended = -1
            pose.position = self.holes[ball.hole].find("t")[0] + (0, RADIUS, 0)
            world.emit(Jumped(world.first(Ball)))


class MiniGolf(Game):
    name, title = "minigolf", "Mini Golf"
    asset_folders = [Path(__file__).parent / "assets"]
    counters = ("strokes", "par")
    theme = Theme(accent="gold", dim="#e4eef4")

    def load(self) -> None:
        for name in ("turf", "water"):
            register_mesh(name, load_mesh("plane").with_material(shader=f"minigolf/{name}.glsl"))
        self.course = read_data("minigolf/course.toml", Course)

    def setup(self, world: World) -> None:
        world.set_resource(self.course.sky)
        for shape in self.course.land:
            shape.spawn(world, np.zeros(3))
        for hole in self.course.holes:
            green = {tuple(place) for place in hole.find(GREEN)}
            for symbol, shapes in self.course.squares.items():
                for place in hole.find(symbol):
                    for shape in shapes:
                        shape.spawn(world, place)
                    for yaw in np.arange(4) * np.pi / 2:
                        beside = tuple(np.round(place + math3d.forward(math3d.euler(yaw))))
                        if tuple(place) in green and beside not in green:
                            for shape in self.course.rail:
                                shape.spawn(world, place, yaw, RAILS)
        pose = Transform(self.course.holes[0].find("t")[0] + (0, RADIUS, 0), scale=2 * RADIUS)
        ball = world.spawn(pose, Ball(), Body(drag=DRAG), Collider(layers=4), Solid(mass=1, bounce=0.8))
        world.add(ball, Model("sphere", glow=0.2), Trail("#ffffff80", 0.12, 0.4), BlobShadow(0.4, height=0.1))
        for step in range(1, 9):
            world.spawn(Transform(), Parent(ball, (0, 0, -1.2 * step), scale=0.25), Model("sphere", shadow=False))
        world.spawn(Transform(), Camera(fov=50), ChaseCamera(ball, (0, 3.6, 4.6), (0, 0, -2.4), lag=0.1))

    def plugins(self) -> list[Plugin | System]:
        return [SolidPlugin(), CameraRigPlugin(), putting, Rules(self.course.holes)]

    def hud(self, canvas: Canvas, world: World) -> None:
        area, ball = canvas.area, the_ball(world)[0]
        hole, over = self.course.holes[ball.hole], world.stats["strokes"] - world.stats["par"]
        canvas.gradient(canvas.window.place("top", canvas.window.w, 150), "#082038d0", "#08203800")
        widgets.readout(canvas, f"Hole {ball.hole + 1} of {len(self.course.holes)}", hole.title, area.at("top left"))
        widgets.readout(canvas, "Strokes / par", f"{ball.strokes} / {hole.par}", area.at("top"), "center")
        widgets.readout(canvas, "Round", f"{over:+}" if over else "Even", area.at("top right"), "right")
        widgets.bar(canvas, area.place("bottom right", 240, 16), ball.power, "gold", "Power")
        hints = [("left right", "Aim"), ("fine", "Slowly"), ("putt", "Hold to putt")]
        widgets.hints(canvas, hints, area.at("bottom left"), "bottom left")
        if ball.ended >= 0:
            verdict = "Hole in one!" if ball.strokes == 1 else VERDICTS.get(ball.strokes - hole.par, "Next!")
            widgets.banner(canvas, verdict, world.time - ball.ended)

    def bot(self) -> Bot:
        def play(world: World) -> dict[str, float]:
            ball, pose, body = the_ball(world)
            ways = [goal + (0, RADIUS, 0) - pose.position for goal in self.course.holes[ball.hole].find("o321")]
            clear = (way for way in ways if not raycast(world, pose.position, way, math3d.length(way), mask=RAILS))
            way = next(clear, ways[-1])
            error = math3d.wrap_angle(ball.aim - math3d.bearing(way))
            if body.velocity.any() or abs(error) > 0.01:
                return {} if body.velocity.any() else Actions.split("left", "right", 20 * error)
            return {"putt": ball.power < min((DRAG * math3d.length(way) + 1.5) / TOP_SPEED, 0.95)}

        return play


if __name__ == "__main__":
    MiniGolf().main()
