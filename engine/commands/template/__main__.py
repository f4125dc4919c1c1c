import runpy
from pathlib import Path

# As a script, since saves and hashes name each component by its module.
runpy.run_path(str(Path(__file__).with_name("game.py")), run_name="__main__")
