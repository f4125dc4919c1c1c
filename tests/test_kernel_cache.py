import subprocess
import sys

MAIN = """
import parts
from engine.kernel import kernel

@kernel
def answer():
    return parts.inner() + parts.OFFSET

print(answer(), sum(answer.stats.cache_hits.values()))
"""
PARTS = """
from engine.kernel import kernel

OFFSET, FACTOR = {}, {}

@kernel
def inner():
    return FACTOR {} 3
"""


def test_a_kernel_is_compiled_again_when_what_it_imports_changes_and_only_then(tmp_path):
    (tmp_path / "main.py").write_text(MAIN)
    said = []
    for parts in [(0, 2, "+"), (0, 2, "+"), (0, 2, "*"), (0, 4, "*"), (100, 4, "*")]:
        (tmp_path / "parts.py").write_text(PARTS.format(*parts))
        said.append(subprocess.check_output([sys.executable, "-B", tmp_path / "main.py"], text=True).strip())
    assert said == ["5 0", "5 1", "6 0", "12 0", "112 0"]
