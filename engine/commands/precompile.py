"""`python -m engine.commands.precompile PROGRAM` plays a game unseen, so that its kernels are in the cache.

It prints the name of each as it comes to it, and so ends when the game that started it no longer listens.
"""

import contextlib
import os
import runpy
import sys

from engine.commands.shipping import rehearsal
from engine.kernel import on_compile


def tell(kernel: str) -> None:
    try:
        os.write(1, f"{kernel}\n".encode())
    except OSError:
        os._exit(0)  # between two kernels, so no file of the cache is half written


if __name__ == "__main__":
    program, sys.argv[1:] = sys.argv[1], ["--headless", "--autoplay", "--ticks", "600"]
    rehearsal.take_over(thorough=False)
    with on_compile(tell), contextlib.redirect_stdout(sys.stderr):
        if program.endswith(".py"):
            runpy.run_path(program, run_name="__main__")
        else:
            runpy.run_module(program, run_name="__main__", alter_sys=True)
