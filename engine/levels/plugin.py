"""The plugin that carries out changes of level between one tick's work and the next's."""

from collections.abc import Callable, Sequence
from functools import partial

from engine.ecs import System, World
from engine.levels import files
from engine.levels.changing import KnowsComponents, carry_out_requests
from engine.levels.state import Levels
from engine.scene import HierarchyPlugin


class LevelSystem(System, phase="input"):
    def __init__(self, components: Sequence[type]) -> None:
        self.components = components

    def process(self, dt: float) -> None:
        carry_out_requests(self.world, self.components)


class LevelPlugin(KnowsComponents):
    """Serves `change_level`, `add_level` and `drop_level`. `components` are your own classes that levels may name."""

    requires = (HierarchyPlugin,)

    def systems(self) -> Sequence[System]:
        return [LevelSystem(self.components)]

    def resources(self) -> Sequence[object]:
        return [Levels()]

    def loading_due(self, world: World) -> Sequence[Callable[[], object]]:
        wanted = [one.level for one in world.resource(Levels).requests if one.what != "drop"]
        unread = [level for level in wanted if not files.is_ready(world.assets, level)]
        return [partial(files.read_ahead, world.assets, level, self.components) for level in unread]
