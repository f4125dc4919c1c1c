"""The service before each stage of the championship."""

from collections.abc import Callable
from functools import partial

from engine.kits.racing import CAR_PARTS
from engine.ui import Box, Canvas, Item, Menu, choice
from games.rally.championship import REPAIR, REPAIR_MINUTES, YOU, Championship, Progress
from games.rally.livery import RED, slanted
from games.rally.maps import draw_map
from games.rally.match import RallyMatch
from games.rally.menus import Scenic, draw_handling
from games.rally.spawning import spawn_showroom

_EFFECTS = {"engine": "speed and acceleration", "steering": "grip and steering", "brakes": "braking"}


def briefing(game: RallyMatch, start: Callable[[], object]) -> Menu:
    data = game.data
    progress = game.progress
    race = game.race
    championship = data.championship
    track = data.tracks[race.track]
    road = data.course(race).road
    unlocked = championship.unlocked(progress.points.get(YOU, 0))

    def minutes() -> int:
        return data.levels[game.options.difficulty].service

    def about_car() -> str:
        coming = next(
            (
                f"\nThe {data.cars[car].name} is yours at {points} points."
                for car, points in championship.cars.items()
                if car not in unlocked
            ),
            "",
        )
        return data.cars[progress.car].about + coming

    def repair(part: str) -> None:
        if not progress.repair(part, minutes()):
            game.app.screens.notify("There is no time left for that" if progress.harm(part) else "It needs no repair")

    def repair_worst() -> None:
        repair(max(CAR_PARTS, key=progress.harm))  # which says why, if nothing can be done
        progress.repair_worst(minutes())

    def state(part: str) -> str:
        return f"{progress.harm(part):.0%} damaged" if progress.harm(part) else "Undamaged"

    def about_repair(part: str) -> str:
        return f"Damage costs {_EFFECTS[part]}, and stays with the car. {REPAIR_MINUTES} minutes mend {REPAIR:.0%}."

    def time_left() -> str:
        return f"{max(minutes() - progress.spent, 0)} min left"

    def aside(canvas: Canvas, room: Box) -> None:
        draw_map(canvas, room.place("top right", 190, 190), road)
        draw_handling(canvas, room, data.cars[progress.car].handling)
        if progress.stage:
            draw_points(canvas, room, championship, progress)

    length = f"{race.laps} laps" if race.laps > 1 else f"{road.lap / 1000:.1f} km"
    at_home = [name for name, rival in championship.rivals.items() if rival.is_at_home(track.country, race.weather)]
    tip = f" It suits {' and '.join(at_home)}." if at_home else ""
    items = [
        Item("Start", start, f"{track.about}{tip} Run out of time, and you score nothing."),
        choice("Car", progress, "car", {data.cars[car].name: car for car in unlocked}, about_car),
    ]
    if progress.stage:
        items.append(Item("Mend the worst", repair_worst, "Uses all the time that is left.", time_left))
        items += [
            Item(part.title(), partial(repair, part), partial(about_repair, part), partial(state, part))
            for part in CAR_PARTS
        ]
    items.append(game.app.difficulty_item())
    subtitle = f"Stage {progress.stage + 1} of {len(championship.stages)} · {length} · {race.weather}"
    menu = Scenic(game, track.name, items, subtitle, partial(spawn_showroom, seat=0))
    menu.aside = aside
    return menu


def draw_points(canvas: Canvas, room: Box, championship: Championship, progress: Progress) -> None:
    """The championship's table, in the top left corner of the room."""
    table = championship.table(progress)
    width = max(canvas.measure(f"8.  {name}  888", 17) for name, _ in table) + 32
    rows = room.place("top left", width, 28 * len(table)).rows(len(table), gap=2)
    for place, (row, (name, points)) in enumerate(zip(rows, table), 1):
        slanted(canvas, row, RED if name == YOU else canvas.theme.panel)
        canvas.text(f"{place}.  {name}", row.at("left", 12), 17, shadow=False)
        canvas.text(str(points), row.at("right", -12), 17, None, "right", shadow=False)
