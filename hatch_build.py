"""Compiles the kernels and the games' systems as a wheel is built, so that it ships their machine code."""

import itertools
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The flags of modes that have further systems.
_MODES = {"krk": [["--campaign"]], "squad": [["--campaign"]], "spacecombat": [["--campaign"]]}


class MachineCode(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # there, `./dev` compiles the kernels, and so does the first use of each
            return
        build_data.update(pure_python=False, infer_tag=True)
        self._run("engine.kernel.build")
        for earlier in Path(self.root).glob("*/machine_code/systems"):
            shutil.rmtree(earlier)
        for game in sorted(path.parent.name for path in Path(self.root).glob("games/*/__main__.py")):
            print(f"Compiling the systems of {game}", file=sys.stderr, flush=True)
            for flags, processor in itertools.product([[], *_MODES.get(game, [])], ("plain", "wide")):
                briefly = "--headless", "--autoplay", "--ticks", "600", *flags
                self._run(f"games.{game}", *briefly, CENTARI_PROCESSOR=processor)

    def _run(self, module: str, *flags: str, **variables: str) -> None:
        environment = os.environ | {"CENTARI_CACHE": os.devnull} | variables  # so that none is found outside the wheel
        subprocess.run(
            [sys.executable, "-m", module, *flags],
            cwd=self.root,
            env=environment,
            check=True,
            stdout=subprocess.DEVNULL,
        )
