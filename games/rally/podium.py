"""The end of the championship: the first three cars past the last arch, with fireworks over them."""

from dataclasses import replace
from functools import partial

from engine import Transform, Vec3, World, math3d, script
from engine.kits.racing import Race, Racer, spawn_course
from engine.scene import Cue, Light, Parent
from engine.scripts import wait
from engine.ui import Box, Canvas, Item, Menu, widgets
from games.rally.championship import YOU, Progress
from games.rally.data import Catalogue, Options
from games.rally.livery import CREAM, GOLD, INK, ORANGE, RED, rally_plate, slanted
from games.rally.match import RallyMatch
from games.rally.menus import Scenic
from games.rally.rules import ordinal
from games.rally.service import draw_points
from games.rally.spawning import spawn_camera, spawn_entrant
from games.rally.wear import Wear

_STEPS = ((25.0, 0.0), (22.0, 3.6), (22.0, -3.6))  # metres past the finish and to the right, for each place
_COLORS = (RED, GOLD, "#7ad8ff", ORANGE, "#b6ff7a")
_DIRT = 0.45


@script
async def fireworks(world: World, middle: Vec3) -> None:
    while True:
        place = middle + world.rng.uniform((-22, 0, -22), (22, 9, 22))
        world.emit(Cue("fireworks", place, tint=_COLORS[int(world.rng.integers(len(_COLORS)))]))
        await wait(world.rng.uniform(0.2, 0.6))


def spawn_podium(world: World, data: Catalogue, options: Options, final: Progress) -> None:
    course = data.course(options)
    road, finish = course.road, course.road.checkpoints[-1]
    spawn_course(world, course, data.weather(options))
    world.set_resource(Race(start=float("inf")))
    for (name, _), (past, aside) in zip(data.championship.table(final), _STEPS):
        spawn_entrant(world, data, replace(options, progress=final), name, (finish + past, aside), Racer(name))
    for _, wear in world.each(Wear):
        wear.dirt = _DIRT
    for lamp in [lamp for lamp, _ in world.query(Light, Parent)]:
        world.despawn(lamp)  # their beams would shine into the camera

    eye = course.ground.place(road.at(finish + 33.5, 0.6), lift=1.7)
    arch = course.ground.place(road.at(finish), lift=6.0)
    world.add(spawn_camera(world, data, options), Transform(eye, math3d.look_rotation(arch - eye)))
    world.spawn(Transform(eye + (0, 5, 0)), Light(CREAM, intensity=1.5, radius=42.0))
    world.start(fireworks, course.ground.place(road.at(finish - 20.0), lift=19.0))


class Podium(Menu):
    """Its items lie side by side at the foot, which leaves the window to the cars."""

    def __init__(self, game: RallyMatch) -> None:
        self.championship, self.final = game.data.championship, game.progress_after(game.app.world)
        place, (champion, _) = self.championship.place(self.final), self.championship.table(self.final)[0]
        self.verdict = f"You win on {self.final.points[YOU]} points." if place == 1 else f"{champion} takes the title."
        self.scene = game.scene(partial(spawn_podium, final=self.final))
        super().__init__(
            "Champion" if place == 1 else f"{ordinal(place)} overall",
            [Item("Main menu", game.app.screens.pop), game.app.credits_item()],
            f"The championship, on {game.options.difficulty}",
            backdrop=self.scene,
            music=Scenic.MUSIC,
        )

    def command(self, command: str) -> None:
        super().command({"left": "up", "right": "down"}.get(command, command))

    def draw(self, canvas: Canvas) -> None:
        area = canvas.area
        plate = rally_plate(
            canvas, area.at("top left", dy=6), area.w * 0.6, canvas.translated(self.title), self.subtitle
        )
        strip = plate.place("bottom left", canvas.measure(self.verdict, 22, "italic") + 44, 38, dx=-20, dy=38)
        slanted(canvas, strip, INK)
        canvas.text(self.verdict, strip.at(), 22, None, "center", face="italic")
        draw_points(canvas, area.place("top right", 150 * canvas.text_size + 16, 0), self.championship, self.final)
        self._name_the_cars(canvas)
        self.boxes = dict(enumerate(area.place("bottom", 420, 44).columns(len(self.items), gap=8)))
        for index, box in self.boxes.items():
            slanted(canvas, box, RED if index == self.selected else canvas.theme.panel)
            canvas.text(canvas.translated(self.items[index].label), box.at(), 23, None, "center", face="italic")

    def _name_the_cars(self, canvas: Canvas) -> None:
        places = [name for name, _ in self.championship.table(self.final)]
        for _, (racer, pose) in self.scene.query(Racer, Transform):
            words = f"{places.index(racer.name) + 1}  {racer.name}"
            (x, y), _depth = canvas.project(pose.position + (0, 2.0, 0))
            tag = Box(x, y, 0, 0).place("bottom", canvas.measure(words.upper(), 20, canvas.theme.heading_face) + 30, 34)
            slanted(canvas, tag, INK)
            widgets.heading(canvas, words, tag.at(), 20, GOLD if racer.name == places[0] else CREAM)
