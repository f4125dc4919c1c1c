"""What makes every world look again at how its systems run."""

import os

UNCOMPILED = "CENTARI_UNCOMPILED"
edition = 0  # live code raises it at each edit, and all that was compiled before is then dropped


def is_compiling_off() -> bool:
    return os.environ.get(UNCOMPILED, "0") not in ("", "0")
