"""What makes every world look again at how its systems run."""

import os

UNCOMPILED = "CENTARI_UNCOMPILED"
edition = 0  # live code raises it at each edit, and all that was compiled before is then dropped
script_edition = 0  # it rises when a script is defined again, as in a notebook


def is_compiling_off() -> bool:
    return os.environ.get(UNCOMPILED, "0") not in ("", "0")
