"""The panel at the right: an entity of the level, the level's sky, or an entity of the game that is played."""

import dataclasses
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from imgui_bundle import imgui

from engine.content.data import Converter
from engine.ecs.fields import Id, annotations, kinds
from engine.editor.fields import ON_ENTER, field_name, field_widget, heading
from engine.editor.level_editing import LevelEditing
from engine.editor.playing import Playing
from engine.editor.tables import value_at, with_value
from engine.editor.timeline import Field
from engine.scene import Environment, Transform
from engine.scene.blueprints import KnownComponents

Later = Callable[[Callable[[], object]], None]  # takes what is to be done once the frame's widgets are laid out


class LevelInspector:
    def __init__(self, components: Sequence[type], later: Later) -> None:
        self._known, self._later = KnownComponents(components), later
        self._search = ""

    def draw(self, level: LevelEditing) -> None:
        if level.selection:
            self._draw_entity(level)
        else:
            self._draw_navigation(level)
            self._draw_setting(level, "environment", level.shown.world.resource(Environment))

    def _draw_entity(self, level: LevelEditing) -> None:
        path, later = level.selection[-1], self._later
        imgui.set_next_item_width(-1)
        is_renamed, name = imgui.input_text("##name", path.rpartition("/")[2], ON_ENTER)
        if is_renamed:
            later(partial(level.rename, path, name))
        if like := level.written(path, "like"):
            imgui.text_disabled(f"Like {like}")
        elif imgui.small_button("Make a prefab"):
            later(partial(level.make_prefab, path))
        self._draw_pose(level, path)
        for written, table in level.shown.written_out[path].items():
            if table is not False and (cls := self._known.find(written)) and cls is not Transform:
                self._draw_component(level, path, cls)
        imgui.separator()
        self._draw_adding(level)
        imgui.text_disabled("Click a yellow name to unset its field.")

    def _draw_pose(self, level: LevelEditing, path: str) -> None:
        is_open, _ = heading(Transform)
        if not is_open:
            return
        pose = level.local_pose(path)
        for name in kinds(Transform):
            keys = ["angles"] if name == "rotation" and level.written(path, "angles") else ["Transform", name]
            if field_name(name, is_marked=level.written(path, *keys) is not None):
                self._later(partial(level.set, [path], keys, None))
            if (value := field_widget(pose, name)) is not None:
                new = dataclasses.replace(pose, **{name: np.array(value, float)})
                self._later(partial(level.place, {path: new}, are_local=True))

    def _draw_component(self, level: LevelEditing, path: str, cls: type) -> None:
        imgui.push_id(cls.__name__)
        is_open, is_removed = heading(cls, can_remove=True)
        if is_removed:
            self._later(partial(level.remove_component, path, cls.__name__))
        if is_open and kinds(cls):
            self._draw_fields(level, path, cls)
        imgui.pop_id()

    def _draw_fields(self, level: LevelEditing, path: str, cls: type) -> None:
        """A change goes to each selected entity that has the component."""
        world, title = level.shown.world, cls.__name__
        paths = [one for one in level.selection if world.has(level.shown.entities[one], cls)]
        part: Any = world.get(level.shown.entities[path], cls)
        for name, kind in kinds(cls).items():
            if field_name(name, is_marked=level.written(path, title, name) is not None):
                self._later(partial(level.set, paths, [title, name], None))
            written = value_at(level.shown.written_out[path], [title, name])
            names = list(level.shown.entities) if isinstance(kind, Id) else ()
            if (value := field_widget(part, name, written=written, names=names)) is not None:
                self._later(partial(level.set, paths, [title, name], value))

    def _draw_adding(self, level: LevelEditing) -> None:
        imgui.set_next_item_width(-1)
        is_entered, self._search = imgui.input_text_with_hint("##add", "Add a component", self._search, ON_ENTER)
        wanted = self._search.casefold()
        names = sorted((name for name in self._known.names() if wanted in name.casefold()), key=len) if wanted else []
        for n, name in enumerate(names[:12]):
            if imgui.selectable(name, False)[0] or (is_entered and n == 0):
                self._later(partial(self._add, level, name))
                self._search = ""

    def _add(self, level: LevelEditing, name: str) -> None:
        """The fields that have no default start at nothing, and a link at the entity itself."""
        cls: Any = self._known.find(name)
        for path in level.selection:
            table = {}
            for field in dataclasses.fields(cls):
                if field.default is field.default_factory is dataclasses.MISSING:
                    kind, hint = kinds(cls)[field.name], annotations(cls)[field.name]
                    blank = {str: "", bool: False}.get(getattr(hint, "__origin__", hint), np.ones(kind.shape, int))
                    table[field.name] = path if isinstance(kind, Id) else np.asarray(blank).tolist()
            if not level.shown.world.has(level.shown.entities[path], cls):
                level.set([path], [name], table or True)

    def _draw_navigation(self, level: LevelEditing) -> None:
        if imgui.button("Bake the navigation mesh"):
            self._later(level.bake)
        imgui.set_item_tooltip("Then select two entities to see the path from one to the other.")
        if level.shown.navigation:
            imgui.same_line()
            if imgui.button("Have none"):
                self._later(partial(_put, level, ["navigation"], None))
            self._draw_setting(level, "navigation", level.shown.navigation)

    def _draw_setting(self, level: LevelEditing, key: str, setting: object) -> None:
        is_open, _ = heading(type(setting))
        if not is_open:
            return
        for name in kinds(type(setting)):
            written = value_at(level.document.table, [key, name])
            if field_name(name, is_marked=written is not None):
                self._later(partial(_put, level, [key, name], None))
            if (value := field_widget(setting, name, written=written)) is not None:
                self._later(partial(_put, level, [key, name], value))


def _put(level: LevelEditing, keys: list[str], value: object) -> None:
    level.document.change(with_value(level.document.table, keys, value))


def inspect_playing(playing: Playing, later: Later) -> None:
    world, entity = playing.world, playing.entity
    if not world.alive(entity):
        imgui.text_wrapped("Pause, and click a model or a line at the left. Then click a field's name to plot it.")
        return
    for cls in sorted(
        world.types_of(entity), key=lambda cls: (cls is not Transform, cls.__module__.startswith("engine."))
    ):
        imgui.push_id(cls.__name__)
        is_open, _ = heading(cls)
        if is_open:
            _draw_played_fields(playing, cls, later)
        imgui.pop_id()


def _draw_played_fields(playing: Playing, cls: type, later: Later) -> None:
    part: Any = playing.world.get(playing.entity, cls)
    for name in kinds(cls):
        field = Field(playing.entity, cls.__name__, name)
        if field_name(name, is_marked=field == playing.plotted):
            playing.plotted = field
        if (value := field_widget(part, name)) is not None:
            later(partial(_edit, playing, field, annotations(cls)[name], value))


def _edit(playing: Playing, field: Field, annotation: Any, value: Any) -> None:
    playing.edit(field, Converter(field.component, {}).convert(value, annotation, field.name))
