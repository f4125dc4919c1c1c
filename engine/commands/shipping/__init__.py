"""`python -m engine build`: a game as one download. `launcher` and `rehearsal` run inside what it makes."""
