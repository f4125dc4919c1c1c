"""What is drawn over each player's view."""

import math
from functools import partial

import numpy as np

from engine import Array, Outcome, Transform, World
from engine.input import Players, action_of_player
from engine.kits.racing import CAR_PARTS, Car, CarDamage, Footing, Ghost, Race, Racer, Road, Weather, raindrops
from engine.ui import Box, Canvas, faded, widgets
from games.rally.codriver import calls, draw_calls
from games.rally.data import TAG_SECONDS, Stage
from games.rally.medals import Medal, earned, next_medal
from games.rally.rules import Livery, Player, ordinal, standings, time_left
from games.rally.tag import Tagger
from games.rally.views import MIRROR_SIZE, mirror_of, mirror_picture

_HINT_SECONDS = 5.0
_ASTRAY = 14.0  # metres from the middle of the road
_BEAT = 3  # ticks for which figures stand, since laying them out costs more than the rest of a frame's preparation
_PLATE = 176.0  # the width of those in the corners
_INK = "#14161c"
_METALS = {"Gold": "#ffd23c", "Silver": "#d4dae4", "Bronze": "#d98a4e"}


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
        beat, corner = (area, world.tick // _BEAT), area.place("bottom left", side, side)
        canvas.cached((corner, road), partial(draw_map, canvas, corner, road))
        canvas.cached((beat, "cars"), partial(_map_marks, canvas, corner, road, world, entity))
        canvas.cached((beat, "dial"), partial(_dial, canvas, area.place("bottom right", 136, 136), car))
        if world.has(entity, CarDamage):
            _damage(canvas, area.place("bottom right", 136, 92, dy=-144), world.get(entity, CarDamage))
        below = area if mirror_of(world, entity) is None else _mirror(canvas, area, player.seat, len(players))
        hinting = time < _HINT_SECONDS and (len(players) > 1 or bool(names))  # one who is alone has lessons
        if world.has(entity, Racer):
            _race(canvas, area, world, entity, time, road)
            if world.first(Ghost):
                _medal(canvas, area.place("top right", _PLATE, 34, dy=122), stage.medals, _best_lap(world, entity))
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
        canvas.rect(canvas.window.place("center", canvas.window.w, 4), _INK)
    if outcome:
        box = _plate(canvas, canvas.window.place("center", 480, 90, dy=-150 * (len(players) == 1)))
        widgets.heading(canvas, outcome.title, box.at(), 60, canvas.theme.accent, width=box.w)


def _mirror(canvas: Canvas, area: Box, seat: int, seats: int) -> Box:
    """Returns the room that is left below it."""
    box = area.place("top", *(side / (1 if seats == 1 else 1.5) for side in MIRROR_SIZE))
    canvas.rect(box.inset(-4), _INK, radius=5)
    canvas.image(mirror_picture(seat), box, crop=(1, 0, 0, 1))
    return area._replace(y=area.y + box.h + 12, h=area.h - box.h - 12)


def _damage(canvas: Canvas, box: Box, damage: CarDamage) -> None:
    """A bar for each part, which empties as it is harmed."""
    harms = tuple(getattr(damage, part) for part in CAR_PARTS)

    def draw() -> None:
        theme = canvas.theme
        for row, part, harm in zip(_plate(canvas, box).inset(0, -4).rows(len(harms)), CAR_PARTS, harms):
            color = theme.good if harm < 0.2 else theme.warning if harm < 0.5 else theme.danger
            widgets.bar(canvas, row.place("bottom", row.w, 4, dy=-2), 1 - harm, color, part)

    canvas.cached((box, harms), draw)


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
                box = Box(point[0], point[1], 0, 0).place("bottom", canvas.measure(racer.name, 16) + 16, 22, dy=-4)
                canvas.rect(box, canvas.theme.panel, radius=6)
                canvas.text(racer.name, box.at(), 16, None, "center")


def draw_rain(canvas: Canvas, view: Box, weather: Weather, time: float, lean: float) -> None:
    if weather.spray:
        starts, ends, widths, opacities = raindrops(time, lean * view.h / view.w)
        colors = np.column_stack([np.tile((0.85, 0.9, 1.0), (len(starts), 1)), opacities])
        canvas.lines(starts * view[2:] + view[:2], ends * view[2:] + view[:2], colors, widths)


def draw_map(canvas: Canvas, box: Box, road: Road) -> None:
    """The road from above, with a tick across its start line and a square at a finish that is elsewhere."""
    points = _on_map(box, road, road.points[::3])
    _plate(canvas, box)
    canvas.path(points, "#d8dae0", 2 + box.w / 90, closed=road.loop)
    start, finish = _on_map(box, road, road.at(np.array([road.start, road.start + road.lap])))
    canvas.line(start - (6, 0), start + (6, 0), None, 2.5)
    if not road.loop:
        canvas.rect(Box(finish[0] - 4, finish[1] - 4, 8, 8))


def _on_map(box: Box, road: Road, places: Array) -> Array:
    low, high = road.bounds
    return ((places - (low + high) / 2) * 0.82 / (high - low).max()).clip(-0.46, 0.46) * box.w + box.at()


def _map_marks(canvas: Canvas, box: Box, road: Road, world: World, me: int) -> None:
    if world.has(me, Racer):
        gate = _on_map(box, road, road.at(road.checkpoints[world.get(me, Racer).checkpoint - 1]))
        canvas.circle(gate, 7.5 + math.sin(canvas.time * 7), canvas.theme.accent, outline=2)
    cars = sorted(world.query(Livery, Transform), key=lambda entry: entry[0] == me)
    places = _on_map(box, road, np.array([pose.position[::2] for _, (_, pose) in cars])).tolist()
    for place, (car, (livery, _)) in zip(places, cars):
        canvas.circle(place, 7.3 if car == me else 5.8, _INK)
        canvas.circle(place, 5.5 if car == me else 4.0, livery.color.tolist())


def _plate(canvas: Canvas, box: Box) -> Box:
    canvas.rect(box, canvas.theme.panel, radius=canvas.theme.radius)
    return box.inset(14, 12)


def _race(canvas: Canvas, area: Box, world: World, entity: int, time: float, road: Road) -> None:
    racer = world.get(entity, Racer)
    places = [other.place for _, other in world.each(Racer)]
    clocks, table = area.place("top right", _PLATE, 116), area.place("top left", _PLATE, 56 + 21 * len(places), dy=72)
    boards = partial(_boards, canvas, area.place("top left", _PLATE, 66), clocks, table, world, entity, road.loop)
    canvas.cached((world, area, len(racer.splits), *places), boards)
    canvas.cached((area, world.tick // _BEAT), partial(_times, canvas, clocks, table, world, racer, time, road))


def _boards(canvas: Canvas, counts: Box, clocks: Box, table: Box, world: World, entity: int, loop: bool) -> None:
    """All that changes only at a checkpoint or a pass."""
    racer = world.get(entity, Racer)
    laps = world.resource(Race).laps
    order = standings(world)
    box, check = _plate(canvas, counts), racer.checkpoints if racer.finished else racer.checkpoint
    widgets.readout(canvas, "Check", f"{check}/{racer.checkpoints}", box[:2])
    if loop:
        widgets.readout(canvas, "Lap", f"{min(len(racer.lap_starts), laps)}/{laps}", box.at("top right"), "right")
    box = _plate(canvas, clocks)
    for y, label in ((4, "Time"), (62, "Lap" if loop else "To go"), (84, "Best")):
        widgets.caption(canvas, label, box.at("top left", dy=y))
    best = _best_lap(world, entity)
    canvas.text(widgets.clock(best) if best < math.inf else "–", box.at("top left", 78, 84), 19)
    if len(order) > 1:
        box = _plate(canvas, table)
        canvas.text(ordinal(racer.place), box[:2], 38, canvas.theme.accent, "top left", face="black")
        for n, (car, other, _) in enumerate(order):
            canvas.circle(box.at("top left", 5, 44 + 21 * n), 5, world.get(car, Livery).color)
            color = canvas.theme.accent if car == entity else None
            canvas.text(other.name, box.at("top left", 18, 44 + 21 * n), 17, color)


def _best_lap(world: World, entity: int) -> float:
    ghosts = [ghost.best.seconds for _, ghost in world.each(Ghost) if ghost.best]
    return min(world.get(entity, Racer).lap_times + ghosts, default=math.inf)


def _medal(canvas: Canvas, box: Box, medals: list[Medal], best: float) -> None:
    """The next medal to drive for, as a ring; or the gold, as a disc, once it is won."""
    medal = next_medal(medals, best) or medals[0]
    won = medal == earned(medals, best)

    def draw() -> None:
        inside = _plate(canvas, box)
        canvas.circle(inside.at("left", 7), 7, _METALS[medal.name], outline=0 if won else 2)
        widgets.caption(canvas, medal.name, inside.at("left", 20), color=_METALS[medal.name])
        canvas.text(widgets.clock(medal.seconds), inside.at("left", 86), 19)

    canvas.cached((box, medal, won), draw)


def _times(canvas: Canvas, clocks: Box, table: Box, world: World, racer: Racer, time: float, road: Road) -> None:
    now = racer.splits[-1] if racer.finished else max(time, 0.0)
    lap = racer.lap_times[-1] if racer.finished else max(now - racer.lap_starts[-1], 0.0)
    canvas.text(widgets.clock(now), clocks.at("top left", 14, 40), 30)
    left = 0.0 if racer.finished else road.lap - racer.progress
    canvas.text(widgets.clock(lap) if road.loop else f"{left / 1000:.1f} km", clocks.at("top left", 92, 74), 19)
    for n, (_, _, gap) in enumerate(standings(world)[1:] if time > 0 else [], 1):
        canvas.text(f"+{gap:.1f}", table.at("top right", -14, 56 + 21 * n), 17, canvas.theme.dim, "right")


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
        keys = [(action_of_player(world.get(entity, Player).number, "rescue"), "Back to the road")]
        widgets.hints(canvas, keys, area.at("top", dy=79), "center", plate=True)
    elif racer.splits and time - racer.splits[-1] < 2.0 and not racer.finished:
        lead = next((ghost.lead for _, ghost in world.each(Ghost)), None)
        _split(canvas, area, racer, lead, world.resource(Race).laps)
    return bool(warning)


def _split(canvas: Canvas, area: Box, racer: Racer, lead: float | None, laps: int) -> None:
    lap, theme = racer.checkpoint == 1, canvas.theme
    label = f"Check {racer.checkpoint - 1}" if not lap else "Final lap" if len(racer.lap_starts) == laps else "Lap"
    box = _plate(canvas, area.place("top", 230 if lead is None else 310, 40, dy=60))
    widgets.caption(canvas, label, box.at("left"), color=theme.accent)
    canvas.text(widgets.clock(racer.splits[-1] - racer.lap_starts[-1 - lap]), box.at("left", 202), 26, None, "right")
    if lead is not None:
        canvas.text(f"{-lead:+.2f}", box.at("right"), 24, theme.good if lead > 0 else theme.danger, "right")


def _alert(canvas: Canvas, area: Box, words: str) -> None:
    box, theme = area.place("top", canvas.measure(words.upper(), 30, "black", 0.04) + 44, 54), canvas.theme
    canvas.rect(box, faded(theme.danger, 0.8 + 0.15 * math.sin(canvas.time * 9)), radius=theme.radius)
    widgets.heading(canvas, words, box.at(), 30)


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
    widgets.heading(canvas, str(math.ceil(-time)) if time < 0 else "Go", centre, 76 if time < 0 else 54)


def _dial(canvas: Canvas, box: Box, car: Car) -> None:
    theme, radius = canvas.theme, box.w / 2
    canvas.circle(box.at(), radius, theme.panel)
    color = theme.danger if car.revs > 0.93 else theme.accent
    widgets.gauge(canvas, box.at(), radius - 8, car.revs, color, value=f"{abs(car.speed) * 3.6:.0f}")
    widgets.caption(canvas, "km/h", box.at(dy=-27), "center")
    canvas.text("R" if car.speed < -0.5 else str(car.gear), box.at(dy=40), 30, color, "center", face="black")


def _hints(canvas: Canvas, area: Box, player: int, manual: bool) -> None:
    rows = [[("accelerate", "Go"), ("brake", "Brake"), ("left right", "Steer")], [("handbrake", "Handbrake")]]
    rows[1] += [("camera", "Camera")]
    if manual:
        rows[1].append(("gear_down gear_up", "Gears"))
    width = 430 if canvas.controls.device.startswith("pad") else 340
    for box, row in zip(_plate(canvas, area.place("top", width, 66)).inset(0, -6).rows(2), rows):
        keys = [
            (" ".join(action_of_player(player, action) for action in actions.split()), words) for actions, words in row
        ]
        widgets.hints(canvas, keys, box.at(), "center")
