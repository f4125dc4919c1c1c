"""What import-linter cannot hold of the layout."""

import ast
import collections
import importlib
import pkgutil
import subprocess
import sys
from pathlib import Path

import pytest

import engine
from engine.ecs.plugin import SERVICES
from engine.ecs.stored import field_names
from tools import supported

ROOT = Path(__file__).parents[1]
OUTSIDERS = ["games", "engine/kits", "examples", "engine/commands/template", "engine/commands/starts"]


def engine_modules():
    names = [found.name for found in pkgutil.walk_packages(engine.__path__, "engine.")]
    return [importlib.import_module(name) for name in names if not name.endswith(("__main__", "mypy_plugin"))]


def is_supported(module, name):
    return name in getattr(importlib.import_module(module), "__all__", ())


@pytest.mark.parametrize("folder", OUTSIDERS)
def test_only_supported_names_are_imported(folder):
    private = []
    for path in (ROOT / folder).rglob("*.py"):
        own_kit = ".".join(path.relative_to(ROOT).parts[:3]) if folder == "engine/kits" else "none"
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                private += [f"{path.name}: {one.name}" for one in node.names if one.name.startswith("engine.")]
            elif isinstance(node, ast.ImportFrom) and node.module.startswith("engine") and own_kit not in node.module:
                private += [f"{path.name}: {one.name}" for one in node.names if not is_supported(node.module, one.name)]
    assert private == []


def test_no_two_of_the_engines_classes_would_be_saved_under_one_name():
    classes = {thing for module in engine_modules() for thing in vars(module).values() if isinstance(thing, type)}
    records = [cls for cls in classes if cls.__module__.startswith("engine.") and field_names(cls) is not None]
    records = [cls for cls in records if not cls.__name__.startswith("_")]
    assert [name for name, count in collections.Counter(cls.__name__ for cls in records).items() if count > 1] == []


def test_each_plugin_that_a_warning_names_is_supported():
    engine_modules()
    for _, plugin in SERVICES.values():
        assert not plugin.__module__.startswith("engine.") or is_supported(
            plugin.__module__.rpartition(".")[0], plugin.__name__
        )


def test_the_engines_systems_are_not_public():
    public = [getattr(module, name) for module in supported.modules() for name in module.__all__]
    systems = {thing.__name__ for thing in public if isinstance(thing, type) and issubclass(thing, engine.System)}
    assert systems == {"System", "FunctionSystem", "StateMachine"}  # from which makers make their own


WITHOUT_GL = """
import sys
sys.modules.update(moderngl=None, pyglet=None, glcontext=None)
from tests.soak import GAMES, new_game
for name in GAMES:
    new_game(name).main(["--headless", "--autoplay", "--ticks", "30"])
new_game("krk").main(["--headless", "--ticks", "1", "--screenshot", sys.argv[1]])
"""


def test_every_game_runs_headless_with_moderngl_and_pyglet_absent(tmp_path):
    ran = subprocess.run(
        [sys.executable, "-c", WITHOUT_GL, tmp_path / "a.png"], cwd=ROOT, capture_output=True, text=True
    )
    assert ran.stderr == "krk: drawing needs the package moderngl, which is not installed\n"


def test_mypy_catches_a_misspelt_column(tmp_path):
    program = "from engine import Body, World\nbody = World().columns(Body)\nbody.drag[0] = 1\nbody.velocty[0] = 1\n"
    words = [sys.executable, "-m", "mypy", "--cache-dir", tmp_path, "--follow-imports", "silent", "-c", program]
    (tmp_path / "mypy.ini").write_text("[mypy]\nplugins = engine.mypy_plugin\n[mypy-numba.*]\nfollow_imports = skip\n")
    ran = subprocess.run([*words, "--config-file", tmp_path / "mypy.ini"], cwd=ROOT, capture_output=True, text=True)
    assert ran.stdout.splitlines()[0].startswith('<string>:4: error: "Body" has no field "velocty": did you mean')
    assert "1 error" in ran.stdout
