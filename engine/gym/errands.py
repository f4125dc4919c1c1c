"""A system that is in no schedule, and is run between ticks whenever it is wanted."""

from engine.ecs import World
from engine.ecs.functions import FunctionSystem
from engine.ecs.runtime import stretches
from engine.ecs.runtime.room import room
from engine.ecs.timetable import Ticket
from engine.gym import stepping
from engine.kernel.words import new_words

_TRIAL = 32  # runs, after which one that mostly needs Python is left to it


class Errand:
    """Once Python has run the `system`, machine code can, by the ticket in its `row`."""

    def __init__(self, system: FunctionSystem) -> None:
        self.system = system
        self.row = new_words(stretches.WIDTH)
        self.row[stretches.SYSTEM] = id(system)
        self._row_address = self.row.ctypes.data
        self._world: World | None = None
        self._is_for_python = False

    def turn_to(self, world: World) -> None:
        if world is not self._world:
            self._world = self.system.world = world
            self.system._take_ticket(Ticket(self.row, world._stamp))

    def run(self, world: World) -> None:
        self.turn_to(world)
        if not stepping.EXPORTS["run_alone"].for_python(world._ticks.address, self._row_address, room.address):
            self.run_slowly()

    def run_slowly(self) -> None:
        self.system.world._activate()
        if self._is_for_python:
            self.system(self._world)
            return
        self.system.process(0.0)
        usage = self.system.usage
        if usage.turns >= _TRIAL and usage.share > 0.5:
            self._is_for_python = True
            self.row[stretches.STAMP] = 0
