"""The panel at the lower left: the prefabs, models, materials and sounds that can be dragged into the level."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from imgui_bundle import imgui

from engine.content import meshes
from engine.content.library import WITH_NODES
from engine.content.materials import materials
from engine.content.terrain_files import SUFFIX
from engine.editor.backend import Backend
from engine.editor.inspectors import Later
from engine.editor.landscape import add_scatter, add_terrain
from engine.editor.level_editing import LevelEditing
from engine.editor.lists import visible_rows
from engine.editor.tables import Table
from engine.editor.thumbnails import SIDE, Thumbnails
from engine.errors import EngineError
from engine.kernel import Array

_SHAPES = ("cube", "sphere", "cylinder", "cone", "plane")
_MODELS = (*WITH_NODES, ".obj", SUFFIX)
_SOUNDS = (".wav", ".ogg", ".flac", ".mp3")
_COLUMNS = 3


def files_in(folders: Sequence[Path], within: str, suffixes: Sequence[str]) -> dict[str, Path]:
    """By the names that a game gives them."""
    found = [(folder, file) for folder in folders for file in sorted((folder / within).rglob("*"))]
    return {file.relative_to(folder).as_posix(): file for folder, file in found if file.suffix.lower() in suffixes}


class Thing(NamedTuple):
    kind: Literal["prefab", "model", "material", "sound", "new"]
    name: str
    entry: Table  # of an entity that shows it

    def drop(self, level: LevelEditing, at: Array, onto: str | None) -> None:
        """`onto` is the entity under the pointer."""
        if self.kind == "material":
            if onto is None:
                raise EngineError("drop a material onto a model")
            level.set([onto], ["MaterialOverride", "material"], self.name)
        elif (self.kind, self.name) == ("new", "terrain"):
            add_terrain(level)
        else:
            level.add(Path(self.name).stem, self.entry, at)


class Browser:
    """`listen` plays a sound, and `strewn` is called when a scatter has been added."""

    def __init__(
        self,
        folders: Sequence[Path],
        within: str,
        backend: Backend,
        later: Later,
        listen: Callable[[str], object],
        strewn: Callable[[], object],
    ) -> None:
        self.dragged: Thing | None = None
        self.thumbnails = Thumbnails(backend.gpu)
        self.places: dict[str, tuple[float, float]] = {}  # where each was last drawn
        self._folders, self._within = folders, within
        self._backend, self._later = backend, later
        self._listen, self._strewn = listen, strewn
        self._search = ""
        self._files: list[Thing] = []
        self.look_again()

    def look_again(self) -> None:
        """At the folders, and at what the game has registered."""
        own = [name for name in meshes.registered if name not in meshes.built_in and "editor's" not in name]
        files = [name for name in files_in(self._folders, self._within, _MODELS) if ".lod" not in name]
        sounds = files_in(self._folders, self._within, _SOUNDS)
        self._files = [
            *(Thing("model", name, {"Model": {"mesh": name}}) for name in (*_SHAPES, *files, *own)),
            *(
                Thing("material", name, {"Model": {"mesh": "sphere"}, "MaterialOverride": {"material": name}})
                for name in materials.registered
            ),
            *(Thing("sound", name, {"AudioSource": {"sound": name}}) for name in sounds),
            Thing("new", "terrain", {}),
            Thing("new", "lamp", {"Light": True}),
            Thing("new", "empty", {}),
        ]
        self.thumbnails.forget()

    def draw(self, level: LevelEditing) -> None:
        imgui.set_next_item_width(-66)
        _, self._search = imgui.input_text_with_hint("##things", "Drag into the view", self._search)
        imgui.same_line()
        if imgui.button("Refresh"):
            self._later(self.look_again)
        things = [*(Thing("prefab", name, {"like": name}) for name in level.shown.prefabs), *self._files]
        things = [one for one in things if self._search.casefold() in f"{one.name} {one.kind}".casefold()]
        self.places = {}
        imgui.begin_child("things")
        for row in visible_rows(-(-len(things) // _COLUMNS)):
            for thing in things[row * _COLUMNS : (row + 1) * _COLUMNS]:
                self._draw_thing(level, thing)
                imgui.same_line()
            imgui.new_line()
        imgui.end_child()

    def _draw_thing(self, level: LevelEditing, thing: Thing) -> None:
        (left, top), lines = imgui.get_cursor_screen_pos(), imgui.get_window_draw_list()
        if imgui.button(f"##{thing.kind} {thing.name}", imgui.ImVec2(SIDE, SIDE + 18)) and thing.kind == "sound":
            self._later(partial(self._listen, thing.name))
        self.places[thing.name] = left + SIDE / 2, top + SIDE / 2
        imgui.set_item_tooltip(f"{thing.name} ({thing.kind})".replace("%", "%%"))
        if imgui.begin_drag_drop_source():
            self.dragged = thing
            imgui.set_drag_drop_payload_py_id("thing", 0)
            imgui.text(thing.name)
            imgui.end_drag_drop_source()
        if thing.kind == "model" and imgui.begin_popup_context_item():
            if imgui.selectable("Strew it over the ground", False)[0]:
                self._later(partial(self._strew, level, thing.name))
            imgui.end_popup()
        corner, foot = imgui.ImVec2(left, top), imgui.ImVec2(left + SIDE, top + SIDE)
        if thing.kind not in ("sound", "new") and (texture := self.thumbnails.get(thing.entry)):
            lines.add_image(self._backend.lend(texture), corner, foot, imgui.ImVec2(0, 1), imgui.ImVec2(1, 0))
        else:
            lines.add_text(imgui.ImVec2(left + 6, top + 20), 0xFFB0B0B0, thing.kind)
        lines.push_clip_rect(corner, imgui.ImVec2(left + SIDE, top + SIDE + 18), True)
        color = 0xFF60D0FF if thing.kind == "prefab" else 0xFFFFFFFF
        lines.add_text(imgui.ImVec2(left + 2, top + SIDE), color, Path(thing.name).stem)
        lines.pop_clip_rect()

    def _strew(self, level: LevelEditing, mesh: str) -> None:
        add_scatter(level, mesh)
        self._strewn()
