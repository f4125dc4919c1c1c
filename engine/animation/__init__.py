"""Clips on skeletons, nodes and morph targets; and tweens, timers and sequences. All of it is plain data."""

from engine.animation.animator import AnimationLayer, Animator, MorphWeights, RootMotion, blended
from engine.animation.bones import Bone, BoneSystem
from engine.animation.easing import EASINGS, eased
from engine.animation.playback import AnimationEnded, AnimationMark, AnimationSystem, Mark, Marks
from engine.animation.plugin import AnimationPlugin
from engine.animation.timers import Timer, TimerFinished, TimerSystem
from engine.animation.tweens import (
    Despawn,
    Emit,
    Sequence,
    Together,
    Tween,
    TweenFinished,
    TweenPlugin,
    TweenSystem,
    Wait,
)

__all__ = [
    "EASINGS", "AnimationEnded", "AnimationLayer", "AnimationMark", "AnimationPlugin", "AnimationSystem", "Animator",
    "Bone", "BoneSystem", "Despawn", "Emit", "Mark", "Marks", "MorphWeights", "RootMotion", "Sequence", "Timer",
    "TimerFinished", "TimerSystem", "Together", "Tween", "TweenFinished", "TweenPlugin", "TweenSystem", "Wait",
    "blended", "eased",
]  # fmt: skip
