"""The first promise: every supported name of a release is still there, and takes what it took."""

import importlib
import inspect
import json
from pathlib import Path

import pytest

from tests.release.surface import parameters

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/names.json"))
POSITIONAL = ("positional_only", "positional_or_keyword")


def breaks(old, new):
    """How a call that suited the parameters `old` could fail, or mean something else, under `new`."""
    found, by_name = [], {name: (kind, default) for name, kind, default in new}
    before, after = ([name for name, kind, _ in each if kind in POSITIONAL] for each in (old, new))
    if after[: len(before)] != before:
        found.append(f"the order {before} became {after}")
    for name, kind, default in old:
        if name not in by_name:
            found.append(f"{name} is gone")
        elif by_name[name][0] != kind and (kind, by_name[name][0]) != ("keyword_only", "positional_or_keyword"):
            found.append(f"{name} became {by_name[name][0]}")
        elif default is not None and by_name[name][1] != default:
            found.append(f"the default of {name} went from {default} to {by_name[name][1]}")
    known = {name for name, _, _ in old}
    required = [name for name, kind, default in new if default is None and not kind.startswith("var_")]
    return found + [f"{name} is new and has no default" for name in required if name not in known]


@pytest.mark.parametrize(
    ("changed", "words"),
    [
        (lambda b, a=1: 0, "the order"),
        (lambda a: 0, "b is gone"),
        (lambda a, b=2: 0, "default of b"),
        (lambda a, b=1, *, c: 0, "c is new"),
    ],
)
def test_the_comparison_notices_a_break(changed, words):
    old = parameters(lambda a, b=1: 0)
    assert words in " ".join(breaks(old, parameters(changed)))
    assert not breaks(old, parameters(lambda a, b=1, c=2, *, d=3: 0))


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_each_name_is_there_and_takes_the_same_arguments(release):
    problems = []
    for place, old in json.loads((release / "names.json").read_text()).items():
        module, name = place.split(":")
        thing = getattr(importlib.import_module(module), name)
        if old and old["call"]:
            problems += [f"{place}: {problem}" for problem in breaks(old["call"], parameters(thing))]
        for member, call in old["members"].items() if old else ():
            now = inspect.getattr_static(thing, member, AttributeError)
            if now is AttributeError:
                problems.append(f"{place}.{member} is gone")
            elif call:
                problems += [f"{place}.{member}: {one}" for one in breaks(call, parameters(getattr(thing, member)))]
    assert problems == []


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_star_import_brings_each_name_that_it_did(release):
    wanted = {}
    for place in json.loads((release / "names.json").read_text()):
        wanted.setdefault(place.split(":")[0], set()).add(place.split(":")[1])
    for name, words in wanted.items():
        module = importlib.import_module(name)
        assert words <= set(getattr(module, "__all__", None) or vars(module)), name
