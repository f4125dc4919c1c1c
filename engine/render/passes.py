"""Passes and full-screen effects that a plugin adds to the frame. Nothing here needs GL until it is drawn."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from PIL.Image import Image

from engine.ecs import Plugin, World
from engine.errors import EngineError, suggest
from engine.kernel import Array
from engine.render.state import RenderState
from engine.render.view import View
from engine.scene import Environment

if TYPE_CHECKING:
    from engine.render.gpu import Gpu

# The engine's own passes, in the order in which they are drawn.
PASSES = ("shadows", "solids", "cutouts", "occlusion", "sky", "surfaces", "blobs", "see-through", "flare")
SpriteRuns = list[tuple[str, str | Image, bool, Array]]  # a blend, a picture, whether it is pixelated, instances


@dataclass
class Frame:
    """One camera's picture, while it is being drawn."""

    state: RenderState
    view: View
    environment: Environment
    target: Any  # the moderngl framebuffer, which is current
    flags: frozenset[str]  # for `Gpu.program`, so that `finish` and `blended` suit the target
    sprites: SpriteRuns  # those still to be drawn, whose colours a pass may change

    @property
    def world(self) -> World:
        """The world that is shown. A pass only reads it."""
        return self.state.world


class RenderPass:
    """Subclass it, and list it in a `RenderPlugin`. It draws in each view, `after` one of `PASSES` or another pass."""

    after: ClassVar[str] = "solids"

    def __init__(self, gpu: "Gpu") -> None:
        self.gpu = gpu

    def draw(self, frame: Frame) -> None:
        """Draw with `self.gpu`. Places are relative to `frame.view.eye`."""
        raise NotImplementedError


class ScreenEffect:
    """Subclass it, and list it in a `RenderPlugin`. It changes the finished picture, under the HUD.

    `shader` is a GLSL file that defines `vec3 effect(vec2 uv)`, and reads `image`, whose colours are sRGB.
    """

    shader: ClassVar[str]

    def values(self, world: World) -> Mapping[str, Any] | None:
        """The shader's uniforms for this frame; or None to leave the picture as it is, at no cost."""
        return {}


class RenderPlugin(Plugin):
    """A plugin that also brings `passes`: classes of `RenderPass` and of `ScreenEffect`. Each is named by its class."""

    passes: ClassVar[Sequence[type[RenderPass] | type[ScreenEffect]]] = ()


_BY_RESOURCE: dict[type, Callable[[], RenderPlugin]] = {}


def draw_resource(resource: type, plugin: Callable[[], RenderPlugin]) -> None:
    """Give each world that has this resource the plugin's passes, whether or not the plugin was added to it."""
    _BY_RESOURCE[resource] = plugin


def added_to(world: World) -> list[Any]:
    """The classes of the world's own passes and effects."""
    plugins = [plugin for plugin in world.plugins if isinstance(plugin, RenderPlugin)]
    plugins += [plugin() for resource, plugin in _BY_RESOURCE.items() if world.find_resource(resource) is not None]
    return list(dict.fromkeys(cls for plugin in plugins for cls in plugin.passes))


def pass_order(world: World) -> list[str]:
    """The names of all the passes and effects that draw this world, in order."""
    added = added_to(world)
    own = [cls for cls in added if issubclass(cls, RenderPass)]
    names, pending = list[str](), list(PASSES[::-1])
    while pending:
        names.append(name := pending.pop())
        pending += [cls.__name__ for cls in own[::-1] if cls.after == name and cls.__name__ not in names]
    if unplaced := [cls for cls in own if cls.__name__ not in names]:
        cls = unplaced[0]
        raise EngineError(
            f"{cls.__name__} is to be drawn after {cls.after!r}, which is not: {suggest(cls.after, names)}"
        )
    return [*names, "bloom and tone mapping", *(cls.__name__ for cls in added if cls not in own), "HUD"]
