"""A widget for a field of any dataclass, chosen by its annotation."""

import math
import reprlib
import tomllib
from collections.abc import Sequence
from typing import Any, Literal, get_args, get_origin

import numpy as np
from imgui_bundle import imgui

from engine import math3d
from engine.content.data import Range
from engine.ecs import rgba
from engine.ecs.fields import Id, Paint, Rotation, Vector, annotations, kinds
from engine.editor.poses import angles_of, plain
from engine.editor.writing import one_line

_DRAGS: dict[int, Any] = {2: imgui.drag_float2, 3: imgui.drag_float3, 4: imgui.drag_float4}
ON_ENTER = imgui.InputTextFlags_.enter_returns_true.value
_CLAMPED = imgui.SliderFlags_.always_clamp.value


def field_widget(part: Any, name: str, *, written: Any = None, names: Sequence[str] = ()) -> Any:
    """If the user changes it, the new value as a file would have it; otherwise None.

    `written` is what a file has for it. A field that holds an entity offers the `names`. One that has no widget of its
    own, such as a list or another dataclass, is typed as TOML.
    """
    kind, hint, value = kinds(type(part))[name], annotations(type(part))[name], getattr(part, name)
    marks, label = getattr(hint, "__metadata__", ()), f"##{name}"
    limits = next((mark for mark in marks if isinstance(mark, Range)), Range())
    choices = get_args(hint) if get_origin(hint) is Literal else ()
    imgui.set_next_item_width(-1)
    new: Any
    if isinstance(kind, Id) and names:
        return _choice(label, str(written or ""), names)
    if choices:
        return _choice(label, str(value), list(map(str, choices)))
    if isinstance(kind, Paint):
        is_changed, color = imgui.color_edit4(label, list(rgba(value)), imgui.ColorEditFlags_.display_hex.value)
        digits = "".join(f"{round(min(max(share, 0), 1) * 255):02x}" for share in color)
        new = "#" + (digits[:6] if digits.endswith("ff") else digits)
    elif isinstance(kind, Rotation):
        is_changed, angles = imgui.drag_float3(label, [float(one) for one in angles_of(value)], 0.5, format="%.1f")
        new = plain(math3d.euler(*np.radians(angles)), 9)
    elif isinstance(kind, Vector) and np.size(value) in _DRAGS:
        is_changed, numbers = _DRAGS[np.size(value)](label, np.asarray(value, float).tolist(), 0.02, format="%.6g")
        new = plain(numbers)
    elif isinstance(value, bool):
        is_changed, new = imgui.checkbox(label, value)
    elif isinstance(value, int) and abs(value) < 1 << 31 and not isinstance(kind, Id):
        low, high = int(max(limits.low, -(1 << 30))), int(min(limits.high, 1 << 30))
        is_changed, new = imgui.drag_int(label, value, 0.2, low, high, flags=_CLAMPED)
    elif isinstance(value, float):
        shown = math.degrees(value) if "degrees" in marks else value
        speed = max(abs(shown), 1) / 100 if math.isfinite(shown) else 0
        bounds = max(limits.low, -1e18), min(limits.high, 1e18)
        is_changed, number = imgui.drag_float(label, shown, speed, *bounds, "%.5g", _CLAMPED)
        new = min(max(float(f"{number:.6g}"), limits.low), limits.high)
    elif isinstance(value, str):
        is_changed, new = imgui.input_text(label, value, ON_ENTER)
    else:
        return _typed(label, "" if written is None else one_line(written), reprlib.repr(value))
    return new if is_changed else None


def _typed(label: str, text: str, hint: str) -> Any:
    is_entered, text = imgui.input_text_with_hint(label, hint, text, ON_ENTER)
    imgui.set_item_tooltip('As in the file, with text in quotes: ["a", "b"] or { name = 1 }')
    if not is_entered or not text.strip():
        return None
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except ValueError:
        return text  # which is then refused, with what was expected


def _choice(label: str, shown: str, choices: Sequence[str]) -> str | None:
    chosen = None
    if imgui.begin_combo(label, shown):
        for choice in choices:
            if imgui.selectable(choice, choice == shown)[0]:
                chosen = choice
        imgui.end_combo()
    return chosen


def field_name(name: str, *, is_marked: bool) -> bool:
    """Its label, to the left of its widget. It says whether that was clicked."""
    imgui.align_text_to_frame_padding()
    imgui.text_colored(imgui.ImVec4(1, 0.8, 0.35, 1) if is_marked else imgui.ImVec4(0.72, 0.74, 0.78, 1), name)
    is_clicked = imgui.is_item_clicked()
    imgui.same_line(125)
    return is_clicked


def heading(cls: type, *, can_remove: bool = False) -> tuple[bool, bool]:
    """A component's, with its docstring as a tip. It says whether it is open, and whether it is to be removed."""
    flags = imgui.TreeNodeFlags_.default_open.value
    name = cls.__name__
    is_open, stays = (
        imgui.collapsing_header(name, True, flags) if can_remove else (imgui.collapsing_header(name, flags), True)
    )
    if cls.__doc__ and not cls.__doc__.startswith(f"{cls.__name__}("):
        imgui.set_item_tooltip(cls.__doc__.replace("%", "%%"))
    return is_open, not stays
