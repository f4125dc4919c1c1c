import subprocess
import sys

from engine.kernel import store

MAIN = """
import sys
import parts
from engine.kernel import kernel

@kernel
def answer():
    return parts.inner() + parts.OFFSET

print(answer(), int("numba" not in sys.modules))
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


def test_damaged_code_is_compiled_again(tmp_path, monkeypatch):
    monkeypatch.setenv("CENTARI_CACHE", str(tmp_path / "cache"))
    (tmp_path / "main.py").write_text(MAIN)
    (tmp_path / "parts.py").write_text(PARTS.format(0, 2, "+"))
    for _ in range(2):
        assert subprocess.check_output([sys.executable, tmp_path / "main.py"], text=True) == "5 0\n"
        (stored,) = (tmp_path / "cache/kernels").iterdir()
        stored.write_bytes(stored.read_bytes()[:-40] + bytes(40))


def test_what_is_added_to_a_package_that_cannot_be_written_to_is_found_too(tmp_path, monkeypatch):
    monkeypatch.setenv("CENTARI_CACHE", str(tmp_path / "cache"))
    store.save("systems", "key", b"shipped", tmp_path / "package")
    store.save("systems", "key", b"added")
    assert list(store.load_each("systems", "key", tmp_path / "package")) == [b"shipped", b"added"]
