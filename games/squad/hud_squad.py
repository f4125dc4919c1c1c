"""The card of one squad: its formation as a picture, its order and its charge. And, on request, every reading."""

# portable: ignore file, since this is only drawn

import numpy as np

from engine import Body, Transform, World, math3d
from engine.ai import Brain
from engine.kits.combat import Formation, Health
from engine.ui import Box, Canvas, faded, widgets
from games.squad.data import Data
from games.squad.fleet import Command, Fighter, Squad, player_of, rival_of
from games.squad.signs import COLORS
from games.squad.tactical import Chart, selection

_WIDTH, _HEIGHT = 262.0, 88.0
_ABOVE_KEYS = 34.0
_LOW = 0.3  # of a charge
_TASKS = {"move": "Moving", "hold": "Dug in", "flank": "Going round", "attack": "Attacking", "guard": "Guarding"}


def shows_details(command: Command) -> bool:
    """Options mode has them too, since a gamepad has no button to spare."""
    return command.details or command.mode == "options"


def draw(canvas: Canvas, world: World, data: Data, command: Command) -> None:
    """In the tactical view the card is that of the squad under the cursor, or else of the first that is selected."""
    shown, is_tactical = command.squad, command.mode == "tactical"
    if is_tactical:
        candidates = [world.get(command.camera, Chart).hover, *selection(world, command.side).tolist(), shown]
        shown = next(entity for entity in candidates if world.has(entity, Squad))
    card = canvas.area.place("bottom left", _WIDTH, _HEIGHT, dy=-_ABOVE_KEYS)
    _card(canvas, world, data, shown, card)
    if shows_details(command) and not is_tactical:
        _details(canvas, world, command, card)


def _crew(world: World, squad: int) -> dict[int, int]:
    """Its ships, by their numbers."""
    fighter, rows = world.columns(Fighter), world.rows(Fighter)
    return {fighter.number.item(row): world.ids.item(row) for row in rows[fighter.squad[rows] == squad]}


def _card(canvas: Canvas, world: World, data: Data, entity: int, card: Box) -> None:
    """A ship in its place is a disc, one that has left it a ring, and one that is lost a speck."""
    theme = canvas.theme
    squad = world.get(entity, Squad)
    shape = data.formations[world.get(entity, Formation).shape]
    color = COLORS[squad.side]
    inside = widgets.panel(canvas, card)
    crew = _crew(world, entity)
    slots = np.vstack([(0, 0, 0), shape.places(np.arange(squad.size - 1))])
    places = np.column_stack([slots[:, 0], slots[:, 2] - slots[:, 1]])
    places = (places - (places.min(axis=0) + places.max(axis=0)) / 2) * 56 / max(np.ptp(places, axis=0).max(), 5)
    for number, place in enumerate(places + inside.at("left", 30)):
        if number not in crew:
            canvas.circle(place, 1.3, theme.dim)
        else:
            is_out = number > 0 and world.get(crew[number], Fighter).free
            canvas.circle(place, 3.3, color if number else theme.text, outline=1.2 if is_out else 0)

    words = Box(inside.x + 74, inside.y, inside.w - 74, inside.h)
    order = f"{data.orders[squad.order].label}  ·  {shape.label}"
    canvas.text(order, words.at("top left", dy=8), 16, color, width=words.w)
    state = _TASKS.get(squad.task, data.kinds[squad.kind].label) if world.alive(squad.leader) else "No leader"
    canvas.text(state, words.at("top left", dy=31), 13, theme.dim, face="regular", width=words.w)
    paint = theme.danger if squad.is_spent else theme.warning if squad.charge < _LOW else theme.accent
    label = canvas.text("Spent" if squad.is_spent else "Charge", words.at("top left", dy=55), 13, paint, face="regular")
    widgets.bar(canvas, words.place("top right", words.w - label.w - 8, 6, dy=53), round(squad.charge, 2), paint)


def _details(canvas: Canvas, world: World, command: Command, card: Box) -> None:
    """The player's speed, place and bearing to the enemy leader, and each wingman's state and hull."""
    step = canvas.line_height(14) + 2
    height = 7 * step + 24
    rows = widgets.panel(canvas, card._replace(y=card.y - height - 6, h=height)).rows(7)
    for row, (label, value) in zip(rows, _readings(world, command).items()):
        widgets.caption(canvas, label, row.at("left"))
        canvas.text(value, row.at("right"), 14, None, "right", shadow=False)
    cells = [cell for row in rows[3:] for cell in row.columns(2, gap=10)]
    crew = _crew(world, command.squad)
    for number, cell in zip(range(1, world.get(command.squad, Squad).size), cells):
        if number not in crew:
            canvas.text(f"{number}  Lost", cell.at("left"), 13, faded(canvas.theme.dim, 0.5), face="regular")
            continue
        health = world.get(crew[number], Health)
        canvas.text(f"{number}  {world.get(crew[number], Brain).state.title()}", cell.at("left"), 13, face="regular")
        canvas.rect(cell.place("bottom left", cell.w * health.hull / health.max_hull, 2), COLORS[command.side])


def _readings(world: World, command: Command) -> dict[str, str]:
    if not world.alive(ship := player_of(world, command.side)):
        return {}
    pose, way = world.get(ship, Transform), "none"
    if world.alive(rival := rival_of(world, command.side)):
        x, y, z = math3d.unrotate(pose.rotation, math3d.normalize(world.get(rival, Transform).position - pose.position))
        way = "  ".join(str(round(100 * part)) for part in (-z, -x, y))
    return {
        "Speed": f"{math3d.length(world.get(ship, Body).velocity):.0f} m/s",
        "At": "  ".join(str(round(part)) for part in pose.position),
        "Enemy": way,
    }
