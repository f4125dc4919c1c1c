"""What the HUD adds in the campaign: the objective, friends, the next ring and the radio."""

import math

import numpy as np

from engine import math3d
from engine.collision import radius_of, sizes_of
from engine.ecs import row_of
from engine.kits.combat import Health
from engine.ui import Box, Canvas, faded, widgets
from games.spacecombat.dogfight import Dogfighter
from games.spacecombat.instruments import Instruments
from games.spacecombat.objectives import to_go
from games.spacecombat.spawning import Bounty
from games.spacecombat.state import Identity, MissionState, Voyage, Ward, Wingman

FRIEND, WAYPOINT = "#6fdcff", "#fff08a"
_WIDTH, _ROW = 280.0, 22.0
_RADIO = 7.0  # seconds for which a message shows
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
                widgets.caption(canvas, self._label(ship), point + (0, size + 10), "center", FRIEND)
        named = seen.enemies[seen.marked]
        lifts = np.clip(sizes_of(self.world, row_of(named))[0] * 560 / (seen.distances[seen.marked] + 1), 9, 110) + 9
        for lift, point, depth in zip(lifts, *canvas.project(seen.places(named))):
            if depth > 0:
                canvas.polygon(point - (0, lift - 3) + _FLAG * 1.45, "#000000b0")
                canvas.polygon(point - (0, lift) + _FLAG, self.theme.text)
        if (waypoint := seen.waypoint) is not None:
            (point,), (in_view,) = widgets.markers(canvas, waypoint, WAYPOINT, 7, width=2.5)
            away = f"{math3d.length(waypoint - seen.pose.position):,.0f} m"
            canvas.text(
                away, point + (0, 34 if in_view or point[1] < canvas.window.h / 2 else -24), 16, WAYPOINT, "center"
            )

    def _standing(self) -> str:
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

    def _seconds_left(self) -> int | None:
        objective, state = self.objective, self.state
        end = state.began + objective.groups[0].after if objective.aim == "hide" and not state.sent else state.deadline
        return None if objective.optional or end == np.inf else max(math.ceil(end - self.world.time), 0)

    def panels(self, brief: bool) -> None:
        """`brief` leaves out the friends and the radio, whose room the debug camera has."""
        canvas, world = self.canvas, self.world
        healths = [(ship, world.get(ship, Health)) for ship in self.friends.tolist()[: 0 if brief else 8]]
        friends = tuple(
            (self._label(ship), round(own.hull / own.max_hull, 2), own.since_hit < 0.6) for ship, own in healths
        )
        orders = self.state.orders if len(world.rows(Wingman)) and not brief else ""
        frame = canvas.area.place("top left", _WIDTH, 84 + _ROW * len(friends) + 28 * bool(orders))
        readings = self._standing(), self._seconds_left(), friends, orders, world.stats["score"]
        key = self.objective.text, self.state.objective, readings, canvas.controls.hint("orders"), self.theme.danger
        canvas.cached(key, lambda: self._objective(frame, *readings))
        if not brief and (age := world.time - self.state.spoken) < _RADIO:
            canvas.opacity = min(age / 0.15, (_RADIO - age) / 0.5, 1.0)
            canvas.cached((self.state.radio, frame), lambda: self._radio(frame.at("bottom left", dy=8)))
            canvas.opacity = 1.0

    def _objective(
        self,
        frame: Box,
        standing: str,
        seconds: int | None,
        friends: tuple[tuple[str, float, bool], ...],
        orders: str,
        score: float,
    ) -> None:
        canvas, theme = self.canvas, self.theme
        box = widgets.panel(canvas, frame, f"Objective {self.state.objective + 1} of {len(self.operation.objectives)}")
        widgets.caption(canvas, f"{score:,}", frame.at("top right", -12, 12), "top right")
        canvas.text(self.objective.text, box.at("top left", dy=1), 20, theme.accent, "top left", width=box.w)
        canvas.text(standing, box.at("top left", dy=36), 16, face="regular", shadow=False)
        if seconds is not None:
            color = theme.danger if seconds <= 5 and self.objective.aim != "hold" else theme.text
            canvas.text(f"{seconds // 60}:{seconds % 60:02}", box.at("top right", dy=35), 24, color, "right")
        for n, (label, share, struck) in enumerate(friends):
            row = Box(box.x, box.y + 52 + _ROW * n, box.w, _ROW)
            widgets.caption(
                canvas, label + (" !" if struck else ""), row.at("left"), color=theme.danger if struck else FRIEND
            )
            widgets.bar(canvas, row.place("right", 160, 7), share, FRIEND if share > 0.4 else theme.danger)
        if orders:
            widgets.hints(canvas, [("orders", orders)], box.at("bottom left", dy=-8))

    def _radio(self, corner: tuple[float, float]) -> None:
        canvas, (speaker, _, words) = self.canvas, self.state.radio.partition(": ")
        speaker, words = (speaker, words) if words else ("Radio", speaker)
        box = widgets.panel(canvas, Box(*corner, _WIDTH, 42 + 23 * len(canvas.wrap(words, _WIDTH - 24, 17))), speaker)
        canvas.paragraph(words, box, 17)

    def announce(self) -> None:
        age = self.world.time - self.state.began
        if self.state.objective <= 0:
            widgets.banner(self.canvas, self.operation.title, age, self.objective.text, seconds=4)
        elif age < 3.5:
            widgets.heading(
                self.canvas, self.objective.text, self.canvas.area.at("top", dy=76), 22, self.theme.good, "top", 400
            )
