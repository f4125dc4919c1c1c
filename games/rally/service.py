"""The championship's screens: the service before each stage, and the final table."""

from collections.abc import Callable
from functools import partial

from engine.kits.racing import CAR_PARTS
from engine.ui import Box, Canvas, Item, Menu, choice, widgets
from games.rally.championship import REPAIR, REPAIR_MINUTES, YOU, Championship, Progress
from games.rally.hud import draw_map
from games.rally.match import RallyMatch
from games.rally.menus import Scenic, draw_handling
from games.rally.rules import ordinal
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
        return f"{max(minutes() - progress.spent, 0)} minutes left"

    def aside(canvas: Canvas, room: Box) -> None:
        box = canvas.area.place("top right", 200, 200)
        draw_map(canvas, box, road)
        draw_handling(canvas, canvas.area.place("bottom right", 412, 104, dy=-44), data.cars[progress.car].handling)
        if progress.stage:
            _table(canvas, Box(box.x - 212, box.y, 200, 200), championship, progress)

    length = f"{race.laps} laps" if race.laps > 1 else f"{road.lap / 1000:.1f} km"
    items = [
        Item("Start", start, track.about),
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


def ending(game: RallyMatch) -> Menu:
    championship, final = game.data.championship, game.progress_after(game.app.world)
    place, (champion, _) = championship.place(final), championship.table(final)[0]

    def aside(canvas: Canvas, room: Box) -> None:
        _table(canvas, canvas.area.place("top right", 280, 230), championship, final)

    words = f"You win on {final.points[YOU]} points." if place == 1 else f"{champion} takes the title."
    items = [Item("Main menu", game.app.screens.pop, words), game.app.credits_item()]
    title = "Champion" if place == 1 else f"{ordinal(place)} overall"
    scene = game.scene(partial(spawn_showroom, seat=0))
    return Menu(
        title, items, f"The championship, on {game.options.difficulty}", backdrop=scene, music=Scenic.MUSIC, aside=aside
    )


def _table(canvas: Canvas, box: Box, championship: Championship, progress: Progress) -> None:
    table, inside = championship.table(progress), widgets.panel(canvas, box, "Points").inset(6, 0)
    for place, (row, (name, points)) in enumerate(zip(inside.rows(len(table)), table), 1):
        color = canvas.theme.accent if name == YOU else None
        canvas.text(f"{place}.  {name}", row.at("left"), 18, color)
        canvas.text(str(points), row.at("right"), 18, color, "right")
