"""A pack that is open during play, worked by mouse, keys (Tab) or gamepad (Back). A click on a thing picks it up."""

from dataclasses import dataclass, field

from engine import Actions, App, Body, Camera, Model, System, Transform, math3d
from engine.collision import pick
from engine.ui import Button, Panel, Row, ScrollList, Slider, Text, TextField, Toggle

COLORS, SHAPES = ("Coral", "Gold", "Teal", "Orchid"), ("cube", "sphere", "cone")


@dataclass
class Pack:
    things: list[str] = field(default_factory=lambda: [f"{color} {shape}" for color in COLORS for shape in SHAPES])


@dataclass
class Loot:
    name: str


class Gathering(System):
    def process(self, dt: float) -> None:
        actions = self.world.resource(Actions)
        pointer = actions.axis("point_left", "point_right"), actions.axis("point_down", "point_up")
        hit = pick(self.world, *camera.ray(eye, pointer)) if actions.pressed("take") else None
        if hit and self.world.has(hit.entity, Loot):
            pack.things.append(self.world.get(hit.entity, Loot).name)
            self.world.despawn(hit.entity)


def drop() -> None:
    if pack.things:
        name = pack.things.pop(shown.value)
        color, shape = name.split()
        place = Transform(world.rng.uniform((-1, 0.6, -3), (5, 0.6, 3)), scale=size.value)
        world.spawn(place, Model(shape, color), Body(spin=(0, 2 * spinning.value, 0)), Loot(name))


app = App("Inventory")
app.bind(take=["mouse:left"], point_left=["mouse:x-"], point_right=["mouse:x+"])
app.bind(point_up=["mouse:y+"], point_down=["mouse:y-"])
app.add(Gathering())
world = app.world
pack = world.set_resource(Pack())
world.spawn(eye := Transform((0, 7, 9), math3d.euler(pitch=-0.65)), camera := Camera(fov=45))
world.spawn(Transform(scale=60), Model("plane", "#46566b"))

owner = TextField("Name", "Wanderer", longest=20)
shown = ScrollList(lambda: pack.things, chosen=lambda number: drop())
size, spinning = Slider("Size", 1, low=0.5, high=2, step=0.1), Toggle("Spinning", True)
buttons = Row(Button("Drop", drop), Button("Sort", lambda: pack.things.sort()))
summary = Text(lambda: f"{owner.value} carries {len(pack.things)} things.")
app.ui.panels.append(Panel(owner, summary, shown, size, spinning, buttons, title="Pack", anchor="left"))
for _ in range(3):
    drop()
app.run()
