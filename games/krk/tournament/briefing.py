"""The screen before each bout: the opponent in his arena, and the choice of a prize."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from engine import Body, Camera, Model, Transform, World, math3d
from engine.animation import AnimationPlugin, Animator
from engine.collision import Solid
from engine.kits.combat import Health, Supply
from engine.runner import default_plugins
from engine.scene import BlinkPlugin, BlobShadow, Light
from engine.ui import Box, Canvas, Item, Menu, widgets
from games.krk import arena
from games.krk.tournament.bouts import Stage


class Briefing(Menu):
    def __init__(self, stage: Stage, start: Callable[[], object], music: str) -> None:
        self.stage = stage
        self.start = start
        bout = stage.bout
        upgrades = stage.tournament.upgrades
        self.opponent = stage.tournament.fighters[bout.opponent]
        items = [Item(upgrades[name].label, partial(self._take, name), upgrades[name].about) for name in bout.prizes]
        subtitle = f"Bout {stage.number} of {len(stage.rules.bouts)}" + (": choose a prize, and fight" if items else "")
        items = items or [Item("Fight", start)]
        super().__init__(bout.title, items, subtitle, backdrop=self._scene(), music=music, aside=self._notes)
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
        size = opponent.radius
        pose = Transform((x + 1.5 * size, 6, z - 4.8 * size), math3d.euler(2.5))
        craft = world.spawn(pose, Model(opponent.model), Body(spin=(0, 0.35, 0)), BlobShadow(2 * size, 0))
        if opponent.animated:
            world.add(craft, Animator("cruise"))
        world.spawn(Transform((x, 22, z - 2 * size)), Light("white", 1.0, 70))
        world.spawn(Transform((x, 6 + 0.9 * size, z), math3d.euler(pitch=-0.27)), Camera(50, 1.0, 2600))
        world.add_plugins(AnimationPlugin(), BlinkPlugin(), defaults=default_plugins())
        return world

    def _notes(self, canvas: Canvas, room: Box) -> None:
        stage, theme = self.stage, canvas.theme
        inside = widgets.panel(canvas, room.place("bottom", min(room.w, 600), 200, dy=14))
        for n, (head, text) in enumerate(
            ((self.opponent.label, self.opponent.about), (stage.arena.label, stage.arena.about))
        ):
            top = inside.y + 96 * n
            canvas.text(head, (inside.x, top), 22, theme.accent, "top left", width=inside.w)
            canvas.paragraph(text, inside._replace(y=top + 28), 16)
        left = Box(room.x - 480, 486, 420, 100)
        canvas.paragraph(stage.bout.story, left, 19)
        won = (name for title, name in stage.progress.prizes.items() if title != stage.bout.title)
        counts = Counter(stage.tournament.upgrades[name].label for name in won if name in stage.tournament.upgrades)
        if counts:
            widgets.caption(canvas, "Fitted", (left.x, left.y + 96))
            fitted = ", ".join(label + (f" ({count})" if count > 1 else "") for label, count in counts.items())
            canvas.paragraph(fitted, left._replace(y=left.y + 108), 16, theme.dim)
