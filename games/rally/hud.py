"""What is drawn over each player's view."""

import math
from functools import partial

import numpy as np

from engine import Outcome, Transform, World
from engine.input import Players, action_of_player
from engine.kits.racing import CAR_PARTS, Car, CarDamage, Footing, Ghost, Race, Racer, Weather, raindrops
from engine.ui import Box, Canvas, faded, widgets
from games.rally.boards import BEAT, draw_boards
from games.rally.codriver import calls, draw_calls
from games.rally.data import TAG_SECONDS, Stage
from games.rally.livery import CREAM, INK, rally_plate, slanted
from games.rally.maps import draw_cars_on_map, draw_map
from games.rally.rules import Livery, Player, time_left
from games.rally.tag import Tagger
from games.rally.views import MIRROR_SIZE, mirror_of, mirror_picture

_HINT_SECONDS = 5.0
_ASTRAY = 14.0  # metres from the middle of the road
_LAMPS = 8  # of the rev counter
_PLATE = 176.0  # the width of the map, and of the plates in tag


def draw_hud(canvas: Canvas, world: World, stage: Stage, number: int = 1) -> None:
    """In a network match, it is for the player with this number alone."""
    road, weather = stage.road, stage.weather
    players, time = world.query(Player, Car), world.resource(Race).clock(world)
    if names := Players.of(world):
        players = [entry for entry in players if entry[1][0].number == number]
        _name_tags(canvas, world, names, number)
    elif len(world.rows(CarDamage)):
        _rival_tags(canvas, world)
    margin, side = (canvas.margin, _PLATE) if len(players) == 1 else (canvas.margin * 0.6, 120.0)
    outcome = world.find_resource(Outcome)
    for entity, (player, car) in players:
        view = canvas.viewport(0 if names else player.seat)
        area = view.inset(canvas.margin, margin)
        draw_rain(canvas, view, weather, world.time, 0.06 + 0.45 * car.yaw_rate)
        beat, corner = (area, world.tick // BEAT), area.place("bottom left", side, side)
        dial = area.place("bottom right", 180 + 34 * canvas.text_size, 70, dx=-8)
        canvas.cached((corner, road), partial(draw_map, canvas, corner, road))
        canvas.cached((beat, "cars"), partial(draw_cars_on_map, canvas, corner, road, world, entity))
        _dial(canvas, dial, car)
        if world.has(entity, CarDamage):
            _damage(canvas, dial, world.get(entity, CarDamage))
        below = area if mirror_of(world, entity) is None else _mirror(canvas, area, player.seat, len(players))
        hinting = time < _HINT_SECONDS and (len(players) > 1 or bool(names))  # one who is alone has lessons
        if world.has(entity, Racer):
            draw_boards(canvas, area, world, entity, stage)
            warned = time > _HINT_SECONDS and _warnings(canvas, below, world, entity, time)
            if not (warned or outcome):
                row = below.place("top", area.w, 54, dy=72 * hinting)
                draw_calls(canvas, row, calls(stage.notes, road, world.get(entity, Footing).along, car.speed))
        elif not outcome:
            _tag(canvas, area, below, world, entity, time)
        if time < 0.8:
            _countdown(canvas, view.at(dy=-view.h * 0.1), time)
        if hinting:
            canvas.cached((beat, "keys"), partial(_hints, canvas, below, 1 if names else player.number, car.manual))
    if len(players) > 1:
        canvas.rect(canvas.window.place("center", canvas.window.w, 4), INK)
    if outcome:
        title = canvas.translated(outcome.title)
        width = min(canvas.measure(title.upper(), 54, canvas.theme.heading_face) + 92, canvas.area.w)
        box = canvas.window.place("center", width, 78, dy=-110 if len(players) == 1 else 0)
        rally_plate(canvas, box[:2], width, title, "")


def _mirror(canvas: Canvas, area: Box, seat: int, seats: int) -> Box:
    """Returns the room that is left below it."""
    box = area.place("top", *(side / (1 if seats == 1 else 1.5) for side in MIRROR_SIZE))
    canvas.rect(box.inset(-4), INK, radius=5)
    canvas.image(mirror_picture(seat), box, crop=(1, 0, 0, 1))
    return area._replace(y=area.y + box.h + 12, h=area.h - box.h - 12)


def _damage(canvas: Canvas, above: Box, damage: CarDamage) -> None:
    """A bar for each part that is harmed, which empties as it is."""
    harms = tuple((part, getattr(damage, part)) for part in CAR_PARTS if getattr(damage, part) >= 0.01)

    def draw() -> None:
        theme, width = canvas.theme, canvas.measure("STEERING", 13, spacing=0.1) + 48
        for n, (part, harm) in enumerate(reversed(harms), 1):
            slanted(canvas, row := above.place("top right", width, 36, dx=12, dy=-6 - 38 * n), theme.panel)
            color = theme.good if harm < 0.2 else theme.warning if harm < 0.5 else theme.danger
            widgets.bar(canvas, row.place("bottom", row.w - 24, 4, dy=-5), 1 - harm, color, part)

    canvas.cached((above, harms), draw)


def _name_tags(canvas: Canvas, world: World, names: dict[int, str], own: int) -> None:
    for _, (player, pose, livery) in world.query(Player, Transform, Livery):
        point, depth = canvas.project(pose.position + (0, 2.2, 0))
        if player.number != own and 4 < depth < 150:
            canvas.text(names[player.number], point, 18, livery.color, "bottom")


def _rival_tags(canvas: Canvas, world: World) -> None:
    """The name of the car that the player has to pass next."""
    wanted = world.get(world.first(Player), Racer).place - 1
    for _, (racer, pose) in world.query(Racer, Transform):
        if racer.place == wanted:
            point, depth = canvas.project(pose.position + (0, 2.0, 0))
            if 6 < depth < 70:
                box = Box(point[0], point[1], 0, 0).place("bottom", canvas.measure(racer.name, 16) + 16, 24, dy=-4)
                canvas.rect(box, canvas.theme.panel, radius=6)
                canvas.text(racer.name, box.at(), 16, None, "center")


def draw_rain(canvas: Canvas, view: Box, weather: Weather, time: float, lean: float) -> None:
    if weather.spray:
        starts, ends, widths, opacities = raindrops(time, lean * view.h / view.w)
        colors = np.column_stack([np.tile((0.85, 0.9, 1.0), (len(starts), 1)), opacities])
        canvas.lines(starts * view[2:] + view[:2], ends * view[2:] + view[:2], colors, widths)


def _plate(canvas: Canvas, box: Box) -> Box:
    slanted(canvas, box, canvas.theme.panel)
    return box.inset(16, 12)


def _warnings(canvas: Canvas, area: Box, world: World, entity: int, time: float) -> bool:
    """Says whether a warning has taken the place of the pace notes."""
    racer, warning = world.get(entity, Racer), ""
    if racer.missed or racer.wrong_way > 0.8:
        warning = "Missed a checkpoint" if racer.missed else "Wrong way"
    elif not racer.finished and 0 < (left := time_left(world)) < math.inf:
        warning = f"Finish in {math.ceil(left)}"
    if warning:
        _alert(canvas, area, warning)
    stopped = abs(world.get(entity, Car).speed) < 2
    if racer.missed or abs(world.get(entity, Footing).aside) > _ASTRAY or stopped:
        number = 1 if Players.of(world) else world.get(entity, Player).number  # in a match, all use the first keys
        keys = [(action_of_player(number, "rescue"), "Back to the road")]
        widgets.hints(canvas, keys, area.at("top", dy=79), "center", plate=True)
    elif racer.splits and time - racer.splits[-1] < 2.0 and not racer.finished:
        lead = next((ghost.lead for _, ghost in world.each(Ghost)), None)
        _split(canvas, area, racer, lead, world.resource(Race).laps)
    return bool(warning)


def _split(canvas: Canvas, area: Box, racer: Racer, lead: float | None, laps: int) -> None:
    lap, theme = racer.checkpoint == 1, canvas.theme
    label = f"Check {racer.checkpoint - 1}" if not lap else "Final lap" if len(racer.lap_starts) == laps else "Lap"
    time = widgets.clock(racer.splits[-1] - racer.lap_starts[-1 - lap])
    gain = "" if lead is None else f"  {-lead:+.2f}"
    named = canvas.measure(canvas.translated(label).upper(), 13, spacing=0.1) + 16
    box = _plate(canvas, area.place("top", named + canvas.measure(time + gain, 26) + 34, 40, dy=60))
    widgets.caption(canvas, label, box.at("left"), color=theme.accent)
    canvas.text(time, box.at("left", named), 26)
    if lead is not None:
        canvas.text(gain.strip(), box.at("right"), 26, theme.good if lead > 0 else theme.danger, "right")


def _alert(canvas: Canvas, area: Box, words: str) -> None:
    theme = canvas.theme
    box = area.place("top", canvas.measure(canvas.translated(words).upper(), 26, theme.heading_face) + 44, 54)
    slanted(canvas, box, faded(theme.danger, 0.8 + 0.15 * math.sin(canvas.time * 9)))
    widgets.heading(canvas, words, box.at(), 26)


def _tag(canvas: Canvas, area: Box, below: Box, world: World, entity: int, time: float) -> None:
    me, seat = world.get(entity, Tagger), 0 if Players.of(world) else world.get(entity, Player).seat
    left = min(max(TAG_SECONDS - time, 0.0), TAG_SECONDS)
    for corner, label, seconds in (
        ("top left", "Time as it", me.seconds),
        ("top right", "Time left", left),
    ):
        widgets.readout(canvas, label, widgets.clock(seconds), _plate(canvas, area.place(corner, _PLATE, 66))[:2])
    if me.it and time > _HINT_SECONDS:
        _alert(canvas, below, f"Wait {math.ceil(me.truce)}" if me.truce else "You are it")
    others = [pose.position + (0, 0.8, 0) for other, (_, pose) in world.query(Tagger, Transform) if other != entity]
    widgets.markers(canvas, others, canvas.theme.accent if me.it else canvas.theme.danger, 20, seat)


def _countdown(canvas: Canvas, centre: tuple[float, float], time: float) -> None:
    theme = canvas.theme
    canvas.circle(centre, 58, theme.panel)
    canvas.arc(centre, 58, 0, math.tau * (-time % 1 if time < 0 else 1), theme.accent if time < 0 else theme.good, 6)
    widgets.heading(canvas, str(math.ceil(-time)) if time < 0 else "Go", centre, 70 if time < 0 else 44)


def _dial(canvas: Canvas, box: Box, car: Car) -> None:
    """The speed and the gear, under a row of lamps for the revs."""
    theme, plate = canvas.theme, box.place("bottom left", box.w - 52, 54)
    gear = "R" if car.speed < -0.5 else str(car.gear)

    def plates() -> Box:
        slanted(canvas, plate, theme.panel)
        slanted(canvas, lever := box.place("bottom right", 50, 54), CREAM)
        canvas.text(gear, lever.at(), 34, INK, "center", face=theme.heading_face, shadow=False)
        return widgets.caption(canvas, "km/h", plate.at("bottom right", -12, -12), "bottom right")

    unit = canvas.cached((box, gear), plates)
    speed = f"{abs(car.speed) * 3.6:.0f}"
    canvas.text(speed, (unit.x - 8, plate.at()[1]), 42, None, "right", face="italic", shadow=False)
    color, lit = theme.danger if car.revs > 0.93 else theme.accent, math.ceil(car.revs * _LAMPS - 0.5)

    def lamps() -> None:
        for n, lamp in enumerate(box.place("top", box.w, 12, dx=8).columns(_LAMPS, gap=3)):
            slanted(canvas, lamp, color if n < lit else theme.panel)

    canvas.cached((box, color, lit), lamps)


def _hints(canvas: Canvas, area: Box, player: int, manual: bool) -> None:
    rows = [
        [("accelerate", "Go"), ("brake", "Brake"), ("left right", "Steer")],
        [("handbrake", "Handbrake"), ("camera", "Camera")],
    ]
    if manual:
        rows[1].append(("gear_down gear_up", "Gears"))
    width = (430 if canvas.controls.device.startswith("pad") else 340) * (0.3 + 0.7 * canvas.text_size)
    for box, row in zip(_plate(canvas, area.place("top", width, 66)).inset(0, -6).rows(2), rows):
        keys = [
            (" ".join(action_of_player(player, action) for action in actions.split()), words) for actions, words in row
        ]
        widgets.hints(canvas, keys, box.at(), "center")
