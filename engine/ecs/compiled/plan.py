"""All that compiling a system gives, which is kept on disk so that the next start need not even read its source."""

import contextlib
import functools
import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

from engine.ecs import fields
from engine.ecs.compiled import lookups, naming, native
from engine.ecs.compiled.naming import Nameless
from engine.ecs.parameters import Query
from engine.ecs.stored import stored_name
from engine.kernel import machine, store
from engine.kernel.declarations import package_folder

Step = tuple[int, ...]  # see loading.py
MANY = "many"  # a lesson: there are so many entities that it pays to read all that any may need before the loop
_MOST_KEPT = 6  # for one function


class Reason(NamedTuple):
    """Why the machine code bails out at one place. The words are empty if that is all in the normal course."""

    function: FunctionType
    line: int
    words: str
    lesson: str


@dataclass
class Plan:
    code: str  # its name on disk
    steps: list[Step]  # those that last, the constant ones, the given ones, and the rest: see inputs.py
    lasting_steps: int
    constant_steps: int
    given_steps: int
    masks: list[int]  # for each that does not last, the regions of the code that need it
    in_memo: list[int]  # each slot that a lasting step fills for the code to read, or for a register its `~`
    memo_masks: list[int]  # for each of those, the regions that read it
    remembered: list[int]  # the registers that they fill for other steps
    given: list[int]  # those of the given arguments
    size: int  # of LLVM's text, by which to judge how long it takes to compile
    constants: dict[int, Any]  # by register
    folded: dict[tuple[str, str], Any]  # the engine's constants that the code holds, by module and name
    texts: list[str]  # those whose numbers the code holds, which a process must know by the time that it runs
    registers: int
    slots: int
    spares: int  # floats, in which it hands numbers to kernels
    reasons: list[Reason]
    lessons: list[str]
    gains_by_reading_ahead: bool  # whether the lesson MANY would change the code
    waits_for_events: bool  # whether it does nothing while there are none
    is_independent: bool  # whether no entity's turn can affect another's


@functools.cache
def _compiler() -> bytes:
    """A digest of its source, and of the kinds of field that it knows."""
    ecs = Path(__file__).parents[1]
    files = sorted([*ecs.glob("*/**/*.py"), ecs / "fields.py"], key=Path.as_posix)
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()


def _key(function: FunctionType, query: Query) -> str:
    parameters = [
        (name, role, cls and (naming.named(cls, {}), stored_name(cls))) for name, role, cls in query.parameters
    ]
    return machine.key_of(_compiler(), lookups.low_word(), __debug__, naming.named(function, {}), parameters)


def _records(function: FunctionType, key: str) -> list[dict[str, Any]]:
    """Those that have been added to a package's own come first."""
    lists = list(store.load_each("systems", key, package_folder(function.__module__ or "")))
    if len(lists) == 1:
        return json.loads(lists[0])
    return _distinct([record for data in reversed(lists) for record in json.loads(data)])


def _distinct(records: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """One machine code may serve several plans, which look for other classes or functions."""
    by_identity: dict[str, dict[str, Any]] = {}
    for record in records:
        by_identity.setdefault(json.dumps([record["code"], record["constants"]]), record)
    return list(by_identity.values())


def is_kept(function: FunctionType, query: Query) -> bool:
    """Whether one is on disk, and so will load at a moment's notice."""
    with contextlib.suppress(Nameless):
        return store.load("systems", _key(function, query), package_folder(function.__module__ or "")) is not None
    return False


def kept_plans(function: FunctionType, query: Query) -> Iterator[Plan]:
    """Those on disk for which all that they rest on is as it was: the newest first, but those for MANY last."""
    with contextlib.suppress(Nameless):
        for record in sorted(_records(function, _key(function, query)), key=lambda record: MANY in record["lessons"]):
            with contextlib.suppress(Nameless):
                plan = _plan_of(record)
                if native.address_of(plan.code, function):
                    yield plan


def keep(plan: Plan, function: FunctionType, query: Query) -> None:
    """One that rests on something with no name, such as a local class, is not kept."""
    with contextlib.suppress(Nameless):
        key, record = _key(function, query), _record_of(plan)
        data = json.dumps(_distinct([record, *_records(function, key)])[:_MOST_KEPT]).encode()
        store.save("systems", key, data, package_folder(function.__module__ or ""))


def _record_of(plan: Plan) -> dict[str, Any]:
    places = {id(value): place for place, value in plan.folded.items()}
    functions: list[Any] = list(dict.fromkeys(reason.function for reason in plan.reasons))
    return vars(plan) | {
        "constants": [(register, naming.named(value, places)) for register, value in plan.constants.items()],
        "folded": [(*place, naming.summary(value)) for place, value in plan.folded.items()],
        "functions": [naming.named(function, {}) for function in functions],
        "reasons": [(functions.index(function), *rest) for function, *rest in plan.reasons],
    }


def _plan_of(record: dict[str, Any]) -> Plan:
    if any(naming.summary(naming.found_at(module, name)) != summary for module, name, summary in record["folded"]):
        raise Nameless
    functions = list(map(naming.object_named, record.pop("functions")))
    constants = {register: naming.object_named(name) for register, name in record["constants"]}
    reasons = [Reason(functions[function], *rest) for function, *rest in record["reasons"]]
    for text in record["texts"]:
        fields.code(text)
    record.update(constants=constants, folded={}, reasons=reasons)
    return Plan(**record)
