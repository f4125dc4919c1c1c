"""A trained network as plain data, so that a game can run it with no library for training."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, ClassVar

import numpy as np
from msgspec import Meta
from numpy.typing import ArrayLike

from engine import math3d
from engine.content.files import StrPath
from engine.kernel import Array, pure
from engine.runner.envelope import read_file, write_file

_MOST_UNITS = 1024
Numbers = Annotated[list[Annotated[float, Meta(ge=-1e6, le=1e6)]], Meta(min_length=1, max_length=_MOST_UNITS)]


@dataclass
class DenseLayer:
    """`weights` has a row for each output, as in PyTorch."""

    weights: Annotated[list[Numbers], Meta(min_length=1, max_length=_MOST_UNITS)]
    biases: Numbers


@dataclass
class Policy:
    """Dense layers with tanh between them, as Stable-Baselines3's `MlpPolicy` has. It gives the same bits anywhere."""

    VERSION: ClassVar[int] = 1

    layers: Annotated[list[DenseLayer], Meta(min_length=1, max_length=16)]
    frame_skip: Annotated[int, Meta(ge=1, le=60)] = 4  # the ticks for which each action was held in training

    def __post_init__(self) -> None:
        width = self.inputs
        for number, layer in enumerate(self.layers, 1):
            if len(layer.biases) != len(layer.weights) or any(len(row) != width for row in layer.weights):
                raise ValueError(f"layer {number} needs a bias for each row of weights, and {width} weights in a row")
            width = len(layer.biases)

    @classmethod
    def of(cls, *layers: tuple[ArrayLike, ArrayLike], frame_skip: int = 4) -> "Policy":
        """From each layer's weights and biases."""
        plain = [DenseLayer(np.asarray(weights).tolist(), np.asarray(biases).tolist()) for weights, biases in layers]
        return cls(plain, frame_skip)

    @classmethod
    def load(cls, path: StrPath, game: str) -> "Policy":
        """From a file that `save` has written for the game of this name."""
        return read_file(Path(path), game, cls)

    def save(self, path: StrPath, game: str) -> None:
        """Write it for the game of this name. The file holds only numbers, so it is safe to pass round."""
        write_file(Path(path), game, self)

    @property
    def inputs(self) -> int:
        """The length of an observation."""
        return len(self.layers[0].weights[0])

    @property
    def outputs(self) -> int:
        """The length of an action."""
        return len(self.layers[-1].biases)

    @pure
    def act(self, observation: ArrayLike) -> np.ndarray[tuple[int], np.dtype[np.float64]]:
        """The action, with each part from -1 to 1."""
        values = np.asarray(observation, np.float64)
        for number, (weights, biases) in enumerate(self._arrays):
            values = math3d.dot(weights, math3d.tanh(values) if number else values) + biases
        return values.clip(-1, 1)

    @cached_property
    def _arrays(self) -> list[tuple[Array, Array]]:
        return [(np.array(layer.weights), np.array(layer.biases)) for layer in self.layers]
