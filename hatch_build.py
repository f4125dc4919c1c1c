"""Compiles the kernels and the systems as a wheel is built, so that it ships their machine code."""

import subprocess
import sys
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class MachineCode(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # there, `./dev` compiles them, and so does the first use of each
            return
        build_data.update(pure_python=False, infer_tag=True)
        subprocess.run([sys.executable, "-m", "tools.machine_code", "--every-processor"], cwd=self.root, check=True)
