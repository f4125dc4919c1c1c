"""The screen before a mission, on which the player picks what a new squad flies."""

from collections.abc import Callable

from engine.kits.missions import Briefing
from engine.ui import Canvas, Item, Widget, choice, widgets
from games.squad.backdrops import parade
from games.squad.campaign import force
from games.squad.data import Data
from games.squad.mission_data import SQUAD_SIZE, Progress, Wing

_ROW = 24.0


class Roster(Widget):
    """The player's squads, with a dot for each ship."""

    def __init__(self, data: Data, wings: Callable[[], list[Wing]]) -> None:
        self.data = data
        self.wings = wings

    def height(self, canvas: Canvas, width: float) -> float:
        return _ROW * (len(self.wings()) + 1)

    def draw(self, canvas: Canvas, focused: bool, hovered: bool) -> None:
        heading, *rows = self.box.rows(len(self.wings()) + 1)
        widgets.caption(canvas, "Your squads", heading.at("left"))
        for wing, row in zip(self.wings(), rows):
            canvas.text(self.data.kinds[wing.kind].label, row.at("left"), 17)
            for n in range(SQUAD_SIZE):
                canvas.circle(row.at("left", 110 + 14 * n), 4.5, None, outline=0 if n < wing.ships else 1)
            veteran = f"+{self.data.battle.rank * wing.rank:.0%} damage" if wing.rank else "new"
            canvas.text(veteran, row.at("right"), 15, canvas.theme.dim, "right", face="regular")


def mission_briefing(data: Data, name: str, progress: Progress | None, start: Callable[[], object]) -> Briefing:
    """With no `progress`, the mission is flown by itself."""
    plan, items = data.missions[name], [Item("Launch", start)]
    if progress and progress.recruits:
        kinds = {kind.label: key for key, kind in data.kinds.items()}
        items.append(choice("New squad", progress, "recruits", kinds, lambda: _strengths(data, progress.recruits)))
    return Briefing(
        plan.title,
        items,
        f"Mission {list(data.missions).index(name) + 1} of {len(data.missions)}",
        story=plan.briefing,
        notes=[("Aim", aim.text) for aim in plan.aims],
        details=[Roster(data, lambda: force(data, progress) if progress else plan.force)],
        backdrop=parade(data, force(data, progress) if progress else plan.force, plan.sky),
    )


def _strengths(data: Data, name: str) -> str:
    kind = data.kinds[name]
    prey = data.kinds[kind.counters].label.lower()
    return "They wreck large ships, but must get close." if kind.siege > 1 else f"Send them against {prey}."
