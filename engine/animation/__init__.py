"""Clips on skeletons, nodes and morph targets; and tweens, timers and sequences. All of it is plain data."""

from engine.animation.animator import AnimationLayer, Animator, MorphWeights, RootMotion, blended, clip_end
from engine.animation.bones import Bone
from engine.animation.easing import EASINGS, eased
from engine.animation.playback import AnimationEnded, AnimationMark, Mark, Marks
from engine.animation.plugin import AnimationPlugin
from engine.animation.timers import Timer, TimerFinished
from engine.animation.tweens import (
    Despawn,
    Emit,
    Sequence,
    Together,
    Tween,
    TweenFinished,
    TweenPlugin,
    Wait,
    tween_end,
)

__all__ = [
    "EASINGS", "AnimationEnded", "AnimationLayer", "AnimationMark", "AnimationPlugin", "Animator", "Bone", "Despawn",
    "Emit", "Mark", "Marks", "MorphWeights", "RootMotion", "Sequence", "Timer", "TimerFinished", "Together", "Tween",
    "TweenFinished", "TweenPlugin", "Wait", "blended", "clip_end", "eased", "tween_end",
]  # fmt: skip
