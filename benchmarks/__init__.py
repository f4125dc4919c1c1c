"""Centari beside its peers, as ratios in one run. `python -m benchmarks --help` says how to run them."""
