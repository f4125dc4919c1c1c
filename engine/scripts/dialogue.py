"""Lines that a script says to a player, and the answers for which it waits. `DialogueBox` shows them."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from engine.ecs import World
from engine.ecs.stored import stored_name
from engine.errors import EngineError
from engine.scripts.agenda import Agenda
from engine.scripts.waits import PENDING, Awaited, Waiter, WaitForEvent


@dataclass(frozen=True)
class SpokenLine:
    """What a script has said, with the `number` by which it is answered."""

    number: int
    speaker: str
    text: str
    choices: tuple[str, ...]
    player: int  # who is to answer, or 0 for whoever does first


@dataclass
class Dialogue:
    """A resource: the lines that wait for answers."""

    lines: list[SpokenLine] = field(default_factory=list)
    said: int = 0

    def line_for(self, player: int) -> SpokenLine | None:
        """The earliest that this player may answer."""
        return next((line for line in self.lines if line.player in (0, player)), None)


@dataclass
class Answer:
    """The command that answers a line, by its number. A game with dialogue lists it among its `commands`."""

    line: int
    choice: int = 0
    player: int = 1


@dataclass
class WaitForAnswer(Awaited[int]):
    line: SpokenLine
    answers: Any = None

    def _begin(self, agenda: Agenda) -> Any:
        dialogue = _dialogue_of(agenda.world)
        dialogue.said += 1
        self.line = replace(self.line, number=dialogue.said)
        dialogue.lines.append(self.line)
        self.answers = WaitForEvent(stored_name(Answer), {"line": self.line.number})
        return self.answers._begin(agenda)

    def _poll(self, agenda: Agenda, waiter: Waiter) -> Any:
        while self.answers.heard:
            answer = self.answers.heard.pop(0)
            if self.line.player in (0, answer.player) and 0 <= answer.choice < max(len(self.line.choices), 1):
                self._cancel(agenda)
                return answer.choice
        return PENDING

    def _cancel(self, agenda: Agenda) -> None:
        self.answers._cancel(agenda)
        self._set_paused(agenda, paused=True)

    def _set_paused(self, agenda: Agenda, *, paused: bool) -> None:
        dialogue = _dialogue_of(agenda.world)
        dialogue.lines = [line for line in dialogue.lines if line.number != self.line.number]
        if not paused:
            dialogue.lines.append(self.line)

    def _suits(self, old_text: str, new_text: str) -> bool:
        return _choices_in(old_text) == _choices_in(new_text)

    def _due(self) -> float:
        return self.answers._due()

    def _enter(self, agenda: Agenda) -> None:
        self.answers._enter(agenda)


def _choices_in(text: str) -> list[str]:
    """All of a call of `say` but its speaker and its line."""
    try:
        call = ast.parse(text, mode="eval").body
    except SyntaxError:
        return [text]
    return list(map(ast.dump, [*call.args[2:], *call.keywords])) if isinstance(call, ast.Call) else [text]


def _dialogue_of(world: World) -> Dialogue:
    return world.find_resource(Dialogue) or world.set_resource(Dialogue())


def say(speaker: str, text: str, choices: Sequence[str] = (), *, player: int = 0) -> Awaited[int]:
    """Show a line of rich text, and wait until it is answered. It gives the number of the choice, from 0.

    It is shown to one `player`, or with 0 to all, and then the first answer counts.
    """
    if isinstance(choices, str):
        raise EngineError(f"the choices of say are a list, as in [{choices!r}]")
    return WaitForAnswer(SpokenLine(0, speaker, text, tuple(choices), player))
