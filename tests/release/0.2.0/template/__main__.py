import runpy
from pathlib import Path

# As a script, because saves and hashes hold the module of each component.
runpy.run_path(str(Path(__file__).with_name("game.py")), run_name="__main__")
