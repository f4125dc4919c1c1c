"""The methods of Python's own containers, of strings and of arrays."""

import collections
from collections.abc import Callable
from types import MappingProxyType
from typing import Any

import numpy as np

from engine.ecs.compiler import examples
from engine.ecs.compiler.boxes import Keep, Keywords
from engine.ecs.compiler.containers import Containers
from engine.ecs.compiler.findings import ITEMS
from engine.ecs.compiler.values import THE_NONE, Items, Object, Unsupported, Value, constant, describe

_DICTS = (dict, collections.Counter, collections.OrderedDict, collections.defaultdict)
_UNCHANGING = (str, bytes, int, float, tuple, range)
_NUMPYS = (np.ndarray, np.float64, np.float32, np.int64, np.bool_)
_OF_SETS = "copy difference intersection isdisjoint issubset issuperset symmetric_difference union"
_OF_ARRAYS = """all any argmax argmin argsort astype clip copy cumsum flatten item max mean min nonzero prod ravel
    repeat reshape round squeeze std sum swapaxes take tobytes tolist transpose var"""


def _table(*rows: tuple[tuple[type, ...], str]) -> dict[str, frozenset[type]]:
    found: dict[str, frozenset[type]] = {}
    for classes, names in rows:
        for name in names.split():
            found[name] = found.get(name, frozenset()) | {cls for cls in classes if hasattr(cls, name)}
    return found


# For each name, the classes on which it changes nothing, and those on which it changes the object alone.
PURE = _table(
    (_UNCHANGING, " ".join(name for cls in _UNCHANGING for name in dir(cls) if name[0] != "_")),
    ((list, collections.deque), "copy count index"),
    ((*_DICTS, MappingProxyType), "copy get items keys values most_common total"),
    ((set, frozenset), _OF_SETS),
    (_NUMPYS, _OF_ARRAYS),
)
CHANGING = _table(
    (
        (list, collections.deque),
        "append appendleft clear extend extendleft insert pop popleft remove reverse rotate sort",
    ),
    (_DICTS, "clear move_to_end pop popitem setdefault subtract update"),
    ((set,), "add clear difference_update discard intersection_update pop remove symmetric_difference_update update"),
    ((np.ndarray,), "fill sort"),
)
_GIVE_AN_ITEM = ("pop", "popleft", "setdefault")
_MAKE_A_NEW_ONE = ("copy", "tolist", "split", "most_common", *_OF_SETS.split())


class Methods:
    def __init__(self, containers: Containers) -> None:
        self.containers = containers
        self.members = containers.members
        self.boxes = containers.boxes
        self.emitter = containers.emitter
        # The commonest need no copy of the container to be undone: for each, its class and its counts of arguments.
        self._quick: dict[str, tuple[Any, tuple[int, ...], Callable[..., Value]]] = {
            "append": (list, (1,), self._append),
            "pop": (list, (0, 1), self._pop),
            "add": (set, (1,), lambda owner, item: self._set_member(owner, item, 1)),
            "discard": (set, (1,), lambda owner, item: self._set_member(owner, item, 0)),
            "get": (_DICTS, (1, 2), lambda owner, key, default=THE_NONE: containers.item_or(owner, key, default)),
            "setdefault": (dict, (2,), self._set_default),
        }

    def call(self, owner: Value, name: str, arguments: list[Value], keywords: Keywords) -> Value:
        found = [one for one in self.boxes.examples_of(owner) if one is not None]
        if isinstance(owner, Items) and name in CHANGING:
            self.boxes.needs_identity(owner)
        if name in self._quick and not keywords and self.emitter.may_guess:
            cls, counts, quick = self._quick[name]
            if len(arguments) in counts and all(isinstance(one, cls) for one in found):
                return quick(owner, *arguments)
        if "out" in keywords or "key" in keywords:
            raise Unsupported(f"{name} is called with these keywords")
        if name in CHANGING and all(type(one) in CHANGING[name] for one in found):
            return self._changing(owner, name, arguments, keywords)
        if name not in PURE or not all(type(one) in PURE[name] or isinstance(one, examples.AnyVector) for one in found):
            reason = f"{name} is called on {describe(owner)}"
            if found or not isinstance(owner, Object):
                raise Unsupported(reason)
            raise Unsupported(reason, self.containers.attributes.lesson_of_class(owner))
        self.members.note_read(ITEMS)
        result = self.boxes.call_method(PURE[name], name, [owner, *arguments], keywords, "no")
        tried = self.boxes.tried(
            lambda one, *rest, **named: getattr(one, name)(*rest, **named), [owner, *arguments], keywords
        )
        return self.boxes.settle(result.pointer, tried, fresh=name in _MAKE_A_NEW_ONE)

    def _changing(self, owner: Value, name: str, arguments: list[Value], keywords: Keywords) -> Value:
        pointer = self.containers.before_change(owner)
        keep: Keep = "no" if self.containers.is_an_array(owner) else "yes"
        result = self.boxes.call_method(CHANGING[name], name, [Object(pointer), *arguments], keywords, keep)
        self.containers.after_change(owner, pointer)
        if name in ("append", "appendleft", "insert", "add") and arguments:
            self.containers.add_example(owner, arguments[-1])
        return self._an_item_of(owner, result.pointer) if name in _GIVE_AN_ITEM else result

    def _an_item_of(self, owner: Value, pointer: Any) -> Value:
        return self.boxes.settle(pointer, examples.of_items(self.boxes.examples_of(owner), values=True))

    def _ask(self, helper: str, owner: Value, *arguments: Any) -> Any:
        self.members.note_change(ITEMS, owner)
        e = self.emitter
        return e.ask(helper, self.boxes.pointer(owner), *arguments, reason="this is of another class", lesson=e.lesson)

    def _append(self, owner: Value, item: Value) -> Value:
        self._ask("append", owner, self.boxes.pointer(item, keep="yes"))
        self.containers.add_example(owner, item)
        return THE_NONE

    def _pop(self, owner: Value, index: Value | None = None) -> Value:
        return self._an_item_of(owner, self._ask("pop", owner, self.boxes.pointer(index or constant(-1))))

    def _set_member(self, owner: Value, item: Value, wanted: int) -> Value:
        self._ask("set_member", owner, self.boxes.pointer(item, keep="yes"), wanted)
        self.containers.add_example(owner, item)
        return THE_NONE

    def _set_default(self, owner: Value, key: Value, default: Value) -> Value:
        value = self.containers.item_or(owner, key, default := self.boxes.object(default))
        self.containers.set_item(self.boxes.loosened(owner), key, value)
        return value
