"""What the HUD adds in the campaign: the objective, friends, the next ring and the radio."""

from functools import partial

import numpy as np

from engine import Array, math3d
from engine.collision import radius_of, sizes_of
from engine.ecs import row_of
from engine.kits.combat import Health
from engine.kits.missions import HealthBar, ObjectiveStatus, countdown, draw_announcement, draw_objectives, draw_radio
from engine.ui import Box, Canvas, faded, widgets
from games.spacecombat.dogfight import Dogfighter
from games.spacecombat.instruments import Instruments
from games.spacecombat.objectives import to_go
from games.spacecombat.spawning import Bounty
from games.spacecombat.state import Identity, MissionState, Voyage, Ward, Wingman

FRIEND, WAYPOINT = "#6fdcff", "#ffa830"
_WIDTH = 280.0
_MOST_FRIENDS = 8  # that have a bar
_FLAG = np.array([(-7, -11), (7, -11), (0, 0)])


class MissionHud:
    def __init__(self, canvas: Canvas, seen: Instruments, state: MissionState) -> None:
        self.canvas = canvas
        self.theme = canvas.theme
        self.seen = seen
        self.world = seen.world
        self.state = state
        self.operation = seen.data.campaign[state.mission]
        self.objective = self.operation.objectives[max(state.objective, 0)]
        self.friends = np.append(self.world.entities(Ward), self.world.entities(Wingman))
        self._labels: list[tuple[str, Array, float, str]] = []  # words, place, size and colour

    def _label(self, ship: int) -> str:
        return self.seen.data.ships[self.world.get(ship, Identity).kind].label

    def markers(self) -> None:
        """Friends have a circle where raiders have brackets, and what the objective names has a flag above it."""
        canvas = self.canvas
        seen = self.seen
        for ship, point, depth in zip(self.friends.tolist(), *canvas.project(seen.places(self.friends))):
            if depth > 0:
                size = min(max(radius_of(self.world, ship) * 480 / depth, 8), 22)
                canvas.circle(point, size, faded(FRIEND, 0.75), outline=1.5)
                self._labels.append((self._label(ship).upper(), point + (0, size + 12), 13, FRIEND))
        named = seen.enemies[seen.marked]
        lifts = np.clip(sizes_of(self.world, row_of(named))[0] * 560 / (seen.distances[seen.marked] + 1), 9, 110) + 9
        for lift, point, depth in zip(lifts, *canvas.project(seen.places(named))):
            if depth > 0:
                canvas.polygon(point - (0, lift - 3) + _FLAG * 1.45, "#000000b0")
                canvas.polygon(point - (0, lift) + _FLAG, self.theme.text)
        if (waypoint := seen.waypoint) is not None:
            (point,), (in_view,) = widgets.markers(canvas, waypoint, WAYPOINT, 7, width=2.5)
            away = f"{math3d.length(waypoint - seen.pose.position):,.0f} m"
            below = 34 if in_view or point[1] < canvas.window.h / 2 else -24
            self._labels.insert(0, (away, point + (0, below), 16, WAYPOINT))

    def labels(self) -> None:
        """The words that go with the markers, wherever they are in the window and cover no others."""
        canvas = self.canvas
        for words, (x, y), size, color in self._labels:
            box = Box(x, y, 0, 0).place("center", canvas.measure(words, size) + 8, canvas.line_height(size))
            is_covering = any(box.overlap(other).w > 0 and box.overlap(other).h > 0 for _, other in canvas.texts)
            is_inside = canvas.window.contains(box.at("top left")) and canvas.window.contains(box.at("bottom right"))
            if is_inside and not is_covering:
                canvas.text(words, (x, y), size, color, "center")

    def _progress(self) -> str:
        objective, world = self.objective, self.world
        match objective.aim:
            case "fly":
                return f"Ring {min(self.state.rings + 1, len(objective.places))} of {len(objective.places)}"
            case "escort":
                return f"{round(max(to_go(world, Ward), default=0), -1):,.0f} m to go"
            case "hide":
                hidden = math3d.length(self.seen.pose.position - objective.places[0]) <= objective.radius
                return "Hidden: hold your fire" if hidden else "In the open"
        left = (
            int(self.seen.marked.sum())
            if objective.targets and objective.aim == "destroy"
            else len(world.rows(Dogfighter, Bounty))
        )
        if objective.aim == "hold":
            return f"Raiders: {left}"
        running = [way for way in to_go(world, Bounty) if way < 2000] if not self._halted() else []
        return f"{left} left" + (f", {round(min(running), -1):,.0f} m from its goal" if running else "")

    def _halted(self) -> bool:
        return not any(
            math3d.length(self.seen.velocity(ship)) > 1 for ship in self.world.entities(Voyage, Bounty).tolist()
        )

    def _status(self) -> ObjectiveStatus:
        objective, state = self.objective, self.state
        end = state.began + objective.groups[0].after if objective.aim == "hide" and not state.sent else state.deadline
        if objective.optional or end == np.inf:
            return ObjectiveStatus(objective.text, progress=self._progress())
        left = end - self.world.time
        is_urgent = left <= 5 and objective.aim != "hold"
        return ObjectiveStatus(objective.text, progress=self._progress(), clock=countdown(left), is_urgent=is_urgent)

    def _bar(self, friend: int) -> HealthBar:
        health = self.world.get(friend, Health)
        color = FRIEND if health.hull > 0.4 * health.max_hull else self.theme.danger
        return HealthBar.of(self._label(friend), health, color, is_alarmed=health.since_hit < 0.6)

    def panels(self, brief: bool) -> None:
        """`brief` leaves out the friends and the radio, whose room the debug camera has."""
        canvas, world, state = self.canvas, self.world, self.state
        has_orders = len(world.rows(Wingman)) > 0 and not brief
        plate = draw_objectives(
            canvas,
            canvas.area.place("top left", _WIDTH + 130 * max(canvas.text_size - 1, 0.0), 0),
            [self._status()],
            [] if brief else [self._bar(friend) for friend in self.friends.tolist()[:_MOST_FRIENDS]],
            title=f"Objective {state.objective + 1} of {len(self.operation.objectives)}",
            size=18,
            color=self.theme.accent,
            footer=28 if has_orders else 0,
        )
        widgets.caption(canvas, f"{world.stats['score']:,}", plate.at("top right", -12, 12), "top right")
        if has_orders:
            hint = partial(widgets.hints, canvas, [("orders", state.orders)], plate.at("bottom left", 12, -20))
            canvas.cached((state.orders, canvas.controls.hint("orders"), plate), hint)
        if not brief:
            draw_radio(canvas, plate._replace(y=plate.y + plate.h + 8), state.radio, world.time - state.spoken)

    def announce(self) -> None:
        age = self.world.time - self.state.began
        if self.state.objective <= 0:
            widgets.banner(self.canvas, self.operation.title, age, self.objective.text, seconds=4)
        else:
            place = self.canvas.area.place("top", 400, 34, dy=70)
            draw_announcement(self.canvas, place, self.objective.text, age, seconds=3.5, color=self.theme.good)
