"""The art of examples/adventure. `python -m tools.adventure` writes it."""
