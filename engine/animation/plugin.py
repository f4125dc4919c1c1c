"""The plugin for clips."""

from engine.animation.animator import Animator
from engine.animation.bones import Bone, BoneSystem
from engine.animation.playback import AnimationSystem
from engine.ecs import Plugin
from engine.scene import HierarchyPlugin


class AnimationPlugin(Plugin):
    """Serves `Animator`, with what goes beside it, and `Bone`."""

    requires = (HierarchyPlugin,)
    serves = {Animator: AnimationSystem, Bone: BoneSystem}
