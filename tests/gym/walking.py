"""A tiny game and its task, in a module that a new process can import."""

from dataclasses import dataclass
from pathlib import Path

from engine import Actions, Body, Outcome, Transform, World, system
from engine.gym import Task
from engine.runner import GameLogic


@dataclass
class Walker:
    player: int


@system(phase="input")
def walking(walker: Walker, body: Body, pose: Transform, actions: Actions, world: World):
    own = actions.player(walker.player)
    body.velocity[0] = 60 * own.axis("left", "right") * (1 + own.held("run"))
    pose.position[1] = world.rng.random()
    if pose.position[0] > 20.5:
        world.set_resource(Outcome("There"))


class Corridor(GameLogic):
    """Each player goes a metre in a tick, or two at a run."""

    name = "corridor"
    asset_folders = [Path(__file__).parent]

    def setup(self, world):
        for player in (1, 2):
            world.spawn(Transform((0, world.rng.random(), 0)), Body(), Walker(player))

    def plugins(self):
        return [walking]


class Walk(Task):
    game_type, axes, buttons, players, seconds, limit = Corridor, [("left", "right")], ["run"], 2, 1.0, 100.0

    def observe(self, world, player):
        return [world.columns(Transform).position[player - 1, :2]]

    def score(self, world, player):
        return world.columns(Transform).position[player - 1, 0]
