"""Tools for makers: start or edit a project, view a model, build a download, check this machine, or compare runs."""

from pathlib import Path

from engine.app import Parser, plain_errors, window_size
from engine.commands.check import unportable
from engine.commands.doctor import doctor
from engine.commands.edit import edit
from engine.commands.new import KINDS, new_project
from engine.commands.shipping.build import build
from engine.commands.usage import usage_report
from engine.commands.view import view
from engine.runner.traces import first_difference

parser = Parser(prog="python -m engine", description=__doc__)
commands = parser.add_subparsers(dest="command", required=True)
starter = commands.add_parser("new", help="write a small playable game")
starter.add_argument("name", type=Path, metavar="NAME")
starter.add_argument("--kind", choices=list(KINDS), default="top-down", type=str.lower, help="(default top-down)")
editor = commands.add_parser("edit", help="build a game's levels, and play it on a timeline")
editor.add_argument("project", nargs="?", default=".", metavar="PROJECT", help="a folder, a script or a module")
editor.add_argument("level", nargs="?", metavar="LEVEL", help="as the game names it; by default the first")
editor.add_argument("--replay", type=Path, metavar="FILE", help="put a replay's last round on the timeline")
editor.add_argument("--size", type=window_size, default=(1280, 720), metavar="WxH")
editor.add_argument("--quality", choices=("low", "medium", "high"))
viewer = commands.add_parser("view", help="show a model with its nodes, clips, levels of detail and collision shape")
viewer.add_argument("file", metavar="FILE", help="a glTF, GLB, FBX, OBJ, PLG or terrain file")
viewer.add_argument("--screenshot", type=Path, metavar="FILE.png", help="save a picture, and open no window")
viewer.add_argument("--clip", metavar="NAME", help="the clip to play, by name or number; by default the first")
viewer.add_argument("--time", type=float, default=0.0, metavar="SECONDS", help="where in that clip to start")
viewer.add_argument("--size", type=window_size, default=(1280, 720), metavar="WxH")
builder = commands.add_parser("build", help="make a game into a folder and a zip that need no Python")
builder.add_argument("module", metavar="MODULE", help="such as games.krk; or a script, or a project's folder")
builder.add_argument("--out", type=Path, default=Path("dist"), metavar="DIR", help="where they go (default dist)")
builder.add_argument("--icon", type=Path, metavar="FILE", help="a picture; by default the game's NAME/icon.png")
builder.add_argument(
    "--rehearse", action="append", default=[], metavar="FLAGS", help='more play to compile for: --rehearse="--ships 99"'
)
commands.add_parser("doctor", help="report on OpenGL, sound and gamepads")
checker = commands.add_parser("check", help="find what can differ between machines, and what runs as Python")
checker.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a Python file, or a folder of them")
checker.add_argument("--ticks", type=int, default=600, metavar="N", help="how long to play a game; 0 runs no code")
differ = commands.add_parser("diff", help="name the first tick, component, entity and field in which two runs differ")
differ.add_argument("traces", nargs=2, type=Path, metavar="TRACE", help="a file that a game's --trace wrote")

with plain_errors("engine"):
    flags = parser.parse_args()
    if flags.command == "new":
        new_project(flags.name, flags.kind)
    elif flags.command == "edit":
        edit(flags.project, flags.level, flags.replay, flags.size, flags.quality)
    elif flags.command == "view":
        view(flags.file, flags.size, flags.screenshot, flags.clip, flags.time)
    elif flags.command == "build":
        build(flags.module, flags.out, flags.icon, flags.rehearse)
    elif flags.command == "check":
        found = list(unportable(flags.paths))
        print("\n".join(found) or "Nothing was found that can differ between machines.")
        for path in flags.paths:
            for line in usage_report(path, flags.ticks):
                print(line)
        raise SystemExit(bool(found))
    elif flags.command == "diff":
        tick, found = first_difference(*flags.traces)
        heading = (
            f"They first differ after tick {tick}:" if found else f"They agree for the {tick} ticks that both hold."
        )
        print(heading, *found, sep="\n  ")
        raise SystemExit(bool(found))
    else:
        raise SystemExit(not doctor())
