"""The title, and the screens that lead from it to a race: mode, car, track and weather."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from engine.kits.racing import CAR_PARTS, Handling
from engine.ui import Box, Canvas, Item, Menu, choice, widgets
from games.rally.data import MAX_LAPS, MODES
from games.rally.hud import draw_rain
from games.rally.maps import draw_map
from games.rally.match import RallyMatch
from games.rally.medals import earned
from games.rally.spawning import Scene, spawn_parade, spawn_showroom
from games.rally.views import VIEWS

_MIRRORS = {"Bonnet view": "bonnet", "Always": "always", "Never": "never"}
# What a car's bars show: a field of its handling, and the values at which the bar is empty and full.
_BARS = {
    "Speed": ("top_speed", 25, 54),
    "Power": ("acceleration", 6, 15),
    "Steering": ("steering", 0.4, 1.3),
    "Grip": ("grip", 13, 22),
    "Brakes": ("braking", 11, 23),
    "Toughness": ("impact", 1.0, 0.25),
}


class Scenic(Menu):
    """A menu over a live `scene`, which is made again when the car, its damage, the track or the weather changes."""

    MUSIC = "rally/sounds/title.ogg"

    def __init__(self, game: RallyMatch, title: str, items: list[Item], subtitle: str, scene: Scene) -> None:
        super().__init__(title, items, subtitle, music=self.MUSIC)
        self.game = game
        self.scene = scene
        self._shown: tuple[object, ...] = ()
        self.update(0.0)

    def update(self, dt: float) -> None:
        super().update(dt)
        options = self.game.race
        harms = [options.progress.harm(part) for part in CAR_PARTS] if options.progress else []
        if self._shown != (chosen := (options.car, options.second_car, options.track, options.weather, *harms)):
            self._shown, self.backdrop = chosen, self.game.scene(self.scene)

    def draw(self, canvas: Canvas) -> None:
        draw_rain(canvas, canvas.window, self.game.data.weather(self.game.race), canvas.time, 0.1)
        super().draw(canvas)


class Picker(Scenic):
    """Sets one of the game's options to the line that is selected. Each entry is a value's name and description."""

    def __init__(
        self,
        game: RallyMatch,
        title: str,
        option: str,
        entries: Mapping[str, tuple[str, str]],
        then: Callable[[], object],
        scene: Scene = spawn_parade,
    ) -> None:
        super().__init__(game, title, [Item(name, then, about) for name, about in entries.values()], game.title, scene)
        self.option, self.values = option, list(entries)
        self.selected = self.values.index(getattr(game.options, option))

    def select(self, index: int) -> None:
        super().select(index)
        setattr(self.game.options, self.option, self.values[self.selected])


def title(game: RallyMatch) -> Menu:
    app = game.app
    *under_way, new = app.campaign.items()
    for item in under_way:
        item.label = "Continue championship"
    new.label = "New championship" if under_way else "Championship"
    new.hint = f"{len(game.data.championship.stages)} stages against five rivals, with cars to win. {new.hint}"
    items = [*under_way, new, Item("Race", partial(_modes, game), "Arcade, Time Trial, or two players.")]
    items += [*app.saves.load_items(), app.network_item(), *app.settings_items(), app.credits_item()]
    return Scenic(
        game, game.title, [*items, Item("Quit", app.quit)], "The championship of three continents", spawn_parade
    )


def option_items(game: RallyMatch) -> list[Item]:
    return [
        game.app.difficulty_item(),
        choice("Laps", game.options, "laps", range(1, MAX_LAPS + 1), "From the next race on."),
        choice("Gears", game.options, "gears", ("automatic", "manual"), "From the next race on."),
        choice("Camera", game.options, "camera", VIEWS, "The view with which a race starts."),
        choice("Mirror", game.options, "mirror", _MIRRORS, "From the next race on. It slows the picture a little."),
        choice("Dirt and dents", game.options, "wear", hint="From the next race on. They only change a car's look."),
    ]


def lobby_items(game: RallyMatch) -> list[Item]:
    options = game.options
    data = game.data
    options.mode = "tag" if options.mode == "tag" else "arcade"
    return [
        choice("Mode", options, "mode", {"Race": "arcade", "Tag": "tag"}),
        choice("Track", options, "track", {track.name: key for key, track in data.tracks.items()}),
        choice("Weather", options, "weather", list(data.weathers)),
        choice("Laps", options, "laps", range(1, MAX_LAPS + 1)),
    ]


def _modes(game: RallyMatch) -> None:
    game.app.screens.push(Picker(game, "Mode", "mode", MODES, partial(_cars, game, 0)))


def draw_handling(canvas: Canvas, box: Box, handling: Handling) -> None:
    """At the foot of the box."""
    panel = widgets.panel(canvas, box.place("bottom left", min(box.w, 400 * canvas.text_size), 104, dy=-44))
    cells = [cell for row in panel.inset(6, 0).rows(2) for cell in row.columns(3, 18)]
    for cell, (label, (field, empty, full)) in zip(cells, _BARS.items()):
        share = (getattr(handling, field) - empty) / (full - empty)
        widgets.bar(canvas, cell.place("bottom", cell.w, 7, dy=-8), share, label=label)


def _cars(game: RallyMatch, seat: int) -> None:
    options, seats = game.options, len(game.options.cars)
    scene = partial(spawn_showroom, seat=seat)

    def bars(canvas: Canvas, room: Box) -> None:
        draw_handling(canvas, room, game.data.cars[options.cars[seat]].handling)

    entries = {key: (car.name, car.about) for key, car in game.data.cars.items()}
    locked = {
        key: f"Score {game.data.championship.cars[key]} points in a championship to unlock it."
        for key in game.locked_cars()
    }
    entries |= {key: (f"{entries[key][0]} (locked)", how) for key, how in locked.items()}

    def then() -> None:
        if options.cars[seat] in locked:
            game.app.screens.notify(locked[options.cars[seat]])
        elif seat + 1 < seats:
            _cars(game, seat + 1)
        else:
            _tracks(game)

    def back() -> None:
        if options.cars[seat] in locked:
            menu.select(0)
        game.app.screens.pop()

    menu = Picker(
        game, "Car" if seats == 1 else f"Player {seat + 1}", "second_car" if seat else "car", entries, then, scene
    )
    menu.aside, menu.back = bars, back
    game.app.screens.push(menu)


def _tracks(game: RallyMatch) -> None:
    def outline(canvas: Canvas, room: Box) -> None:
        road, box = game.data.course(game.options).road, room.place("top left", 220, 220)
        draw_map(canvas, box, road)
        canvas.text(f"{road.lap / 1000:.2f} km", box.at("bottom", dy=14), 22, None, "center", face="italic")

    entries = {key: (track.name, track.about) for key, track in game.data.tracks.items()}
    menu = Picker(game, "Track", "track", entries, partial(_weathers, game))
    menu.aside = outline
    game.app.screens.push(menu)


def _weathers(game: RallyMatch) -> None:
    entries = {}
    for key, weather in game.data.weathers.items():
        options, about = replace(game.options, weather=key), weather.about
        if best := game.app.best(f"{game.data.venue(options)} lap"):
            medal = earned(game.data.stage(options).medals, best)
            about += f"\nTime Trial record: {widgets.clock(best)}" + (f", {medal.name.lower()} medal" if medal else "")
        entries[key] = key.title(), about
    game.app.screens.push(Picker(game, "Weather", "weather", entries, game.start))
