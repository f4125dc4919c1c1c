"""The end of the campaign: the wing flies past what is left of the Leviathan, and the last words are typed."""

import numpy as np

from engine import Body, Camera, Model, Transform, World, math3d
from engine.animation import AnimationPlugin
from engine.kits.flight import Cruise
from engine.runner import default_plugins
from engine.ui import Canvas, Screen, faded
from games.spacecombat.asteroids import strew_asteroids
from games.spacecombat.data import SCENERY, WIRES, Data
from games.spacecombat.spawning import spawn_gate, spawn_ship
from games.spacecombat.visor import AMBER, DEEP, brackets, heading_tape
from games.spacecombat.wrecks import Grave, break_up

_GRAVE, _EYE = np.array([0.0, 0.0, -300.0]), np.array([900.0, 250.0, 330.0])
_WING = ((8, -12, -66), (-16, -22, -118), (58, -22, -125))  # in the camera's frame
_ADRIFT = 5.0  # seconds for which the pieces have been drifting
_LETTERS = 45.0  # a second
_LINGER = 3.5  # seconds for which a line stays once it is whole


def aftermath(data: Data) -> World:
    """The flagship in pieces before the gate, and the player's ship with its wing."""
    world, last = World(4, 4096), data.campaign[-1]
    world.warn_of_unserved = False  # nobody flies here
    world.add_plugins(AnimationPlugin(), defaults=default_plugins())
    spawn_gate(world, data.mission, data.skies[last.sky])
    clear = [(*_GRAVE, 750), (*_EYE, 500), (*data.mission.gate, data.mission.clearing)]
    for rocks in last.rocks:
        strew_asteroids(world, rocks, data.mission.reach, clear, SCENERY)

    flagship = data.ships["flagship"]
    pose = Transform(_GRAVE, math3d.euler(np.pi + 0.15, 0.1, 0.2), flagship.scale)
    hull = world.spawn(pose, Model(flagship.model), Grave(260 * flagship.scale))
    break_up(world, hull, data.pieces.get(flagship.model, {}))
    for _, (place, body, _) in world.query(Transform, Body, Model):
        place.position += body.velocity * _ADRIFT
        body.velocity *= 0.25
        body.spin *= 0.5

    view = math3d.look_rotation(_GRAVE - (0, 50, 0) - _EYE)
    world.spawn(Transform(_EYE, view), Camera(fov=46, near=2, far=9000, layers=~WIRES))
    heading = math3d.rotate(view, (0.7, 0.05, -0.7))
    for kind, offset in zip([data.player, *(data.ships[name] for name in last.wingmen)], _WING):
        ship = spawn_ship(world, kind, _EYE + math3d.rotate(view, offset), heading, 0)
        world.remove(ship, Cruise)
        world.add(ship, Body(heading * 2.5, drag=0.05))
    return world


class Ending(Screen):
    """Each paragraph is typed in turn. The last stays, over the pilot's record."""

    name = "The end"
    music = "spacecombat/title.ogg"

    def __init__(self, data: Data, score: float) -> None:
        self.backdrop = aftermath(data)
        self.title, self.paragraphs = data.mission.ending_title, data.mission.ending
        self.record = f"{len(data.campaign)} missions on {data.difficulty}  ·  {score:,.0f} points"
        self.number = 0  # of the paragraph that is shown
        self.shown_for = 0.0

    @property
    def _is_at_the_last(self) -> bool:
        return self.number == len(self.paragraphs) - 1

    def update(self, dt: float) -> None:
        self.shown_for += dt
        if self.shown_for > len(self.paragraphs[self.number]) / _LETTERS + _LINGER and not self._is_at_the_last:
            self._go_on()

    def _go_on(self) -> None:
        self.number += 1
        self.shown_for = 0.0

    def command(self, command: str) -> None:
        if command == "accept" and not self._is_at_the_last:
            self._go_on()
        elif command in ("accept", "back"):
            super().command("back")

    def draw(self, canvas: Canvas) -> None:
        heading_tape(canvas, self.title, self.record)
        words = canvas.translated(self.paragraphs[self.number])
        lines, step = canvas.wrap(words, 720, 22), canvas.line_height(22)
        plate = canvas.area.place("bottom", 780, 28 + step * len(lines), dy=-44)
        canvas.rect(plate, faded(DEEP, 0.75))
        brackets(canvas, plate, AMBER)
        letters = int(self.shown_for * _LETTERS)
        for number, line in enumerate(lines):
            start = plate.at("top", -canvas.measure(line, 22, "regular") / 2, 14 + step * (number + 0.5))
            canvas.text(line[: max(letters, 0)], start, 22, face="regular")
            letters -= len(line) + 1
        self.draw_hints(canvas, ("accept", "Main menu" if self._is_at_the_last else "Go on"))
