"""What one try at compiling a function has shown, which the next must allow for from its first line."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from engine.ecs.compiler.values import Value

LARGE = "large"  # a lesson: whole numbers pass 63 bits
NARROW = "narrow"  # it reads an array of a narrow type
PINNED = "pinned"  # it changes vectors in place after it has put one into an object
FLOATS = "floats"  # a global or a part of an argument that is a float may become another kind of number
ITEMS = "<items>"  # among `direct`: it changes containers that it may also have read before the loop
STEADY = "steady"  # among `direct`: it changes an object whose methods would be asked before the loop


@dataclass
class Findings:
    """Each only grows, so the tries come to an end."""

    lessons: set[str] = field(default_factory=set)  # these also come from bailing out, in earlier runs
    direct: set[Hashable] = field(default_factory=set)  # attributes and keys that are read afresh at each use
    real: set[Hashable] = field(default_factory=set)  # the sites whose lists and records need an identity
    boxed: set[Hashable] = field(default_factory=set)  # the meetings of values of different shapes
    carried: set[Hashable] = field(default_factory=set)  # variables that a loop sets first, and something else reads
    models: dict[Hashable, Value] = field(default_factory=dict)  # the shape that a variable takes on in a loop
    examples: dict[Hashable, list[Any]] = field(default_factory=dict)  # of what a boxed one holds after a turn
    restructured: set[type] = field(default_factory=set)  # the components that it gives to entities, or takes away
    removed: set[type] = field(default_factory=set)  # those of them that an entity may already have

    def count(self) -> int:
        return sum(map(len, vars(self).values()))
