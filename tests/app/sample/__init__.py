"""The smallest game that uses all that the engine gives one: walk right to win."""

from dataclasses import dataclass
from pathlib import Path

from engine import Actions, Body, Camera, Game, Model, System, Transform, math3d
from engine.collision import Collider
from engine.content import add_asset_folder
from engine.physics.body import move_bodies
from engine.runner import Outcome
from engine.scene import Cue

add_asset_folder(Path(__file__).parent)


@dataclass
class Options:
    goal: float = 4.0


@dataclass
class Walker:
    goal: float = 0.0
    luck: float = 0.0


class Walking(System):
    def process(self, dt):
        world, actions = self.world, self.world.resource(Actions)
        for _, (walker, pose, body) in world.query(Walker, Transform, Body):
            body.velocity[0] = 4 * actions.axis("left", "right")
            walker.luck += world.rng.random()
            world.stats["firing"] += actions.held("fire")
            if actions.pressed("fire"):
                world.stats["shots"] += 1
                world.emit(Cue("spark", pose.position + (0, 1, 0)))
            if actions.pressed("crash"):
                raise RuntimeError(f"asked for at tick {world.tick}")
            if pose.position[0] >= walker.goal and not world.find_resource(Outcome):
                world.stats["wins"] += 1
                world.set_resource(Outcome("Home", True, world.time, is_time=True, lines=[("Steps", "4")], delay=0.5))


class Sample(Game):
    name, title = "sample", "Sample"
    counters = ("shots", "wins")
    options = Options()
    remembered = ("goal",)

    def arguments(self, parser):
        parser.add_argument("--goal", type=float)

    def setup(self, world):
        world.spawn(Transform((0, 4, 10), math3d.euler(pitch=-0.35)), Camera())
        world.spawn(Transform((0, -0.5, 0), scale=(20, 1, 20)), Model("plane", "#607060"))
        world.spawn(Transform(), Body(), Model("cube", "orange"), Collider(0.9), Walker(self.options.goal))

    def systems(self):
        return [Walking(), move_bodies]

    def bot(self):
        return lambda world: {"right": 0.7, "fire": float(world.tick % 30 == 0)}

    def hud(self, canvas, world):
        canvas.text(f"Shots {world.stats['shots']}", canvas.area.at("top left"), anchor="top left")

    def shortcuts(self):
        return {"save": self.app.save}
