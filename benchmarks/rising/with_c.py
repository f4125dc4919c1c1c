import ctypes
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.rising import CEILING, DT, TICKS, speeds
from benchmarks.trial import Skipped, Trial

SOURCE = f"""
void step(long count, double (*restrict position)[3], double *restrict speed, double dt) {{
    for (long n = 0; n < count; n++) {{
        position[n][1] += speed[n] * dt;
        if (position[n][1] > {CEILING}) speed[n] = -speed[n];
    }}
}}
"""


def arrays(count: int) -> Trial:
    if not shutil.which("cc"):
        raise Skipped("there is no C compiler")
    with tempfile.TemporaryDirectory() as folder:
        flags = ["-O3", "-march=native", "-shared", "-fPIC", "-x", "c", "-", "-o", str(Path(folder, "step.so"))]
        subprocess.run(["cc", *flags], input=SOURCE, text=True, check=True)
        step = ctypes.CDLL(flags[-1]).step
    step.argtypes = ctypes.c_long, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_double
    position, speed = np.zeros((count, 3)), np.array(speeds(count))
    pointers = position.ctypes.data_as(ctypes.c_void_p), speed.ctypes.data_as(ctypes.c_void_p)
    return Trial(lambda: step(count, *pointers, DT), position.sum, TICKS)
