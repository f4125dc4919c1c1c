"""Each game's bot gives one hash on every machine."""

import json
import os
import platform
import subprocess
import sys
from pathlib import Path

import pytest

from tests.soak import GAMES

ROOT = Path(__file__).parents[1]
OLD_PROCESSOR = {
    "CENTARI_PROCESSOR": "plain",
    "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX512_ICL AVX512_SPR",
    "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA",
    "OPENBLAS_CORETYPE": "Nehalem",
}
PROGRAM = """
import importlib, json, sys
from engine.runner import Runner
from engine import Game

hashes = {}
for name in sys.argv[2:]:
    module = importlib.import_module(f"games.{name}")
    (cls,) = [thing for thing in vars(module).values() if isinstance(thing, type) and issubclass(thing, Game)]
    runner = Runner(cls(), seed=3)
    runner.autoplay = True
    runner.begin()
    for tick in range(1, int(sys.argv[1]) + 1):
        runner.step()
        if runner.round_over:
            runner.begin()
        if tick == 1 or tick % 300 == 0:
            hashes[f"{name} at {tick}"] = runner.world.state_hash()
print(json.dumps(hashes))
"""


def hashes(python, ticks, folder, **variables):
    (folder / "hashes.py").write_text(PROGRAM)
    words = [*python, folder / "hashes.py", str(ticks), *GAMES]
    ran = subprocess.run(words, cwd=ROOT, env=os.environ | variables, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return json.loads(ran.stdout.strip().splitlines()[-1])


def test_one_hash_in_two_processes(tmp_path):
    first, second = (hashes([sys.executable], 300, tmp_path, PYTHONHASHSEED=seed) for seed in "12")
    assert first == second and len(first) == 2 * len(GAMES)


@pytest.mark.slow
@pytest.mark.skipif("CENTARI_OTHER_PYTHON" not in os.environ, reason="docs/contributing.md says what this needs")
def test_another_version_of_python(tmp_path):
    there = hashes([os.environ["CENTARI_OTHER_PYTHON"]], 18_000, tmp_path, PYTHONPATH=str(ROOT))
    assert there == hashes([sys.executable], 18_000, tmp_path)


@pytest.mark.slow
@pytest.mark.skipif((sys.platform, platform.machine()) != ("linux", "x86_64"), reason="the imitation is for x86 Linux")
def test_a_processor_without_avx2_or_fma(tmp_path):
    assert hashes([sys.executable], 900, tmp_path, **OLD_PROCESSOR) == hashes([sys.executable], 900, tmp_path)


@pytest.mark.slow
@pytest.mark.skipif("CENTARI_ELSEWHERE" not in os.environ, reason="docs/contributing.md says what this needs")
@pytest.mark.parametrize(("machine", "ticks"), [("windows", 3600), ("arm", 1800)])
def test_another_platform(machine, ticks, tmp_path):
    there = hashes([os.environ["CENTARI_ELSEWHERE"], machine], ticks, tmp_path)
    assert there == hashes([sys.executable], ticks, tmp_path)
