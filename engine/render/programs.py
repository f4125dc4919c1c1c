"""Puts the text of a shader together: the engine's parts, and a game's own functions."""

import functools
import re
from collections.abc import Iterable
from pathlib import Path

from engine.content.shaders import shader_sources
from engine.ecs.fields import Id, Number, Vector, kinds
from engine.ecs.stored import per_class
from engine.errors import EngineError, suggest

SHADERS = Path(__file__).parent / "shaders"
MAX_VALUES = 8  # numbers for each instance
_MATERIAL_PARTS = {
    "mesh": ("deform", "scene", "surface", "lighting", "mesh"),
    "depth": ("deform", "scene", "surface", "depth"),
}
_COVERING = "color_vision", "effect", "finishing", "occlusion", "outline", "post"
_PARTS = _MATERIAL_PARTS | {name: ("cover", name) for name in _COVERING}
_PARTS |= {"air": ("cover", "scene", "lighting", "air"), "particles": ("scene", "lighting", "sprite")}
_OFFERS = {  # what a material's shader is given only if it calls for it
    "FRAMED": ("to_world", "to_model", "way_to_model"),
    "READS_SCENE": ("scene_color", "scene_depth", "scene_place", "mirrored_color"),
    "MIRRORS": ("mirrored_color",),
}
# The number of the source, the line and the cause, as each driver writes them.
_PLACE = re.compile(r"(\d+)[:(](\d+)(?:\(\d+\)|\))?\s*:\s*(?:error\s*\w*:)?\s*(.*)", re.IGNORECASE)
_OWN_LINES = 20_000  # added to the numbers of a game's own lines; not every driver tells one source from another
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)


@per_class
def value_fields(cls: type) -> dict[str, int]:
    """The fields of a component that a shader can read, each with its count of numbers."""
    numeric = {
        name: kind
        for name, kind in kinds(cls).items()
        if isinstance(kind, Number | Vector) and not isinstance(kind, Id)
    }
    sizes = {name: kind.shape[0] if kind.shape else 1 for name, kind in numeric.items()}
    if not 0 < sum(sizes.values()) <= MAX_VALUES:
        raise EngineError(f"{cls.__name__} has {sum(sizes.values())} numbers, and a shader takes 1 to {MAX_VALUES}")
    return sizes


def _values(cls: type) -> str:
    slots = iter(f"v_values{n // 4}[{n % 4}]" for n in range(MAX_VALUES))
    types = {name: f"vec{size}" if size > 1 else "float" for name, size in value_fields(cls).items()}
    parts = [
        f"{types[name]}({', '.join(next(slots) for _ in range(size))})" for name, size in value_fields(cls).items()
    ]
    fields = " ".join(f"{kind} {name};" for name, kind in types.items())
    take = f"void take_values() {{ values = Values({', '.join(parts)}); }}"
    return f"struct Values {{ {fields} }};\nValues values;\n{take}\n"


def _blank(text: str) -> str:
    return "\n" * text.count("\n")


def _without(source: str, function: str) -> tuple[str, bool]:
    """The source less a function of the other stage, with its lines where they were; and whether it had one."""
    if not (found := re.search(rf"\bvoid\s+{function}\s*\([^)]*\)\s*{{", source)):
        return source, False
    end, depth = found.end(), 1
    while depth and end < len(source):
        depth, end = depth + (source[end] == "{") - (source[end] == "}"), end + 1
    return source[: found.start()] + _blank(source[found.start() : end]) + source[end:], True


def needs_of(own: str) -> frozenset[str]:
    """The flags for what a material's shader calls and does not define, and for a `surface`."""
    return _needs(shader_sources(own)) if own else frozenset()


@functools.lru_cache(256)
def _needs(source: str) -> frozenset[str]:
    text = _COMMENT.sub("", source)
    called, defined = (set(re.findall(rf"{before}\b(\w+)\s*\(", text)) for before in ("", r"\b(?:float|vec\d|void)\s+"))
    wanted = {flag for flag, names in _OFFERS.items() if called & set(names) and not defined & set(names)}
    return frozenset(wanted | ({"PER_PIXEL"} if "surface" in defined else set()))


def declared_uniforms(own: str) -> dict[str, str]:
    """The types of those in a material's shader, by name."""
    lists = re.findall(r"\buniform\s+(\w+)\s+([^;]+);", _COMMENT.sub("", shader_sources(own))) if own else []
    bare = [(kind, re.sub(r"\([^;]*?\)|\[.*?\]", "", words)) for kind, words in lists]
    return {name: kind for kind, words in bare for name in re.findall(r"(?:^|,)\s*([A-Za-z_]\w*)", words)}


def check_names(own: str, names: Iterable[str]) -> None:
    """A compiler drops what is unused without a word, so a misspelt name would go unnoticed."""
    declared = set(declared_uniforms(own))
    if unknown := sorted(set(names) - declared):
        raise EngineError(
            f"{own or 'a material with no shader'} has no uniform {unknown[0]!r}: {suggest(unknown[0], declared)}"
        )


def sources(name: str, flags: frozenset[str], own: str, values: type | None) -> tuple[str, str]:
    """The vertex and the fragment shader. GLSL 3.30 allows only ASCII, even in a comment."""
    text = _COMMENT.sub(lambda comment: _blank(comment[0]), shader_sources(own)) if own else ""
    (for_vertex, paints), (for_fragment, moves) = _without(text, "surface"), _without(text, "vertex")
    if own and name in _MATERIAL_PARTS and not (paints or moves):
        raise EngineError(f"{own}: a material's shader must define `void surface(...)` or `void vertex(...)`")
    if "COARSE" in flags:  # both of its functions run at each vertex
        for_vertex, for_fragment, paints = text, "", False
    elif not moves:
        for_vertex = ""
    wanted = {"OWN_SURFACE": paints, "OWN_VERTEX": moves, "VALUES": values}
    head = "".join(f"#define {flag}\n" for flag in sorted(flags | {flag for flag, on in wanted.items() if on}))
    body = shader_sources(str(SHADERS / "common.glsl"))
    if name.endswith(".glsl"):
        body += f"\n#line {_OWN_LINES + 1}\n{shader_sources(name)}"
    else:
        body += "".join(shader_sources(str(SHADERS / f"{part}.glsl")) for part in _PARTS.get(name, (name,)))
    declared = _values(values) if values else ""
    stages = ("#define VERTEX\n#define VARYING out", for_vertex), ("#define VARYING in", for_fragment)
    vertex, fragment = (
        f"#version 330 core\n{stage}\n{head}"
        + body.replace("// OWN", f"{declared}#line {_OWN_LINES + 1}\n{part}\n#line 1")
        for stage, part in stages
    )
    return vertex.encode("ascii", "replace").decode(), fragment.encode("ascii", "replace").decode()


def explained(log: str, file: str) -> EngineError:
    """A compiler's first error, in one line."""
    lines = [line for line in log.splitlines() if re.search(r"error[ :]", line, re.IGNORECASE) and "GLSL" not in line]
    cause = " ".join((lines[0] if lines else log).split())
    if not (found := _PLACE.search(cause)):
        return EngineError(f"{file}: {cause}")
    line = int(found[2]) - _OWN_LINES
    return EngineError(f"{file}:{line}: {found[3]}" if line > 0 else f"{file}: {found[3]}")
