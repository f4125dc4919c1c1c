"""A script does what an ordinary coroutine does, however often it is saved, and wherever it goes on."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.scripts import programs

ELSEWHERE = """
import json, sys
from pathlib import Path
from tests.scripts import programs
found = {}
for path in Path(sys.argv[1]).glob("*.py"):
    kept = programs.loaded(path)
    found[path.stem] = [programs.resumed(path, one.read_bytes()) for one in path.parent.glob(f"{path.stem}.*.snapshot")]
print(json.dumps(found))
"""


@pytest.mark.parametrize("seeds", [range(15), pytest.param(range(15, 400), marks=pytest.mark.slow)])
def test_generated_scripts_match_coroutines(seeds, tmp_path):
    lengths = [len(programs.compare(seed, tmp_path)) for seed in seeds]
    assert sum(lengths) > 3 * len(seeds)


def test_one_saved_at_any_tick_goes_on_in_another_process(tmp_path):
    expected = {}
    for seed in range(2000, 2006):
        path = programs.written(seed, tmp_path)
        _, snapshots = programs.as_a_script(path, lambda world: world)
        expected[path.stem] = [programs.as_a_coroutine(path)] * len(snapshots)
        for tick, snapshot in enumerate(snapshots):
            (tmp_path / f"{path.stem}.{tick}.snapshot").write_bytes(snapshot)
    printed = subprocess.check_output([sys.executable, "-c", ELSEWHERE, tmp_path], cwd=Path(__file__).parents[2])
    assert json.loads(printed) == expected
