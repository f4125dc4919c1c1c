"""Tools for makers: start a project, look at a model, or check this machine."""

from pathlib import Path

from engine.app.cli import Parser, plain_errors, window_size
from engine.commands.doctor import doctor
from engine.commands.new import new_project
from engine.commands.view import view

parser = Parser(prog="python -m engine", description=__doc__)
commands = parser.add_subparsers(dest="command", required=True)
commands.add_parser("new", help="write a small playable game").add_argument("name", type=Path, metavar="NAME")
viewer = commands.add_parser("view", help="show a model with its levels of detail and collision shape")
viewer.add_argument("file", metavar="FILE", help="a glTF, GLB, OBJ or PLG file")
viewer.add_argument("--screenshot", type=Path, metavar="FILE.png", help="save a picture, and open no window")
viewer.add_argument("--size", type=window_size, default=(1280, 720), metavar="WxH")
commands.add_parser("doctor", help="report on OpenGL, sound and gamepads")

with plain_errors("engine"):
    flags = parser.parse_args()
    if flags.command == "new":
        new_project(flags.name)
    elif flags.command == "view":
        view(flags.file, flags.size, flags.screenshot)
    else:
        raise SystemExit(not doctor())
