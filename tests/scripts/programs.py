"""Writes scripts at random, and runs each as an ordinary coroutine and in worlds that are saved at every tick.

`python -m tests.scripts.programs 5` does so for five minutes.
"""

import itertools
import random
import runpy
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import engine.scripts
from engine import World

TICKS = 25
HEAD = """
import itertools
from collections import deque

class Oops(Exception):
    pass

@script
async def helper(world, n):
    try:
        await wait(n % 3 / 60)
        note(world, "helper", n)
        if n % 5 == 4:
            raise Oops(n)
        return n % 7
    finally:
        note(world, "leaving", n)

@script
async def when(world, condition):
    return await until(condition)

@script
async def main(world, a, b=2):
    c, items, table = 1, [3, 1, 2], {1: 5, 2: 6}
    same = items
"""
TAIL = """
    note(world, "end", a, b, c, items, same is items, table)
"""
NUMBERS = [
    "V", "V", "N", "len(items)", "world.tick", "(E + E) % 11", "(await helper(world, E))", "(await helper(world, n=V))",
    "(E if T else E)", "(E and E)", "(E or E)", "max(E, E, *items)", "sum([E, E])", "{E: 1, 9: E}[9]",
    "table.get(E, E)", "len(f'{items}:{await helper(world, V)}:{V}')",
    "note(world, E, E)", "(V := E)", "len(items[V % 2:E])", "int(T)",
    "sum(x + V for x in items)",
]  # fmt: skip
TESTS = ["E % 2", "E > E", "not E % 3", "E in items"]
STATEMENTS = [
    "V = E", "V += E", "V, V = E, E", "V: int = E", "table[1] += E", "table[2] = E", "note(world, E)",
    "note(world, V, items)", "same.append(V % 5) if len(items) < 6 else items.pop(0)", "await wait(N / 60)",
    "await wait()", "items[0] -= E", "await until(lambda: world.tick >= V % 20)",
    "V = await when(world, lambda k=V: world.tick > (k + V) % 20)",
    "if T:\nB", "if T:\nB\nelif T:\nB\nelse:\nB", "for V in I:\nL", "for V in I:\nL\nelse:\nB",
    "for V, V in P:\nL", "while world.tick % 4 != N and T:\n    await wait()\nL\nelse:\nB",
    "try:\nB\nexcept Oops as error:\n    caught = error\nB\n    note(world, caught.args)",
    "try:\nB\nfinally:\n    note(world, 'finally', V)",
    "try:\nB\nexcept KeyError:\nB\nexcept Oops:\nB\n    if T: raise\nelse:\nB\nfinally:\n    V += 1",
    "if T: raise Oops(E)", "if E == 5: return E", "match E % 3:\n    case 0:\n    B\n    case 1 if V > 1:\n    B",
    "def bump(by=V):\n    nonlocal a\n    a += by\n    return a\nif True:\nB\nnote(world, bump())",
    "assert E >= 0 or V", "rest = iter(I)\nif True:\nB\nnote(world, next(rest, None))",
]  # fmt: skip
IN_LOOPS = ["if T: break", "if T: continue"]
ITEMS = [
    "range(N)", "range(V % 3, 4, 2)", "items", "tuple(items)", "reversed(items)", "table", "table.values()",
    "deque(items)", "[E, E]",
]  # fmt: skip
PAIRS = ["enumerate(I)", "enumerate(I, V)", "zip(I, I)", "table.items()", "zip(itertools.count(N), I)"]


@dataclass
class Notes:
    lines: list[str] = field(default_factory=list)


def note(world, *values):
    world.resource(Notes).lines.append(f"{world.tick} {values}")
    return len(values)


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def filled(self, form, depth=0):
        def part(letter):
            forms = {
                "V": "abc",
                "N": "0123",
                "T": TESTS,
                "I": ITEMS,
                "P": PAIRS,
                "E": NUMBERS[: 5 if depth > 2 else 99],
            }
            return self.filled(self.random.choice(forms[letter]), depth + 1)

        words = ["".join(group) for _, group in itertools.groupby(form, str.isalpha)]
        return "".join(part(word) if word in tuple("VNTIPE") else word for word in words)

    def block(self, depth, in_loop=False):
        lines = []
        for _ in range(self.random.randint(1, 3) + 3 * (depth == 0)):
            forms = [one for one in STATEMENTS if depth < 2 or "\n" not in one] + IN_LOOPS * 2 * in_loop
            for line in self.random.choice(forms).split("\n"):
                if line.strip() in ("B", "L"):
                    lines += [line[:-1] + one for one in self.block(depth + 1, in_loop or line == "L")]
                else:
                    lines.append(self.filled(line))
        return ["    " + line for line in lines]


def written(seed, folder):
    (path := folder / f"script_{seed}.py").write_text(HEAD + "\n".join(Writer(seed).block(0)) + TAIL)
    return path


def new_world():
    world = World(max_entities=16)
    world.set_resource(Notes())
    return world


def noting_errors(world, action):
    try:
        action()
    except StopIteration:
        pass
    except Exception as error:
        kind = NameError if isinstance(error, NameError) else type(error)  # Python has a subclass for local names
        note(world, "raised", kind.__name__, error.args if kind.__name__ == "Oops" else "")
        return True
    return False


def as_a_coroutine(path):
    class Tick:
        def __await__(self):
            yield

    async def wait(seconds=0):
        for _ in range(max(round(seconds * 60), 1)):
            await Tick()

    async def until(condition):
        while not (answer := condition()):
            await Tick()
        return answer

    world = new_world()
    main = runpy.run_path(str(path), {"script": lambda one: one, "wait": wait, "until": until, "note": note})["main"]
    coroutine = main(world, 3)
    for tick in (0, *range(TICKS)):
        world.tick = tick
        if coroutine.cr_frame is not None:
            noting_errors(world, lambda: coroutine.send(None))
    lines = list(world.resource(Notes).lines)
    noting_errors(world, coroutine.close)
    return lines


def loaded(path):
    names = {name: getattr(engine.scripts, name) for name in ("script", "wait", "until")}
    return runpy.run_path(str(path), names | {"note": note}, run_name=path.stem)


def as_a_script(path, between_ticks):
    """Its notes, and a snapshot from before each tick."""
    world, snapshots, main = new_world(), [], loaded(path)["main"]
    noting_errors(world, lambda: world.start(main, 3))
    for _ in range(TICKS):
        snapshots.append(world.snapshot())
        world = between_ticks(world)
        if noting_errors(world, world.step):
            break
    return world.resource(Notes).lines, snapshots


def in_a_new_world(world):
    (other := new_world()).restore(world.snapshot())
    assert other.state_hash() == world.state_hash()
    return other


def rolled_back(world):
    checkpoint = world.checkpoint()
    noting_errors(world, world.step)
    world.restore(checkpoint)
    return world


def compare(seed, folder):
    expected = as_a_coroutine(path := written(seed, folder))
    for between_ticks in (lambda world: world, in_a_new_world, rolled_back):
        found, _ = as_a_script(path, between_ticks)
        assert found == expected, f"{path}: {between_ticks.__name__}"
    return expected


def resumed(path, snapshot):
    """The notes, once a snapshot has been played to the end."""
    (world := new_world()).restore(snapshot)
    while world.tick < TICKS and not noting_errors(world, world.step):
        pass
    return world.resource(Notes).lines


if __name__ == "__main__":
    from tests.scripts import programs

    end, scratch = time.process_time() + 60 * float(sys.argv[1]), Path(tempfile.mkdtemp())
    for count, seed in enumerate(itertools.count(int([*sys.argv, 1000][2]))):
        if time.process_time() > end:
            sys.exit(print(f"{count} scripts, and no difference"))
        programs.compare(seed, scratch)
