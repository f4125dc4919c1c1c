"""The panel at the bottom during play: the run's ticks, a plot of a field, and the systems that wrote it."""

import reprlib
from functools import partial

import numpy as np
from imgui_bundle import imgui

from engine.editor.inspectors import Later
from engine.editor.playing import Playing

_COLORS = (0xFF6060FF, 0xFF60FF60, 0xFFFFA060, 0xFFFFFFFF)  # of a vector's parts, as the handles have them


def draw_timeline(playing: Playing, later: Later, message: str) -> None:
    timeline = playing.timeline
    imgui.set_next_item_width(-1)
    is_moved, tick = imgui.slider_int(
        "##tick", timeline.tick, 0, len(timeline.tape), f"tick %d of {len(timeline.tape)}"
    )
    if is_moved:
        later(partial(playing.seek, tick))
    if message:
        imgui.text_wrapped(message)
    if playing.is_paused and (field := playing.plotted):
        writers = ", then ".join(f"{name} left {_short(value)}" for name, value in playing.writers)
        if timeline.tick == timeline.exact_from:
            writers = "step on to see, since the run starts from here"
        imgui.text_wrapped(f"{field.component}.{field.name} in this tick: {writers or 'nothing changed it'}")
        _draw_plot(playing.plot, timeline.tick - playing.plot_start)


def _is_numeric(value: object) -> bool:
    return all(isinstance(one, int | float) for one in (value if isinstance(value, list) else [value]))


def _short(value: object) -> str:
    return (
        " ".join(f"{one:.4g}" for one in np.ravel(np.array(value, float)))
        if _is_numeric(value)
        else reprlib.repr(value)
    )


def _draw_plot(values: list[object], present: int) -> None:
    ticks = [n for n, value in enumerate(values) if _is_numeric(value)]
    if len(ticks) < 2 or len({np.shape(np.array(values[n])) for n in ticks}) > 1:
        return
    numbers = np.nan_to_num(np.array([values[n] for n in ticks], float).reshape(len(ticks), -1), posinf=0, neginf=0)
    if not numbers.size:
        return
    (left, top), (width, height) = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail()
    low, high, lines = numbers.min(), numbers.max(), imgui.get_window_draw_list()
    across = left + np.array([*ticks, present]) / (len(values) - 1) * width
    for part, color in zip(numbers.T, _COLORS):
        down = top + height * (1 - (part - low) / max(high - low, 1e-12))
        lines.add_polyline([imgui.ImVec2(x, y) for x, y in zip(across, down)], color, thickness=1.5, flags=0)
    lines.add_line(imgui.ImVec2(across[-1], top), imgui.ImVec2(across[-1], top + height), 0xFFFFFFFF)
    lines.add_text(imgui.ImVec2(left, top), 0xFFB0B0B0, f"{high:.4g}")
    lines.add_text(imgui.ImVec2(left, top + height - 13), 0xFFB0B0B0, f"{low:.4g}")
