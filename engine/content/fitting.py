"""A bought model made to fit a game: turned, moved and scaled, with some of its parts left out."""

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from urllib.parse import quote, unquote

import numpy as np
from numpy.typing import ArrayLike

from engine import math3d
from engine.content.files import StrPath
from engine.content.mesh import Mesh
from engine.content.rig import NODE_FLOATS, Skeleton
from engine.content.tree import Joints, NodeData, NodeTree
from engine.errors import EngineError, suggest

_KEYS = ("turn", "offset", "scale", "hide", "scene")


def fitted(
    model: StrPath,
    *,
    turn: float = 0.0,
    offset: ArrayLike = (0, 0, 0),
    scale: float = 1.0,
    hide: Iterable[str] = (),
    scene: str | int = "",
) -> str:
    """A name for the model scaled, then turned by `turn` radians about Y, then moved by `offset`.

    The nodes in `hide` are not drawn, nor those under them. `scene` chooses one of a glTF file's by name or number.
    The result serves wherever the file's own name does, and may be
    written by hand, as in "knight.glb?turn=3.14159&hide=Cape,Shield".
    """
    name, earlier = split_fit(os.fspath(model))
    if earlier:
        raise EngineError(f"{model} is fitted already; give the file's own name")
    hidden = [hide] if isinstance(hide, str) else sorted(hide)
    words = {
        "turn": repr(float(turn)) if turn else "",
        "offset": ",".join(map(repr, np.array(offset, float).ravel().tolist())) if np.any(offset) else "",
        "scale": repr(float(scale)) if scale != 1 else "",
        "hide": ",".join(quote(node, safe=" /:") for node in hidden),
        "scene": quote(str(scene), safe=" /:"),
    }
    Fit.read(query := "&".join(f"{key}={value}" for key, value in words.items() if value))
    return f"{name}?{query}" if query else name


def split_fit(name: str) -> tuple[str, str]:
    """The file's name, and the words after its question mark."""
    file, mark, query = name.rpartition("?")
    return (file, query) if mark and "=" in query else (name, "")


@dataclass(frozen=True)
class Fit:
    turn: float = 0.0
    offset: tuple[float, ...] = (0.0, 0.0, 0.0)
    scale: float = 1.0
    hide: tuple[str, ...] = ()
    scene: str = ""

    @staticmethod
    def read(query: str) -> "Fit":
        pairs = [word.partition("=") for word in query.split("&") if word.strip()]
        given = {key.strip().lower(): value for key, _, value in pairs}
        if unknown := sorted(given.keys() - set(_KEYS)):
            raise EngineError(f"a model has no setting {unknown[0]!r}: {suggest(unknown[0], _KEYS)}")
        try:
            turn, scale = float(given.get("turn", 0)), float(given.get("scale", 1))
            x, y, z = map(float, given.get("offset", "0,0,0").split(","))
        except ValueError:
            turn = scale = x = y = z = math.nan
        if not (np.isfinite([turn, scale, x, y, z]).all() and scale > 0):
            raise EngineError(f"{query}: a model's turn is a number, its offset three, and its scale one above 0")
        hide = tuple(unquote(node.strip()) for node in given.get("hide", "").split(",") if node.strip())
        return Fit(turn, (x, y, z), scale, hide, unquote(given.get("scene", "").strip()))

    def on_mesh(self, mesh: Mesh) -> Mesh:
        """For one that has no nodes."""
        if self.hide or mesh.rig:
            raise EngineError("only a glTF or FBX file, by its own name, can have parts hidden or a skeleton fitted")
        linear = math3d.to_matrix(math3d.euler(self.turn)) * self.scale
        return Mesh(
            [part.transformed(linear, self.offset) for part in mesh.parts], list(map(self.on_mesh, mesh.levels))
        )

    def on_tree(self, tree: NodeTree, *, is_level: bool = False) -> NodeTree:
        """It gains a node above all others. A level of detail may lack the nodes that are to be hidden."""
        own = tree.skeleton
        hidden = {own.node(name) for name in self.hide if not is_level or name in own.numbers}
        nodes = [NodeData()]
        for n, node in enumerate(tree.nodes):
            if own.parents[n] in hidden:
                hidden.add(n)
            joints = node.joints and Joints(node.joints.nodes + 1, node.joints.inverse_binds)
            nodes.append(replace(node, joints=joints, parts=[] if n in hidden else node.parts))
        clips = [clip.renumbered(1) for clip in own.clips]
        rest = np.concatenate([self.offset, math3d.euler(self.turn), [self.scale] * 3, own.rest])
        firsts = np.append(own.first_weights[:1], own.first_weights) + NODE_FLOATS
        skeleton = Skeleton(
            ["Fit", *own.names], np.append(-1, own.parents + 1), rest, firsts, own.target_names, clips, own
        )
        return NodeTree(tree.file, skeleton, nodes)
