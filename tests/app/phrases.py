"""Finds the English text of the engine's own menus, in their source."""

import ast
from pathlib import Path

ENGINE = Path(__file__).parents[2] / "engine"
FILES = [
    *(f"app/shell/{name}.py" for name in ("campaign", "controls_screen", "game", "game_app", "game_flow", "lessons")),
    *(f"app/shell/{name}.py" for name in ("match", "menus", "network_screen", "preferences", "roster", "rounds")),
    *(
        "app/shell/saves.py",
        "app/loop/loading.py",
        "ui/dialogue_box.py",
        "ui/menus.py",
        "ui/panels.py",
        "ui/reading.py",
    ),
]
KEYS = {"Esc", "F1", "F3", "F11", "F12"}


def phrases():
    """Each constant that starts with a capital or a gap, but for docstrings, errors and the parts of f-strings."""
    found = {}
    for file in FILES:
        tree = ast.parse((ENGINE / file).read_text("utf-8"))
        hidden = [node for node in ast.walk(tree) if isinstance(node, ast.JoinedStr | ast.Raise | ast.arg)]
        hidden += [
            node for node in ast.walk(tree) if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        ]
        hidden += [node.returns for node in ast.walk(tree) if isinstance(node, ast.FunctionDef) and node.returns]
        hidden += [node for node in ast.walk(tree) if isinstance(node, ast.keyword) and node.arg == "one"]
        skipped = {id(inner) for node in hidden for inner in ast.walk(node)}
        for node in ast.walk(tree):
            text = node.value if isinstance(node, ast.Constant) and id(node) not in skipped else None
            if isinstance(text, str) and (text[:1].isupper() or text.startswith("{")) and text not in KEYS:
                found[text] = None
    return list(found)
