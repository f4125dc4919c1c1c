import subprocess
import sys

PROGRAM = """
import os
from engine import World
from engine.kernel import objects

class Probe:
    def __del__(self, write=os.write):
        write(1, b"freed")

objects._kept.append(Probe())
World().spawn()
"""


def test_the_definitions_of_kernels_outlast_the_interpreter():
    """CPython reads a built-in function's definition when it collects the function, which may be at its very end."""
    ran = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, check=True)
    assert ran.stdout == b""
