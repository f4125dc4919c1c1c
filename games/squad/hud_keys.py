"""The keys of the present mode: the few that matter most at the foot of the screen, and a list when it is wanted."""

# portable: ignore file, since this is only drawn

from engine import World
from engine.scene import ChaseCamera, Environment
from engine.ui import Canvas, widgets
from games.squad.data import Data
from games.squad.fleet import Command
from games.squad.tactical import selection

Keys = list[tuple[str, str]]  # actions, with spaces between, and what they do
_WIDTH, _NARROW, _ROW = 276.0, 190.0, 25.0


def draw(canvas: Canvas, world: World, data: Data, command: Command) -> None:
    has_pad = canvas.controls.device.startswith("pad")
    foot, listed = _foot(command, has_pad=has_pad), _listed(world, data, command, has_pad=has_pad)
    widgets.hints(canvas, foot, canvas.area.at("bottom"), "bottom", plate=True)
    if listed:
        plate = canvas.area.place(
            "top right", _NARROW if command.mode == "tactical" and not has_pad else _WIDTH, 42 + _ROW * len(listed)
        )
        for entry, row in zip(listed, widgets.panel(canvas, plate, command.mode).rows(len(listed))):
            widgets.hints(canvas, [entry], row.at("left"))


def _foot(command: Command, *, has_pad: bool) -> Keys:
    tactical = ("←←" if has_pad else "tactical_mode", "Tactical")
    if command.mode == "tactical":
        select, send = ("select", "send") if has_pad else ("Click", "R-click")
        return [(select, "Select"), (send, "Send"), ("time", "Time"), ("flight_mode", "Fly"), ("details", "Keys")]
    if command.mode == "flight" and not command.details:
        orders = ("next_order", "Order") if has_pad else ("squad_mode", "Orders")
        return [orders, tactical, ("options_mode", "Readings") if has_pad else ("details", "Keys")]
    modes = [(f"{mode}_mode", mode.title()) for mode in ("flight", "squad", "camera", "options")]
    return [*modes, tactical, ("hud", "Hide")]


def _listed(world: World, data: Data, command: Command, *, has_pad: bool) -> Keys:
    if command.mode == "squad":
        return _orders(data, quick=False, has_pad=has_pad)
    if command.mode == "camera":
        turns = [("look_up look_down", "Pitch"), ("look_left look_right", "Yaw"), ("tilt_left tilt_right", "Roll")]
        return [*turns, ("zoom_in zoom_out", "Zoom in, out")]
    if command.mode == "options":
        air = world.resource(Environment)
        return [
            _switch("walls", "Wall textures", air.skybox),
            _switch("textures", "Ship textures", air.textures),
            _switch("lag", "Camera lag", world.get(command.camera, ChaseCamera).lag),
            _switch("lighting", "Lighting", air.lighting),
        ]
    if command.mode == "flight":
        return _flying(command) if command.details else []
    if command.details:
        view = [("pan_up pan_left pan_down pan_right", "Pan"), ("closer further", "Zoom")]
        return [*view, ("spin_left spin_right", "Turn"), ("select_all", "Select all"), ("recall", "Call back")]
    if not len(selection(world, command.side)):
        return []
    return [("next_order", "Next; hold: formation")] if has_pad else _orders(data, quick=True, has_pad=False)


def _switch(action: str, words: str, on: object) -> tuple[str, str]:
    return action, f"{words} {'on' if on else 'off'}"


def _orders(data: Data, *, quick: bool, has_pad: bool) -> Keys:
    """Squad mode shows each one's own key beside its quick one."""
    labels = {name: order.label for name, order in data.orders.items()}
    labels |= {name: shape.label for name, shape in data.formations.items()}
    if quick:
        return [(f"quick_{name}", label) for name, label in labels.items()]
    return [(name if has_pad else f"quick_{name} {name}", label) for name, label in labels.items()]


def _flying(command: Command) -> Keys:
    return [
        ("fore aft", "Fore, aft"),
        ("port starboard", "Sideways"),
        ("up down", "Up, down"),
        ("stop", "Full stop"),
        ("pitch_up pitch_down", "Pitch"),
        ("yaw_left yaw_right", "Yaw"),
        ("roll_left roll_right", "Roll"),
        ("fire", "Fire"),
        ("my_target", "Attack my target"),
        ("next_order", "Next order"),
        _switch("assist", "Assist", command.assist),
        _switch("mouse", "Mouse", command.mouse),
    ]
