"""The screen before each bout: the opponent in his arena, and the choice of a prize."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from engine import Body, Camera, Model, Transform, World, math3d
from engine.animation import AnimationPlugin, Animator
from engine.collision import Solid
from engine.kits.combat import Health, Supply
from engine.kits.missions import Briefing
from engine.runner import default_plugins
from engine.scene import BlinkPlugin, BlobShadow, Light
from engine.ui import Item, RichText, escaped
from games.krk import arena
from games.krk.tournament.bouts import Stage


class BoutBriefing(Briefing):
    def __init__(self, stage: Stage, start: Callable[[], object], music: str) -> None:
        self.stage = stage
        self.start = start
        bout = stage.bout
        upgrades = stage.tournament.upgrades
        self.opponent = stage.tournament.fighters[bout.opponent]
        items = [Item(upgrades[name].label, partial(self._take, name), upgrades[name].about) for name in bout.prizes]
        subtitle = f"Bout {stage.number} of {len(stage.rules.bouts)}" + (": choose a prize, and fight" if items else "")
        items = items or [Item("Fight", start)]
        super().__init__(
            bout.title,
            items,
            subtitle,
            story=bout.story,
            notes=self._fitted(),
            details=[_entry(self.opponent.label, self.opponent.about), _entry(stage.arena.label, stage.arena.about)],
            backdrop=self._scene(),
            music=music,
        )
        if (chosen := stage.progress.prizes.get(bout.title)) in bout.prizes:  # it is being fought again
            self.selected = bout.prizes.index(chosen)

    def _take(self, name: str) -> None:
        self.stage.progress.prizes[self.stage.bout.title] = name
        self.start()

    def _scene(self) -> World:
        stage = self.stage
        world = World(3, 8192)
        opponent = self.opponent
        arena.build(world, stage.data, stage.arena, stage.clearings)
        for entity in {*world.entities(Solid).tolist(), *world.entities(Supply).tolist()}:  # nothing fights here
            world.remove(entity, Solid, Supply, Health)
        x, z = stage.data.match.start
        size, ground = opponent.radius, float(stage.arena.floor.height_at(x, z - 40)) + 1
        pose = Transform((x + 1.5 * size, ground + 6, z - 4.8 * size), math3d.euler(2.5))
        craft = world.spawn(pose, Model(opponent.model), Body(spin=(0, 0.35, 0)), BlobShadow(2 * size, 0, ground))
        if opponent.animated:
            world.add(craft, Animator("cruise"))
        world.spawn(Transform((x, ground + 22, z - 2 * size)), Light("white", 1.0, 70))
        world.spawn(Transform((x, ground + 6 + 0.9 * size, z), math3d.euler(pitch=-0.27)), Camera(50, 1.0, 2600))
        world.add_plugins(AnimationPlugin(), BlinkPlugin(), defaults=default_plugins())
        return world

    def _fitted(self) -> list[tuple[str, str]]:
        """A note of the prizes from the other bouts, if there are any."""
        stage, upgrades = self.stage, self.stage.tournament.upgrades
        won = (name for title, name in stage.progress.prizes.items() if title != stage.bout.title)
        counts = Counter(upgrades[name].label for name in won if name in upgrades)
        labels = [f"{label} ({count})" if count > 1 else label for label, count in counts.items()]
        return [("Fitted", ", ".join(labels))] if labels else []


def _entry(heading: str, words: str) -> RichText:
    return RichText(f"[color=accent][b]{escaped(heading)}[/b][/color]\n{escaped(words)}", size=17)
