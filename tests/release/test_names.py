"""The first promise: every supported name of a release still takes what it took, or is in the changelog."""

import importlib
import inspect
import json
import re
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


def is_in_the_changelog(name):
    changes = (Path(__file__).parents[2] / "CHANGELOG.md").read_text("utf-8").partition("\n## 0.2\n")[0]
    return name in re.findall(r"\w+", " ".join(re.findall(r"`[^`]*`", changes)))


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_each_name_is_there_and_takes_the_same_arguments(release):
    problems = []
    for place, old in json.loads((release / "names.json").read_text()).items():
        module, name = place.split(":")
        if name not in getattr(importlib.import_module(module), "__all__", ()):
            is_a_system = name.endswith("System")  # the changelog has one line for them all
            if not (is_a_system or is_in_the_changelog(name) or is_in_the_changelog(module.rpartition(".")[2])):
                problems.append(f"{place} is gone")
            continue
        thing = getattr(importlib.import_module(module), name)
        if old and old["call"] and not is_in_the_changelog(name):
            named = [one for one in old["call"] if not one[1].startswith("var_")]
            problems += [f"{place}: {problem}" for problem in breaks(named, parameters(thing))]
        members = old["members"] if old else {}
        for member in (member for member in members if not is_in_the_changelog(member)):
            if inspect.getattr_static(thing, member, AttributeError) is AttributeError:
                problems.append(f"{place}.{member} is gone")
            elif members[member]:
                found = breaks(members[member], parameters(getattr(thing, member)))
                problems += [f"{place}.{member}: {one}" for one in found]
    assert problems == []
