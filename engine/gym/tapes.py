"""An episode's actions. Machine code adds a row of floats for each step, which is written out when it is asked for."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from engine.runner import Round


class Tape:
    """A row has how many ticks the step took, and then the strength of each of the `names`."""

    def __init__(self, seed: int, options: dict[str, Any], names: Sequence[str], earlier: Round | None = None) -> None:
        self.seed = seed
        self.rows = bytearray()
        self._options = options
        self._names = names
        self._round = earlier

    def round(self) -> Round:
        """All that has been played."""
        played = self._round = self._round or Round(self.seed, self._options)
        for ticks, *strengths in np.frombuffer(bytes(self.rows)).reshape(-1, 1 + len(self._names)).tolist():
            if ticks:
                played.add({name: one for name, one in zip(self._names, strengths) if one}, int(ticks))
        self.rows.clear()
        return played
