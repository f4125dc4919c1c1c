"""The panel at the left: the tree of entities, or a list of them during play."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from imgui_bundle import imgui

from engine.editor.inspectors import Later
from engine.editor.level_editing import LevelEditing, parent_of
from engine.editor.playing import Playing
from engine.scene import Model, Node


def visible_rows(count: int) -> Iterator[int]:
    """Those of a list that can be seen."""
    clipper = imgui.ListClipper()
    clipper.begin(count)
    while clipper.step():
        yield from range(clipper.display_start, clipper.display_end)


class Lists:
    def __init__(self, later: Later) -> None:
        self._later = later
        self._search = ""
        self._open: set[str] = set()
        self._lines: list[tuple[str, bool]] = []  # of the tree: a path, and whether it has children
        self._listed_for: object = None

    def _searched(self) -> str:
        imgui.set_next_item_width(-1)
        _, self._search = imgui.input_text_with_hint("##search", "Search", self._search)
        return self._search.casefold()

    def draw_tree(self, level: LevelEditing) -> None:
        wanted = self._searched()
        if self._listed_for != (key := (level, level.shown.tree_version, wanted, self._open.copy())):
            self._listed_for = key
            self._list(level, wanted)
        if imgui.selectable("The level and its sky", not level.selection)[0]:
            level.selection = []
        self._take_drop(level, "")
        for n in visible_rows(len(self._lines)):
            path, has_children = self._lines[n]
            self._draw_line(level, path, has_children=has_children, is_found=bool(wanted))

    def _list(self, level: LevelEditing, wanted: str) -> None:
        children = defaultdict[str, list[str]](list)
        for path in sorted(level.shown.entities, key=str.casefold):
            children[parent_of(path)].append(path)

        def under(parent: str) -> Iterator[str]:
            for path in children.get(parent, ()):
                yield path
                if path in children and (wanted or path in self._open):
                    yield from under(path)

        self._lines = [(path, path in children) for path in under("") if wanted in path.casefold()]

    def _draw_line(self, level: LevelEditing, path: str, *, has_children: bool, is_found: bool) -> None:
        imgui.push_id(path)
        imgui.set_cursor_pos_x(8 if is_found else 8 + 14 * path.count("/"))
        imgui.text_disabled("  " if not has_children else "- " if path in self._open else "+ ")
        if imgui.is_item_clicked():
            self._open ^= {path}
        imgui.same_line()
        if imgui.selectable(path if is_found else path.rpartition("/")[2], path in level.selection)[0]:
            select(level, [path])
        if imgui.begin_drag_drop_source():
            level.selection = level.selection if path in level.selection else [path]
            imgui.set_drag_drop_payload_py_id("entities", 0)
            imgui.text(", ".join(level.selection[:4]))
            imgui.end_drag_drop_source()
        self._take_drop(level, path)
        imgui.pop_id()

    def _take_drop(self, level: LevelEditing, parent: str) -> None:
        if imgui.begin_drag_drop_target():
            if imgui.accept_drag_drop_payload_py_id("entities"):
                self._later(partial(level.reparent, parent))
                self._open.add(parent)
            imgui.end_drag_drop_target()

    def draw_playing(self, playing: Playing) -> None:
        wanted, world = self._searched(), playing.world

        def label(entity: int) -> str:
            names = [cls.__name__ for cls in world.types_of(entity)]
            own = [cls.__name__ for cls in world.types_of(entity) if not cls.__module__.startswith("engine.")]
            names = [world.get(entity, Model).mesh] if world.has(entity, Model) else names
            return world.get(entity, Node).path if world.has(entity, Node) else ", ".join(own or names)

        entities = [one for one in world.entities().tolist() if not wanted or wanted in label(one).casefold()]
        for n in visible_rows(len(entities)):
            if imgui.selectable(f"{label(entities[n])}##{entities[n]}", entities[n] == playing.entity)[0]:
                playing.select(entities[n])


def select(level: LevelEditing, paths: list[str]) -> None:
    """With Ctrl or Shift they join the selection, or leave it if they are in it."""
    kept = level.selection if imgui.get_io().key_ctrl or imgui.get_io().key_shift else []
    in_both = set(kept) & set(paths)
    level.selection = [path for path in (*kept, *paths) if path not in in_both]
