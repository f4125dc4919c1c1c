"""Writes the models, pictures and sounds of the named asset folders, or of all of them."""

import argparse
import importlib

from engine.content import ASSETS

folders = sorted(path.name for path in ASSETS.iterdir() if path.is_dir())
parser = argparse.ArgumentParser(prog="python -m tools", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(folders))
for name in parser.parse_args().names or folders:
    if name not in folders:
        parser.error(f"choose from {', '.join(folders)}")
    importlib.import_module(f"tools.{name}").generate(ASSETS / name)
