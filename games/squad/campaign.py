"""From one mission to the next: who goes on, and the briefing."""

from collections.abc import Callable
from dataclasses import replace

from engine import Outcome, World
from engine.ui import Box, Canvas, Item, Menu, Screen, choice, widgets
from games.squad.data import Data, require
from games.squad.fleet import Squad
from games.squad.mission_data import SQUAD_SIZE, Progress, Wing
from games.squad.missions import Mission


def mission_name(data: Data, progress: Progress) -> str:
    return list(data.missions)[min(progress.stage, len(data.missions) - 1)]


def first_stage(data: Data) -> Progress:
    return Progress(0, [replace(wing) for wing in next(iter(data.missions.values())).force])


def force(data: Data, progress: Progress) -> list[Wing]:
    """The survivors, and the new squad if there is one."""
    wings = [*(progress.wings or [Wing()]), *([Wing(progress.recruits)] if progress.recruits else [])]
    for wing in wings:
        require(wing.kind, data.kinds, "the campaign's squads")
    return wings


def after_stage(data: Data, progress: Progress, world: World) -> Progress | None:
    """Each squad that is left gains a rank, and the next mission's new pilots go to the weakest."""
    if not world.resource(Outcome).won:
        return progress
    if progress.stage + 1 >= len(data.missions):
        return None
    wings = []
    for number, (entity, wing) in enumerate(zip(world.resource(Mission).wings, force(data, progress))):
        left = world.get(entity, Squad).strength if world.alive(entity) else 0
        if left or number == 0:
            wings.append(Wing(wing.kind, max(left, 1), wing.rank + 1))
    plan = list(data.missions.values())[progress.stage + 1]
    for _ in range(plan.replacements):
        weakest = min(wings, key=lambda wing: wing.ships)
        weakest.ships = min(weakest.ships + 1, SQUAD_SIZE)
    return Progress(progress.stage + 1, wings, plan.recruits, progress.score + world.stats["score"])


def briefing(data: Data, name: str, progress: Progress | None, start: Callable[[], object]) -> Screen:
    """In the campaign the player picks what his new squad flies."""
    plan, items = data.missions[name], [Item("Launch", start)]

    def hint() -> str:
        kind = data.kinds[progress.recruits if progress else ""]
        prey = data.kinds[kind.counters].label.lower()
        return f"They counter {prey} and wreck large ships." if kind.siege > 1 else f"They counter {prey}."

    def aside(canvas: Canvas, room: Box) -> None:
        wings, width = force(data, progress) if progress else plan.force, min(room.w, 560)
        lines = len(canvas.wrap(plan.briefing, width - 40, 17))
        height = 120 + 23 * (lines + len(plan.aims) + len(wings))
        box = widgets.panel(canvas, room.place("left", width, height)).inset(8)
        y = box.y + canvas.paragraph(plan.briefing, box, 17) + 20
        widgets.caption(canvas, "Aims", (box.x, y), color=canvas.theme.accent)
        for aim in plan.aims:
            canvas.text(aim.text, (box.x, y := y + 23), 17, width=box.w)
        widgets.caption(canvas, "Your squads", (box.x, y := y + 34), color=canvas.theme.accent)
        for wing in wings:
            canvas.text(data.kinds[wing.kind].label, (box.x, y := y + 23), 17)
            for n in range(SQUAD_SIZE):
                canvas.circle((box.x + 110 + 14 * n, y), 4.5, None, outline=0 if n < wing.ships else 1)
            veteran = f"+{data.battle.rank * wing.rank:.0%} damage" if wing.rank else "new"
            canvas.text(veteran, (box.x + box.w, y), 15, canvas.theme.dim, "right", face="regular")

    if progress and progress.recruits:
        items.append(choice("New squad", progress, "recruits", {k.label: n for n, k in data.kinds.items()}, hint))
    number = list(data.missions).index(name) + 1
    return Menu(plan.title, items, f"Mission {number} of {len(data.missions)}", aside=aside)
