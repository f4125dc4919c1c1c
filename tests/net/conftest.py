from contextlib import ExitStack
from dataclasses import dataclass

import pytest

from engine import Actions, Body, Camera, Model, System, Transform
from engine.input import Players
from engine.net import Guest, Host
from engine.runner import Outcome, Runner
from engine.scene import Cue
from tests.app.sample import Sample
from tests.net.relay import Relay


@dataclass
class Jogger:
    number: int = 1
    luck: float = 0.0
    shots: int = 0


class Jogging(System, phase="input"):
    def __init__(self, goal):
        self.goal = goal

    def process(self, dt):
        world = self.world
        for _, (jogger, pose, body) in world.query(Jogger, Transform, Body):
            actions = world.resource(Actions).player(jogger.number)
            body.velocity[0], jogger.luck = 4 * actions.axis("left", "right"), jogger.luck + world.rng.random()
            if actions.pressed("fire"):
                jogger.shots += 1
                world.emit(Cue("spark", pose.position.copy()))
            if pose.position[0] >= self.goal and not world.find_resource(Outcome):
                world.set_resource(Outcome(f"{Players.of(world)[jogger.number]} wins", delay=0.1))


class Jog(Sample):
    """A lane for each player."""

    max_players, max_entities = 8, 64
    systems = Sample.__mro__[1].systems

    def setup(self, world):
        for number in Players.of(world):
            world.spawn(Transform((0, 0, number)), Body(), Model(), Jogger(number))
            world.spawn(Transform((0, 0, 10 + number)), Camera(player=number))

    def plugins(self):
        return [Jogging(self.options.goal)]

    def bot_for(self, player):
        return lambda world: {"right": (world.tick // 7 + player) % 4 / 4, "fire": float(world.tick % 40 == player)}


class Table:
    """A host and its guests in one process, on real sockets, under a clock that the test turns."""

    def __init__(self, stack, players=2, trip=0.0, loss=0.0, goal=1e9, game=Jog, options=None, seed=5, **more):
        self.now, self.stack, self.game, self.news = 0.0, stack, game, []
        runner = Runner(game(), seed=seed, options={"goal": goal} if options is None else options)
        self.host = stack.enter_context(Host(runner, "127.0.0.1:0", players=players, clock=self.clock, **more))
        self.relay, self.peers, self.hands = Relay(self.host.port, trip, loss, self.clock), [self.host], {}
        self.host.on_news = self.news.append
        stack.callback(self.relay.close)

    def clock(self):
        return self.now

    def join(self, game=None, **more):
        guest = Guest(Runner((game or self.game)()), self.relay.address, clock=self.clock, **more)
        guest.ready, guest.on_news = True, self.news.append
        self.peers.append(self.stack.enter_context(guest))
        self.until(lambda: guest.admitted or guest.problem)
        return guest

    def start(self):
        self.until(lambda: self.host.all_ready)
        self.host.start()

    def step(self, ticks=1):
        for _ in range(ticks):
            self.now += 1 / 60
            for peer in self.peers:
                self.relay.pump()
                peer.poll()
                peer.advance(self.hands.get(peer) or peer.runner.game.bot_for(peer.seat))

    def until(self, condition, seconds=30):
        for _ in range(seconds * 60):
            if condition():
                return
            self.step()
        raise AssertionError("it did not come about")

    def finish(self, tick):
        """Run all to one confirmed tick, and return their hashes."""
        for peer in self.peers:
            peer.timeline.limit = tick
        self.until(lambda: not any(peer.playing for peer in self.peers))
        return {peer.runner.world.state_hash() for peer in self.peers}


@pytest.fixture
def table():
    with ExitStack() as stack:
        yield lambda *arguments, **more: Table(stack, *arguments, **more)
