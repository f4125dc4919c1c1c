"""The plugin for clips."""

from engine.animation.animator import Animator
from engine.animation.bones import Bone, BoneSystem
from engine.animation.playback import AnimationSystem
from engine.animation.states import AnimationStates, AnimationStateSystem
from engine.ecs import Plugin
from engine.scene import HierarchyPlugin


class AnimationPlugin(Plugin):
    """Serves `Animator`, with what goes beside it, and `Bone`."""

    requires = (HierarchyPlugin,)
    serves = {AnimationStates: AnimationStateSystem, Animator: AnimationSystem, Bone: BoneSystem}
