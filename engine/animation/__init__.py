"""Clips on skeletons, nodes and morph targets; and tweens, timers and sequences. All of it is plain data."""

from engine.animation.animator import AnimationLayer, Animator, MorphWeights, RootMotion, blended, borrowed, clip_end
from engine.animation.bones import Bone
from engine.animation.controls import BonePose, LookAt, PlantFeet, Reach
from engine.animation.easing import EASINGS, eased
from engine.animation.playback import AnimationEnded, AnimationMark, Mark, Marks
from engine.animation.plugin import AnimationPlugin
from engine.animation.states import AnimationState, AnimationStates, AnimationTransition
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
    "EASINGS", "AnimationEnded", "AnimationLayer", "AnimationMark", "AnimationPlugin", "AnimationState",
    "AnimationStates", "AnimationTransition", "Animator", "Bone", "BonePose", "Despawn", "Emit", "LookAt", "Mark",
    "Marks", "MorphWeights", "PlantFeet", "Reach", "RootMotion", "Sequence", "Timer", "TimerFinished", "Together",
    "Tween", "TweenFinished", "TweenPlugin", "Wait", "blended", "borrowed", "clip_end", "eased", "tween_end",
]  # fmt: skip
