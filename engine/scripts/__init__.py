"""Scripts: `async def` functions that wait, and whose place and variables are saved with the world."""

from engine.scripts.definitions import START, STOP
from engine.scripts.dialogue import Answer, Dialogue, SpokenLine, say
from engine.scripts.functions import Script, script
from engine.scripts.running import ScriptHandle
from engine.scripts.waits import PENDING, Awaited, all_of, first_of, next_event, until, wait

__all__ = [
    "PENDING", "START", "STOP", "Answer", "Awaited", "Dialogue", "Script", "ScriptHandle", "SpokenLine", "all_of",
    "first_of", "next_event", "say", "script", "until", "wait",
]  # fmt: skip
