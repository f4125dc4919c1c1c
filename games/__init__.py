"""The games that ship with Centari. Run one with `python -m games.NAME`."""
