"""What a script may hold, and what becomes of one that waits while its code is changed."""

import importlib
import runpy
import sys
import textwrap
from contextlib import nullcontext
from itertools import count

import pytest

from engine import EngineError, Transform, World, script, system
from engine.app.devtools.live_code import LiveCode
from engine.scripts.running import runner_of

HEAD = """from engine import Transform, script
from engine.scripts import START, STOP, first_of, next_event, say, until, wait
{}
@script{}
async def {}(world, n=3):
"""
OLD = """
world.stats["a"] += 1
await wait(0.1)
world.stats["b"] += n
await wait(0.1)
world.stats["c"] += n
"""
_files = count()


def source(body, before="", options="", name="tale"):
    return HEAD.format(before, options, name) + textwrap.indent(body.strip(), "    ") + "\n"


@pytest.fixture
def define(tmp_path):
    def define(body, name="tale", **parts):
        (path := tmp_path / f"tale{next(_files)}.py").write_text(source(body, name=name, **parts))
        return runpy.run_path(str(path), run_name=f"tales.{tmp_path.name}")[name]

    return define


def saved_at_the_second_wait(tale):
    (world := World(max_entities=8)).start(tale)
    for _ in range(8):
        world.step()
    return world.snapshot()


def outcome(snapshot):
    (world := World(max_entities=8)).restore(snapshot)
    for _ in range(30):
        world.step()
    return dict(world.stats)


@pytest.mark.parametrize(
    ("new", "stats"),
    [
        ("await wait(9)\n" + OLD, {"c": 3}),
        ("\n\n# a remark\n" + OLD.replace('"c"', "'d'"), {"d": 3}),
        (OLD.replace('"b"] += n', '"b"] += 2 * n'), {"c": 3}),
        (OLD.replace("n\nawait wait(0.1)", "n\nawait wait(50)"), {"c": 3}),
        (OLD + 'await wait(0.1)\nworld.stats["d"] += 1', {"c": 3, "d": 1}),
        ("if n:\n" + textwrap.indent(OLD, "    "), {"c": 3}),
    ],
)
def test_it_goes_on_where_its_await_is_recognised(define, new, stats):
    snapshot = saved_at_the_second_wait(define(OLD))
    define(new)
    assert outcome(snapshot) == {"a": 1, "b": 3} | stats


@pytest.mark.parametrize(
    ("new", "words"),
    [
        ('world.stats["a"] += 1\nawait wait(0.1)\nworld.stats["x"] += n', "can no longer be recognised"),
        (OLD + OLD, "can no longer be recognised"),
        (OLD.replace('world.stats["c"]', 'world.stats["x"] += 1\nawait wait(0.1)\nworld.stats["c"]'), "recognised"),
        ("gift = 2\n" + OLD + 'world.stats["d"] += gift', "now needs gift"),
        ("for k in range(2):\n" + textwrap.indent(OLD, "    "), "now needs the loop for k"),
    ],
)
def test_it_never_goes_on_at_a_guess(define, new, words):
    snapshot = saved_at_the_second_wait(define(OLD))
    define(new)
    world = World()
    before = world.state_hash()
    with pytest.raises(EngineError, match=rf"tale waits at `await wait\(0.1\)`.*{words}.*migrate"):
        world.restore(snapshot)
    assert world.state_hash() == before


@pytest.mark.parametrize(
    ("answer", "stats"), [('"wait(2)"', {"y": 8}), ("START", {"x": 1, "y": 1}), ("STOP", {})], ids=str
)
def test_a_migration_puts_it_where_the_maker_says(define, answer, stats):
    snapshot = saved_at_the_second_wait(define(OLD))
    before = "def moved(at, variables):\n    assert at == 'wait(0.1)'\n    variables['gift'] = 5 + variables['n']"
    before += f"\n    return {answer}"
    new = 'gift = 1\nworld.stats["x"] += 1\nif not world.tick:\n    await wait(2)\nworld.stats["y"] += gift'
    define(new, before=before, options="(migrate=moved)")
    assert outcome(snapshot) == {"a": 1, "b": 3} | stats


TALK = 'print("A lime before")\nworld.stats["n"] = await say("Bo", "Sell it?", ["Keep", "Sell"])\nprint("One aftr it")'
RACE = 'print(1)\nworld.stats["n"] = await first_of(wait(1), next_event(Transform))\nprint(2)'


@pytest.mark.parametrize(
    ("old", "new", "goes_on"),
    [
        (TALK, TALK.replace("lime", "line").replace("aftr", "after"), True),
        (TALK, TALK.replace("Sell it?", "Won't you sell it?"), True),
        (TALK, TALK.replace('"Keep", "Sell"', '"Sell", "Keep"'), False),
        (RACE, RACE.replace("wait(1), next_event(Transform)", "next_event(Transform), wait(1)"), False),
    ],
)
def test_wording_may_be_edited_but_not_what_a_result_means(define, old, new, goes_on):
    snapshot = saved_at_the_second_wait(define(old))
    define(new)
    with nullcontext() if goes_on else pytest.raises(EngineError, match="has become"):
        assert outcome(snapshot) == {}


def test_an_edit_that_changes_no_play_changes_no_hash(define):
    hashes = set()
    for body in (OLD, "if not n:\n    await wait(9)\n" + OLD + "print('Thanks!')"):
        (world := World()).restore(saved_at_the_second_wait(define(body)))
        hashes.add(world.state_hash())
    assert len(hashes) == 1


def test_one_that_cannot_go_on_in_a_new_definition_ends_with_one_error(define):
    handle = (world := World()).start(define(OLD))
    define("await wait(9)")
    with pytest.raises(EngineError, match="no longer be recognised"):
        world.step()
    world.step()
    assert not handle.is_running(world)


def test_one_that_is_defined_again_goes_on_at_its_own_await(define):
    (world := World()).restore(saved_at_the_second_wait(define(OLD)))
    define("await wait(9)\n" + OLD.replace('"c"', '"d"'))
    for _ in range(10):
        world.step()
    assert world.stats == {"a": 1, "b": 3, "d": 3}


def test_one_that_was_renamed_is_refused_until_it_says_so(define, tmp_path):
    snapshot = saved_at_the_second_wait(define(OLD)).replace(b".tale", b".yarn")
    with pytest.raises(EngineError, match=r"does not have.*formerly"):
        outcome(snapshot)
    define(OLD, name="saga", options=f'(formerly="tales.{tmp_path.name}.yarn")')
    assert outcome(snapshot)["c"] == 3


def test_live_code_reaches_a_script_and_its_condition(tmp_path, monkeypatch):
    old = 'n += 1\nawait until(lambda: world.tick > 1000)\nworld.stats["old"] += n'
    (path := tmp_path / "edited_tale.py").write_text(source(old))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "edited_tale", raising=False)
    (world := World()).start(importlib.import_module("edited_tale").tale)
    (live := LiveCode()).find_modules()
    for new in (old.replace("1000", "n + 1"), old.replace("1000", "n + 1").replace("old", "new")):
        world.step()
        path.write_text(source(new))
        assert live.reload(path) == []
    for _ in range(5):
        world.step()
    assert world.stats == {"new": 4}


@pytest.mark.parametrize(
    ("body", "line", "words"),
    [
        ("place = world.get(n, Transform).position\nawait wait()\nplace[0] = 1", 2, "place cannot be saved.*copy"),
        ("thing = object()\nawait wait()\nprint(thing)", 2, "thing cannot be saved.*not plain data"),
        ("for x in (k for k in [1, 2]):\n    await wait()", 2, r"the loop for x cannot.*list\(\.\.\.\)"),
        ("await until(world.entities().tolist.__call__ and int)", 1, "cannot be saved"),
        ("with world.assets:\n    await wait()", 1, "within `with`"),
        ("try:\n    pass\nfinally:\n    await wait()", 4, "within `finally`"),
        ("[await wait() for _ in range(2)]", 1, "comprehension"),
        ("await tale(world, n)", 1, "20 deep"),
        ("def bump():\n    nonlocal n\n    n += 1\nawait until(lambda: bump())", 4, "cannot assign to n"),
        ("left = iter([0, 0, 1])\nawait until(lambda: next(left))", 2, "cannot use an iterator"),
    ],
)
def test_what_cannot_be_stored_is_refused_at_its_line(define, body, line, words):
    world = World()
    with pytest.raises(EngineError, match=rf"tale\d+\.py:{line + 5}: .*{words}"):
        world.start(define(body), world.spawn(Transform()))
    world.restore(world.snapshot())


def test_what_is_not_read_again_need_not_be_plain(define):
    body = "for k in range(2):\n    thing = object()\n    world.stats[type(thing).__name__] += 1\n    await wait()"
    assert outcome(saved_at_the_second_wait(define(body))) == {"object": 2}


def test_the_deepest_that_may_wait_can_be_saved(define):
    body = "from engine.scripts import all_of\nawait (all_of(tale(world, n - 1)) if n else wait(1))"
    (world := World()).start(define(body), 19)
    world.restore(world.snapshot())
    world.step()
    assert "scripts" in world.system_seconds


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("wait(1)", "put `await` before it"),
        ("await 3", "cannot await 3"),
        ("async def plain(): pass\nawait plain()", "only if that is marked with @script"),
        ("await until(n > 1)", "until takes a function"),
        ("await next_event(Transform, positoin=1)", "did you mean 'position'"),
        ("world.events(Transform)", "await next_event"),
    ],
)
def test_mistakes_are_named(define, body, words):
    with pytest.raises(EngineError, match=words):
        World().start(define(body))


def test_a_system_cannot_wait_and_a_script_must_be_marked():
    async def waiting(world):
        pass

    with pytest.raises(EngineError, match="mark waiting with @script"):
        system(waiting)
    with pytest.raises(EngineError, match="marked with @script"):
        World().start(waiting(None))
    with pytest.raises(EngineError, match="async def"):
        script(lambda: None)


def test_an_edit_is_followed_although_a_level_pauses_scripts_first(define):
    (world := World(max_entities=8)).restore(saved_at_the_second_wait(define(OLD)))
    world.step()
    define("await wait(0.05)" + OLD)
    runner_of(world).set_paused([], paused=True)
    for _ in range(30):
        world.step()
    assert dict(world.stats) == {"a": 1, "b": 3, "c": 3}
