"""What a system's machine code calls to work on Python's objects. Each module adds its own to `EXPORTS`.

Each takes the address of the slots first. It gives 0, with nothing changed, when Python must take over: after an
error, or where the work might do something that cannot be undone. Those that answer yes or no give `NO` or `YES`.
A *quick way* is for the usual case alone. It calls nothing, and after its 0 the machine code asks the whole helper.
"""

from engine.ecs.runtime.helpers import arrays, attributes, calls, containers, flattening, numbers  # noqa: F401
from engine.ecs.runtime.helpers.common import EXPORTS as EXPORTS
