"""The Lake Light: a third-person adventure for one or two. Play it with `python -m examples.adventure`."""
