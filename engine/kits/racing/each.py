"""Systems that are classes, with settings, but whose work is done by compiled functions of one entity."""

from engine.ecs import FunctionSystem, System


class EachSystem(System):
    """Runs its `steps` in turn. They have no place in the schedule, and read no events."""

    steps: tuple[FunctionSystem, ...] = ()

    def prepare(self) -> None:
        for step in self.steps:
            step.world = self.world
            step.prepare()

    def process(self, dt: float) -> None:
        for step in self.steps:
            step.world = self.world
            step.process(dt)
